"""A clone that lacks history which the verdict depends on gets no verdict."""

import pytest


@pytest.fixture
def upstream(gate_project):
    """After the approval, one commit changes a file out of scope and the next fixes the bug."""
    gate_project.approve_task()
    gate_project.write("outside.py", "LIMIT = 2\n")
    gate_project.commit("out of scope")
    gate_project.commit_fix()
    return gate_project


def create_shallow_clone(project, depth):
    directory = project.root.with_name("clone")
    return project.create_clone(directory, "--no-single-branch", f"--depth={depth}")


@pytest.mark.parametrize("depth", [1, 2])
def test_gate_fails_if_approval_commit_is_beyond_boundary(upstream, depth):
    clone = create_shallow_clone(upstream, depth)
    assert clone.error("task", "gate", "once")["code"] == "no-merge-base"
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize(("depth", "options"), [(4, ()), (3, ("--base", "HEAD~2"))])
def test_gate_gives_verdict_with_enough_history(upstream, depth, options):
    create_shallow_clone(upstream, depth).assert_rejected({"out-of-scope"}, "retry", *options)


def test_gate_fails_if_merge_base_is_beyond_boundary(upstream):
    upstream.git("switch", "-qc", "target", "HEAD~2")
    upstream.commit("later")
    upstream.git("switch", "-q", "main")
    clone = create_shallow_clone(upstream, 1)
    assert clone.error("task", "gate", "once", "--base=origin/target")["code"] == "no-merge-base"
