"""Accumulating the files and directories from which a `DependencySet` is created."""

from collections.abc import Iterable
from typing import Self

from orven_core.code.dependencies.bodies import is_nested_name
from orven_core.code.dependencies.digests import EntryFactory
from orven_core.code.dependencies.sets import WHOLE_CODE, WHOLE_TEXT, DependencySet, FileParts
from orven_core.code.identity.fingerprints import prefetch_features


class Dependencies:
    """A growing selection of parts of files, and of directory listings."""

    def __init__(self) -> None:
        self.files: dict[str, FileParts] = {}
        self.directories: dict[str, frozenset[str]] = {}

    def add_file(self, path: str, parts: FileParts = WHOLE_CODE) -> None:
        """Depend on the `parts` of the file `path`, or on its absence if it does not exist."""
        self.files[path] = _merge_parts(self.files[path], parts) if path in self.files else parts

    def add_directory(self, directory: str, patterns: Iterable[str] = ("*",)) -> None:
        """Depend on which files of `directory` match `patterns`, but not on their content."""
        self.directories[directory] = self.directories.get(directory, frozenset()).union(patterns)

    def update(self, other: Self) -> None:
        for path, parts in other.files.items():
            self.add_file(path, parts)
        for directory, patterns in other.directories.items():
            self.add_directory(directory, patterns)

    def create_set(self, factory: EntryFactory) -> DependencySet:
        """Return the state of the selection in the codebase of `factory`."""
        factory.codebase.prefetch_files(self.files)
        files, directories = self.files.items(), self.directories.items()
        prefetch_features(factory.codebase, {p: [""] for p, parts in files if parts == WHOLE_CODE})
        return DependencySet(
            {path: factory.create_file_entry(path, parts) for path, parts in files},
            {path: factory.create_directory_entry(path, globs) for path, globs in directories},
        )


def _merge_parts(first: FileParts, second: FileParts) -> FileParts:
    """Return parts that include both `first` and `second`."""
    if WHOLE_TEXT in (first, second):
        return WHOLE_TEXT
    if first.extent == second.extent:
        is_only = first.extent == "only"
        names = first.names | second.names if is_only else first.names & second.names
        return first._replace(names=names)
    included, excluded = (first, second) if first.extent == "only" else (second, first)
    restored = {
        body
        for body in excluded.names
        for name in included.names
        if is_nested_name(body, name) or is_nested_name(name, body)
    }
    return excluded._replace(names=excluded.names - restored)
