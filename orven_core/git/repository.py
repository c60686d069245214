"""Read-only git queries. None runs a program that the repository's configuration names."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orven_core.api.errors import NotFoundError, OrvenError

if TYPE_CHECKING:
    from subprocess import Popen

# Git sets these for its hooks, and they would point every call at the hook's repository.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
SAFE_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # Older versions of git ignore the variable above.
    "GIT_NO_REPLACE_OBJECTS": "1",
}
SAFE_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false")
SUCCESS = (0,)
SUCCESS_OR_NOT_FOUND = (0, 1, 128)
REGULAR_FILE_MODE = "100"
SUBMODULE_MODE = "160000"


class TreeEntry(NamedTuple):
    mode: str
    object_id: str


class WorktreeListing(NamedTuple):
    """The files that git tracks, or would track if they were added."""

    tracked_paths: list[str]
    """Deleted files included. A path can occur several times."""
    existing_paths: dict[str, bool]
    """For each path, whether it is a nested repository."""


class GitRepository:
    """Git as seen from `root`, which may be below the top of its worktree.

    It implements the plugin API's `Repository`, which documents those methods. `index_file`
    replaces git's index; a relative path starts at the top of the worktree.
    """

    def __init__(self, root: Path, index_file: str | None = None) -> None:
        self.root = root
        self._variables = SAFE_VARIABLES | ({"GIT_INDEX_FILE": index_file} if index_file else {})

    @classmethod
    def find_repository(cls, root: Path) -> "GitRepository | None":
        """Return the repository of `root`; None if git refuses it, has none or ignores `root`."""
        try:
            return cls.open_repository(root)
        except OrvenError:
            return None

    @classmethod
    def open_repository(cls, root: Path) -> "GitRepository | None":
        """Return what `find_repository` does, but raise for a repository that git cannot open."""
        if not any((directory / ".git").exists() for directory in (root, *root.parents)):
            return None
        repository, root_path = cls(root), f"../{root.name}"
        try:
            is_ignored = repository.get_prefix() and repository.find_ignore_rules([root_path])
        except OSError as error:
            message = f"this is a git checkout, but git cannot be run: {error.strerror}"
            raise OrvenError("git-failed", message, "Install git, or put it on PATH.") from error
        return None if is_ignored else repository

    @classmethod
    def create_empty(cls, root: Path) -> "GitRepository":
        repository = cls(root)
        repository.read_bytes("init", "-q", "--template=")
        return repository

    def select_commit_index(self) -> "GitRepository":
        """Return this repository with the index that the running `git commit`, if any, commits."""
        return GitRepository(self.root, os.environ.get("GIT_INDEX_FILE"))

    @cached_property
    def _executable(self) -> str:
        from orven_core.git.executable import find_git_executable  # noqa: PLC0415

        return str(find_git_executable(self.root))

    def start_process(self, *arguments: str) -> "Popen[bytes]":
        from subprocess import PIPE, Popen  # noqa: PLC0415

        names = os.environ.keys() - REPOSITORY_VARIABLES
        environment = {name: os.environ[name] for name in names} | self._variables
        command = [self._executable, *SAFE_OPTIONS, "-C", str(self.root), *arguments]
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment)

    def read_bytes(self, *arguments: str, stdin: str = "", ok: tuple[int, ...] = SUCCESS) -> bytes:
        """Run git and return its output. Raise unless its exit status is in `ok`."""
        with self.start_process(*arguments) as process:
            stdout, stderr = process.communicate(os.fsencode(stdin))
        if process.returncode not in ok:
            message = f"git {arguments[0]} failed: {stderr.decode(errors='replace').strip()}"
            raise OrvenError("git-failed", message, "Check that `git status` works here.")
        return stdout

    def read_text(self, *arguments: str, ok: tuple[int, ...] = SUCCESS) -> str:
        return os.fsdecode(self.read_bytes(*arguments, ok=ok)).removesuffix("\n")

    def read_fields(
        self, *arguments: str, stdin: str = "", ok: tuple[int, ...] = SUCCESS
    ) -> list[str]:
        """Return the NUL-terminated fields that git prints when `arguments` include `-z`."""
        return os.fsdecode(self.read_bytes(*arguments, stdin=stdin, ok=ok)).split("\0")[:-1]

    def get_prefix(self) -> str:
        return self._prefix

    @cached_property
    def _prefix(self) -> str:
        return self.read_text("rev-parse", "--show-prefix")

    def get_common_directory(self) -> Path:
        return (self.root / self.read_text("rev-parse", "--git-common-dir")).resolve()

    def get_git_path(self, name: str) -> Path:
        """Return the location of git's own file `name`, such as `index`."""
        return self.root / self.read_text("rev-parse", "--git-path", name)

    def get_excludes_file(self) -> str:
        """Return the path in the setting `core.excludesFile`; empty if it is not set."""
        return self.read_text("config", "--path", "core.excludesFile", ok=(0, 1))

    def is_shallow(self) -> bool:
        return bool(self._read_shallow_commits())

    def list_worktrees(self) -> list[Path]:
        blocks = self.read_text("worktree", "list", "--porcelain").split("\n\n")
        paths = [Path(block.partition("\n")[0].removeprefix("worktree ")) for block in blocks]
        current_path = Path(self.read_text("rev-parse", "--show-toplevel"))
        existing_paths = [path for path in paths if (path / ".git").exists()]
        return list(dict.fromkeys([*existing_paths, current_path]))

    def list_tracked_files(self, *pathspecs: str) -> list[str]:
        return self.read_fields("ls-files", "-z", "--", *pathspecs)

    def list_deleted_files(self, *pathspecs: str) -> list[str]:
        """Return the tracked files that are missing from the working tree."""
        return self.read_fields("ls-files", "-z", "--deleted", "--", *pathspecs)

    def list_worktree_files(self, excluded_directories: Iterable[str]) -> WorktreeListing:
        """List the tracked files, and the untracked ones outside `excluded_directories`."""
        options = [f"--exclude=**/{name}/" for name in excluded_directories]
        entries = self.read_fields("ls-files", "-ztscod", "--exclude-standard", *options)
        tracked = [entry.partition("\t") for entry in entries if entry[0] != "?"]
        paths = {path: header[2:8] == SUBMODULE_MODE for header, _, path in tracked}
        for deleted_path in {path for header, _, path in tracked if header[0] == "R"}:
            del paths[deleted_path]
        paths |= {entry[2:].rstrip("/"): entry[-1] == "/" for entry in entries if entry[0] == "?"}
        return WorktreeListing([path for _, _, path in tracked], paths)

    def list_blobs(self, commit: str, path: str | None = None) -> dict[str, str]:
        """Return the blob id of each regular file of `commit` by path, or of `path` alone."""
        return select_blobs(self.list_tree(commit, path))

    def list_tree(self, commit: str, path: str | None = None) -> dict[str, TreeEntry]:
        """Return by path the entry of each file and submodule of `commit`, or of `path` alone."""
        arguments = ("-r", commit) if path is None else (commit, "--", f":(literal)./{path}")
        entries = (entry.partition("\t") for entry in self.read_fields("ls-tree", "-z", *arguments))
        return {name: TreeEntry(*info.split()[::2]) for info, _, name in entries}

    def list_attributes(self, paths: Iterable[str]) -> list[tuple[str, str, str]]:
        """Return the path, name and value of each attribute that is specified for `paths`."""
        stdin = "".join(f"{path}\0" for path in paths)
        fields = self.read_fields("check-attr", "-az", "--stdin", stdin=stdin) if stdin else []
        return list(zip(fields[::3], fields[1::3], fields[2::3], strict=True))

    def filter_committed_strings(self, strings: Collection[str]) -> set[str]:
        """Return those of the single-line `strings` that occur in a file of HEAD."""
        options = "-Fah", "--no-color", "--no-recurse-submodules", "-f", "-"
        stdin = "\n".join(strings)
        lines = self.read_bytes(
            "grep", *options, "HEAD", "--", ":/", stdin=stdin, ok=SUCCESS_OR_NOT_FOUND
        )
        return {string for string in strings if os.fsencode(string) in lines}

    def find_ignore_rules(self, paths: list[str]) -> dict[str, str]:
        """Return the rule, as `file:line:pattern`, for each of `paths` that git ignores."""
        if not paths:
            return {}
        # "./" keeps a name that starts with a colon from being read as pathspec magic.
        stdin = "".join(f"./{path}\0" for path in paths)
        fields = self.read_fields(
            "check-ignore", "-vz", "--no-index", "--stdin", stdin=stdin, ok=(0, 1)
        )
        rules = zip(fields[::4], fields[1::4], fields[2::4], fields[3::4], strict=True)
        return {
            path[2:]: f"{file}:{line}:{pattern}"
            for file, line, pattern, path in rules
            if not pattern.startswith("!")
        }

    def resolve_commit(self, revision: str = "HEAD") -> str | None:
        if "\0" in revision:
            return None
        arguments = "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        return self.read_text(*arguments, ok=SUCCESS_OR_NOT_FOUND) or None

    def require_commit(self, revision: str) -> str:
        if commit := self.resolve_commit(revision):
            return commit
        hint = "Name a commit, branch or tag. A shallow clone may have to fetch it first."
        raise NotFoundError(f"{revision!r} is not a revision of this repository", hint)

    def list_merge_heads(self) -> list[str]:
        """Return the commits that are being merged into HEAD; none unless a merge is unfinished."""
        return self._read_commit_list("MERGE_HEAD")

    def is_known_ancestor(self, ancestor: str, commit: str) -> bool:
        """Return whether the history of `commit` that this clone has contains `ancestor`."""
        return self._read_merge_base(ancestor, commit) == ancestor

    def find_merge_base(self, first_commit: str, second_commit: str) -> str | None:
        merge_base = self._read_merge_base(first_commit, second_commit)
        if merge_base not in (first_commit, second_commit) and self.is_shallow():
            # A later base could be beyond a shallow boundary that only one commit reaches.
            commit_range = f"{first_commit}...{second_commit}"
            commits = self.read_text("rev-list", "--end-of-options", commit_range, ok=(0, 128))
            description = f"the merge base of {first_commit[:10]} and {second_commit[:10]}"
            self._require_parents(commits.split(), description)
        return merge_base or None

    def find_adding_commit(self, path: str, commit: str) -> str | None:
        commits = self.read_text("rev-list", "--topo-order", commit, "--", path).split()
        self._require_parents(commits[-1:], f"the commit that added {path}")
        return commits[-1] if commits else None

    def _read_merge_base(self, *commits: str) -> str:
        return self.read_text("merge-base", "--end-of-options", *commits, ok=SUCCESS_OR_NOT_FOUND)

    def _read_shallow_commits(self) -> set[str]:
        """Return the commits at which a shallow clone ends."""
        return set(self._read_commit_list("shallow"))

    def _read_commit_list(self, name: str) -> list[str]:
        """Return the commits in git's own file `name`, which may be absent."""
        path = self.get_git_path(name)
        return path.read_text().split() if path.exists() else []

    def _require_parents(self, commits: Iterable[str], description: str) -> None:
        for commit in self._read_shallow_commits().intersection(commits):
            header = self.read_text("cat-file", "commit", commit).partition("\n\n")[0]
            if "\nparent " in header:  # Git may list a root commit too.
                message = f"this clone is too shallow to find {description}"
                raise OrvenError("no-merge-base", message, "Run `git fetch --unshallow`.")


def select_blobs(entries: Mapping[str, TreeEntry]) -> dict[str, str]:
    """Return by path the blob id of those of `entries` that are regular files."""
    return {
        path: object_id
        for path, (mode, object_id) in entries.items()
        if mode.startswith(REGULAR_FILE_MODE)
    }
