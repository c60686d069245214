"""The read-only git queries that a plugin can make."""

from pathlib import Path
from typing import Protocol


class Repository(Protocol):
    """The git repository of a project. A query raises if the clone is too shallow for it."""

    def get_prefix(self) -> str:
        """Return the project's root relative to the worktree's top: empty, or ending in `/`."""

    def get_common_directory(self) -> Path:
        """Return git's own directory, which all worktrees share."""

    def list_worktrees(self) -> list[Path]:
        """Return the top directory of each worktree that exists, the main one first."""

    def resolve_commit(self, revision: str = "HEAD") -> str | None:
        """Return the id of the commit that `revision` names, or None if it names none."""

    def require_commit(self, revision: str) -> str:
        """Return the id of the commit that `revision` names, or raise `NotFoundError`."""

    def find_merge_base(self, first_commit: str, second_commit: str) -> str | None:
        """Return the best common ancestor; None if there is none, or a commit is unknown."""

    def find_adding_commit(self, path: str, commit: str) -> str | None:
        """Return the earliest commit in the history of `commit` that has the file `path`."""
