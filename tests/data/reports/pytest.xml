<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="2" failures="2" skipped="1" tests="10" time="0.089" timestamp="2027-01-02T13:21:39.259637+00:00" hostname="ci"><testcase classname="" name="tests.test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/ci/bank/tests/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_broken.py:1: in &lt;module&gt;
    import absent
E   ModuleNotFoundError: No module named 'absent'</error></testcase><testcase classname="tests.test_ledger" name="test_posts" time="0.000" /><testcase classname="tests.test_ledger" name="test_leaks" time="0.000"><error message="failed on teardown with &quot;OSError&quot;">E   OSError</error></testcase><testcase classname="tests.test_ledger" name="test_rounds" time="0.004"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="tests.test_ledger" name="test_syncs" time="0.000" /><testcase classname="tests.test_ledger" name="test_syncs" time="0.000" /><testcase classname="tests.test_ledger.TestFees" name="test_rate[1.5]" time="0.000" /><testcase classname="tests.test_ledger.TestFees" name="test_rate[a::b/c]" time="0.000"><failure message="AssertionError: assert 'a::b/c' == '1.5'&#10;  &#10;  - 1.5&#10;  + a::b/c">E   AssertionError: assert 'a::b/c' == '1.5'
      
      - 1.5
      + a::b/c</failure></testcase><testcase classname="tests.test_ledger.Books" name="test_months" time="0.005"><failure message="assert 1 == 2">E   assert 1 == 2</failure></testcase></testsuite></testsuites>