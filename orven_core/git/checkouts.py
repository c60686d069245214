"""Queries of the copies of files that are outside both the history and this working tree."""

from pathlib import Path
from typing import NamedTuple

from orven_core.git.history import NO_EXTERNAL_DIFF
from orven_core.git.repository import GitRepository


class StagedFile(NamedTuple):
    path: str
    head_blob: str
    """All zeros if HEAD does not have the file."""
    staged_blob: str


def list_staged_files(repository: GitRepository) -> list[StagedFile]:
    """Return the files that git's index adds to HEAD or modifies."""
    return list_changed_files(repository, "--cached")


def list_changed_files(repository: GitRepository, *revisions: str) -> list[StagedFile]:
    """Return the files that `git diff` shows as added or modified for `revisions`."""
    options = "--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=AMT", "--relative"
    fields = repository.read_fields("diff", *NO_EXTERNAL_DIFF, *options, *revisions, "--")
    return [
        StagedFile(path, *header.split()[2:4])
        for header, path in zip(fields[::2], fields[1::2], strict=True)
    ]


def list_other_checkouts(repository: GitRepository) -> dict[Path, str]:
    """Return the branch of each other worktree, by the path of the project's root in it.

    The branch is empty if HEAD is detached.
    """
    prefix, branches = repository.get_prefix(), {}
    for block in repository.read_text("worktree", "list", "--porcelain").strip().split("\n\n"):
        fields = dict(line.partition(" ")[::2] for line in block.splitlines())
        root = Path(fields.get("worktree", ""), prefix)
        if root.is_dir() and not root.samefile(repository.root):
            branches[root] = fields.get("branch", "").removeprefix("refs/heads/")
    return branches
