"""The directories of a git checkout, found as gitrepository-layout(5) describes, without git."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class GitLayout(NamedTuple):
    top_directory: Path
    """The top of this worktree."""
    git_directory: Path
    """This worktree's own directory, which has its HEAD and its index."""
    common_directory: Path
    """The directory that all worktrees share."""

    def has_sparse_patterns(self) -> bool:
        return os.path.exists(f"{self.git_directory}/info/sparse-checkout")

    def list_worktrees(self) -> list[Path]:
        """Return the top directory of this worktree, then those of the others that exist."""
        candidates = [self.common_directory.parent]
        for link_file in sorted(self.common_directory.glob("worktrees/*/gitdir")):
            with suppress(OSError, ValueError):
                candidates.append(_read_link_file(link_file).parent)
        # Another repository may have replaced a worktree that was deleted but not pruned.
        layouts = filter(None, map(_read_layout, candidates))
        others = [top for top, _, common in layouts if common == self.common_directory]
        return list(dict.fromkeys([self.top_directory, *others]))


def find_git_layout(root: Path) -> GitLayout | None:
    """Return the layout of the nearest checkout at or above the real path `root`."""
    for directory in (root, *root.parents):
        if os.path.exists(f"{directory}/.git"):
            return _read_layout(directory)
    return None


def _read_layout(top_directory: Path) -> GitLayout | None:
    """Return None unless `.git` in `top_directory` is a repository, or leads to one."""
    git_directory = top_directory / ".git"
    try:
        if git_directory.is_file():
            git_directory = _read_link_file(git_directory)
        elif git_directory.is_symlink():
            git_directory = git_directory.resolve()
        is_linked = os.path.isfile(link_file := git_directory / "commondir")
        common_directory = _read_link_file(link_file) if is_linked else git_directory
    except (OSError, ValueError):
        return None
    if os.path.isfile(f"{git_directory}/HEAD") and os.path.isdir(f"{common_directory}/objects"):
        return GitLayout(top_directory, git_directory, common_directory)
    return None


def _read_link_file(file: Path) -> Path:
    """Return the real path that `file` contains, which may be relative to its directory."""
    target = os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return Path(os.path.realpath(file.parent / target))
