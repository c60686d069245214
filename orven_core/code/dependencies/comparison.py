"""Comparing a stored dependency set with the present code."""

import os
from functools import cache

from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.digests import EntryFactory
from orven_core.code.dependencies.sets import DependencySet, FileEntry


class DependencyComparer:
    """Compares sets with `codebase`. An entry that several sets share is compared once."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._factory = EntryFactory(codebase)
        self._exists = cache(self._may_exist)

    def find_changes(self, dependency_set: DependencySet) -> list[str]:
        """Return the files, then the directories (ending in `/`), that differ from the set."""
        files = dependency_set.file_entries
        self._codebase.prefetch_files(path for path in files if files[path].content_id is not None)
        changes = [path for path, entry in files.items() if not self._is_current(path, entry)]
        return sorted(changes) + sorted(
            f"{directory or '.'}/"
            for directory, entry in dependency_set.directory_entries.items()
            if self._factory.create_directory_entry(directory, entry.patterns) != entry
        )

    def _is_current(self, path: str, entry: FileEntry) -> bool:
        if entry.content_id is None and not self._exists(path):
            return True
        content_id = self._codebase.snapshot.get_content_id(path)
        if content_id is None or entry.content_id in (None, content_id):
            return content_id == entry.content_id
        return self._factory.create_file_entry(path, entry.parts).digest == entry.digest

    def _may_exist(self, path: str) -> bool:
        """Return False if the disk lacks `path`. The snapshot would list every file to tell."""
        codebase = self._codebase
        return not codebase.is_working_tree or os.path.lexists(os.path.join(codebase.root, path))
