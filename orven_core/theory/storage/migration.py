"""Moving local claims and results from `.orven/local/` into git's common directory.

They are there if an earlier version wrote them, or if the common directory was read-only.
"""

import os
from contextlib import suppress
from pathlib import Path

from orven_core.api.errors import OrvenError
from orven_core.common.filesystem import is_real_path
from orven_core.common.paths import LOCAL_DIRECTORY, ProjectPaths
from orven_core.git.repository import GitRepository
from orven_core.theory.storage import transaction
from orven_core.theory.storage.locations import to_store_path

FILE_PATTERNS = {"theory/records": "*/*.json", "theory/log": "*/*.json", "results": "*.json"}
"""By directory. Records precede the log files that list them."""


def move_local_files(paths: ProjectPaths, *, all_worktrees: bool = False) -> None:
    """Move the files of this worktree, or of all. What is locked or read-only moves later."""
    for root in paths.list_worktree_roots() if all_worktrees else [paths.root]:
        if any(os.path.isdir(f"{root}/{LOCAL_DIRECTORY}/{name}") for name in FILE_PATTERNS):
            with suppress(OSError, OrvenError):
                _move_worktree_files(ProjectPaths(root))


def _move_worktree_files(paths: ProjectPaths) -> None:
    root, source, target = paths.root, paths.local_directory, paths.common_directory
    if source == target or not is_real_path(source) or paths.ensure_data_directory() != target:
        return
    with transaction.acquire_write_lock(root, timeout_seconds=0):
        transaction.revert_unfinished_write(root)
        repository = GitRepository.open_repository(root)
        tracked_paths = set(repository.list_tracked_files(LOCAL_DIRECTORY) if repository else ())
        files = [
            file
            for name, pattern in FILE_PATTERNS.items()
            for file in (source / name).glob(pattern)
            if is_real_path(file) and to_store_path(root, file) not in tracked_paths
        ]
        # The directories may be on two devices. Readers accept a file that is in both.
        for file in files:
            target_path = to_store_path(root, target / file.relative_to(source))
            transaction.replace_file(root, target_path, file.read_bytes())
        for file in reversed(files):
            file.unlink()
        for name in (*FILE_PATTERNS, "theory"):
            _remove_empty_directories(source / name)


def _remove_empty_directories(directory: Path) -> None:
    if is_real_path(directory):
        for path, _, _ in os.walk(directory, topdown=False):
            with suppress(OSError):
                os.rmdir(path)
