import pytest

from support.gate import (
    BUGGY_SOURCE,
    CONTRACT_PATH,
    FIXED_SOURCE,
    PYTEST,
    SOURCE_PATH,
    build_contract,
)

FEE_TEST_ID = "tests/test_fee.py::test_fee"
FEE_GUARD = f"""
[[criteria]]
statement = "The fee is three per cent."
subjects = ["fee"]
run = '{PYTEST} tests/test_fee.py'
guard = true
"""


@pytest.fixture
def invariant_id(gate_project):
    """A committed, active invariant on `fee` that is conditional on its test."""
    claim_id = gate_project.propose_invariant("fee", "--test", FEE_TEST_ID)
    gate_project.record_passing_test(FEE_TEST_ID)
    gate_project.commit()
    return claim_id


def commit_fee_change(project, expression, **contract_overrides):
    """Approve the task, and commit work that also makes `fee` compute `expression`."""
    project.approve_task(build_contract(scope='"src/**", "tests/**"', **contract_overrides))
    project.write(SOURCE_PATH, FIXED_SOURCE.replace("cents * 3", expression))
    project.commit()


@pytest.mark.usefixtures("invariant_id")
def test_invariant_without_test_run_goes_stale(gate_project):
    commit_fee_change(gate_project, "3 * cents")
    gate_project.assert_rejected({"claim-stale"}, "wait")
    assert gate_project.get_task_states() == {"once": "waiting"}


def test_revised_invariant_may_go_stale(gate_project, invariant_id):
    commit_fee_change(gate_project, "4 * cents", contract_keys=f'revises = ["{invariant_id[:8]}"]')
    gate_project.assert_accepted()


@pytest.mark.usefixtures("invariant_id")
def test_guard_renews_invariant_unless_work_edits_its_test(gate_project):
    commit_fee_change(gate_project, "3 * cents", criterion_keys=FEE_GUARD)
    gate_project.assert_accepted()
    gate_project.edit(SOURCE_PATH, "3 * cents", "4 * cents")
    gate_project.edit("tests/test_fee.py", "== 6", "== 8")
    gate_project.commit()
    gate_project.assert_rejected({"claim-stale"}, "wait")


def test_gate_reruns_criterion_of_earlier_task(gate_project):
    gate_project.approve_task()
    gate_project.approve_dependent_task()
    gate_project.commit_fix()
    gate_project.assert_accepted("--base", "HEAD~1")
    base = gate_project.commit("the verdict")
    gate_project.write(SOURCE_PATH, BUGGY_SOURCE.replace("(key, cents)", "(key, max(0, cents))"))
    gate_project.commit()
    gate_project.assert_rejected({"claim-stale"}, "retry", "--base", base, name="also")


def test_gate_runs_test_of_untested_invariant(gate_project):
    source = "from other import get_rate\n" + BUGGY_SOURCE.replace("* 3", "* get_rate()")
    gate_project.write(SOURCE_PATH, source)
    gate_project.write("src/other.py", "def get_rate():\n    return 3\n")
    claim_id = gate_project.propose_invariant("fee", "--test", FEE_TEST_ID)
    gate_project.record_passing_test(FEE_TEST_ID)
    gate_project.commit()
    gate_project.edit("src/other.py", "3", "1 + 2")
    gate_project.commit()
    gate_project.approve_task(build_contract(scope='"src/**"'))
    gate_project.git("switch", "-qc", "work")
    gate_project.edit(
        SOURCE_PATH, "    refunds.append(", "    key in dict(refunds) or refunds.append("
    )
    gate_project.edit("src/other.py", "1 + 2", "4")
    gate_project.commit()
    verdict = gate_project.assert_rejected({"claim-stale"}, "retry")
    assert "assert 8 == 6" in verdict["findings"][0]["output"]

    gate_project.git("switch", "-q", "main")
    claims = gate_project("theory", "recall")["claims"]
    assert [(claim["id"], claim["stale_cause"]) for claim in claims] == [(claim_id, "untested")]
    gate_project.git("switch", "-q", "work")
    gate_project.edit("src/other.py", "4", "2 + 1")
    gate_project.commit()
    gate_project.assert_accepted()
    assert gate_project.get_claim_statuses()[claim_id] == "active"


@pytest.mark.usefixtures("invariant_id")
def test_gate_accepts_work_if_invariant_already_fails_at_base(gate_project):
    gate_project.edit(SOURCE_PATH, "cents * 3", "4 * cents")
    gate_project.commit()
    commit_fee_change(gate_project, "4 * cents")
    gate_project.assert_accepted()


def test_gate_rejects_deleted_claim(gate_project, invariant_id):
    gate_project.approve_task()
    next(gate_project.root.glob(f".orven/theory/**/{invariant_id}.json")).unlink()
    gate_project.commit_fix()
    gate_project.assert_rejected({"protected-changed"}, "escalate")


def test_brief_has_claims_on_groups_that_overlap_scope(gate_project):
    claim_id = gate_project.propose_invariant("src/")
    gate_project.propose_invariant("tests/")
    gate_project.write(CONTRACT_PATH, build_contract())
    assert [claim["id"] for claim in gate_project("task", "brief", "once")["claims"]] == [claim_id]
