"""Which work the gate selects, and what it records about correct work."""

import pytest

from support.gate import BUGGY_SOURCE, FIXED_SOURCE, SOURCE_PATH, GateProject, build_contract


def test_gate_rejects_unknown_task(gate_project):
    error = gate_project.error("task", "gate", "other")
    assert error["code"] == "not-found"
    assert "'other'" in error["message"]


def test_gate_compares_work_with_merge_base(gate_project):
    gate_project.approve_task()
    gate_project.git("switch", "-qc", "work")
    gate_project.commit_fix()
    gate_project.git("switch", "-q", "main")
    gate_project.write("src/other.py", "LIMIT = 2\n")
    gate_project.commit()
    (claim_id,) = gate_project.assert_accepted("--rev", "work", "--base", "main")["claims"]
    assert gate_project.read(SOURCE_PATH) == BUGGY_SOURCE
    gate_project.git("merge", "-q", "--no-edit", "work")
    assert gate_project.get_claim_statuses() == {claim_id: "active"}


def test_gate_supports_project_in_subdirectory(gate_project):
    subproject = GateProject(gate_project.root / "service").commit_sample_files()
    subproject.approve_task()
    subproject.commit_fix()
    subproject.assert_accepted()
    gate_project.write(SOURCE_PATH, "")
    gate_project.commit()
    subproject.assert_rejected({"out-of-scope"}, "retry")
    assert subproject("task", "start", "once")["path"].endswith("service")


def test_gate_escalates_repeated_failure(gate_project):
    gate_project.approve_task()
    gate_project.commit("first try")
    for _ in range(2):  # Checking the same commit twice is not a repeated failure.
        gate_project.assert_rejected({"criterion-failed"}, "retry")
    assert gate_project.get_task_states() == {"once": "rejected"}
    gate_project.commit("second try")
    gate_project.assert_rejected({"criterion-failed"}, "escalate")


def test_accepted_criterion_becomes_tracked_invariant(approved_project):
    project = approved_project
    project.write("src/pay/keys.py", "def seen(key, refunds):\n    return key in dict(refunds)\n")
    source = FIXED_SOURCE.replace("key not in dict(refunds)", "not seen(key, refunds)")
    project.write(SOURCE_PATH, ("from pay.keys import seen\n" + source).replace("\n", "\r\n"))
    project.write("tests/test_keys.py", "def test_more():\n    assert True\n")
    project.write("pyproject.toml", '[project]\nname = "pay"\ndependencies = ["attrs"]\n')
    project.propose_invariant("seen")
    commit = project.commit()
    (claim_id,) = project.assert_accepted()["claims"]
    assert project.get_task_states() == {"once": "accepted"}
    evidence = project("theory", "evidence", "--list")["evidence"][0]
    assert evidence["summary"] == f"once was accepted at {commit}"
    assert project("theory", "check")["problems"] == []
    assert project.get_claim_statuses()[claim_id] == "active"
    project.edit(SOURCE_PATH, "return sum", "return 0 + sum")
    assert project.get_claim_statuses()[claim_id] == "stale"
    project.record_passing_test("tests.test_refund.test_once")
    assert project.get_claim_statuses()[claim_id] == "active"


def test_gate_follows_subject_moved_to_another_file(gate_project):
    gate_project.approve_task()
    refund_source, _, fee_source = FIXED_SOURCE.partition("def fee")
    gate_project.write("src/pay/once.py", refund_source)
    gate_project.write(SOURCE_PATH, f"from pay.once import apply_refund\n\n\ndef fee{fee_source}")
    gate_project.commit()
    gate_project.assert_accepted()
    (claim,) = gate_project("theory", "recall")["claims"]
    assert claim["subjects"][0]["selector"] == "src/pay/once.py#apply_refund"


def test_gate_follows_renamed_subject_file(gate_project):
    gate_project.write("src/pay/__init__.py", "from pay.refund import apply_refund\n")
    gate_project.edit("tests/check.py", "pay.refund", "pay")
    gate_project.commit()
    gate_project.approve_task()
    gate_project.git("mv", SOURCE_PATH, "src/pay/refunds.py")
    gate_project.write("src/pay/refunds.py", FIXED_SOURCE)
    gate_project.edit("src/pay/__init__.py", "pay.refund", "pay.refunds")
    gate_project.commit()
    gate_project.assert_accepted()


def test_gate_accepts_symlink_within_scope(gate_project):
    gate_project.approve_task()
    gate_project.create_symlink("src/pay/alias.py", "refund.py")
    gate_project.commit_fix()
    gate_project.assert_accepted()


def test_gate_ignores_answer_or_verdict_added_by_work(gate_project, tmp_path):
    gate_project.approve_task(name="first")
    base = gate_project.approve_task(build_contract(contract_keys='needs = ["first"]'))
    gate_project.commit_fix()
    gate_project("task", "ask", "once", "Raise?")
    gate_project("task", "answer", "once", "No.")
    gate_project.assert_accepted("--base", base, name="first")
    gate_project.commit()
    clone = gate_project.create_clone(tmp_path / "ci")
    verdict = clone.assert_rejected({"open-question"}, "wait", "--base", base)
    assert len(verdict["findings"]) == 2


@pytest.mark.parametrize("path", ["a.js", "C#/a.js"])
def test_gate_accepts_fix_to_private_member(gate_project, path):
    source = "class Cart {\n  #total() {\n    return 1;\n  }\n}\n"
    gate_project.write(path, source)
    gate_project.write("tests/check.py", f"assert '{{\\n    return 2;' in open('{path}').read()\n")
    gate_project.commit()
    contract = build_contract(scope='"**/a.js"')
    gate_project.approve_task(
        contract.replace(f"{SOURCE_PATH}#apply_refund", f"{path}#Cart.#total")
    )
    gate_project.write(path, source.replace("return 1", "return 2"))
    gate_project.commit()
    gate_project.assert_accepted()
