"""How a recorded test run relates to the code and the branch that are being evaluated."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from orven_core.code.codebase import Codebase
from orven_core.git.lineage import Lineage
from orven_core.theory.model.records import hash_json
from orven_core.theory.status.input_keys import BRANCH, DEPENDENCIES_PREFIX, FILE_PREFIX
from orven_core.theory.status.table_comparison import TableComparer
from orven_core.theory.storage.store import Store

if TYPE_CHECKING:  # A request whose statuses are cached does not need it.
    from orven_core.theory.model.history import HistoryStep

MAX_COMPARED_RUNS = 4
"""The most runs of a test whose outdated sets are compared in full."""


class RunContext:
    """Queries about the runs in `store`, cached for one request.

    Each query adds the inputs that its answer depends on to `input_keys`.
    """

    def __init__(self, codebase: Codebase, store: Store) -> None:
        self._codebase = codebase
        self._find_set = cache(store.find_dependency_set)
        self._comparer = TableComparer(codebase, store)
        self._compare_table = cache(self._comparer.compare_table)
        self._get_lineage = cache(partial(Lineage, codebase.root))

    def filter_current_runs(
        self, runs: Sequence[HistoryStep], input_keys: set[str]
    ) -> list[HistoryStep]:
        """Return those of `runs` whose dependency set is known, and is the present one.

        Among many runs, one changed file stands for an outdated set, and often rules out other
        sets too. That saves comparing them, but each edit to that file invalidates the status.
        """
        current_runs, changed_paths = [], set[str]()
        for run in runs:
            stored_set = changed_paths and self._find_set(run.event.get("dependencies", ""))
            if stored_set and self._comparer.has_changed_file(stored_set, changed_paths):
                continue
            changes = self.find_changes(run, set_keys := set[str]())
            if len(runs) > MAX_COMPARED_RUNS and changes and not changes[0].endswith("/"):
                changed_paths.add(changes[0])
            else:
                input_keys |= set_keys
                current_runs += [run] if changes == [] else []
        input_keys.update(FILE_PREFIX + path for path in changed_paths)
        return current_runs

    def find_changes(self, run: HistoryStep, input_keys: set[str]) -> list[str] | None:
        """Return the changed files, then directories, of `run`; None if they are not known."""
        if not (set_id := run.event.get("dependencies")):
            return None
        if (stored_set := self._find_set(set_id)) is None:
            input_keys.add(DEPENDENCIES_PREFIX + set_id)
            return None
        file_id, position, paths = stored_set
        changes = self._list_changes(file_id, position)
        if paths is None or changes is None:
            input_keys.add(f"{DEPENDENCIES_PREFIX}{position}@{file_id}")
        else:
            input_keys.update(FILE_PREFIX + path for path in paths)
        return changes

    def get_set_version(self, name: str) -> str:
        """Return the version of the input `name` that follows `DEPENDENCIES_PREFIX`."""
        position, separator, file_id = name.partition("@")
        if not (separator and position.isdecimal()):
            return "stored" if self._find_set(name) else "lost"
        changes = self._list_changes(file_id, int(position))
        return hash_json(changes) if changes else str(changes)

    def describe_origin(self) -> dict[str, str]:
        """Return the worktree and the branch, as the `origin` of a run that is recorded now."""
        lineage = self._codebase.lineage
        if not self._codebase.is_branch_state:
            return {}
        return {"branch": hash_json([lineage.worktree_id, lineage.branch])}

    def is_on_this_branch(self, run: HistoryStep, input_keys: set[str]) -> bool:
        """Return whether `run` was in this worktree on this branch, or for an ancestor commit."""
        if run.is_committed or (origin := run.event.get("origin")) is None:
            return True
        input_keys.add(BRANCH)
        lineage = self._codebase.lineage
        is_same_branch = "branch" in origin and origin["branch"] == self._branch_id
        # All detached checkouts of a worktree share one branch id, so there the commit decides.
        if "commit" not in origin or (is_same_branch and lineage.branch):
            return is_same_branch
        return lineage.has_ancestor(origin["commit"])

    def is_later_on_branch(self, run: HistoryStep, earlier_run: HistoryStep) -> bool:
        """Return whether `run` came after `earlier_run`, on the same or on later code.

        Following it is not enough: worktrees share their results.
        """
        origin, earlier_origin = run.event.get("origin", {}), earlier_run.event.get("origin", {})
        commit, earlier_commit = origin.get("commit"), earlier_origin.get("commit")
        is_same_branch = origin.get("branch", "") == earlier_origin.get("branch")
        if run.is_after(earlier_run) and (run.is_committed or is_same_branch or not earlier_origin):
            return True
        if not (commit and earlier_commit):
            return run.is_after(earlier_run) and origin.get("branch") == self._branch_id
        if commit == earlier_commit:
            return run.is_after(earlier_run)
        return self._get_lineage(commit).has_ancestor(earlier_commit)

    @cached_property
    def _branch_id(self) -> str:
        return self.describe_origin().get("branch", "")

    def _list_changes(self, file_id: str, position: int) -> list[str] | None:
        if (masks := self._compare_table(file_id)) is None:
            return None
        keys = [key for key, mask in masks.items() if mask >> position & 1]
        keys.sort(key=lambda key: (key.endswith("/"), key))
        return ["./" if key == "/" else key for key in keys]
