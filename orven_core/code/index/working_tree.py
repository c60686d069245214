"""The working tree as a `Snapshot`."""

from collections.abc import Collection, Iterable
from functools import cache

from orven_core.api.errors import IndexNotReadyError
from orven_core.code.index.file_parser import READ_ERROR_PREFIX
from orven_core.code.index.indexer import Index
from orven_core.code.index.tables import FileRow
from orven_core.code.snapshots import FileOpener
from orven_core.common.request import RequestContext
from orven_core.git.tracked_files import SUBMODULE_REASON, find_ancestor

MAX_SINGLE_CHECKS = 300
"""For more files than this, validating the whole list is faster than checking their directories."""


class WorkingTree:
    """The working tree during one request. Each file is checked once, on first use."""

    def __init__(self, index: Index, request: RequestContext) -> None:
        self._index = index
        self._request = request
        self._open_file = FileOpener(index.root)
        self._paths: Collection[str] | None = None
        self._all_rows: dict[str, FileRow] | None = None
        self._document_rows: dict[str, FileRow] | None = None
        self._checked_rows: dict[str, FileRow | None] = {}
        self._are_rules_current = cache(index.file_list.are_rules_current)
        index.invalidate_stale_rows()

    def list_paths(self) -> Collection[str]:
        if self._paths is None:
            self._paths = self._index.list_paths()
        return self._paths

    def get_rows(self) -> dict[str, FileRow]:
        """Return the index's row for each file that a language parses, after checking all."""
        if self._all_rows is None:
            rows, pending_count = self._index.refresh_all(self.list_paths(), self._request)
            self._set_pending_count(pending_count)
            self._all_rows = rows
        return self._all_rows

    def get_document_rows(self) -> dict[str, FileRow]:
        """Return the row for each indexed file that no language parses, after checking all."""
        if self._document_rows is None:
            self.get_rows()
            rows, pending_count = self._index.refresh_documents(self._request)
            self._set_pending_count(self._request.pending_file_count + pending_count)
            self._checked_rows.update(rows)
            self._document_rows = rows
        return self._document_rows

    def prefetch_files(self, paths: Iterable[str]) -> None:
        """Check `paths` in one batch, so that workers can parse the files that changed."""
        all_rows, request = self._all_rows or {}, self._request
        unchecked = {
            path for path in paths if path not in self._checked_rows and path not in all_rows
        }
        if len(unchecked) > MAX_SINGLE_CHECKS:
            self.list_paths()
        listed = list(filter(self._is_listed, unchecked))
        rows, pending_count = self._index.refresh_files(listed, request) if listed else ({}, 0)
        if pending_count:
            request.pending_file_count = max(request.pending_file_count, pending_count)
            raise _make_not_ready_error(request.pending_file_count)
        self._checked_rows.update({path: rows.get(path) for path in unchecked})

    def get_content_id(self, path: str) -> str | None:
        if self._all_rows and path in self._all_rows:
            return self._all_rows[path].content_id
        if path not in self._checked_rows:
            self.prefetch_files([path])
        if row := self._checked_rows[path]:
            return row.content_id
        return "" if self._is_in_absent_submodule(path) else None

    def find_unavailable_reason(self, path: str) -> str | None:
        if self.get_content_id(path) != "":
            return None
        row = self._index.get_stored_row(path)
        if row is None:
            return SUBMODULE_REASON
        return None if (row.skip_reason or "").startswith(READ_ERROR_PREFIX) else row.skip_reason

    def read(self, path: str) -> bytes | None:
        if not self._is_listed(path):
            return None
        try:
            with self._open_file(path) as file:
                return file.read()
        except OSError:
            return None

    def _set_pending_count(self, pending_count: int) -> None:
        self._request.pending_file_count = pending_count
        if pending_count and not self._request.allow_partial:
            raise _make_not_ready_error(pending_count)

    def _is_in_absent_submodule(self, path: str) -> bool:
        """Return whether `path`, which is not a selector, could be a file of such a submodule."""
        reasons = self._index.file_list.skip_reasons
        return (
            "#" not in path and reasons.get(find_ancestor(path, reasons) or "") == SUBMODULE_REASON
        )

    def _is_listed(self, path: str) -> bool:
        # An indexed file was listed before, so a query about it need not validate the whole list.
        row = self._paths is None and path.isprintable() and self._index.get_stored_row(path)
        if row and self._are_rules_current(path.rpartition("/")[0]):
            return True
        return path in self.list_paths()


def _make_not_ready_error(pending_count: int) -> IndexNotReadyError:
    message = f"this request needs the whole index, and {pending_count:,} files are not in it yet"
    hint = "Try again in a moment. A symbol can be read immediately by its path#name."
    return IndexNotReadyError(message, hint)
