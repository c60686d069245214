import pytest

from orven_gate.runner_output import parse_summary


@pytest.mark.parametrize(
    ("output", "skip_count"),
    [
        ("=== 3 passed, 1 warning in 0.10s ===", 0),
        ("\x1b[32m1 passed\x1b[0m, 2 skipped, 1 xfailed in 0.10s\r\n", 3),
        ("Ran 3 tests in 0.001s\n\nOK (skipped=1, expected failures=1)", 2),
        ("Ran 0 tests in 0.000s\n\nOK", 1),
        ("Tests:       1 skipped, 1 todo, 4 passed, 6 total", 2),
        ("      Tests  4 passed | 1 skipped (5)", 1),
        ("  4 passing (3ms)\n  2 pending", 2),
        ("ok 1 - a # SKIP\n# tests 2\n# skipped 1\n# todo 0", 1),
        ("test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out", 1),
        ("[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0", 0),
        ("3 runs, 3 assertions, 0 failures, 0 errors, 1 skips", 1),
        ("the importer skipped 3 rows, 2 skipped twice\n1 passed in 0.1s", 0),
    ],
)
def test_parse_summary_counts_skips(output, skip_count):
    assert parse_summary(output) == (True, skip_count)
