"""No approval or verdict commits a credential that HEAD does not contain."""

import pytest

from support.gate import CONTRACT_PATH, PYTEST, build_contract

TOKEN = "ghp_" + "Zq7Lm2Xv9Rt4Kd8Wn3Bc6Hy1Js5Pf0Ga7Ue2"


def is_in_shared_store(project, text):
    files = (project.root / ".orven/theory").rglob("*.json")
    return any(text in file.read_text() for file in files)


@pytest.mark.parametrize(
    ("path", "encoding"), [("tests/local.ini", "utf-16"), ("tests/test_fee.py", "utf-8")]
)
def test_approve_rejects_uncommitted_credential(gate_project, path, encoding):
    (gate_project.root / path).write_text(f"token = '{TOKEN}'\n", encoding)
    gate_project.write(CONTRACT_PATH, build_contract(protect='"tests/**"'))
    error = gate_project.error("task", "approve", "once", "--yes")
    assert error["code"] == "secret"
    assert path in error["message"]
    assert TOKEN not in str(error)
    assert gate_project.get_task_states() == {"once": "draft"}
    gate_project.approve_task(build_contract(protect=f'"tests/**", "!{path}"'))
    assert not is_in_shared_store(gate_project, TOKEN)


def test_new_rejects_credential_in_goal(gate_project):
    assert gate_project.error("task", "new", "once", f"Revoke {TOKEN}")["code"] == "secret"
    assert gate_project.get_task_states() == {}


def test_approve_allows_committed_test_fixture(gate_project):
    gate_project.write("tests/fixture.ini", f"token = {TOKEN}\n")
    gate_project.commit()
    gate_project.approve_task(build_contract(protect='"tests/**"'))
    assert gate_project.get_task_states() == {"once": "ready"}


def test_verdict_omits_credential_in_test_id(gate_project, monkeypatch):
    decorator = '@pytest.mark.parametrize("token", [os.environ.get("TOKEN")])'
    signature = f"import os, pytest\n{decorator}\ndef test_once(token)"
    gate_project.edit("tests/test_refund.py", "def test_once()", signature)
    gate_project.commit()
    gate_project.approve_task(build_contract(run=f"{PYTEST} tests/test_refund.py"))
    monkeypatch.setenv("TOKEN", TOKEN)
    gate_project.assert_rejected({"criterion-failed"}, "retry")
    gate_project.commit_fix()
    (claim_id,) = gate_project.assert_accepted()["claims"]
    assert gate_project.get_claim_statuses() == {claim_id: "active"}
    assert not is_in_shared_store(gate_project, TOKEN)
