"""The rules for what `orven remove` deletes and what it keeps."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from orven_core.api.errors import OrvenError
from orven_core.common.config import load_local_settings
from orven_core.common.paths import (
    CONFIG_NAME,
    CONFIG_PATH,
    DATA_LINK_NAME,
    LOCAL_DIRECTORY,
    SHARED_STORE,
    SWAP_NAME,
    ProjectPaths,
)
from orven_core.git.repository import GitRepository
from orven_core.install.clients import PORTABLE_PROGRAMS, STANDARD_SERVER_EDIT
from orven_core.install.edit_plan import EditPlan, FileChange, remove_empty_parents
from orven_core.install.gitignore import GITIGNORE_BLOCK, SAMPLE_PATHS, find_ignoring_rule
from orven_core.install.settings import list_generated_defaults
from orven_core.plugins.manager import PluginManager

STORE_NAMES = ("theory", "results")
PERSONAL_NAMES = (SWAP_NAME, CONFIG_NAME)
GENERATED_FILES = {".gitattributes", ".gitignore", "THEORY.md", "pages.json"}
"""Names of files that only accompany data, and are deleted where there is none."""
CACHE_PATTERNS = (
    *("*.db", "*.db-*", "*.lock", ".*.tmp", DATA_LINK_NAME),
    *("credential-rules", "plugins", "reports", "staging", "transitions"),
)
"""The entries of the local directory that can be rebuilt. Any other entry may be the only copy."""


class RemovalPlan:
    """The removal of Orven's edits from the user's files. Creating it checks that it can apply."""

    def __init__(self, root: Path, plugins: PluginManager) -> None:
        self._client_plan, self._gitignore_plan = EditPlan(root), EditPlan(root)
        self._client_plan.remove_edit(STANDARD_SERVER_EDIT)
        for client in plugins.load_descriptors("client"):
            with plugins.guard_descriptor("client", client.name):
                for edit in reversed(client.edits(PORTABLE_PROGRAMS)):
                    self._client_plan.remove_edit(edit)
        self._gitignore_plan.remove_edit(GITIGNORE_BLOCK)
        self._client_plan.check_writable()
        self._gitignore_plan.check_writable()
        self.modified_paths = self._client_plan.list_modified_paths()
        """The generated files that are kept because the user modified them."""

    def apply_changes(
        self, repository: GitRepository | None, data_paths: list[str]
    ) -> list[FileChange]:
        """Remove the edits, but keep the ignore rules if git needs them for `data_paths`."""
        changes = self._client_plan.apply_changes()
        if CONFIG_PATH in data_paths:
            return changes
        gitignore_changes = self._gitignore_plan.apply_changes()
        if repository and find_ignoring_rule(repository, *data_paths):
            self._gitignore_plan.revert_changes()
            return changes
        return changes + gitignore_changes


def list_data_paths(paths: ProjectPaths) -> list[str]:
    """Return the files and directories of Orven that contain more than generated files.

    A path is relative to the root, unless it is outside.
    """
    root, directories = paths.root, {paths.local_directory, paths.common_directory}
    files = {file for directory in directories for file in directory.glob("*")}
    local_paths = sorted(
        (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()
        for file in files - _list_caches(*directories)
    )
    data_paths = [path for path in (*SAMPLE_PATHS, *local_paths) if _contains_data(root / path)]
    return [*data_paths, CONFIG_PATH] if _has_user_settings(root) else data_paths


def select_purged_paths(data_paths: list[str], *, is_human: bool) -> list[str]:
    """Return the `data_paths` that a purge deletes. Only the stores record their authors."""
    names = STORE_NAMES + PERSONAL_NAMES if is_human else STORE_NAMES
    return [path for path in data_paths if Path(path).name in names]


def select_common_paths(paths: ProjectPaths, data_paths: Sequence[str]) -> list[str]:
    """Return those of `data_paths` that all worktrees share."""
    if not paths.has_common_directory():
        return []
    return [path for path in data_paths if (paths.root / path).parent == paths.common_directory]


def delete_generated_files(paths: ProjectPaths, data_paths: Sequence[str]) -> list[str]:
    """Delete the caches, and Orven's other files unless they are among `data_paths`.

    Return the caches that could not be deleted, as on Windows while another process has them open.
    """
    root = paths.root
    for cache in _list_caches(paths.local_directory):
        with suppress(PermissionError):
            delete_paths(cache)
    locked_caches = _list_caches(paths.local_directory)
    locked_paths = sorted(cache.relative_to(root).as_posix() for cache in locked_caches)
    retained_paths = [*data_paths, *locked_paths]
    for path in (LOCAL_DIRECTORY, SHARED_STORE, CONFIG_PATH):
        if not any(Path(retained).is_relative_to(path) for retained in retained_paths):
            delete_paths(root / path)
    remove_empty_parents(root, CONFIG_PATH)
    if paths.has_common_directory() and not select_common_paths(paths, data_paths):
        with suppress(OSError):  # It may be read-only, and other projects may use its parent.
            delete_paths(paths.common_directory)
            paths.common_directory.parent.rmdir()
    return locked_paths


def delete_paths(*paths: Path) -> None:
    """Delete files and directory trees. A symbolic link is deleted, not followed."""
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _list_caches(*directories: Path) -> set[Path]:
    return {file for path in directories for glob in CACHE_PATTERNS for file in path.glob(glob)}


def _contains_data(path: Path) -> bool:
    if path.is_file():
        return path.name not in GENERATED_FILES
    return any(set(names) - GENERATED_FILES for _, _, names in os.walk(path))


def _has_user_settings(root: Path) -> bool:
    """Return whether `config.json` has more than generated defaults, or cannot be parsed."""
    try:
        return bool(load_local_settings(root).keys() - list_generated_defaults(root))
    except OrvenError:
        return True
