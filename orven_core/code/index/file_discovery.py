"""Discovery of a project's files, by git or by a directory walk that honours `.gitignore`."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from orven_core.code.index.ignore_state import add_ancestors
from orven_core.code.snapshots import hash_paths
from orven_core.common.config import DEPENDENCY_DIRECTORIES
from orven_core.common.paths import ORVEN_DIRECTORY
from orven_core.git.repository import GitRepository
from orven_core.git.tracked_files import SUBMODULE_REASON

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILES = (".git/info/exclude", ".gitignore")
"""The first is for a checkout where git is missing, or refuses because another user owns it."""
SYMLINK_REASON = "it is a symbolic link"
WORKTREE_REASON = "another worktree of this repository"

IgnoreSpecs = list[tuple[str, "GitIgnoreSpec"]]
"""The directory prefix and the patterns of each ignore file that applies, the innermost first."""


class FileDiscovery:
    """One listing of the files below `root`. The constructor does the work."""

    def __init__(self, root: Path, ignored_directories: Sequence[str]) -> None:
        self._root = root
        self._excluded_names = {
            name.strip("/") for name in (".git", ORVEN_DIRECTORY, *ignored_directories)
        }
        self._pruned_directories: set[str] = set()
        self._repositories: dict[str, GitRepository] = {}
        self.paths: list[str] = []
        self.skip_reasons: dict[str, str] = {}
        self.external_rule_files: list[str] = []
        """The files that decide what git ignores, other than the project's `.gitignore` files."""
        self.git_indexes: dict[str, tuple[str, int]] = {}
        """By index file, its repository's directory and the `hash_paths` of its tracked files."""
        if repository := GitRepository.find_repository(root):
            self._add_repository(repository, "")
            self.external_rule_files += _list_inherited_rule_files(repository)
            self._drop_paths_behind_symlinks()
        else:
            self._walk_directories()
        self._drop_non_utf8_paths()

    def find_ignored_directories(self, directories: list[str]) -> Collection[str]:
        """Return those of `directories` in which every new file would be ignored."""
        ignored = set(filter(self._is_excluded, directories))
        remaining = set(directories) - ignored
        # The rules of the innermost repository that contains a directory apply to it.
        for prefix, repository in sorted(self._repositories.items(), reverse=True):
            contained = {path for path in remaining if f"{path}/".startswith(prefix)}
            remaining -= contained
            names = [path.removeprefix(prefix) for path in contained if path.startswith(prefix)]
            ignored.update(prefix + name for name in repository.find_ignore_rules(names))
        return ignored

    def skip_symlinks(self, symlinks: Collection[str]) -> None:
        """Record a reason for those of `symlinks`, which lead to directories, that are listed."""
        for path in set(symlinks).intersection(self.paths) if symlinks else ():
            if not self._is_excluded(path):
                self.skip_reasons[path] = SYMLINK_REASON

    def _is_excluded(self, directory: str) -> bool:
        is_named = not self._excluded_names.isdisjoint((directory, directory.rpartition("/")[2]))
        return is_named or directory in self._pruned_directories

    def _add_repository(self, repository: GitRepository, prefix: str) -> None:
        # A default name excludes only untracked files. One that the user added excludes all.
        segments = [f"/{name}/" for name in self._excluded_names.difference(DEPENDENCY_DIRECTORIES)]
        tracked_paths, existing_paths = repository.list_worktree_files(self._excluded_names)
        self.git_indexes[str(repository.get_git_path("index"))] = prefix, hash_paths(tracked_paths)
        directory = repository.get_common_directory()
        self.external_rule_files += (str(directory / name) for name in ("info/exclude", "config"))
        self._repositories[prefix] = repository
        for name, is_repository in existing_paths.items():
            path = prefix + name
            delimited_path = f"/{path}/" if is_repository else f"/{path}"
            if any(map(delimited_path.__contains__, segments)):
                continue
            if is_repository:
                self._add_nested_repository(repository, path)
            else:
                self.paths.append(path)

    def _add_nested_repository(self, parent: GitRepository, path: str) -> None:
        directory = self._root / path
        if directory.is_symlink():
            return
        if not (directory / ".git").exists():
            self.skip_reasons[path] = SUBMODULE_REASON
        elif (nested := GitRepository.find_repository(directory)) is None:
            self.skip_reasons[path] = "a repository that git cannot open"
        elif nested.get_git_path("objects").resolve() == parent.get_git_path("objects").resolve():
            self.skip_reasons[path] = WORKTREE_REASON
            self._pruned_directories.add(path)
        else:
            self._add_repository(nested, f"{path}/")

    def _walk_directories(self) -> None:
        stack: list[tuple[str, IgnoreSpecs]] = [("", [])]
        while stack:
            prefix, specs = stack.pop()
            directory = self._root / prefix
            try:
                entries = list(os.scandir(directory))
                for file in filter(Path.is_file, map(directory.joinpath, IGNORE_FILES)):
                    specs = [(prefix, _read_ignore_file(file)), *specs]
            except OSError as error:
                self.skip_reasons[prefix.rstrip("/")] = f"cannot be read: {error.strerror}"
                continue
            for entry in entries:
                path = prefix + entry.name
                if not entry.is_dir(follow_symlinks=False):
                    if not _is_ignored(specs, path):
                        self.paths.append(path)
                elif self._is_excluded(path) or _is_ignored(specs, f"{path}/"):
                    self._pruned_directories.add(path)
                else:
                    stack.append((f"{path}/", specs))

    def _drop_paths_behind_symlinks(self) -> None:
        """Drop the files that git still lists in a directory that a symbolic link has replaced."""
        directories = add_ancestors(path.rpartition("/")[0] for path in self.paths)
        prefix = os.path.join(self._root, "")
        if symlinks := [path for path in directories if os.path.islink(prefix + path)]:
            self.skip_reasons |= dict.fromkeys(symlinks, SYMLINK_REASON)
            symlink_prefixes = tuple(f"{path}/" for path in symlinks)
            self.paths = [path for path in self.paths if not path.startswith(symlink_prefixes)]

    def _drop_non_utf8_paths(self) -> None:
        for path in [path for path in self.paths if not path.isascii()]:
            if (printable_path := path.encode(errors="replace").decode()) != path:
                self.paths.remove(path)
                self.skip_reasons[printable_path] = "its name is not UTF-8"


def _list_inherited_rule_files(repository: GitRepository) -> list[str]:
    """Return the `.gitignore` files above the root, and the user's ignore file and git settings."""
    parents = repository.root.parents[: repository.get_prefix().count("/")]
    config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    user_files = (
        repository.get_excludes_file() or f"{config_home}/git/ignore",
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        f"{config_home}/git/config",
    )
    return [*(str(parent / ".gitignore") for parent in parents), *map(os.path.realpath, user_files)]


def _read_ignore_file(file: Path) -> "GitIgnoreSpec":
    """Return the patterns in `file`. Skip a malformed one as git does, where pathspec raises."""
    from pathspec import GitIgnoreSpec  # noqa: PLC0415

    valid_lines = []
    for line in file.read_text("utf-8-sig", "replace").splitlines():
        with suppress(ValueError):
            GitIgnoreSpec.from_lines([line])
            valid_lines.append(line)
    return GitIgnoreSpec.from_lines(valid_lines)


def _is_ignored(specs: IgnoreSpecs, path: str) -> bool:
    """Return the result of the innermost of `specs` that has a pattern matching `path`."""
    results = (spec.check_file(path[len(prefix) :]).include for prefix, spec in specs)
    return next((result for result in results if result is not None), False)
