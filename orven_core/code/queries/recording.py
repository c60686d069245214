"""A view of a `Codebase` that records what a query reads, as a set of read keys."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, cast

from orven_core.api.languages import Files, Language
from orven_core.code.codebase import Codebase
from orven_core.code.index.parse_cache import Weighted
from orven_core.code.index.serialization import StoredLinks
from orven_core.code.symbols import SourceFile, get_short_name
from orven_core.common.cache import PerFileCache

CONTENT_PREFIX = "content "
"""Followed by a path."""
STRUCTURE_PREFIX = "structure "
"""Followed by a path, for `FileSummary.structure`."""
EXISTENCE_PREFIX = "exists "
"""Followed by a path."""
NAME_PREFIX = "name "
"""Followed by a name, for the set of files that define or mention it."""
IMPORT_PREFIX = "import "
"""Followed by the path of an importer, a NUL and a module, for the files that it names."""
FILE_LIST = "paths"
FILES_WITH_FACTS = "facts"
UNREAD_FILES = "unread"
ALL_FILES = "all"

CONSTANT_ATTRIBUTES = frozenset({"root", "request", "plugins", "guard_language"})
"""The attributes of `Codebase` that depend on no file."""


Resolutions = dict[str, list[str]]
"""The paths of imported files, by a key with `IMPORT_PREFIX`."""


def make_site_key(path: str, name: str) -> str:
    """Return the read key for the references to `name` in the file `path`."""
    return f"sites {name} {path}"


def make_lookup_key(path: str, name: str) -> str:
    """Return the read key for what `path` binds to the short form of `name`, outside functions."""
    return f"lookup {get_short_name(name)} {path}"


class RecordingCodebase:
    """Forwards to `codebase` and its snapshot, and collects `read_keys`."""

    def __init__(self, codebase: Codebase, scope_cache: PerFileCache[Weighted]) -> None:
        self.read_keys: set[str] = set()
        self.parse_key_prefix = CONTENT_PREFIX
        """With `STRUCTURE_PREFIX`, the query itself records its references and lookups."""
        self.resolutions: Resolutions = {}
        self.scope_cache = scope_cache
        self._codebase = codebase
        self._paths = _RecordingPaths(codebase.snapshot.list_paths(), self.read_keys)

    def __getattr__(self, name: str) -> Any:
        if name not in CONSTANT_ATTRIBUTES:
            self.read_keys.add(ALL_FILES)  # A method that is not overridden here may read any file.
        return getattr(self._codebase, name)

    def as_codebase(self) -> Codebase:
        return cast("Codebase", self)

    @property
    def snapshot(self) -> "RecordingCodebase":
        return self

    @property
    def index_tables(self) -> "RecordingCodebase":
        return self

    @property
    def has_scanned_paths(self) -> bool:
        """Whether the list of paths was iterated. Any new file may then change `resolutions`."""
        return self._paths.is_scanned

    def get_language(self, path: str) -> "_RecordingLanguage | None":
        language = self._codebase.get_language(path)
        return _RecordingLanguage(language, self.resolutions) if language else None

    def list_paths(self) -> Collection[str]:
        return self._paths

    def get_content_id(self, path: str) -> str | None:
        self.read_keys.add(CONTENT_PREFIX + path)
        return self._codebase.snapshot.get_content_id(path)

    def read(self, path: str) -> bytes | None:
        self.read_keys.add(CONTENT_PREFIX + path)
        return self._codebase.snapshot.read(path)

    def read_source(self, path: str) -> tuple[SourceFile, bytes]:
        self.read_keys.add(CONTENT_PREFIX + path)
        return self._codebase.read_source(path)

    def get_file(self, path: str) -> SourceFile | None:
        self.read_keys.add(self.parse_key_prefix + path)
        return self._codebase.get_file(path)

    def get_links(self, path: str) -> StoredLinks:
        self.read_keys.add(self.parse_key_prefix + path)
        return self._codebase.get_links(path)

    def find_files_defining(self, short_name: str) -> list[str]:
        paths = self._codebase.find_files_defining(short_name)
        return self._record_search(NAME_PREFIX + short_name, paths)

    def find_files_mentioning(self, name: str) -> list[str]:
        return self._record_search(NAME_PREFIX + name, self._codebase.find_files_mentioning(name))

    def list_paths_with_facts(self) -> list[str]:
        return self._record_search(FILES_WITH_FACTS, self._codebase.list_paths_with_facts())

    # These read only through the methods above.
    find_symbols_named = Codebase.find_symbols_named
    get_symbol = Codebase.get_symbol

    def _record_search(self, key: str, paths: list[str]) -> list[str]:
        """Record `key`, which detects a new match, and `paths`, which detect a lost one."""
        self.read_keys.update([key], (self.parse_key_prefix + path for path in paths))
        return paths


class _RecordingLanguage:
    def __init__(self, language: Language, resolutions: Resolutions) -> None:
        self._language = language
        self._resolutions = resolutions

    def __getattr__(self, name: str) -> Any:
        return getattr(self._language, name)

    def resolve_import(self, module: str, importer: str, files: Files) -> Sequence[str]:
        paths = list(self._language.resolve_import(module, importer, files))
        self._resolutions[f"{IMPORT_PREFIX}{importer}\0{module}"] = paths
        return paths


class _RecordingPaths(Collection[str]):
    """A list of paths, which records each lookup, and whether it was iterated."""

    def __init__(self, paths: Collection[str], read_keys: set[str]) -> None:
        self._paths = paths
        self._read_keys = read_keys
        self.is_scanned = False

    def __contains__(self, path: object) -> bool:
        self._read_keys.add(f"{EXISTENCE_PREFIX}{path}")
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        self.is_scanned = True
        return iter(self._paths)

    def __len__(self) -> int:
        self.is_scanned = True
        return len(self._paths)
