"""Whether the work that a verdict accepted still exists, also after a squash or a rebase."""

from collections.abc import Sequence

from orven_core import OrvenError, Selector, Workspace
from orven_gate.records import Approval, Verdict, load_records
from orven_gate.repository import TaskRepository
from orven_gate.subjects import read_versions

ALL_BRANCHES = ("--branches", "--remotes", "HEAD")


def is_work_reachable(
    workspace: Workspace, verdict: Verdict, revisions: Sequence[str] = ALL_BRANCHES
) -> bool:
    """Return whether `verdict` accepted work that is in the history of `revisions`."""
    if verdict.verdict != "accepted":
        return False
    try:
        repository = TaskRepository(workspace)
    except OrvenError:
        return True  # A copy of the project without git has only the verdict.
    commit = repository.queries.resolve_commit(verdict.commit)
    if commit and not repository.list_commits([commit, "--not", *revisions]):
        return True
    subjects = _list_subjects(workspace, verdict)
    base = verdict.base and repository.queries.resolve_commit(verdict.base)
    commit_range = [*revisions, f"^{base}"] if base else revisions
    paths = [Selector.parse(subject).path for subject in subjects]
    candidates = repository.list_commits(commit_range, paths)
    record_paths = [
        record.path
        for record, value in load_records(workspace, Verdict, verdict.task)
        if value == verdict and not record.local
    ]
    expected = read_versions(workspace.at(commit), subjects) if commit else verdict.versions
    # A shallow clone may lack the commits that had the expected versions.
    if commit or (expected and (base or not repository.is_shallow())):
        if any(read_versions(workspace.at(other), subjects) == expected for other in candidates):
            return True
        # A squash adds the verdict together with the work, which a review may have edited since.
        adding_commits = repository.list_commits(commit_range, record_paths) if record_paths else ()
        candidates = [other for other in candidates if other in adding_commits]
    elif not (base and record_paths):
        return bool(record_paths)  # Only a shared verdict can have arrived with a squash.
    # Any change that one of the remaining candidates makes to the subjects may be the work.
    original = read_versions(workspace.at(base), subjects) if base else None
    return any(read_versions(workspace.at(other), subjects) != original for other in candidates)


def _list_subjects(workspace: Workspace, verdict: Verdict) -> list[str]:
    for record, approval in load_records(workspace, Approval, verdict.task):
        if record.id == verdict.approval:
            return approval.resolve_references(approval.contract.subjects)
    return []
