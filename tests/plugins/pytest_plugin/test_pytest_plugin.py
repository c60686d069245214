"""`pytest --orven`, run in a subprocess."""

import os
import py_compile
import shutil

import pytest

from support.pytest_project import SOURCE_PATH, TEST_ID, PytestProject

XDIST_OPTIONS = ["-p", "xdist.plugin", "-n", "1"]

with_optional_xdist = pytest.mark.parametrize(
    "options", [[], XDIST_OPTIONS], ids=["serial", "xdist"]
)


@pytest.fixture
def project(tmp_path):
    return PytestProject(tmp_path / "project")


def copy_sources(project, directory):
    """Copy the project's `src` to `directory`, and return the path of the copy of `SOURCE_PATH`."""
    shutil.copytree(project.root / "src", directory)
    return directory / SOURCE_PATH.removeprefix("src/")


def test_plugin_without_option_imports_no_other_orven_module(project):
    check = "assert [name for name in sys.modules if name.startswith('orven')] == ['orven_pytest']"
    project.write("tests/test_imports.py", f"import sys\ndef test_imports():\n    {check}\n")
    assert "3 passed" in project.run_pytest()
    assert project.get_claim_status() == "proposed"


@with_optional_xdist
def test_passing_run_is_recorded_once(project, options):
    assert "is now active" in project.run_pytest("--orven", *options)
    (evidence,) = project("theory", "evidence", "--list")["evidence"]
    assert evidence["summary"] == "2 passed, 0 failed, 0 skipped"


def test_teardown_failure_makes_claim_stale(project):
    project.run_pytest("--orven")
    fixture = "@pytest.fixture(autouse=True)\ndef leak():\n    yield\n    raise OSError\n"
    project.write("tests/conftest.py", f"import pytest\n{fixture}")
    assert "is now stale" in project.run_pytest("--orven", exit_code=1)
    assert project.get_claim_status() == "stale"


@pytest.mark.parametrize("selection", [[f"{TEST_ID}[1]"], ["-k", "2", *XDIST_OPTIONS]])
def test_subset_of_cases_does_not_activate_claim(project, selection):
    assert "1 passed" in project.run_pytest("--orven", *selection)
    assert project.get_claim_status() == "proposed"


def test_edit_after_conftest_import_does_not_activate_claim(project):
    project.write(
        "conftest.py",
        "import pathlib, bank.fees\nfile = pathlib.Path(bank.fees.__file__)\n"
        "file.write_text(file.read_text().replace('* 2', '* 0'))\n",
    )
    assert "edited while the tests ran" in project.run_pytest("--orven")
    assert project.get_claim_status() == "proposed"


@with_optional_xdist
def test_import_from_other_checkout_does_not_activate_claim(project, options, tmp_path):
    directory = tmp_path / "checkout" / "src"
    copy_path = copy_sources(project, directory)
    assert str(copy_path) in project.run_pytest("--orven", *options, import_path=str(directory))
    assert project.get_claim_status() == "proposed"


def test_import_from_identical_install_activates_claim(project, tmp_path):
    directory = tmp_path / "site-packages"
    copy_path = copy_sources(project, directory)
    assert str(copy_path) not in project.run_pytest("--orven", import_path=str(directory))
    assert project.get_claim_status() == "active"


def test_import_from_outdated_install_does_not_activate_claim(project, tmp_path):
    directory = tmp_path / "site-packages"
    copy_path = copy_sources(project, directory)
    project.edit(SOURCE_PATH, "* 2", "* 0")
    assert str(copy_path) in project.run_pytest("--orven", import_path=str(directory))
    assert project.get_claim_status() == "proposed"


def test_edit_within_same_second_invalidates_bytecode(project):
    source_path, timestamp = project.root / SOURCE_PATH, 1_700_000_000
    os.utime(source_path, (timestamp, timestamp + 0.1))
    mode = py_compile.PycInvalidationMode.TIMESTAMP
    bytecode_path = py_compile.compile(source_path, invalidation_mode=mode)
    os.utime(bytecode_path, (timestamp, timestamp + 0.2))
    project.edit(SOURCE_PATH, "* 2", "* 0")
    os.utime(source_path, (timestamp, timestamp + 0.3))
    output = project.run_pytest("--orven", exit_code=1)
    assert "2 failed" in output
    assert "Deleted outdated bytecode from __pycache__: 1 .pyc" in output


def test_ignored_files_that_a_test_uses_do_not_cost_its_pass(project):
    project.write(".gitignore", "__pycache__\n*.cache\n")
    statements = "import os; os.path.exists('a.cache') or open('a.cache', 'w').close()"
    project.edit("tests/test_fees.py", "    assert", f"    {statements}\n    assert")
    project.run_pytest("--orven")
    assert project.get_claim_status() == "active"
