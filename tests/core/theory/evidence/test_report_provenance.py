"""Doubt about which code a report is for discards its passes, and never its failures."""

import os
import shutil
import time
from datetime import UTC, datetime

import pytest

from orven_core import NO_RECORD_VARIABLE
from support.theory import Sample, TheoryProject

FILES = {
    ".gitignore": "*.xml\n*.tap\n",
    "helpers.py": "def clamp(a, b):\n    return min(a, b)\n",
    "pay.py": "from helpers import clamp\n\ndef refund(cents):\n    return clamp(cents, 100)\n",
    "test_pay.py": "from pay import refund\n\ndef test_cap():\n    assert refund(500) == 100\n",
    "unused.py": "",
}
TAP_REPORT = "1..1\nok 1 - test_cap\n"


@pytest.fixture
def project(orven):
    """A committed project with one proposed claim."""
    project = TheoryProject(orven.root, Sample(FILES, "refund", "test_cap")).write_sample_files()
    project(*project.build_proposal("--test", "test_cap"))
    project.commit()
    return project


def write_report(project, body=""):
    """Write the report of a run that starts now."""
    suite = f'name="pytest" timestamp="{datetime.now(UTC).isoformat()}"'
    case = f'<testcase classname="test_pay" name="test_cap">{body}</testcase>'
    return project.write("report.xml", f"<testsuite {suite}>{case}</testsuite>")


def record_report(project, report, *options):
    """Record `report`, and return the claim's status and the warnings."""
    warnings = project("theory", "evidence", "--report", report, *options)["warnings"]
    (claim,) = project.get_claims().values()
    return claim["stale_cause"] or claim["status"], " ".join(warnings)


def mark_changed_later(path):
    os.utime(path, (time.time() + 5,) * 2)


def test_helper_edited_after_run_discards_only_pass(project):
    mark_changed_later(project.root / "helpers.py")
    status, warnings = record_report(project, write_report(project))
    assert (status, "helpers.py" in warnings) == ("proposed", True)
    assert record_report(project, write_report(project, "<failure/>"))[0] == "failing"


@pytest.mark.parametrize(
    ("path", "is_committed", "expected_status"),
    [
        ("helpers.py", True, "proposed"),
        ("unused.py", False, "active"),
    ],
)
def test_dependency_deleted_after_run_discards_pass(project, path, is_committed, expected_status):
    report = write_report(project)
    (project.root / path).unlink()
    if is_committed:
        project.commit()
    mark_changed_later(project.root)
    status, warnings = record_report(project, report)
    assert status == expected_status, warnings


def test_report_of_other_checkout_counts_only_for_same_files(project, tmp_path_factory):
    other = project.clone(tmp_path_factory.mktemp("other"))
    project.edit("helpers.py", "min", "max")
    status, warnings = record_report(project, write_report(other))
    assert (status, str(other.root) in warnings) == ("proposed", True)
    shutil.copy(other.root / "helpers.py", project.root)
    assert record_report(project, write_report(other))[0] == "active"


def test_undated_report_restores_no_claim(project):
    assert record_report(project, project.write("a.tap", TAP_REPORT))[0] == "active"
    project.edit("pay.py", "clamp(cents, 100)", "cents")
    project.commit()
    status, warnings = record_report(project, project.write("b.tap", TAP_REPORT))
    assert (status, "--run" in warnings) == ("changed", True)


def test_commit_gets_no_pass_from_uncommitted_code(project):
    project.edit("pay.py", "100", "99")
    _, warnings = record_report(project, write_report(project), "--commit", "HEAD")
    project.git("checkout", "pay.py")
    project("theory", "verify")
    assert "uncommitted" in warnings
    assert [claim["status"] for claim in project.get_claims().values()] == ["proposed"]


def test_test_without_its_assertion_gets_no_pass(project):
    project.edit("test_pay.py", "assert refund(500) == 100", "result = refund(500)")
    assert record_report(project, write_report(project))[0] == "proposed"
    project.edit("test_pay.py", "result = refund(500)", "compare(refund(500), 100)")
    assert record_report(project, write_report(project))[0] == "active"


def test_failure_in_one_environment_outweighs_pass_in_another(project, monkeypatch):
    record_report(project, write_report(project, "<failure/>"), "--environment", "windows")
    assert record_report(project, write_report(project), "--environment", "darwin")[0] == "failing"
    monkeypatch.setenv(NO_RECORD_VARIABLE, "1")
    assert record_report(project, write_report(project), "--environment", "windows")[0] == "failing"
    monkeypatch.delenv(NO_RECORD_VARIABLE)
    assert record_report(project, write_report(project), "--environment", "windows")[0] == "active"


def test_coverage_narrows_run_unless_it_is_older(project):
    project.write("helpers.py", FILES["helpers.py"] + "\ndef spare():\n    return 1\n")
    report = write_report(project)
    lcov = "SF:helpers.py\nFN:1,clamp\nFN:4,spare\nFNDA:1,clamp\nFNDA:0,spare\nDA:2,1\nDA:5,0\n"
    coverage = project.write("lcov.tap", lcov + "end_of_record\n")
    assert record_report(project, report, "--coverage", coverage) == ("active", "")
    project.edit("helpers.py", "return 1", "return 2")
    assert [claim["status"] for claim in project.get_claims().values()] == ["active"]
    os.utime(coverage, (0, 0))
    error = project.error("theory", "evidence", "--report", report, "--coverage", coverage)
    assert "older than the run" in error["message"]
