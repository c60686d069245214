"""The files whose change can alter the project's file list, even if no directory changes."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from orven_core.code.snapshots import hash_paths
from orven_core.common.filesystem import ABSENT, get_stamp, is_unchanged
from orven_core.git.repository import GitRepository


class IgnoreState(NamedTuple):
    """The stamps of the files that decide what is ignored, by absolute path."""

    gitignore_stamps: dict[str, int]
    """The project's `.gitignore` files."""
    external_stamps: dict[str, int]
    """Other ignore files, and the git settings that name them."""
    git_indexes: dict[str, tuple[int, str, int]]
    """Each stamp with the repository's directory and the `hash_paths` of its tracked files."""

    def is_current_for(self, root: Path, directory: str) -> bool:
        """Return whether the rules for `directory` are unchanged and it is behind no symlink."""
        directories = add_ancestors([directory])
        files = list_gitignore_paths(root, directories)
        stamps = {file: self.gitignore_stamps.get(file, ABSENT) for file in files}
        has_symlink = any(os.path.islink(os.path.join(root, path)) for path in directories)
        return not has_symlink and _are_unchanged(stamps | self.external_stamps)

    def refresh_stamps(self, root: Path) -> "IgnoreState | None":
        """Return this state with current stamps, or None if the files must be listed again."""
        if not _are_unchanged(self.gitignore_stamps | self.external_stamps):
            return None
        git_indexes = dict(self.git_indexes)
        for file, (stamp, directory, checksum) in self.git_indexes.items():
            # Even `git status` rewrites an index, and listing it is cheaper than a discovery.
            if not is_unchanged(file, stamp):
                git_indexes[file] = get_stamp(file), directory, checksum
                repository = GitRepository.find_repository(root / directory)
                if not repository or hash_paths(repository.list_tracked_files()) != checksum:
                    return None
        return self._replace(git_indexes=git_indexes)


def add_ancestors(directories: Iterable[str]) -> set[str]:
    """Return the relative `directories` and all their ancestors, including "" for the root."""
    result = {""}
    for directory in directories:
        while directory not in result:
            result.add(directory)
            directory = directory.rpartition("/")[0]
    return result


def list_gitignore_paths(root: Path, directories: Iterable[str]) -> list[str]:
    return [os.path.join(root, directory, ".gitignore") for directory in directories]


def _are_unchanged(stamps: dict[str, int]) -> bool:
    return all(is_unchanged(path, stamp) for path, stamp in stamps.items())
