import shutil

from support.gate import CHECK_SCRIPT, CONTRACT_PATH, GateProject, build_contract


def test_start_requires_committed_approval(gate_project):
    gate_project.write(CONTRACT_PATH, build_contract())
    assert gate_project.error("task", "start", "once")["code"] == "unapproved"
    gate_project("task", "approve", "once", "--yes")
    error = gate_project.error("task", "start", "once")
    assert error["code"] == "unapproved"
    assert "not committed" in error["message"]


def test_restored_lane_contains_approved_checks(gate_project):
    gate_project.write("tests/check.py", CHECK_SCRIPT + "# Not on main.\n")
    gate_project.write(CONTRACT_PATH, build_contract())
    gate_project("task", "approve", "once", "--yes")
    gate_project.git("checkout", "tests/check.py")
    gate_project.commit()
    gate_project.write("src/other.py", "LIMIT = 2\n")
    gate_project.commit("unrelated change")
    lane = gate_project("task", "start", "once")
    shutil.rmtree(lane["path"])
    assert gate_project("task", "start", "once") == lane
    lane_project = GateProject(lane["path"])
    assert lane_project.read("tests/check.py") == CHECK_SCRIPT + "# Not on main.\n"
    lane_project.commit_fix()
    lane_project.assert_accepted()
    assert gate_project.get_task_states() == {"once": "accepted"}
    assert gate_project.git("status", "--porcelain") == ""


def test_start_refuses_branch_checked_out_by_user(gate_project):
    gate_project.approve_task()
    lane = gate_project("task", "start", "once")
    gate_project.git("worktree", "remove", "--force", lane["path"])
    gate_project.git("switch", "-q", lane["branch"])
    assert gate_project.error("task", "start", "once")["code"] == "lane-failed"
    gate_project.git("switch", "-q", "main")
    assert gate_project("task", "start", "once") == lane


def test_start_leaves_user_directory_at_lane_path(gate_project):
    gate_project.approve_task()
    lane = GateProject(gate_project("task", "start", "once")["path"])
    shutil.rmtree(lane.root)
    lane.write("notes.txt", "mine")
    assert gate_project.error("task", "start", "once")["code"] == "lane-failed"
    gate_project.git("worktree", "prune")
    gate_project.git("branch", "-D", "orven/once")
    assert gate_project("task", "start", "once")["branch"] == "orven/once-2"
    assert lane.read("notes.txt") == "mine"
