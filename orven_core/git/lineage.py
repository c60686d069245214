"""The position of a snapshot in a repository's history."""

import hashlib
import os
from functools import cached_property
from pathlib import Path

from orven_core.common.git_layout import find_git_layout
from orven_core.git.repository import SUCCESS_OR_NOT_FOUND, GitRepository


class Lineage:
    """The worktree, branch and ancestors of `commit`, or of the checkout `root` without one.

    Each value is computed on first use and then cached, so the object must be short-lived.
    """

    def __init__(self, root: Path, commit: str | None = None) -> None:
        self._root = root
        self._commit = commit
        self._ancestors: dict[str, bool] = {}

    @cached_property
    def worktree_id(self) -> str:
        """An opaque id that differs between worktrees and between clones."""
        layout = find_git_layout(self._root)
        directory = layout.git_directory if layout else self._root
        # Clones on two machines often have the same path.
        identity = os.fsencode(f"{directory.stat().st_ino} {directory}")
        return hashlib.sha256(identity).hexdigest()[:16]

    @cached_property
    def branch(self) -> str:
        """The checked-out branch. Empty without git, if HEAD is detached, or at another commit."""
        repository = self.repository
        if not repository or (self._commit and self._commit != repository.resolve_commit()):
            return ""
        reference = repository.read_text("symbolic-ref", "-q", "HEAD", ok=SUCCESS_OR_NOT_FOUND)
        return reference.removeprefix("refs/heads/")

    @cached_property
    def commit(self) -> str | None:
        """None without git, and before the first commit."""
        return self._commit or (self.repository.resolve_commit() if self.repository else None)

    def has_ancestor(self, ancestor: str) -> bool:
        """Return whether the full id `ancestor` is `commit`, or a known ancestor of it."""
        if ancestor not in self._ancestors:
            repository, commit = self.repository, self.commit
            self._ancestors[ancestor] = ancestor == commit or bool(
                repository
                and commit
                and ancestor.isalnum()
                and repository.is_known_ancestor(ancestor, commit)
            )
        return self._ancestors[ancestor]

    def list_commits_before_changes(self, path: str, max_count: int) -> list[str]:
        """Return the parents of the last `max_count` commits that changed `path`, newest first."""
        if not self.repository or not self.commit:
            return []
        options = f"-{max_count}", "--format=%P", self.commit
        return self.repository.read_text("log", *options, "--", f":(literal){path}").split()

    @cached_property
    def repository(self) -> GitRepository | None:
        return GitRepository.find_repository(self._root)
