"""Which claims an edit makes stale, after a traced pytest run."""

import shlex
import sys

import pytest

from support.pytest_project import PytestRepository
from support.traced_project import FILES, SUBJECTS, TracedProject

CORE, LIMITS, TESTS = "src/shop/core.py", "src/shop/limits.py", "tests/test_core.py"
ALL = set(SUBJECTS)
STATIC = {"process", "disturbed"}
"""The tests whose trace is incomplete, so that they also depend on code that they do not use."""

# The path, the old and the new text, and the claims that must become stale. No old text appends.
EDITS = [
    (LIMITS, "min(a, b)", "max(a, b)", {"helper", *STATIC}),
    (LIMITS, "LIMIT = 100", "LIMIT = 999", {"helper", *STATIC}),
    (CORE, "", "def clamp(a, b):\n    return b\n", {"helper", *STATIC}),
    (CORE, "FACTOR = 2", "FACTOR = 3", {"class_constant", *STATIC}),
    ("data/rates.txt", "3", "4", {"data_file"}),
    ("data/cases/two.txt", "", "2\n", {"directory"}),
    (CORE, '"total"', '"other"', {"decorator_cache", *STATIC}),
    (CORE, '"table"', '"other"', {"manual_cache", *STATIC}),
    ("data/cached.txt", "4", "5", {"manual_cache"}),
    (CORE, '"connection"', '"other"', {"fixture", *STATIC}),
    (CORE, '"closed"', "1 / 0", {"fixture", *STATIC}),
    (CORE, '"work"', '"other"', {"thread", *STATIC}),
    (CORE, '"case"', '"other"', {"parameters", *STATIC}),
    ("src/shop/settings.py", "30", "31", {"dynamic_import"}),
    ("src/shop/lazy.py", "'lazy'", "'other'", {"lazy_import", *STATIC}),
    ("src/shop/scripts.py", "'script'", "'other'", {"process"}),
    ("tool.py", "print(run())", "run()", {"process"}),
    ("vendor/units.py", "100", "10", {"helper", *STATIC}),
    # Whatever can break an import or change the run affects every test.
    (CORE, '"a+"', '"a("', ALL),
    (CORE, '"unused"', "(", ALL),
    (LIMITS, "def clamp", "def limit", ALL),
    ("src/shop/exports.py", "['FIRST']", "['absent']", ALL),
    (LIMITS, "", "import absent\n", ALL),
    (TESTS, "", "@pytest.fixture(autouse=True)\ndef fail():\n    raise OSError\n", ALL),
    (TESTS, "", "def setup_function():\n    raise OSError\n", ALL),
    ("tests/conftest.py", "", "def pytest_runtest_setup():\n    raise OSError\n", ALL),
    ("conftest.py", "", "raise OSError\n", ALL),
    ("pytest.ini", "", "filterwarnings = error\n", ALL),
    ("uv.lock", "1", "2", ALL),
    # Code that no traced test used.
    (LIMITS, "UNUSED = 7", "UNUSED = 8", STATIC),
    (CORE, '"unused"', '"other"', STATIC),
    (CORE, '"method"', '"other"', {"class_constant", *STATIC}),
    (CORE, "def refund", "def added(n=1):\n    return n\n\n\ndef refund", STATIC),
    (TESTS, "", "def test_added():\n    assert core.unused()\n", STATIC),
    # Comments and formatting.
    (CORE, "\n\n\n", "\n# A comment.\n", set()),
    (CORE, '"', "'", set()),
    (CORE, "\n", "\r\n", set()),
    (CORE, "re.compile(PATTERN)", "re.compile(\n    PATTERN,\n)", set()),
]


def find_wrong_edits(project, edits):
    """Apply each of `edits` alone, and return those that make other claims stale than expected."""
    wrong_edits = {}
    for path, old, new, expected_claims in edits:
        original = FILES.get(path, "")
        assert old in original
        file = project.write(path, original.replace(old, new) if old else original + new)
        stale_claims = project.list_inactive_claims()
        optional_claims = STATIC - expected_claims if expected_claims else set()
        if difference := (stale_claims ^ expected_claims) - optional_claims:
            wrong_edits[path, old, new] = difference
        project.write(path, original) if path in FILES else file.unlink()
    return wrong_edits


def test_edit_makes_exactly_its_dependents_stale(tmp_path):
    project = TracedProject(tmp_path / "project")
    project.run_pytest("--orven")
    assert project.list_inactive_claims() == set()
    assert find_wrong_edits(project, EDITS) == {}

    assert "No test would" in project.run_pytest("--orven-stale")
    project.write("tests/test_unrelated.py", "raise OSError\n")
    project.write("data/rates.txt", "3\n\n")
    assert "3 passed, 11 deselected" in project.run_pytest("--orven-stale")
    assert project.list_inactive_claims() == set()


