"""The `DependencySet` value and its stored form."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import starmap
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Self, get_args

Extent = Literal["text", "except", "only"]

MODULE_CODE = ""
"""In `FileParts.names`, the code that is outside every definition."""
ID_LENGTH = 32
MAX_CACHED_ENTRIES = 20_000
"""The sets of one run share most of their entries."""


class FileParts(NamedTuple):
    """The parts of a file that an outcome depends on. These are the values of `extent`:

    - `text`: every character except line endings, as for a file that is read as data.
    - `except`: all code except the bodies of the functions in `names`.
    - `only`: the symbols in `names`, which need not exist. A function counts whole, and any other
      symbol without the bodies of its functions.
    """

    extent: Extent
    names: frozenset[str] = frozenset()


WHOLE_TEXT = FileParts("text")
WHOLE_CODE = FileParts("except")


class FileEntry(NamedTuple):
    """The state of the `parts` of a file. `content_id` is None if the file is absent."""

    parts: FileParts
    digest: str
    content_id: str | None


ABSENT_FILE = FileEntry(WHOLE_TEXT, "", None)


class DirectoryEntry(NamedTuple):
    """The digest of the list of a directory's files whose names match one of `patterns`.

    A pattern that starts with `**/` also matches in subdirectories, and `**/NAME/*` in those that
    are called NAME. `A!B` excludes `B` from `A`.
    """

    patterns: frozenset[str]
    digest: str


class DependencySet:
    """The state of the files and directories that a test run depended on. The root is ''."""

    def __init__(
        self,
        file_entries: Mapping[str, FileEntry],
        directory_entries: Mapping[str, DirectoryEntry],
    ) -> None:
        self.file_entries = file_entries
        self.directory_entries = directory_entries

    @property
    def paths(self) -> Collection[str]:
        """Every file whose content or absence matters."""
        return self.file_entries.keys()

    @property
    def directories(self) -> Collection[str]:
        """Every directory whose list of files matters."""
        return self.directory_entries.keys()

    @cached_property
    def id(self) -> str:
        """A hash without the content ids, so that a comment edit does not change it."""
        return hash_entries(serialize_entries(self))

    def to_json(self) -> dict[str, Any]:
        """Return the entries by path. The key of a directory ends with `/`."""
        return {key: _encode_entry(entry) for key, entry in _sort_entries(self)}

    @classmethod
    def from_json(cls, data: object) -> Self:
        """Return the set that `to_json` encoded. Raise `ValueError` if `data` is malformed."""
        if not isinstance(data, dict):
            raise ValueError("a dependency set must be an object")
        files, directories = {}, {}
        for key, entry in data.items():
            match entry:
                case {"patterns": [*patterns], "digest": str(digest)} if key.endswith("/"):
                    directories[key[:-1]] = DirectoryEntry(_decode_names(key, patterns), digest)
                case _:
                    files[key] = _decode_file_entry(key, entry)
        return cls(files, directories)


def serialize_entries(dependency_set: DependencySet) -> Iterable[str]:
    """Return the text that `DependencySet.id` hashes for each entry, in the order of `to_json`."""
    return starmap(_serialize_entry, _sort_entries(dependency_set))


def hash_entries(texts: Iterable[str]) -> str:
    """Return the id of the set for which `serialize_entries` returned `texts`."""
    return hashlib.sha256(f"{{{', '.join(texts)}}}".encode()).hexdigest()[:ID_LENGTH]


def _sort_entries(dependency_set: DependencySet) -> list[tuple[str, FileEntry | DirectoryEntry]]:
    directories = ((f"{path}/", entry) for path, entry in dependency_set.directory_entries.items())
    return sorted([*dependency_set.file_entries.items(), *directories], key=itemgetter(0))


@lru_cache(MAX_CACHED_ENTRIES)
def _serialize_entry(key: str, entry: FileEntry | DirectoryEntry) -> str:
    return json.dumps({key: _encode_entry(entry) | {"content": None}}, sort_keys=True)[1:-1]


@lru_cache(MAX_CACHED_ENTRIES)
def _encode_entry(entry: FileEntry | DirectoryEntry) -> dict[str, Any]:
    if isinstance(entry, DirectoryEntry):
        return {"patterns": sorted(entry.patterns), "digest": entry.digest}
    if entry.content_id is None:
        return {"content": None}
    extent, names = entry.parts
    return {"content": entry.content_id, "digest": entry.digest, extent: sorted(names)}


def _decode_file_entry(path: str, entry: object) -> FileEntry:
    if "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/")):
        match entry:
            case {"content": None}:
                return ABSENT_FILE
            case {"content": str(content_id), "digest": str(digest), **fields} if len(fields) == 1:
                [(extent, names)] = fields.items()
                if extent in _EXTENTS and isinstance(names, list):
                    parts = FileParts(_EXTENTS[extent], _decode_names(path, names))
                    return FileEntry(parts, digest, content_id)
    raise ValueError(f"the dependency entry for {path!r} is malformed")


def _decode_names(path: str, names: Collection[Any]) -> frozenset[str]:
    if not all(isinstance(name, str) for name in names):
        raise ValueError(f"the dependency entry for {path!r} has a name that is not a string")
    return frozenset(names)


_EXTENTS: dict[object, Extent] = {extent: extent for extent in get_args(Extent)}
