"""The git commands that the gate needs beyond the plugin API's queries."""

import os
import posixpath
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from orven_core import Workspace

LANE_BRANCH_PREFIX = "orven/"
SYMLINK_MODE = "120000"
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
# Orven's own commits must not depend on a hook, a signing key or a configured identity.
IDENTITY = ("-c", "user.name=Orven", "-c", "user.email=orven@localhost")
COMMIT_CONFIG = (*NO_HOOKS, "-c", "commit.gpgSign=false", *IDENTITY)


class DiffEntry(NamedTuple):
    """A changed path, relative to the project root. One outside the root starts with `../`."""

    path: str
    status: str
    """Git's status letter, such as `A` for added or `D` for deleted."""
    mode: str
    blob: str
    renamed_from: str = ""


class TaskRepository:
    """The git repository that contains a workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._git = workspace.git
        self.queries = workspace.repository

    @property
    def prefix(self) -> str:
        """The project root relative to the top level: empty, or with a trailing slash."""
        return self.queries.get_prefix()

    def find_branch_tip(self, branch: str) -> str | None:
        return self.queries.resolve_commit(f"refs/heads/{branch}")

    def list_branch_refs(self) -> list[str]:
        """Return the full names of the local and the remote-tracking branches."""
        return self._git(
            "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"
        ).split()

    def get_remote_default_branch(self) -> str:
        """Return the name of the branch that `origin/HEAD` refers to; empty if it is not set."""
        ref = self._git("symbolic-ref", "-q", "refs/remotes/origin/HEAD", ok=(0, 1))
        return ref.removeprefix("refs/remotes/origin/")

    def is_origin_checkout(self) -> bool:
        """Return whether the remote `origin` is a working tree on this machine."""
        from urllib.request import url2pathname  # noqa: PLC0415

        url = self._git("config", "remote.origin.url", ok=(0, 1))
        path = Path(url2pathname(urlsplit(url).path) if url.startswith("file:") else url)
        return path.name == ".git" or os.path.exists(path / ".git")

    def is_shallow(self) -> bool:
        return self._git("rev-parse", "--is-shallow-repository") == "true"

    def list_commits(self, revisions: Sequence[str], paths: Sequence[str] = ()) -> list[str]:
        """Return the commits in the range `revisions` that change `paths`, the oldest first."""
        options = ("--reverse", "--ignore-missing")  # HEAD may have no commit.
        return self._git(
            "--literal-pathspecs", "rev-list", *options, *revisions, "--", *paths
        ).split()

    def has_ancestor(self, commit: str, ancestor: str) -> bool:
        """Return whether `ancestor` is `commit` or one of its ancestors."""
        return bool(ancestor) and self.queries.find_merge_base(commit, ancestor) == ancestor

    def read_blob(self, blob: str) -> str:
        return self._git("cat-file", "blob", blob)

    def diff_commits(self, base: str, commit: str) -> list[DiffEntry]:
        """Return the changes in the whole repository. A rename is a deletion and an addition."""
        options = ("-r", "-z", "-M", "--no-relative", "--ignore-submodules=none")
        fields = iter(self._read_fields("diff-tree", *options, base, commit, "--", ":/"))
        entries = []
        for header in fields:
            _, mode, _, blob, status = header.split()
            path = self._to_relative(next(fields))
            if status.startswith("R"):
                entries.append(DiffEntry(path, "D", "", ""))
                entries.append(DiffEntry(self._to_relative(next(fields)), "A", mode, blob, path))
            else:
                entries.append(DiffEntry(path, status, mode, blob))
        return entries

    def list_uncommitted_paths(self) -> list[str]:
        """Return the project's files that differ from HEAD, except those in `.orven/`."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        paths = (self._to_relative(row[3:]) for row in self._read_fields("status", *options, "."))
        return [path for path in paths if not path.startswith(".orven/")]

    def list_untracked_paths(self, root: Path) -> list[str]:
        """Return the untracked files below `root`, including the ignored ones."""
        return self._read_fields("-C", str(root), "ls-files", "-z", "--others")

    def list_branch_worktrees(self, branch: str) -> list[Path]:
        """Return the directory of each worktree that has `branch` checked out."""
        output = self._git("worktree", "list", "--porcelain")
        entries = (entry.split("\n") for entry in output.split("\n\n"))
        return [
            Path(lines[0].removeprefix("worktree ")).resolve()
            for lines in entries
            if f"branch refs/heads/{branch}" in lines
        ]

    def add_worktree(self, directory: Path, branch: str, start_commit: str) -> None:
        """Create `branch` at `start_commit` and check it out in `directory`."""
        self._git(*COMMIT_CONFIG, "worktree", "add", "-qb", branch, str(directory), start_commit)

    def restore_worktree(self, directory: Path, branch: str) -> None:
        """Check out `branch` again after its `directory` was deleted.

        Git refuses if `branch` is checked out, or being rebased, in another worktree.
        """
        self._git("worktree", "remove", str(directory), ok=(0, 128))  # It may still be registered.
        self._git(*COMMIT_CONFIG, "worktree", "add", "-q", str(directory), branch)

    def remove_worktree(self, directory: Path, branch: str) -> None:
        """Delete the worktree in `directory`, and `branch` with it."""
        self._git("worktree", "remove", "--force", str(directory))
        self._git("branch", "-qD", branch)

    def merge_commit(self, root: Path, commit: str) -> None:
        """Merge `commit` into the worktree that contains `root`."""
        self._run_in_worktree(root, "merge", "-q", "--ff", "--no-edit", commit)

    def commit_paths(self, root: Path, paths: Sequence[str], message: str) -> None:
        """Commit only `paths`, which are relative to `root`, if any of them changed."""
        if not paths:
            return
        self._run_in_worktree(root, "add", "-f", "--", *paths)
        if self._run_in_worktree(root, "status", "--porcelain", "--", *paths):
            self._run_in_worktree(root, "commit", "-qm", message, "--", *paths)

    def create_clone(self, clone: Path, commit: str) -> None:
        """Check out `commit` in a new repository at `clone` that shares only the object store."""
        object_format = self._git("rev-parse", "--show-object-format")
        self._git("init", "-q", "--template=", f"--object-format={object_format}", str(clone))
        git_directory = self.queries.get_common_directory()
        objects = os.fsencode(git_directory / "objects")
        (clone / ".git/objects/info/alternates").write_bytes(objects + b"\n")
        if (git_directory / "shallow").exists():
            shutil.copy(git_directory / "shallow", clone / ".git")
        self._run_in_clone(clone, "-c", "checkout.workers=0", "checkout", "-qf", "--detach", commit)

    def reset_clone(self, clone: Path, commit: str) -> None:
        """Restore `clone` to `commit`, and delete its untracked and ignored files."""
        self._run_in_clone(clone, "checkout", "-qf", "--detach", commit)
        self._run_in_clone(clone, "clean", "-qffdx")

    def find_clone_files(self, clone: Path, file_names: Iterable[str]) -> list[str]:
        """Return the tracked paths in `clone`, at any depth, that have one of `file_names`."""
        pathspecs = (f":(glob)**/{name}" for name in file_names)
        return self._run_in_clone(clone, "ls-files", "-z", "--", *pathspecs).split("\0")[:-1]

    def _run_in_worktree(self, root: Path, *arguments: str) -> str:
        return self._git("-C", str(root), "--literal-pathspecs", *COMMIT_CONFIG, *arguments)

    def _run_in_clone(self, clone: Path, *arguments: str) -> str:
        return self._git("-C", str(clone), "--git-dir=.git", *NO_HOOKS, *arguments)

    def _read_fields(self, *arguments: str) -> list[str]:
        """Run git and return the NUL-terminated fields of its output."""
        return self._git(*arguments).split("\0")[:-1]

    def _to_relative(self, path: str) -> str:
        """Convert `path` from relative to the top level to relative to the project root."""
        return posixpath.relpath(f"/{path}", f"/{self.prefix}")
