"""The branch whose approvals the gate trusts when it is given no `--base`."""

from orven_core import OrvenError
from orven_gate.repository import LANE_BRANCH_PREFIX, TaskRepository

CONVENTIONAL_NAMES = ("main", "master", "trunk")


def find_default_branch(repository: TaskRepository, commit: str) -> tuple[str, str]:
    """Return the name and the tip of the branch that `commit` is to be merged into."""
    for name in _list_candidate_names(repository, commit):
        if tip := _find_tip(repository, name):
            return name, tip
    lane_prefix = f"refs/heads/{LANE_BRANCH_PREFIX}"
    refs = [ref for ref in repository.list_branch_refs() if not ref.startswith(lane_prefix)]
    if len(refs) == 1 and refs[0].startswith("refs/heads/"):
        return refs[0].removeprefix("refs/heads/"), repository.queries.require_commit(refs[0])
    names = ", ".join(CONVENTIONAL_NAMES)
    message = f"no default branch: origin/HEAD names none, and none of {names} exists"
    raise OrvenError("no-merge-base", message, "Fetch the target branch, and pass it as --base.")


def _list_candidate_names(repository: TaskRepository, commit: str) -> tuple[str, ...]:
    """Return the names that the default branch may have, the most likely first."""
    name = repository.get_remote_default_branch()
    if not name:
        return CONVENTIONAL_NAMES
    tip = _find_tip(repository, name)
    # In a clone of a checkout, origin/HEAD is whichever branch was checked out, such as the work's.
    if tip and repository.has_ancestor(tip, commit) and repository.is_origin_checkout():
        remote_tip = repository.queries.resolve_commit(f"refs/remotes/origin/{name}")
        is_cloned_work = remote_tip and repository.has_ancestor(remote_tip, commit)
        return CONVENTIONAL_NAMES if is_cloned_work else (*CONVENTIONAL_NAMES, name)
    return (name, *CONVENTIONAL_NAMES)


def _find_tip(repository: TaskRepository, name: str) -> str | None:
    """Return the tip of the branch `name`, or that of `origin/name` if it is ahead."""
    local_tip = repository.find_branch_tip(name)
    remote_tip = repository.queries.resolve_commit(f"refs/remotes/origin/{name}")
    if local_tip and remote_tip:
        return remote_tip if repository.has_ancestor(remote_tip, local_tip) else local_tip
    return local_tip or remote_tip
