"""The branch on which test results are shared. Only plumbing runs, and no network is used."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from orven_core.api.errors import OrvenError
from orven_core.common import filesystem
from orven_core.common.git_layout import find_git_layout
from orven_core.common.paths import ORVEN_DIRECTORY
from orven_core.git.blob_reader import BlobReader
from orven_core.git.repository import GitRepository

BRANCH_NAME = "orven-evidence"
LOCAL_REF = f"refs/heads/{BRANCH_NAME}"
REMOTE_REF_PATTERN = f"refs/remotes/*/{BRANCH_NAME}"
RESULTS_DIRECTORY = f"{ORVEN_DIRECTORY}/results"
"""The directory of a project's files on the branch, below that project's root."""
FILE_NAME_PATTERN = re.compile(r"[0-9a-f]+\.json")
COMMITTER = "Orven <orven@localhost>"


class EvidenceBranch:
    """The files of one project on the branch and on its remote-tracking copies, read once."""

    def __init__(self, repository: GitRepository) -> None:
        self._repository = repository
        self._reader = BlobReader(repository)

    @classmethod
    def find_branch(cls, root: Path) -> "EvidenceBranch | None":
        repository = GitRepository.find_repository(root)
        return cls(repository) if repository else None

    @cached_property
    def commits_by_ref(self) -> dict[str, str]:
        output_format = "--format=%(refname) %(objectname)"
        text = self._repository.read_text(
            "for-each-ref", output_format, LOCAL_REF, REMOTE_REF_PATTERN
        )
        commits = dict(line.split(" ") for line in text.splitlines())
        return {ref: commit for ref, commit in commits.items() if ref.endswith(f"/{BRANCH_NAME}")}

    @cached_property
    def tips(self) -> list[str]:
        """The commits of the copies that no other copy contains."""
        commits = list(dict.fromkeys(self.commits_by_ref.values()))
        if len(commits) < 2:
            return commits
        return self._repository.read_text("merge-base", "--independent", *commits).split()

    @cached_property
    def blob_ids(self) -> dict[str, str]:
        """The blob id of each of the project's files, by name."""
        blob_ids = {}
        for path, blob_id in self._all_blob_ids.items():
            directory, _, name = path.rpartition("/")
            if directory == self._directory and FILE_NAME_PATTERN.fullmatch(name):
                blob_ids[name] = blob_id
        return blob_ids

    def read_file(self, name: str) -> bytes | None:
        return self._reader.read_blob(self.blob_ids[name]) if name in self.blob_ids else None

    def commit_files(self, changes: Mapping[str, bytes | None], message: str) -> str | None:
        """Update the local branch to contain all copies and `changes`, and return its commit.

        `changes` maps a file's name to its content, or to None to delete it. The result is None if
        the branch neither exists nor changes.
        """
        self._require_not_checked_out()
        if changes or len(self.tips) > 1:
            self._import_commit(changes, message)
        elif self.tips:
            old_commit = self.commits_by_ref.get(LOCAL_REF, "")
            self._repository.read_bytes("update-ref", LOCAL_REF, self.tips[0], old_commit)
        return self._repository.resolve_commit(LOCAL_REF)

    @cached_property
    def _directory(self) -> str:
        return self._repository.get_prefix() + RESULTS_DIRECTORY

    @cached_property
    def _all_blob_ids(self) -> dict[str, str]:
        """The files of every project in all `tips`, by path from the top of the repository."""
        entries = (
            entry.partition("\t")
            for commit in self.tips
            for entry in self._repository.read_fields("ls-tree", "-rz", "--full-tree", commit)
        )
        return {path: info[12:] for info, _, path in entries if info.startswith("100")}

    def _import_commit(self, changes: Mapping[str, bytes | None], message: str) -> None:
        """Commit with git-fast-import(1), which needs no index, no identity and no hook."""
        commands = [f"commit {LOCAL_REF}\ncommitter {COMMITTER} now\n", _format_data(message)]
        commands += (f"{'merge' if i else 'from'} {tip}\n" for i, tip in enumerate(self.tips))
        for path, blob_id in self._all_blob_ids.items() if len(self.tips) > 1 else ():
            commands.append(f"M 100644 {blob_id} {_quote_path(path)}\n")
        for name, content in changes.items():
            path = _quote_path(f"{self._directory}/{name}")
            if content is None:
                commands.append(f"D {path}\n")
            else:
                commands += f"M 100644 inline {path}\n", _format_data(os.fsdecode(content))
        stream = "".join(commands)
        self._repository.read_bytes("fast-import", "--quiet", "--date-format=now", stdin=stream)

    def _require_not_checked_out(self) -> None:
        worktrees = self._repository.read_text("worktree", "list", "--porcelain")
        if f"branch {LOCAL_REF}" in worktrees.splitlines():
            message = f"the branch {BRANCH_NAME} is checked out, so it cannot be updated"
            raise OrvenError("git-failed", message, "Switch that worktree to another branch.")


def get_refs_stamp(root: Path) -> int:
    """Return a stamp that changes when a copy of the branch does; `ABSENT` if none can exist."""
    if not (layout := find_git_layout(root)):
        return filesystem.ABSENT
    names = [LOCAL_REF, "packed-refs", "reftable/tables.list"]
    with suppress(OSError):
        remotes = sorted(os.listdir(f"{layout.common_directory}/refs/remotes"))
        names += (REMOTE_REF_PATTERN.replace("*", remote) for remote in remotes)
    stamps = [filesystem.get_stamp(f"{layout.common_directory}/{name}") for name in names]
    if filesystem.UNSETTLED in stamps:
        return filesystem.UNSETTLED
    return hash(tuple(stamps)) if any(stamps) else filesystem.ABSENT


def _format_data(text: str) -> str:
    return f"data {len(os.fsencode(text))}\n{text}\n"


def _quote_path(path: str) -> str:
    """Return `path` as a C string, in which every byte is an octal escape."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
