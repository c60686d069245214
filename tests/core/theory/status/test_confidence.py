"""How evidence and survived changes affect a claim's confidence."""

import pytest

from support.theory import REFUND_TEST_ID, set_principal, summarize_transitions


def test_repeated_report_adds_no_file_or_confidence(theory_project):
    claim_id = theory_project.propose_claim("--test", REFUND_TEST_ID)
    report = '<testsuite><testcase classname="test_pay" name="test_once"/></testsuite>'
    theory_project.commit()
    report_file = theory_project.write("junit.xml", report)
    command = ("theory", "evidence", "--report", report_file, "--commit", "HEAD")
    evidence_id = theory_project(*command)["id"]
    files, claim = theory_project.list_store_files(), theory_project.get_claim(claim_id)
    assert (bool(evidence_id), claim["status"]) == (True, "active")
    assert [theory_project(*command)["id"] for _ in range(3)] == [None] * 3
    assert theory_project.list_store_files() == files
    assert theory_project.get_claim(claim_id) == claim


def test_tested_change_adds_confidence_and_agent_affirmation_does_not(theory_project, monkeypatch):
    tested_id = theory_project.propose_claim("--test", REFUND_TEST_ID)
    untested_id = theory_project.propose_claim()
    theory_project.record_outcome("pass")
    theory_project.write_refund_version(1)
    theory_project.record_outcome("pass")
    set_principal(monkeypatch, "agent:a")
    theory_project.attest_claim(untested_id)
    assert theory_project.get_claim(tested_id)["confidence"] == round(1 - 0.5 * 0.6 * 0.85, 4)
    assert theory_project.get_claim(untested_id)["confidence"] == 0.5


@pytest.mark.parametrize("fixture_name", ["theory_project", "theory_project_without_git"])
def test_reverted_change_adds_confidence_once(fixture_name, request):
    project = request.getfixturevalue(fixture_name)
    claim_id = project.propose_claim()
    confidences = [project.get_claim(claim_id)["confidence"]]
    for _ in range(2):
        project.write_refund_version(1)
        result = project("theory", "verify", "--strict", status=1)
        assert summarize_transitions(result) == [("active", "stale", "code-changed")]
        project.write_refund_version(0)
        assert project.get_status(claim_id) == "active"
        confidences.append(project.get_claim(claim_id)["confidence"])
        project("theory", "verify", "--strict")
    assert confidences == [0.5, 0.525, 0.525]
