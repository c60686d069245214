"""The gate's uncommitted records, which all worktrees of a repository share.

They are stored as local records of the main worktree. No commit can add or remove one, so the gate
trusts them, unlike records that arrive with the work.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import filterfalse
from operator import attrgetter

from orven_core import OrvenError, Workspace
from orven_gate.records import Lane, T, load_records, save_record
from orven_gate.repository import TaskRepository


class LocalRecords:
    def __init__(self, main_workspace: Workspace) -> None:
        self.main_workspace = main_workspace

    def add(self, value: T) -> None:
        save_record(self.main_workspace, value, local=True)

    def load(self, record_class: type[T], task: str | None, *workspaces: Workspace) -> list[T]:
        """Return the local records and the shared records of `workspaces`, newest first."""
        is_local = attrgetter("record.local")
        records = list(filter(is_local, load_records(self.main_workspace, record_class, task)))
        for workspace in workspaces:
            records += filterfalse(is_local, load_records(workspace, record_class, task))
        records.sort(key=lambda loaded: loaded.record.at, reverse=True)
        return [loaded.value for loaded in records]

    def get_latest_lane(self, task: str) -> Lane | None:
        return next(iter(self.load(Lane, task)), None)


@contextmanager
def open_local_records(workspace: Workspace) -> Iterator[LocalRecords]:
    root = workspace.root
    with suppress(OrvenError):  # Without git, `workspace` is the only checkout.
        repository = TaskRepository(workspace)
        main_root = (repository.queries.list_worktrees()[0] / repository.prefix).resolve()
        root = main_root if main_root.is_dir() else root
    if root == workspace.root:
        yield LocalRecords(workspace)
    else:
        with closing(workspace.open(root)) as main_workspace:
            yield LocalRecords(main_workspace)