def test_injected_observer_traces_xdist_workers(tmp_path, monkeypatch):
    project = TracedProject(tmp_path / "project")
    monkeypatch.setenv("PYTHONPATH", str(project.root / "src"))
    report = tmp_path / "junit.xml"
    command = [sys.executable, "-m", "pytest", "-p", "no:orven", "-n", "1", f"--junitxml={report}"]
    result = project.process("theory", "evidence", "--report", report, "--run", shlex.join(command))
    assert result.status == 0, result.err
    assert project.list_inactive_claims() == set()
    assert find_wrong_edits(project, [EDITS[0], EDITS[4], EDITS[11]]) == {}


@pytest.fixture
def repository(tmp_path):
    repository = PytestRepository(tmp_path / "project")
    repository.write("src/fees.py", "def fee():\n    return 1\n\n\ndef tax():\n    return 2\n")
    return repository


def test_only_complete_passes_that_enter_the_subject_count(repository):
    repository.write("tests/test_broken.py", "import absent\ndef test_unloaded():\n    assert 1\n")
    repository.write(
        "tests/test_fees.py",
        "import pytest\nfrom fees import fee\n"
        "def test_fee():\n    assert fee()\n"
        "@pytest.mark.xfail\ndef test_expected():\n    assert not fee()\n"
        "class TestGroup:\n"
        "    def test_selected(self):\n        assert fee()\n"
        "    def test_deselected(self):\n        assert fee()\n",
    )
    repository.propose_claims(
        {
            "entered": ("fee", "test_fee"),
            "not entered": ("tax", "test_fee"),
            "expected failure": ("fee", "test_expected"),
            "not loaded": ("fee", "test_unloaded"),
            "partial class": ("fee", "TestGroup"),
        }
    )
    options = ["--continue-on-collection-errors", "-k", "not deselected"]
    repository.run_pytest("--orven", *options, exit_code=1)
    claims = repository.list_claims()
    assert {text: (claim["status"], claim["stale_cause"]) for text, claim in claims.items()} == {
        "entered": ("active", None),
        "not entered": ("proposed", None),
        "expected failure": ("proposed", "failing"),
        "not loaded": ("proposed", "failing"),
        "partial class": ("proposed", None),
    }


def test_only_rewrites_by_the_tests_keep_their_passes(repository):
    restore = "file.write_text('other'); file.write_text('text')"
    outside = "os.system(f'echo other > {file}; printf text > {file}')"
    steps_by_name = {
        "touched": ["os.utime(file)", "file.chmod(0o600)"],
        "restored": [restore],
        "restored_later": ["file.unlink()", "file.write_text('text')"],
        "replaced": ["Path('copy').write_text('text'); os.replace('copy', file)"],
        "changed": ["file.write_text('text, changed')"],
        "outside_before": [outside, restore],
        "outside_between": [restore, outside, restore],
        "outside_after": [restore, outside],
    }
    source = "import os\nfrom pathlib import Path\nfrom fees import fee\n"
    for name, steps in steps_by_name.items():
        repository.write(name, "text")
        source += f"def test_{name}():\n    assert fee() and Path('{name}').read_text()\n"
        for index, step in enumerate(steps):
            source += f"def test_write_{name}_{index}():\n    file = Path('{name}'); {step}\n"
    source += "def test_output():\n    Path('output').write_text(str(fee()))\n"
    repository.write("output", "")
    repository.write("test_files.py", source)
    names = [*steps_by_name, "output"]
    repository.propose_claims({name: ("fee", f"test_{name}") for name in names})
    repository.run_pytest("--orven")
    claims = repository.list_claims()
    active_names = {name for name in claims if claims[name]["status"] == "active"}
    assert active_names == {"touched", "restored", "restored_later", "replaced", "output"}


def test_helper_from_other_checkout_gives_no_pass(repository):
    repository.write("src/__init__.py", "")
    repository.write("rates.py", "RATE = 1\n")
    repository.write("../other/rates.py", "RATE = 2\n")
    repository.write(
        "test_fees.py",
        "import sys\nsys.path.insert(0, '../other')\nfrom rates import RATE\n"
        "from src.fees import fee\ndef test_fee():\n    assert fee() < RATE\n",
    )
    repository.propose_claims({"fee": ("fee", "test_fee")})
    assert "Not counted for rates.py" in repository.run_pytest("--orven")
    assert repository.list_claims()["fee"]["status"] == "proposed"


def test_conftest_that_does_not_load_fails_its_tests(repository):
    repository.write(
        "tests/test_fees.py", "from fees import fee\ndef test_fee():\n    assert fee()"
    )
    repository.write("tests/conftest.py", "import absent\n")
    repository.propose_claims({"fee": ("fee", "test_fee")})
    repository.run_pytest("--orven", exit_code=pytest.ExitCode.USAGE_ERROR)
    assert repository.list_claims()["fee"]["stale_cause"] == "failing"
