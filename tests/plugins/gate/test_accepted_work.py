"""A task is accepted only while a branch has its work."""

import shutil

import pytest

from support.gate import SOURCE_PATH, GateProject


@pytest.fixture(scope="module")
def accepted_template_root(tmp_path_factory):
    project = GateProject(tmp_path_factory.mktemp("accepted"))
    project.git("init", "-q", "-b", "main")
    project.commit_sample_files().approve_task()
    project.approve_dependent_task()
    project.git("switch", "-qc", "work")
    project.commit_fix()
    project.git("switch", "-q", "main")
    project.assert_accepted("--rev", "work")
    return project.root


@pytest.fixture
def project(accepted_template_root, tmp_path):
    """On `main`, with an uncommitted verdict that accepts the branch `work`."""
    return GateProject(shutil.copytree(accepted_template_root, tmp_path / "project"))


def assert_state_in_clone_too(project, expected_state):
    clone = project.create_clone(project.root.with_name("clone"))
    assert project.get_task_states()["once"] == expected_state
    assert clone.get_task_states()["once"] == expected_state


def test_deleting_unmerged_branch_makes_task_ready(project):
    project.edit(SOURCE_PATH, "* 3", "* 4")
    project.commit("verdict and unrelated change")
    assert project.get_task_states() == {"once": "accepted", "also": "ready"}
    project.git("branch", "-D", "work")
    assert_state_in_clone_too(project, "ready")
    assert project.get_task_states() == {"once": "ready", "also": "waiting"}
    project.assert_rejected({"criterion-failed", "open-question"}, "wait", name="also")


def test_edit_of_subject_does_not_replace_deleted_work(project):
    project.commit("verdict")
    project.git("branch", "-D", "work")
    project.edit(SOURCE_PATH, "return sum", "return 0 + sum")
    project.commit("unrelated change")
    assert_state_in_clone_too(project, "ready")


def test_work_squashed_after_verdict_stays_accepted(project):
    project.commit("verdict")
    project.git("merge", "--squash", "work")
    project.commit("squashed")
    project.git("branch", "-D", "work")
    project.edit(SOURCE_PATH, "return sum", "return 0 + sum")
    project.commit("later change")
    assert_state_in_clone_too(project, "accepted")


def test_rebased_work_stays_accepted(project):
    project.edit(SOURCE_PATH, "Refunds, in cents.", "Refunds.")
    project.git("commit", "-qam", "unrelated change")
    project.git("rebase", "-q", "main", "work")
    project.git("switch", "-q", "main")
    assert project.get_task_states()["once"] == "accepted"


def test_work_squashed_after_review_stays_accepted(project):
    project.git("merge", "--squash", "work")
    project.edit(SOURCE_PATH, "return sum", "return 0 + sum")
    project.commit("squashed")
    project.git("branch", "-D", "work")
    assert_state_in_clone_too(project, "accepted")


def test_failed_lane_creation_removes_only_new_lane(project):
    project.commit("verdict")
    project.edit(SOURCE_PATH, "refunds.append(", "refunds.extend(")
    project.commit("conflicting change")
    branches = project.git("branch", "-v")
    assert project.error("task", "start", "also")["code"] == "lane-failed"
    assert project.git("branch", "-v") == branches
    assert list(project.root.with_name("project-lanes").iterdir()) == []


def test_lane_contains_needed_work_if_only_its_verdict_is_merged(project):
    project.commit("verdict")
    lane = GateProject(project("task", "start", "also")["path"])
    assert "not in dict(refunds)" in lane.read(SOURCE_PATH)
