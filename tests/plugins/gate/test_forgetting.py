"""The gate's records keep no text that was forgotten."""

from pathlib import Path

import pytest


def find_files_containing(project, text):
    paths = (project.root / ".orven").rglob("*")
    return [path for path in paths if path.is_file() and text.encode() in path.read_bytes()]


@pytest.fixture
def decision_id(gate_project):
    """The decision that answers a question, which a rejection has quoted."""
    gate_project.approve_task()
    gate_project("task", "ask", "once", "Whom may we tell?")
    gate_project.assert_rejected({"criterion-failed", "open-question"}, "wait")
    return gate_project("task", "answer", "once", "Only the night auditor.")["claim"]


def test_forgetting_decision_erases_answer(gate_project, decision_id):
    receipt = gate_project("theory", "forget", decision_id, status=1)
    assert find_files_containing(gate_project, "night auditor") == []
    assert gate_project("task", "brief", "once")["answers"] == []
    assert gate_project.get_task_states() == {"once": "waiting"}
    # The question, which the decision quoted, is still recorded.
    assert receipt["verified"] is False
    assert len(receipt["remains"]) == 2


@pytest.mark.usefixtures("decision_id")
def test_receipt_ignores_identifiers_in_forgotten_record(gate_project):
    assert (
        gate_project("theory", "forget", "--yes", "--matching", "whom may we")["verified"] is True
    )
    assert find_files_containing(gate_project, "may we tell") == []
    assert find_files_containing(gate_project, "night auditor") == []


def test_stored_rejection_omits_invariant_statement(gate_project):
    claim_id = gate_project.propose_invariant("src/pay/refund.py#apply_refund")
    gate_project.approve_task()
    gate_project.commit_fix()
    verdict = gate_project.assert_rejected({"claim-stale"}, "wait")
    assert "apply_refund is right" in verdict["findings"][0]["detail"]
    assert gate_project("theory", "forget", claim_id)["verified"] is True
    assert find_files_containing(gate_project, "apply_refund is right") == []


def test_forget_is_not_verified_while_lane_has_text(gate_project):
    statement = "Acme Corp pays late."
    proposal = "--kind", "intent", "--subject", "src/pay/refund.py", "--statement", statement
    gate_project("theory", "propose", *proposal)
    gate_project.approve_task()
    lane = Path(gate_project("task", "start", "once")["path"])
    lane_project = type(gate_project)(lane)
    arguments = "theory", "forget", "--yes", "--matching", "Acme Corp"
    receipt = gate_project(*arguments, status=1)
    assert [Path(remnant["path"]) for remnant in receipt["remains"]] == [lane]
    lane_project(*arguments)
    assert gate_project(*arguments)["verified"] is True


def test_invariant_forgotten_on_main_is_not_quoted_or_required(gate_project):
    claim_id = gate_project.propose_invariant("src/pay/refund.py#apply_refund")
    merge_base = gate_project.approve_task()
    gate_project.git("switch", "-qc", "work")
    gate_project.commit_fix()
    gate_project.git("switch", "-q", "main")
    gate_project("theory", "forget", claim_id)
    gate_project.commit()
    options = ("--rev", "work", "--base", merge_base)
    verdict = gate_project.assert_rejected({"claim-stale"}, "wait", *options)
    assert "is right" not in str(verdict)
    gate_project.assert_accepted("--rev", "work", "--base", "main")
