"""The graph's state between requests, and its invalidation."""

from collections import Counter
from collections.abc import Collection, Mapping

from orven_core.code.codebase import Codebase
from orven_core.code.graph.edges import Edge, TraversedEdge
from orven_core.code.graph.file_scopes import FileScopes
from orven_core.code.index.serialization import make_module_key
from orven_core.code.index.tables import FileRow
from orven_core.common.cache import LastValueCache

MAX_WEIGHT = 440_000
"""The limit on the sum of `FileScopes.weight`: about half a million lines of code."""


class GraphCache:
    """`FileScopes` by path. A file's memo is cleared when a file that it depends on changes."""

    def __init__(self) -> None:
        self.files: dict[str, FileScopes] = {}
        self.global_dependents: set[str] = set()
        """The files that looked a name up in the whole project, and so depend on every file."""
        self.config_content_ids: dict[str, str | None] = {}
        """By path, for the files that a language read to resolve imports."""
        self.declaring_paths: dict[str, list[str]] = {}
        """By module, for the modules that a language passed to `Files.declaring`."""
        self.link_edges: list[Edge] | None = None
        self.last_traversal = LastValueCache[tuple[list[TraversedEdge], Counter[str], set[str]]]()
        self.is_traversal_interrupted = False
        """Whether a deadline ended the search for `last_traversal`."""
        self.was_index_complete = False
        """Whether a page-in has found that the first index is built."""
        self._weight = 0
        self._rows: dict[str, FileRow] = {}
        self._paths: Collection[str] = ()

    def refresh_files(self, codebase: Codebase) -> None:
        """Check the whole working tree, and invalidate what depends on a changed file."""
        rows, paths = codebase.get_rows(), codebase.snapshot.list_paths()
        changed_paths = set() if rows is self._rows else _find_changed_paths(self._rows, rows)
        if paths is not self._paths or self._has_stale_imports(codebase, changed_paths):
            self.config_content_ids, self.declaring_paths = {}, {}
            self._clear_memos(set(self.files))
        elif changed_paths:
            self._clear_memos(changed_paths | self.global_dependents)
        self._remove_files(changed_paths & self.files.keys())
        self._rows, self._paths = rows, paths
        self.evict_files()

    def add_file(self, file: FileScopes) -> None:
        self.files[file.path] = file
        self._weight += file.weight

    def evict_files(self, exempt_path: str = "") -> bool:
        """Evict files if the cache is too heavy. Return True if so: earlier values are invalid.

        Files without dependents, such as tests, are evicted first. The weight of `exempt_path`
        does not count towards the limit, since that file would be reloaded at once.
        """
        exempt_file = self.files.get(exempt_path)
        if self._weight - (exempt_file.weight if exempt_file else 0) <= MAX_WEIGHT:
            return False
        self._remove_files([path for path, file in self.files.items() if not file.dependents])
        if self._weight > MAX_WEIGHT * 2 // 3:
            self._remove_files(list(self.files))
        return True

    def _has_stale_imports(self, codebase: Codebase, changed_paths: set[str]) -> bool:
        """Return whether an input that a language used to resolve imports has changed."""
        get_content_id = codebase.snapshot.get_content_id
        if any(get_content_id(path) != old_id for path, old_id in self.config_content_ids.items()):
            return True
        return bool(changed_paths) and any(
            codebase.find_files_mentioning(make_module_key(module)) != paths
            for module, paths in self.declaring_paths.items()
        )

    def _remove_files(self, paths: Collection[str]) -> None:
        self._weight -= sum(self.files.pop(path).weight for path in paths)

    def _clear_memos(self, paths: set[str]) -> None:
        """Clear the results for `paths`, for their transitive dependents and for the project."""
        self.global_dependents, self.link_edges, self.last_traversal = set(), None, LastValueCache()
        while paths:
            if file := self.files.get(paths.pop()):
                paths |= file.dependents
                file.dependents, file.memo = set(), {}


def _find_changed_paths(old: Mapping[str, FileRow], new: Mapping[str, FileRow]) -> set[str]:
    return (old.keys() - new.keys()) | {
        path
        for path, row in new.items()
        if path not in old or old[path].content_id != row.content_id
    }
