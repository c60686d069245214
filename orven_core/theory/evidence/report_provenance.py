"""Checks that the report of a finished run is about the current code, as far as files can tell."""

import filecmp
import os
import platform
import re
from functools import cached_property
from pathlib import Path, PurePosixPath

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.snapshots import Snapshot
from orven_core.common.filesystem import get_file_state
from orven_core.git.history import list_deleted_paths
from orven_core.git.repository import GitRepository
from orven_core.theory.evidence.listings import LISTING_KIND, is_listed
from orven_core.theory.evidence.reports import ReportedRun

_ADVICE = "Run the tests again, preferably with --run"


class ReportProvenance:
    """Finds reasons to doubt that `run` used a path. Each method returns one, or "".

    `head` is the commit that is checked out in the working tree `codebase`, if there is one.
    """

    def __init__(
        self,
        run: ReportedRun,
        codebase: Codebase,
        head: Snapshot | None,
        repository: GitRepository | None,
    ) -> None:
        self._run = run
        self._root = codebase.root
        self._snapshot = codebase.snapshot
        self._head = head
        self._repository = repository

    def check_working_tree(self, symbol: Symbol) -> str:
        """Check the file of `symbol`, which may be absent, or the files of a listing."""
        path = symbol.path
        if deleted_path := next(
            (item for item in self._deleted_paths if self._may_use(symbol, item)), ""
        ):
            return f"{deleted_path} was deleted after the run began. {_ADVICE}"
        if path not in self._snapshot.list_paths():
            return ""
        if not _is_older_than_run(self._root / path, self._run):
            return f"its file changed after the run began. {_ADVICE}"
        if not self._run.is_dated and self._is_modified(path):
            return f"its file has uncommitted changes, and the report has no date. {_ADVICE}"
        return ""

    def check_commit(self, commit: Snapshot, path: str) -> str:
        """Check the file `path` of `commit`, which the user says was tested."""
        run, content_id = self._run, self._snapshot.get_content_id(path)
        is_local = run.has_stated_start and run.hosts <= {platform.node()}
        is_local &= any(Path(directory).is_relative_to(self._root) for directory in run.directories)
        is_local &= all(map(os.path.isdir, run.directories))
        is_different = self._is_modified(path) and content_id != commit.get_content_id(path)
        if is_local and is_different and _is_older_than_run(self._root / path, run):
            return "its file had uncommitted changes when the tests ran here. Omit --commit"
        return ""

    def _is_modified(self, path: str) -> bool:
        committed_id = self._head and self._head.get_content_id(path)
        return bool(committed_id) and committed_id != self._snapshot.get_content_id(path)

    def _may_use(self, symbol: Symbol, deleted_path: str) -> bool:
        """Return whether `symbol` is the file `deleted_path`, lists it, or mentions its stem."""
        if symbol.kind == LISTING_KIND:
            return is_listed(deleted_path, symbol)
        stem = re.escape(PurePosixPath(deleted_path).stem.encode(errors="replace"))
        source = self._snapshot.read(symbol.path) or b""
        return symbol.path == deleted_path or bool(re.search(rb"\b%b\b" % stem, source))

    @cached_property
    def _deleted_paths(self) -> list[str]:
        """The committed files that are gone, from directories that changed since the run began."""
        if not (self._head and self._repository):
            return []
        logged_paths = list_deleted_paths(self._repository, self._run.start_time)
        paths = {*self._head.list_paths(), *logged_paths}
        missing_paths = paths.difference(self._snapshot.list_paths())
        return sorted(
            path
            for path in missing_paths
            if not path.startswith(".orven/") and self._was_deleted_since_run(self._root / path)
        )

    def _was_deleted_since_run(self, file: Path) -> bool:
        directory = next(parent for parent in file.parents if parent.exists())
        # Creating the report changed its own directory.
        has_report = str(directory) in self._run.directories
        start_time = self._run.arrival_time if has_report else self._run.start_time
        return not os.path.lexists(file) and directory.stat().st_mtime > start_time


def find_other_checkouts(run: ReportedRun, root: Path) -> list[Path]:
    """Return the checkouts on this machine, other than `root`, that `run` comes from."""
    checkouts = set()
    for directory in map(Path, map(os.path.realpath, run.directories)):
        for parent in (directory, *directory.parents):
            if os.path.exists(parent / ".git") or os.path.exists(parent / ".orven"):
                checkouts.add(parent)
                break
    return sorted(checkouts - {root})


def check_other_checkouts(checkouts: list[Path], run: ReportedRun, root: Path, path: str) -> str:
    """Return a reason if one of `checkouts` had another version of `path` than `root` has."""
    for checkout in checkouts:
        file = checkout / path
        if not (file.is_file() and (root / path).is_file()):
            continue
        if not (filecmp.cmp(file, root / path, shallow=False) and _is_older_than_run(file, run)):
            return f"the report is from the checkout {checkout}, where its file differs"
    return ""


def _is_older_than_run(file: Path, run: ReportedRun) -> bool:
    """Return whether the timestamps of `file` show no change since `run` started."""
    if not (state := get_file_state(file)):
        return False
    mtime, ctime = (nanoseconds / 1e9 for nanoseconds in state[:2])
    # Some file systems store whole seconds only.
    latest_mtime = mtime + 1 if mtime.is_integer() else mtime
    # A file that was moved or copied to its path keeps its old mtime.
    return latest_mtime <= run.start_time and ctime <= run.arrival_time
