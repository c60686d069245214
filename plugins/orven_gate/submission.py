"""The work under review: a commit, its base and the approval that it is checked against."""

from functools import cache, cached_property

import attrs

from orven_core import Selector, Workspace
from orven_gate.contracts import Criterion, get_contract_path, is_same_contract
from orven_gate.default_branch import find_default_branch
from orven_gate.local_records import LocalRecords
from orven_gate.records import Approval, Lane, T, Verdict, load_records
from orven_gate.repository import DiffEntry, TaskRepository
from orven_gate.subjects import exists_in
from orven_gate.tasks import find_approval


class UnapprovedError(Exception):
    """No approval applies to the commit. The message becomes the finding's detail."""


@attrs.frozen(slots=False)
class Submission:
    repository: TaskRepository
    records: LocalRecords
    approval_id: str
    approval: Approval
    base: str
    commit: str
    trusted_commit: str
    """The commit that the approval was read from. The gate trusts its records."""
    trusted_workspace: Workspace
    before: Workspace
    """The workspace at `base`."""
    after: Workspace
    """The workspace at `commit`."""
    head: Workspace
    """The workspace at the user's HEAD."""

    @cached_property
    def changes(self) -> list[DiffEntry]:
        return self.repository.diff_commits(self.base, self.commit)

    @cached_property
    def old_paths(self) -> dict[str, str]:
        """The old path of each renamed file, by its new path."""
        return {change.path: change.renamed_from for change in self.changes if change.renamed_from}

    @cached_property
    def subject_paths(self) -> list[str]:
        """The files of the criteria's subjects at `commit`."""
        criteria = self.approval.contract.criteria
        return [subject.path for item in criteria for subject in self.locate_subjects(item)]

    def locate_subjects(self, criterion: Criterion) -> dict[Selector, Selector]:
        """Map the selector of each subject of `criterion` at `commit` to its selector at `base`."""
        locations = {}
        for text in self.approval.resolve_references(criterion.subjects):
            subject = Selector.parse(text, lambda path: self.before.read(path) is not None)
            old_path = self.old_paths.get(subject.path, subject.path)
            locations[self._follow_move(subject)] = Selector(old_path, subject.name)
        return locations

    def _follow_move(self, subject: Selector) -> Selector:
        """Follow `subject` to its renamed file, or to the only file that gained its name."""
        new_paths = {old_path: new_path for new_path, old_path in self.old_paths.items()}
        expected = Selector(new_paths.get(subject.path, subject.path), subject.name)
        if not subject.name or exists_in(self.after, expected):
            return expected
        paths = [change.path for change in self.changes if not change.path.startswith("../")]
        candidates = (Selector(path, subject.name) for path in paths)
        present = (candidate for candidate in candidates if exists_in(self.after, candidate))
        added = [candidate for candidate in present if not exists_in(self.before, candidate)]
        return added[0] if len(added) == 1 else expected

    def load_trusted(self, record_class: type[T], task: str) -> list[T]:
        """Return the records of `task` that the work cannot have added."""
        work_ids = {loaded.record.id for loaded in load_records(self.after, record_class, task)}
        at_head = load_records(self.head, record_class, task)
        only_at_head = [loaded.value for loaded in at_head if loaded.record.id not in work_ids]
        return self.records.load(record_class, task, self.trusted_workspace) + only_at_head


def load_submission(
    workspace: Workspace, records: LocalRecords, name: str, commit: str, base: str | Lane | None
) -> Submission:
    """Return `commit` as a submission for the task `name`, or raise `UnapprovedError`.

    `base` defaults to the lane that contains `commit`, or else the default branch.
    """
    repository, open_commit = TaskRepository(workspace), cache(workspace.at)
    head = open_commit(repository.queries.require_commit("HEAD"))
    if isinstance(base, str):
        trusted_commit = start = repository.queries.require_commit(base)
    elif lane := base or _find_lane(repository, records, name, commit):
        trusted_commit, start = lane.origin, lane.base
    else:
        branch, trusted_commit = find_default_branch(repository, commit)
        if (loaded := find_approval(open_commit(trusted_commit), name)) is None:
            hint = "commit one there, or name the commit that has it with --base"
            raise UnapprovedError(
                f"the default branch, {branch}, has no approval of {name}: {hint}"
            )
        start = repository.queries.find_merge_base(trusted_commit, commit) or trusted_commit
        if start == commit:  # The work is on the default branch, and began with its approval.
            adding_commit = repository.queries.find_adding_commit(
                loaded.record.path, trusted_commit
            )
            trusted_commit = start = adding_commit or start
        start = _skip_needed_work(repository, records, loaded.value.contract.needs, start, commit)
    trusted_workspace, short_id = open_commit(trusted_commit), trusted_commit[:10]
    if (loaded := find_approval(trusted_workspace, name)) is None:
        raise UnapprovedError(f"the base, {short_id}, holds no approval of {name}")
    content = trusted_workspace.read(get_contract_path(name))
    if content is not None and not is_same_contract(content, loaded.value.contract):
        raise UnapprovedError(f"the contract at {short_id} is not the one that was approved")
    if not (merge_base := repository.queries.find_merge_base(start, commit)):
        raise UnapprovedError(f"the work shares no history with the base, {start[:10]}")
    commits = (merge_base, commit, trusted_commit)
    workspaces = (trusted_workspace, open_commit(merge_base), open_commit(commit), head)
    return Submission(repository, records, loaded.record.id, loaded.value, *commits, *workspaces)


def _find_lane(repo: TaskRepository, records: LocalRecords, name: str, commit: str) -> Lane | None:
    """Return the latest lane of the task `name`, if `commit` was made in it.

    A worker can start a lane from its own commit, so the default branch must contain the origin.
    """
    lane = records.get_latest_lane(name)
    if not lane or not (tip := repo.find_branch_tip(lane.branch)):
        return None
    if not (repo.has_ancestor(tip, commit) and repo.has_ancestor(commit, lane.base)):
        return None
    _, default_tip = find_default_branch(repo, commit)
    return lane if repo.has_ancestor(default_tip, lane.origin) else None


def _skip_needed_work(
    repo: TaskRepository, records: LocalRecords, needs: tuple[str, ...], start: str, commit: str
) -> str:
    """Return `start`, advanced towards `commit` past the accepted work of the tasks `needs`."""
    for verdict in reversed(records.load(Verdict, None)):
        if (
            (verdict.task in needs and verdict.verdict == "accepted" and verdict.commit != commit)
            # The work must follow `start` directly, or the commits in between would go unchecked.
            and repo.has_ancestor(start, verdict.base or "")
            and repo.has_ancestor(verdict.commit, start)
            and repo.has_ancestor(commit, verdict.commit)
        ):
            start = verdict.commit
    return start
