"""Without `--base`, the gate trusts only an approval on the default branch."""

import pytest

from support.gate import SOURCE_PATH, GateProject

WEAKER_CHECK = "from pay.refund import apply_refund as f\nassert f([], 1, 2) == 3\n"


def commit_self_approved_work(project):
    """On the branch `work`, approve a weaker check and make it pass."""
    project.git("switch", "-qc", "work")
    project.write("tests/check.py", WEAKER_CHECK)
    project.commit()
    project.approve_task()
    project.edit(SOURCE_PATH, "return sum", "return 1 + sum")
    project.commit()


def test_gate_ignores_approval_replaced_by_branch(gate_project, tmp_path):
    gate_project.approve_task()
    commit_self_approved_work(gate_project)
    codes = {"protected-changed", "criterion-failed"}
    gate_project.assert_rejected(codes, "escalate")
    # This clone has no local `main`, and its origin/HEAD refers to `work`.
    gate_project.create_clone(tmp_path / "clone").assert_rejected(codes, "escalate")


@pytest.mark.parametrize("default_branch", ["main", "master"])
def test_gate_ignores_first_approval_added_by_branch(gate_project, default_branch):
    gate_project.git("branch", "-M", default_branch)
    commit_self_approved_work(gate_project)
    gate_project.git("switch", "-q", "--detach")
    verdict = gate_project.assert_rejected({"unapproved"}, "replan")
    assert default_branch in verdict["findings"][0]["detail"]


def test_gate_fails_without_default_branch(gate_project, tmp_path):
    commit_self_approved_work(gate_project)
    gate_project.git("switch", "-q", "main")
    clone = gate_project.create_clone(tmp_path / "clone", "--single-branch", "--branch=work")
    assert clone.error("task", "gate", "once")["code"] == "no-merge-base"


def test_gate_uses_only_branch_as_default(gate_project):
    gate_project.git("branch", "-M", "develop")
    gate_project.approve_task()
    gate_project.commit_fix()
    gate_project.assert_accepted()


def test_gate_uses_fetched_default_branch_of_origin(gate_project, tmp_path):
    gate_project.git("switch", "-qc", "develop")
    clone = gate_project.create_clone(tmp_path / "clone")
    gate_project.approve_task()
    gate_project.write("src/other.py", "LIMIT = 2\n")
    base = gate_project.commit("unrelated change")
    clone.git("fetch", "-q")
    clone.git("switch", "-qc", "work", "origin/develop")
    clone.commit_fix()
    assert clone.assert_accepted()["base"] == base


@pytest.mark.parametrize(("default_branch", "options"), [("stable", []), ("main", ["--depth=5"])])
def test_gate_ignores_checked_out_branch_of_origin(gate_project, tmp_path, default_branch, options):
    gate_project.git("branch", "-M", default_branch)
    commit_self_approved_work(gate_project)
    clone = gate_project.create_clone(tmp_path / "clone", *options)
    assert clone.error("task", "gate", "once")["code"] == "no-merge-base"


def test_gate_prefers_default_branch_of_bare_origin_to_main(gate_project, tmp_path):
    gate_project.git("switch", "-qc", "develop")
    gate_project.approve_task()
    origin = gate_project.create_clone(tmp_path / "origin.git", "--bare")
    clone = origin.create_clone(tmp_path / "clone")
    clone.commit_fix()
    clone.assert_accepted()


def test_gate_ignores_lane_started_from_replaced_approval(gate_project):
    gate_project.approve_task()
    commit_self_approved_work(gate_project)
    lane = GateProject(gate_project("task", "start", "once")["path"])
    lane.assert_rejected({"protected-changed", "criterion-failed"}, "escalate")


def test_gate_ignores_lane_started_from_first_approval_of_branch(gate_project):
    commit_self_approved_work(gate_project)
    lane = GateProject(gate_project("task", "start", "once")["path"])
    lane.assert_rejected({"unapproved"}, "replan")


def assert_run_waits(project, expected_reason):
    summary = project("task", "run", "--worker", "exit 0", status=1)
    assert (summary["stopped"], summary["tasks"][0]["rounds"]) == ("wait", 0)
    assert expected_reason in summary["tasks"][0]["reason"]


def test_lane_does_not_hide_commits_before_its_start(gate_project):
    gate_project.approve_task()
    gate_project.git("switch", "-qc", "work")
    gate_project.write("src/other.py", "LIMIT = 2\n")
    gate_project.commit("out of scope")
    lane = GateProject(gate_project("task", "start", "once")["path"])
    lane.commit_fix()
    gate_project.git("switch", "-q", "main")
    assert_run_waits(gate_project, "which HEAD does not contain")
    lane.assert_rejected({"out-of-scope"}, "retry")
    lane.assert_accepted("--base", "work")


def test_run_waits_if_head_replaces_approval(gate_project):
    gate_project.approve_task()
    commit_self_approved_work(gate_project)
    assert_run_waits(gate_project, "replaces the one on main")


def test_run_trusts_first_approval_of_head_only_with_base(gate_project):
    commit_self_approved_work(gate_project)
    assert_run_waits(gate_project, "is not on main")
    summary = gate_project(
        "task", "run", "--worker", "exit 0", "--rounds=1", "--base=HEAD", status=1
    )
    assert summary["tasks"][0]["rounds"] == 1
