"""Selects the checkout that a tool call applies to, from the client's root directories."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from orven_core.api.errors import InvalidArgumentError, NotFoundError, OrvenError
from orven_core.common.paths import is_project_root
from orven_core.git.project_root import find_root
from orven_core.git.repository import GitRepository


def has_explicit_root() -> bool:
    """Return whether `ORVEN_ROOT` names the project, which overrides the client's roots."""
    return bool(os.environ.get("ORVEN_ROOT"))


class RootSelector:
    """Follows the client between the worktrees of a project, and to another project."""

    def __init__(self, start_root: Path) -> None:
        self.start_root = start_root
        self.primary_root = start_root
        """The checkout in which the current project was first served."""
        self._root = start_root
        self._directories: Sequence[Path] = ()
        self._find_git_directory = cache(_find_git_directory)
        # A server can be configured for a project other than the client's. Some clients start
        # every server in the home directory.
        self._is_pinned = start_root != Path(os.path.realpath(os.path.expanduser("~")))

    def select_root(
        self, directories: Sequence[Path], worktree: str = "", agent_cwd: str = ""
    ) -> Path:
        """Return the project root for `worktree`, else `agent_cwd`, else the latest `directories`.

        Outside the project's repository, `worktree` is rejected and `agent_cwd` is ignored.
        """
        if directories and directories != self._directories:
            self._root, self._directories = self._resolve_root(directories), directories
        root = self._resolve_worktree(worktree) if worktree else self._resolve_agent_cwd(agent_cwd)
        if not root.is_dir():
            message = f"the project directory {root} does not exist"
            raise NotFoundError(message, "Switch to a checkout that has it.")
        return root

    def _resolve_agent_cwd(self, agent_cwd: str) -> Path:
        if not os.path.isdir(agent_cwd):
            return self._root
        directory = Path(agent_cwd).resolve()
        # It may be in a submodule or a nested clone of the worktree.
        roots = map(self._find_in_worktree, (directory, *directory.parents))
        return next(filter(None, roots), self._root)

    def _resolve_worktree(self, worktree: str) -> Path:
        if os.path.isdir(directory := self._root / worktree):
            directory = directory.resolve()
            if root := self._find_in_worktree(directory):
                return root
            if directory == self._root:  # A project without git.
                return directory
        message = f"worktree {worktree[:200]!r} is not in a git worktree of {self.primary_root}"
        raise InvalidArgumentError(message, "Give a path from `git worktree list`, or omit it.")

    def _resolve_root(self, directories: Sequence[Path]) -> Path:
        if is_project_root(self.primary_root):
            roots = list(map(self._find_in_worktree, directories))
            if any(roots) or any(map(self.primary_root.is_relative_to, directories)):
                self._is_pinned = False
                return next(filter(None, roots), self.primary_root)
            if self._is_pinned:
                return self.primary_root
        candidates = [find_root(start=directory) for directory in directories]
        self.primary_root = next(filter(is_project_root, candidates), candidates[0])
        self._is_pinned = False
        return self.primary_root

    def _find_in_worktree(self, directory: Path) -> Path | None:
        """Return the project root in the worktree of `directory`; None for another repository."""
        source, target = _find_worktree(self.primary_root), _find_worktree(directory)
        if source is None or target is None:
            return None
        if source == target or self._find_git_directory(source) == self._find_git_directory(target):
            return target / self.primary_root.relative_to(source)
        return None


def _find_worktree(directory: Path) -> Path | None:
    ancestors = (directory, *directory.parents)
    return next((path for path in ancestors if os.path.exists(path / ".git")), None)


def _find_git_directory(worktree: Path) -> Path:
    """Return the git directory that all worktrees of the repository share."""
    try:
        return GitRepository(worktree).get_common_directory().resolve()
    except (OrvenError, OSError):  # Git refuses the directory, or is not installed.
        return worktree
