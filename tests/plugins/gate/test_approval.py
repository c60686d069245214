import io
import json
from importlib.resources import files

import jsonschema
import pytest

from support.gate import (
    CHECK_SCRIPT,
    CONTRACT_PATH,
    FIXED_SOURCE,
    SOURCE_PATH,
    build_contract,
    requires_posix,
)


@pytest.mark.parametrize(
    ("overrides", "error_code"),
    [
        ({"run": "git --version"}, "weak-check"),
        ({"criterion_keys": "guard = true"}, "criterion-failed"),
        ({"criterion_keys": 'guard = "no"'}, "bad-contract"),
        ({"criterion_keys": 'report = "out/**.xml"'}, "bad-contract"),
        ({"criterion_keys": 'report = "."'}, "bad-contract"),
        ({"contract_keys": "scoop = 1"}, "bad-contract"),
        ({"contract_keys": "= ="}, "bad-contract"),
        ({"scope": '"../**"'}, "bad-contract"),
        ({"protect": '"tests/absent.py"'}, "bad-contract"),
        ({"contract_keys": 'needs = ["once"]'}, "bad-contract"),
        ({"contract_keys": 'needs = ["absent"]'}, "not-found"),
        ({"contract_keys": 'revises = ["abc"]'}, "not-found"),
        ({"contract_keys": 'setup = "exit 3"'}, "setup-failed"),
        pytest.param({"run": "no-such-runner"}, "bad-contract", marks=requires_posix),
    ],
)
def test_approve_rejects_invalid_contract(gate_project, overrides, error_code):
    gate_project.write(CONTRACT_PATH, build_contract(**overrides))
    assert gate_project.error("task", "approve", "once", "--yes")["code"] == error_code
    assert gate_project.get_task_states() == {"once": "draft"}


def test_approve_runs_nothing_until_human_confirms(gate_project, monkeypatch, tmp_path):
    marker = tmp_path / "ran"
    gate_project.write(
        CONTRACT_PATH, build_contract(contract_keys=f"setup = 'echo > \"{marker}\"'")
    )
    with monkeypatch.context() as patch:
        patch.setenv("ORVEN_AGENT_ID", "agent:worker")
        assert gate_project.error("task", "approve", "once", "--yes")["code"] == "forbidden"
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    declined = gate_project.run("task", "approve", "once")
    assert (declined.status, marker.exists()) == (2, False)
    assert "tests/check.py" in declined.err
    gate_project("task", "approve", "once")
    assert (gate_project.get_task_states(), marker.exists()) == ({"once": "ready"}, True)


def test_approve_ignores_uncommitted_fix(gate_project):
    gate_project.write(SOURCE_PATH, FIXED_SOURCE)
    gate_project.write(CONTRACT_PATH, build_contract())
    gate_project("task", "approve", "once", "--yes")
    assert gate_project.get_task_states() == {"once": "ready"}


def test_approve_reuses_approval_of_reformatted_contract(gate_project):
    gate_project.write(CONTRACT_PATH, "\ufeff" + build_contract().replace("\n", "\r\n"))
    first_approval = gate_project("task", "approve", "once", "--yes")
    gate_project.write(CONTRACT_PATH, "# A comment.\n" + build_contract())
    assert gate_project("task", "approve", "once", "--yes") == first_approval


def test_changed_contract_needs_new_approval(gate_project):
    gate_project.write(CONTRACT_PATH, build_contract())
    draft_commit = gate_project.commit()
    gate_project.assert_rejected({"unapproved"}, "replan")
    gate_project.approve_task()
    gate_project.edit(CONTRACT_PATH, "src/pay/**", "src/**")
    edit_commit = gate_project.commit()
    assert gate_project.get_task_states() == {"once": "draft"}
    gate_project.commit_fix()
    gate_project.assert_rejected({"unapproved"}, "replan", "--base", draft_commit)
    gate_project.assert_rejected({"unapproved"}, "replan", "--base", edit_commit)


def test_approval_survives_squash_without_its_test(gate_project, tmp_path):
    gate_project.git("rm", "-q", "tests/check.py")
    gate_project.commit()
    gate_project.git("switch", "-qc", "plan")
    gate_project.write("tests/check.py", CHECK_SCRIPT)
    gate_project.write(CONTRACT_PATH, build_contract())
    gate_project("task", "approve", "once", "--yes")
    (gate_project.root / "tests/check.py").unlink()
    gate_project.commit()
    gate_project.git("switch", "-q", "main")
    gate_project.git("merge", "--squash", "plan")
    gate_project.commit("squashed")
    gate_project.git("branch", "-D", "plan")
    gate_project.commit_fix()
    verdict = gate_project.create_clone(tmp_path / "clone", "--depth=3").assert_accepted()
    schema = json.loads((files("orven_gate") / "schemas/verdict.json").read_text())
    jsonschema.validate(verdict, schema)


def test_approve_reads_utf16_contract(gate_project):
    gate_project.write(CONTRACT_PATH, "")
    (gate_project.root / CONTRACT_PATH).write_text(build_contract(), "utf-16")
    gate_project("task", "approve", "once", "--yes")
    assert gate_project.get_task_states() == {"once": "ready"}
