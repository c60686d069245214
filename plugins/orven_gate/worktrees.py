"""`orven task start`: a lane, which is a separate git worktree and branch, for each task."""

import os
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from orven_core import OrvenError, Workspace
from orven_gate.accepted_work import is_work_reachable
from orven_gate.checkouts import apply_overlay
from orven_gate.contracts import get_contract_path, is_same_contract
from orven_gate.default_branch import find_default_branch
from orven_gate.local_records import LocalRecords, open_local_records
from orven_gate.records import Approval, Lane, LoadedRecord, Verdict, load_records
from orven_gate.repository import LANE_BRANCH_PREFIX, TaskRepository
from orven_gate.results import Task
from orven_gate.scope_check import is_theory_addition
from orven_gate.tasks import find_approval, load_tasks, read_contract


def start_task(workspace: Workspace, name: str) -> Lane:
    read_contract(workspace, name)  # Raises for an unknown task.
    with open_local_records(workspace) as records:
        return ensure_lane(workspace, records, load_tasks(workspace, records), name)


def ensure_lane(
    workspace: Workspace, records: LocalRecords, tasks: Mapping[str, Task], name: str
) -> Lane:
    """Return the lane for the current approval of the task `name`, creating it if necessary."""
    approval, repository = tasks[name].approval, TaskRepository(workspace)
    if approval is None:
        hint = f"Ask a person to run `orven task approve {name}`."
        raise OrvenError("unapproved", f"{name} is a draft: {tasks[name].reason}", hint)
    lane = records.get_latest_lane(name)
    if lane and lane.approval == approval.record.id and repository.find_branch_tip(lane.branch):
        restore_lane(repository, lane)
        return lane
    origin = repository.queries.require_commit("HEAD")
    head = workspace.at(origin)
    _require_committed(head, approval)
    verdicts = _iter_unmerged_verdicts(head, origin, tasks, name)
    needed_commits = [_find_commit_to_merge(repository, records, verdict) for verdict in verdicts]
    branch, directory = _find_unused_branch(repository, name)
    root = directory / repository.prefix
    repository.add_worktree(directory, branch, origin)
    try:
        for commit in needed_commits:
            repository.merge_commit(root, commit)
        apply_overlay(root, approval.value.files)
        repository.commit_paths(root, list(approval.value.files), f"Add the checks of {name}")
    except OrvenError as error:
        repository.remove_worktree(directory, branch)
        message = f"cannot create a lane for {name}: {error.message}"
        raise OrvenError("lane-failed", message, "Merge the tasks that it needs first.") from None
    base = repository.queries.require_commit(f"refs/heads/{branch}")
    lane = Lane(name, approval.record.id, branch, str(root), origin, base)
    records.add(lane)
    return lane


def require_trusted_lane(workspace: Workspace, lane: Lane, base: str | None) -> None:
    """Raise if a worker may have chosen the origin or the approval of `lane`.

    `base`, by default the default branch, must have the approval. It or HEAD must have the origin.
    """
    repository = TaskRepository(workspace)
    head = repository.queries.require_commit("HEAD")
    if base:
        name, tip = base, repository.queries.require_commit(base)
    else:
        name, tip = find_default_branch(repository, head)
    if repository.has_ancestor(tip, lane.origin):
        return
    if not repository.has_ancestor(head, lane.origin):
        message = f"{lane.branch} started from {lane.origin[:10]}, which HEAD does not contain"
        hint = "Review and merge that commit, or rename the lane's branch to get a new lane."
        raise OrvenError("lane-failed", message, hint)
    approval = find_approval(workspace.at(tip), lane.task)
    if not approval or approval.record.id != lane.approval:
        relation = "replaces the one on" if approval else "is not on"
        message = f"the approval of {lane.task} in HEAD {relation} {name}"
        hint = f"Review it, then commit it to {name} or pass --base HEAD."
        raise OrvenError("lane-failed", message, hint)


def restore_lane(repository: TaskRepository, lane: Lane) -> None:
    """Recreate the worktree of `lane` if it was deleted.

    Raise unless that worktree, and no other, has the lane's branch checked out.
    """
    directory = Path(lane.path, "../" * repository.prefix.count("/")).resolve()
    worktrees = repository.list_branch_worktrees(lane.branch)
    if others := [worktree for worktree in worktrees if worktree != directory]:
        message = f"the branch {lane.branch} is checked out in {others[0]}"
        raise OrvenError("lane-failed", message, "Switch to another branch there.")
    if not directory.exists():
        repository.restore_worktree(directory, lane.branch)
    elif not worktrees or not (directory / ".git").exists() or not Path(lane.path).is_dir():
        message = f"{lane.path} is not a checkout of the branch {lane.branch}"
        raise OrvenError("lane-failed", message, "Switch to that branch there, or move it away.")


def _require_committed(head: Workspace, approval: LoadedRecord[Approval]) -> None:
    """Raise unless the commit `head` contains `approval` and its contract."""
    name, contract = approval.value.task, approval.value.contract
    committed = find_approval(head, name)
    has_approval = committed and committed.record.id == approval.record.id
    if not (has_approval and is_same_contract(head.read(get_contract_path(name)), contract)):
        message = f"the contract and the approval of {name} are not committed"
        raise OrvenError("unapproved", message, "Commit .orven/tasks and .orven/theory first.")


def _iter_unmerged_verdicts(
    head: Workspace, origin: str, tasks: Mapping[str, Task], name: str
) -> Iterator[Verdict]:
    """Yield the accepting verdict of each task that `name` needs, unless it is merged.

    `head` is the workspace at the commit `origin`.
    """
    for need in tasks[name].needs:
        verdict = tasks[need].verdict if need in tasks else None
        if verdict is None or verdict.findings:
            message = f"{name} needs {need}, which is not accepted yet"
            raise OrvenError("waiting", message, "See `orven task list`.")
        committed = load_records(head, Verdict, need)
        if not any(is_work_reachable(head, loaded.value, [origin]) for loaded in committed):
            yield verdict


def _find_commit_to_merge(
    repository: TaskRepository, records: LocalRecords, verdict: Verdict
) -> str:
    """Return the accepted commit, or its child in the lane if that only adds to the theory."""
    lane = records.get_latest_lane(verdict.task)
    tip = repository.find_branch_tip(lane.branch) if lane else ""
    if tip and repository.queries.resolve_commit(f"{tip}^") == verdict.commit:
        changes = repository.diff_commits(verdict.commit, tip)
        if all(map(is_theory_addition, changes)):
            return tip
    return repository.queries.require_commit(verdict.commit)


def _find_unused_branch(repository: TaskRepository, name: str) -> tuple[str, Path]:
    """Return an unused branch and directory. An earlier lane is never reused or removed."""
    main_worktree = repository.queries.list_worktrees()[0]
    # Outside the project, its tools and configuration do not apply to the lanes.
    parent = main_worktree.with_name(f"{main_worktree.name}-lanes")
    if not os.access(main_worktree.parent, os.W_OK):
        parent = repository.queries.get_common_directory() / "orven-lanes"
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    candidates = ((LANE_BRANCH_PREFIX + lane_name, parent / lane_name) for lane_name in names)
    return next(
        (branch, directory)
        for branch, directory in candidates
        if not (repository.find_branch_tip(branch) or directory.exists())
    )
