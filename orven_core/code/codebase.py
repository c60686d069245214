"""One request's view of the code in a snapshot."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from orven_core.api.errors import FileChangedError
from orven_core.api.languages import Language
from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.index.parse_cache import MAX_CACHED_SYMBOLS, ParseCache, get_file_weight
from orven_core.code.index.serialization import StoredLinks, collect_mentioned_names, unpack_links
from orven_core.code.index.tables import FileRow
from orven_core.code.index.unparsed_files import DATA_EXTENSIONS
from orven_core.code.index.working_tree import WorkingTree
from orven_core.code.roles import get_file_role
from orven_core.code.snapshots import Revision, Snapshot, compute_content_id
from orven_core.code.symbols import Outline, SourceFile, normalize_source
from orven_core.common.cache import CacheNamespace, WeightedLRUCache
from orven_core.common.filesystem import ABSENT, UNSETTLED
from orven_core.common.request import RequestContext
from orven_core.git.lineage import Lineage

if TYPE_CHECKING:
    from orven_core.code.index.text_cache import TextFile

T = TypeVar("T")

ContentIds = Mapping[str, str | None]
"""By path, the content id of a file, or None for one that does not exist."""


class Codebase:
    """The files, symbols and links of `revision`, or of the working tree without one.

    A query about one file checks that file against the disk. Any other checks the whole tree.
    """

    def __init__(
        self, parse_cache: ParseCache, request: RequestContext, revision: Revision | None = None
    ) -> None:
        self._parse_cache = parse_cache
        self._index = index = parse_cache.index
        self._working_tree = WorkingTree(index, request)
        self._files = WeightedLRUCache[SourceFile | None](MAX_CACHED_SYMBOLS, get_file_weight)
        self.root = index.root
        self.request = request
        self.plugins = index.plugins
        self.snapshot: Snapshot = revision or self._working_tree
        self.lineage = Lineage(self.root, revision.commit if revision else None)
        self.is_branch_state = revision is None or revision.is_staged
        """Whether failures that were recorded in this worktree on its branch apply to this code."""
        self.disk_cache = parse_cache.disk_cache
        self.scope_cache = parse_cache.scope_cache
        self.index_tables = index.tables
        """The working tree as last indexed. Call `get_rows` first for current answers."""
        self._served_view: Codebase | None = None

    @property
    def served_view(self) -> "Codebase":
        """The view whose text may be shown: this one, unless it is a comparison view."""
        return self._served_view or self

    @property
    def is_working_tree(self) -> bool:
        return self.snapshot is self._working_tree

    @property
    def index_generation(self) -> int:
        """Changes whenever the indexed files may have."""
        return self._index.generation

    @property
    def configuration_key(self) -> str:
        """Changes whenever the same files could be parsed differently."""
        return self._index.configuration_key

    @cached_property
    def digest(self) -> str:
        """Changes with any source file, and with the settings and the languages."""
        paths = sorted(self.list_source_paths())
        content_ids = [(path, self.snapshot.get_content_id(path)) for path in paths]
        return compute_content_id(ascii((self.configuration_key, content_ids)).encode())

    def open_revision(self, commit: str) -> "Codebase":
        """Return a view of the same project at `commit`."""
        return Codebase(self._parse_cache, self.request, Revision(self.lineage.repository, commit))

    def open_comparison_view(self) -> "Codebase":
        """Return a view of the same snapshot that also reads credential files.

        It is for comparing the subjects of existing claims. Never show or store its text.
        """
        view = copy.copy(self)
        view._served_view = self.served_view
        view._files = WeightedLRUCache(MAX_CACHED_SYMBOLS, get_file_weight)
        return view

    def get_symbol(self, selector: str) -> Symbol | None:
        """Return the symbol or file whose `Symbol.selector` is exactly `selector`."""
        for path, name in Selector.iter_splits(selector):
            if file := self.get_file(path):
                return file.get_symbol(name)
        return None

    def parse_selector(self, selector: str) -> Selector:
        """Split `selector` at the `#` that leaves the path of an existing file, if one does."""
        return Selector.parse(selector, lambda path: self.snapshot.get_content_id(path) is not None)

    def prefetch_files(self, paths: Iterable[str]) -> None:
        """Check and parse the files at `paths` together, which is faster than one by one."""
        if self.is_working_tree:
            self._working_tree.prefetch_files(paths)

    def get_file(self, path: str) -> SourceFile | None:
        """Return any file of the project, whether or not a language parses it."""
        return self._files.get(path, lambda: self._load_file(path))

    def read_source(self, path: str) -> tuple[SourceFile, bytes]:
        """Return the file at `path` with the bytes that its offsets refer to.

        Raise `FileChangedError` if it was edited since this view first saw it.
        """
        file, source = self.get_file(path), self.snapshot.read(path)
        if file and not file.content_id:
            return file, b""
        if not file or source is None:
            raise FileChangedError(path)
        if self.is_working_tree and compute_content_id(source) != file.content_id:
            raise FileChangedError(path)
        return file, normalize_source(source)

    def iter_text_files(self, paths: Collection[str]) -> Iterator["TextFile"]:
        """Yield the working tree's `paths`, credential files included, without parsing them."""
        return self._index.text_cache.iter_files(paths)

    def get_links(self, path: str) -> StoredLinks:
        if content_id := self.snapshot.get_content_id(path):
            return self._parse_cache.get_links(path, content_id, self.snapshot.read)
        return unpack_links(b"")

    def get_language(self, path: str) -> Language | None:
        name = self._index.file_types.get_language_name(path)
        return self.plugins.load_descriptor("language", name) if name else None

    def get_language_version(self, name: str) -> str | None:
        return self.plugins.get_version("language", name)

    def guard_language(self, language: Language) -> AbstractContextManager[None]:
        """Return a context in which an exception is reported as a failure of `language`."""
        return self.plugins.guard_descriptor("language", language.name)

    def get_parser_version(self, path: str) -> str:
        """Return a key that changes with the language of `path`. No plugin is loaded for it."""
        return self._index.get_parser_version(path)

    def get_rows(self) -> dict[str, FileRow]:
        """Return the index's row for each source file of the working tree, after checking all."""
        return self._working_tree.get_rows()

    def get_document_rows(self) -> dict[str, FileRow]:
        """Do the same for the files that no language parses, other than data and binary files."""
        return self._working_tree.get_document_rows()

    def list_data_paths(self) -> list[str]:
        """Return the working tree's data, lock and generated files, which have no search terms."""
        is_sparse, rows = self._index.file_types.is_sparse, self.get_rows().values()
        paths = [row.path for row in rows if not row.symbol_count and is_sparse(row.path)]
        rows = self.get_document_rows().values()
        paths += [row.path for row in rows if row.role == "generated" or row.skip_reason]
        for extension, extension_paths in self.get_paths_without_language().items():
            paths += extension_paths if extension.lower() in DATA_EXTENSIONS else ()
        return paths

    def is_indexed(self, path: str) -> bool:
        """Return whether the index has any version of the file `path`."""
        return self._index.get_stored_row(path) is not None

    def has_content(self, path: str, content_id: str) -> bool:
        """Return whether one `stat` call shows that the file `path` still has `content_id`."""
        return self._index.has_content(path, content_id)

    def get_stamp(self, path: str) -> int:
        """Return the stamp that the working tree's file `path` had when this view checked it."""
        if (content_id := self.snapshot.get_content_id(path)) is None:
            return ABSENT
        row = self._index.get_stored_row(path)
        is_on_disk = row and row.content_id == content_id and row.stamp != ABSENT
        return row.stamp if row and is_on_disk else UNSETTLED

    def find_changed_paths(self, stamps: Mapping[str, int]) -> list[str]:
        """Return the paths in `stamps` that now have another stamp. No file is read."""
        return self._index.find_changed_on_disk(stamps)

    def get_cached_paths(self) -> Collection[str]:
        """Return the working tree's paths as last listed, without a check."""
        return self._index.file_list.get_cached_paths()

    def list_source_paths(self) -> Collection[str]:
        """Return the paths of all files that a language parses."""
        return self.get_rows().keys() if self.is_working_tree else self._revision_paths

    def get_paths_without_language(self) -> Mapping[str, list[str]]:
        """Return by extension the working tree's paths that no language parses."""
        self.get_rows()
        return self._index.paths_without_language

    def get_discovery_skips(self) -> Mapping[str, str]:
        """Return by path why a directory or a file of the working tree was not listed."""
        self._working_tree.list_paths()
        return self._index.file_list.skip_reasons

    def is_plain_data(self, path: str) -> bool:
        """Return whether `path` is in a data format, and has no known parse error."""
        row = self.get_rows().get(path)
        return bool(row and not row.parse_error and self._index.file_types.is_sparse(path))

    def find_symbols_named(self, short_name: str) -> list[Symbol]:
        files = filter(None, map(self.get_file, self.find_files_defining(short_name)))
        symbols = (symbol for file in files for symbol in file.symbols.values())
        return [symbol for symbol in symbols if symbol.short_name == short_name]

    def find_files_defining(self, short_name: str) -> list[str]:
        """Return the files that may define a symbol whose last name is `short_name`."""
        paths = self.index_tables.find_files_defining(short_name) if self.get_rows() else []
        return self._filter_indexed(paths) + self._unindexed_paths

    def find_files_mentioning(self, name: str) -> list[str]:
        """Return the files with a reference or an import whose last name is `name`."""
        paths = self.index_tables.find_files_mentioning(name) if self.get_rows() else []
        return self._filter_indexed(paths) + [
            path
            for path in self._unindexed_paths
            if name in collect_mentioned_names(self.get_links(path))
        ]

    def list_paths_with_facts(self) -> list[str]:
        paths = self._filter_indexed(path for path, row in self.get_rows().items() if row.has_facts)
        return paths + [path for path in self._unindexed_paths if self.get_links(path).facts]

    def load_derived_value(
        self,
        namespace: CacheNamespace[tuple[T, ContentIds]],
        key: str,
        compute: Callable[[], tuple[T, ContentIds]],
    ) -> T:
        """Return the value cached under `key`, unless a file that `compute` read has changed."""
        entry, get_content_id = self.disk_cache.get(namespace, key), self.snapshot.get_content_id
        if entry is None or any(get_content_id(path) != old for path, old in entry[1].items()):
            self.disk_cache.put(namespace, key, entry := compute())
        return entry[0]

    def _load_file(self, path: str) -> SourceFile | None:
        if (content_id := self.snapshot.get_content_id(path)) is None:
            return None
        if self._served_view:
            file = self._served_view.get_file(path)
            if file and file.is_credential_file:
                source = self.snapshot.read(path)
                return self._parse_cache.parse_credential_file(path, content_id, source)
            return file
        if not content_id and (reason := self.snapshot.find_unavailable_reason(path)):
            language = self._index.file_types.get_language_name(path)
            return SourceFile(path, "", language, Outline(), get_file_role(path), reason)
        return self._parse_cache.get_file(path, content_id, self.snapshot.read)

    def _filter_indexed(self, paths: Iterable[str]) -> list[str]:
        """Return those of `paths` whose content in this snapshot is the one that is indexed."""
        rows, get_content_id = self.get_rows(), self.snapshot.get_content_id
        indexed_paths = filter(rows.__contains__, paths)
        return [path for path in indexed_paths if rows[path].content_id == get_content_id(path)]

    @cached_property
    def _revision_paths(self) -> dict[str, None]:
        paths = self.snapshot.list_paths()
        return dict.fromkeys(filter(self._index.file_types.get_language_name, paths))

    @cached_property
    def _unindexed_paths(self) -> list[str]:
        """A revision's source files that differ from the working tree's."""
        if self.is_working_tree:
            return []
        indexed_paths = set(self._filter_indexed(self._revision_paths))
        return [path for path in self._revision_paths if path not in indexed_paths]
