"""Which changes of stale cause fail `orven theory diff --fail-on`."""

import re

import pytest

from support.changes import check_change, list_problems, render_diff, start_work_branch
from support.theory import Sample, TheoryProject, set_principal

FILES = {
    "pay.py": "from limits import clamp\n\n\ndef refund(cents):\n    return clamp(cents)\n",
    "limits.py": "def clamp(cents):\n    return min(cents, 100)\n",
    "test_pay.py": "from pay import refund\n\n\ndef test_cap():\n    assert refund(500) == 100\n",
}
REPORT = '<testsuite><testcase classname="test_pay" name="test_cap">{}</testcase></testsuite>'


@pytest.fixture
def project(orven):
    project = TheoryProject(orven.root, Sample(FILES, "refund", "test_cap")).write_sample_files()
    project.write(".gitignore", "report.xml\n")
    return project


def record_run(project, *, has_failed=False):
    report_file = project.write("report.xml", REPORT.format("<failure/>" if has_failed else ""))
    assert project("theory", "evidence", "--report", report_file)["warnings"] == []


def list_failing_levels(project, base):
    levels = ("stale", "regression")
    return [level for level in levels if list_problems(project, base, level=level)]


def test_untested_claim_fails_only_stale_level_and_counts_as_active_at_base(project):
    project.propose_claim("--test", "test_cap")
    record_run(project)
    project.commit()
    project.edit("limits.py", "cents, 100", "100, cents")
    assert list_failing_levels(project, "HEAD") == ["stale"]
    assert render_diff(project, "markdown", "HEAD").startswith("### Orven: 1 claim stale\n")
    start_work_branch(project)
    assert list_failing_levels(project, "main") == []
    project.edit("pay.py", "clamp(cents)", "cents")
    assert list_failing_levels(project, "main") == ["stale", "regression"]


def test_newly_failing_claim_fails_even_if_it_was_stale_or_proposed(project):
    stale_id = project.propose_claim("--test", "test_cap")
    record_run(project)
    project.edit("pay.py", "clamp(cents)", "clamp(int(cents))")
    proposed_id = project.propose_claim("--test", "test_cap", statement="Never admitted.")
    start_work_branch(project)
    project.edit("limits.py", "min", "max")
    record_run(project, has_failed=True)
    expected = {("made-stale", stale_id), ("failing-proposal", proposed_id)}
    assert set(list_problems(project, "main", level="regression")) == expected
    project.edit("limits.py", "100", "101")
    project.commit()
    assert set(list_problems(project, "main", "HEAD", level="regression")) == expected

    record_run(project, has_failed=True)
    project("theory", "anchor")
    project.write("README", "Payments\n")
    assert list_failing_levels(project, "HEAD") == []
    assert check_change(project)["transitions"] == []


def test_strict_verify_fails_on_proposal_only_if_its_test_fails(project):
    project.propose_claim("--test", "test_cap")
    assert project("theory", "verify", "--strict")["proposed"] == 1
    record_run(project, has_failed=True)
    assert project("theory", "verify")["failing_proposals"] == 1
    project("theory", "verify", "--strict", status=1)


def test_failure_on_dependency_set_of_base_counts_only_against_its_branch(project):
    claim_id = project.propose_claim("--test", "test_cap")
    record_run(project)
    start_work_branch(project)
    project.write("Dockerfile", "ENV LANG=C\n")
    project.commit()
    record_run(project, has_failed=True)
    assert list_problems(project, "main", level="regression") == [("made-stale", claim_id)]
    project.write("README", "Payments\n")
    assert list_failing_levels(project, "HEAD") == []


def test_comment_orders_claims_by_stale_cause(project):
    project.write("rates.py", "TAX = 20\n")
    project.propose_claim("--test", "test_cap", statement="A: untested.")
    project.propose_claim(statement="B: missing.", subject="rates.py")
    project.propose_claim(statement="C: changed.", subject="clamp")
    record_run(project)
    project.commit()
    project.git("rm", "-q", "rates.py")
    project.edit("limits.py", "cents, 100", "100, cents")
    comment = render_diff(project, "markdown", "HEAD", "--fail-on", "stale")
    assert re.findall(r"\*\*(\w+)\.\*\*", comment) == ["Changed", "Missing", "Untested"]
    assert re.findall(r'"(\w): ', comment) == ["C", "B", "A"]


def test_pass_that_agent_entered_is_listed_unlike_its_test_run(project, monkeypatch):
    project.propose_claim("--test", "test_cap")
    record_run(project)
    project.commit()
    set_principal(monkeypatch, "agent:a")
    project.edit("pay.py", "clamp(cents)", "clamp(int(cents))")
    record_run(project)
    assert check_change(project, "HEAD")["weakenings"] == []
    project.edit("pay.py", "clamp(int(cents))", "cents")
    project.record_outcome("pass")
    (weakening,) = check_change(project, "HEAD")["weakenings"]
    assert weakening["detail"] == "agent:a entered a pass of test_cap"
