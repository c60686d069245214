"""Lookups in the list of a project's files."""

import glob
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import translate
from functools import cached_property, lru_cache

from orven_core.code.snapshots import Snapshot

RECURSIVE_PREFIX = "**/"
EXCLUSION_SEPARATOR = "!"


class Layout:
    """Indexes of the paths in `snapshot`, each built on first use. The root directory is ''."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def paths(self) -> Collection[str]:
        return self._snapshot.list_paths()

    def list_files(self, directory: str, patterns: Collection[str]) -> list[str]:
        """Return the sorted paths in `directory` that match `patterns`, as in `DirectoryEntry`."""
        recursive = {p.removeprefix(RECURSIVE_PREFIX) for p in patterns if RECURSIVE_PREFIX in p}
        paths = self._match_files(directory, frozenset(recursive.union(patterns)))
        name_patterns = frozenset(pattern for pattern in recursive if "/" not in pattern)
        for parent in self._subdirectories.get(directory, ()) if recursive else ():
            is_named = f"{posixpath.basename(parent)}/*" in recursive
            if parent != directory:
                paths += self._match_files(parent, frozenset("*") if is_named else name_patterns)
        return sorted(paths)

    def is_directory(self, path: str) -> bool:
        return path in self._subdirectories

    def find_by_suffix(self, suffix: str) -> list[str]:
        """Return the files whose path ends with the segments of `suffix`."""
        paths = self._paths_by_name.get(posixpath.basename(suffix), ())
        return [path for path in paths if f"/{path}".endswith(f"/{suffix}")]

    def find_by_stem(self, suffix: str) -> list[str]:
        """Return the files whose directory, or path without its extension, ends with `suffix`."""
        entries = self._paths_by_stem.get(posixpath.basename(suffix), ())
        return [path for stem, path in entries if f"/{stem}".endswith(f"/{suffix}")]

    def _match_files(self, directory: str, patterns: frozenset[str]) -> list[str]:
        if not (names := self._names_by_directory.get(directory)):
            return []
        matches = filter(_compile_patterns(patterns).match, names)
        return [posixpath.join(directory, name) for name in matches]

    @cached_property
    def _names_by_directory(self) -> Mapping[str, list[str]]:
        names = defaultdict(list)
        for path in self.paths:
            directory, _, name = path.rpartition("/")
            names[directory].append(name)
        return names

    @cached_property
    def _subdirectories(self) -> Mapping[str, list[str]]:
        """By directory, those at or below it that contain a file."""
        subdirectories = defaultdict(list)
        for directory in self._names_by_directory:
            for ancestor in iter_ancestors(directory):
                subdirectories[ancestor].append(directory)
        return subdirectories

    @cached_property
    def _paths_by_name(self) -> Mapping[str, list[str]]:
        paths = defaultdict(list)
        for path in self.paths:
            paths[posixpath.basename(path)].append(path)
        return paths

    @cached_property
    def _paths_by_stem(self) -> Mapping[str, list[tuple[str, str]]]:
        entries = defaultdict(list)
        for path in self.paths:
            for stem in (posixpath.splitext(path)[0], posixpath.dirname(path)):
                entries[posixpath.basename(stem)].append((stem, path))
        return entries


def matches_name(name: str, patterns: Iterable[str]) -> bool:
    """Return whether the file `name` matches one of `patterns`, and none of its exclusions."""
    return bool(_compile_patterns(frozenset(patterns)).match(name))


@lru_cache(1024)
def _compile_patterns(patterns: frozenset[str]) -> re.Pattern[str]:
    alternatives = []
    for pattern in patterns:
        included, *excluded = map(translate, pattern.split(EXCLUSION_SEPARATOR))
        alternatives.append("".join(f"(?!{exclusion})" for exclusion in excluded) + included)
    return re.compile("|".join(alternatives) or "(?!)")


def escape_name(name: str) -> str:
    """Return a pattern for the file `name`."""
    return glob.escape(name).replace(EXCLUSION_SEPARATOR, "?")


def split_glob(directory: str, relative_glob: str) -> tuple[str, str]:
    """Return the directory in which `relative_glob` matches, and its pattern there."""
    parent, prefix, pattern = relative_glob.partition(RECURSIVE_PREFIX)
    if not prefix:
        parent, _, pattern = relative_glob.rpartition("/")
    return join_path(directory, parent), prefix + pattern


def join_path(directory: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(directory, path))
    return "" if joined == "." else joined


def iter_ancestors(directory: str) -> Iterator[str]:
    """Yield `directory`, and then each directory that contains it."""
    yield directory
    while directory:
        yield (directory := directory.rpartition("/")[0])
