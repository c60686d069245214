import pytest


def test_new_drafts_contract_from_goal(gate_project):
    draft = gate_project("task", "new", "once", 'Apply a "refund" once')
    assert "src/pay/refund.py#apply_refund" in draft["contract"]
    assert gate_project.get_task_states() == {"once": "draft"}


def test_draft_without_command_cannot_be_approved(gate_project):
    gate_project("task", "new", "once", "Apply a refund once")
    error = gate_project.error("task", "approve", "once")
    assert error["code"] == "bad-contract"
    assert "criteria[0].run: it is empty" in error["message"]


def test_new_rejects_existing_task(gate_project):
    gate_project("task", "new", "once", "Apply a refund once")
    assert gate_project.error("task", "new", "once", "Again")["code"] == "exists"


@pytest.mark.parametrize(("name", "goal"), [("../up", "Escape"), ("once", " ")])
def test_new_rejects_invalid_arguments(gate_project, name, goal):
    assert gate_project.error("task", "new", name, goal)["code"] == "invalid-argument"
