"""The entries of git's index."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from orven_core.api.errors import OrvenError
from orven_core.git.repository import GitRepository, TreeEntry

ENTRY_PATTERN = (
    r"(?s)(\d+) (\w+) (\d)\t([^\0]*)\0.*?mtime: (\d+):(\d+).*?size: (\d+)\tflags: (\w+)\n"
)
"""An entry of `ls-files --stage --debug`, which alone shows the file's metadata and the flags."""
INTENT_TO_ADD_FLAG = 1 << 29
SKIP_WORKTREE_FLAG = 1 << 30


class IndexEntry(NamedTuple):
    tree_entry: TreeEntry
    is_unmerged: bool
    is_sparse: bool
    """Whether a sparse checkout omits the file."""
    mtime_ns: int
    size: int
    """Of the file in the working tree when it was staged or checked out, modulo 2**32."""

    def matches_file(self, file: Path) -> bool:
        """Return whether `file` is unchanged since it was staged or checked out."""
        try:
            status = file.lstat()
        except OSError:
            return False
        # Git stores no nanoseconds on some systems.
        mtime_ns = status.st_mtime_ns - (0 if self.mtime_ns % 10**9 else status.st_mtime_ns % 10**9)
        return (mtime_ns, status.st_size % 2**32) == (self.mtime_ns, self.size)


def list_index_entries(repository: GitRepository) -> dict[str, IndexEntry]:
    """Return the entries by path, without those of `git add --intent-to-add`."""
    listing = os.fsdecode(repository.read_bytes("ls-files", "-z", "--stage", "--debug"))
    entries = {}
    for mode, object_id, stage, path, *metadata, flags in re.findall(ENTRY_PATTERN, listing):
        if not int(flags, 16) & INTENT_TO_ADD_FLAG:
            seconds, nanoseconds, size = map(int, metadata)
            entries[path] = IndexEntry(
                TreeEntry(mode, object_id),
                is_unmerged=stage != "0",
                is_sparse=bool(int(flags, 16) & SKIP_WORKTREE_FLAG),
                mtime_ns=seconds * 10**9 + nanoseconds,
                size=size,
            )
    return entries


def list_staged_entries(repository: GitRepository) -> dict[str, TreeEntry]:
    """Return the tree that a commit would have now. Raise if a conflict prevents a commit."""
    entries = list_index_entries(repository)
    for path, entry in entries.items():
        if entry.is_unmerged:
            message = f"git's index has an unresolved conflict in {path}"
            raise OrvenError("unmerged", message, "Resolve it, and run `git add`.")
    return {path: entry.tree_entry for path, entry in entries.items()}
