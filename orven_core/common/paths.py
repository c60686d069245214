"""The locations of Orven's files in a project."""

import hashlib
import os
import posixpath
from contextlib import suppress
from pathlib import Path

from orven_core.api.errors import OrvenError
from orven_core.common.filesystem import is_real_path, write_atomically
from orven_core.common.git_layout import GitLayout, find_git_layout

ORVEN_DIRECTORY = ".orven"
CONFIG_NAME = "config.json"
CONFIG_PATH = f"{ORVEN_DIRECTORY}/{CONFIG_NAME}"
SHARED_STORE = f"{ORVEN_DIRECTORY}/theory"
LOCAL_DIRECTORY = f"{ORVEN_DIRECTORY}/local"
LOCAL_STORE = f"{LOCAL_DIRECTORY}/theory"
SWAP_NAME = "swap"
DATA_LINK_NAME = "data-directory"
"""The local file in which a project below the top of a worktree records its common directory."""
TOP_PROJECT_NAME = "project"
PRIVATE_MODE = 0o700
STORE_GITIGNORE = """\
# Rules such as log/ or *.json elsewhere must not hide a part of the store.
!.gitignore
!.gitattributes
!/log/
!/log/*/
!/log/*/*.json
!/records/
!/records/*/
!/records/*/*.json
/THEORY.md
"""


class ProjectPaths:
    """A project's root, and its directories for files that git must not track.

    Caches are in `local_directory`. Data that cannot be rebuilt is in `common_directory`, or in a
    `local_directory` until it can be moved.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.local_directory = root / LOCAL_DIRECTORY

    @property
    def common_directory(self) -> Path:
        """The project's private directory for all worktrees; `local_directory` without git.

        It may not exist. It is not cached, since `git init` can run while a server does.
        """
        if not (layout := self._find_git_layout()):
            return self.local_directory
        name = TOP_PROJECT_NAME
        if self.root != layout.top_directory:
            prefix = self.root.relative_to(layout.top_directory).as_posix()
            name += f"-{hashlib.sha256(os.fsencode(prefix)).hexdigest()[:12]}"
        return layout.common_directory / "orven" / name

    def has_common_directory(self) -> bool:
        """Return whether `common_directory` is in git's directory, whether or not it exists yet."""
        return self._find_git_layout() is not None

    def ensure_data_directory(self, *names: str) -> Path:
        """Create and return the directory for writing user data, or its subdirectory `names`.

        It is `common_directory` if that is writable, and otherwise `local_directory`.
        """
        if (common_directory := self.common_directory) != self.local_directory:
            directory = common_directory.joinpath(*names)
            with suppress(OSError):
                common_directory.mkdir(PRIVATE_MODE, parents=True, exist_ok=True)
                directory.mkdir(parents=True, exist_ok=True)
                # A sandbox can deny a write that `os.access` allows.
                (probe_path := directory / f".{os.urandom(8).hex()}.tmp").touch()
                probe_path.unlink()
                self._record_common_directory(common_directory)
                return directory
        directory = self.ensure_local_directory(*names)
        with suppress(OSError):  # Some file systems have no permissions.
            directory.chmod(PRIVATE_MODE)
        return directory

    def recover_moved_data(self) -> None:
        """Move the data here if the project's subdirectory was moved, or became a repository."""
        with suppress(OSError, OrvenError):
            link = (self.local_directory / DATA_LINK_NAME).read_bytes()
            old_directory = Path(os.fsdecode(link.partition(b" ")[2]))
            if old_directory != self.common_directory and link == self._format_link(old_directory):
                import shutil  # noqa: PLC0415

                old_paths, directory = list(old_directory.iterdir()), self.ensure_data_directory()
                for path in old_paths:
                    if not os.path.lexists(directory / path.name):
                        shutil.move(path, directory)
                old_directory.rmdir()

    def list_data_directories(self, name: str, *, all_worktrees: bool = False) -> list[Path]:
        """Return the readable directories `name`: the common one, then this worktree's local one.

        `all_worktrees` adds the local ones of the others. A local directory behind a symbolic
        link, which a repository can commit, is omitted.
        """
        roots = self.list_worktree_roots() if all_worktrees else [self.root]
        local_directories = [root / LOCAL_DIRECTORY / name for root in roots]
        directories = dict.fromkeys([self.common_directory / name, *local_directories])
        return [
            directory
            for directory in directories
            if os.path.isdir(directory)
            and os.access(directory, os.R_OK)
            and (directory not in local_directories or is_real_path(directory))
        ]

    def list_worktree_roots(self) -> list[Path]:
        """Return `root`, then the same directory in each other worktree of the repository."""
        if not (layout := self._find_git_layout()):
            return [self.root]
        prefix = self.root.relative_to(layout.top_directory)
        return [top_directory / prefix for top_directory in layout.list_worktrees()]

    def ensure_local_directory(self, *names: str) -> Path:
        """Create and return the local directory, or its subdirectory `names`.

        Raise `OSError` in a read-only checkout.
        """
        directory = self.local_directory.joinpath(*names)
        # A repository can commit links, and Orven must neither write nor delete through them.
        if not is_real_path(directory):
            message = f"{directory.relative_to(self.root).as_posix()} leads through a symbolic link"
            raise OrvenError("unsafe-link", message, "Replace the link with a real directory.")
        gitignore_path = self.local_directory / ".gitignore"
        if not gitignore_path.is_file():
            write_atomically(gitignore_path, b"*\n")
        directory.mkdir(parents=True, exist_ok=True)
        return directory

    def is_writable(self) -> bool:
        """Return whether the local directory can be created and written."""
        try:
            return os.access(self.ensure_local_directory(), os.W_OK)
        except OSError:
            return False

    def has_store(self) -> bool:
        """Return whether the shared or the local store may have a file."""
        if os.path.isdir(f"{self.root}/{SHARED_STORE}/log"):
            return True
        is_sparse = (layout := self._find_git_layout()) and layout.has_sparse_patterns()
        return bool(is_sparse or self.list_data_directories("theory/log", all_worktrees=True))

    def _record_common_directory(self, directory: Path) -> None:
        with suppress(OSError, OrvenError):
            if directory.name != TOP_PROJECT_NAME:
                file = self.ensure_local_directory() / DATA_LINK_NAME
                write_atomically(file, self._format_link(directory))

    def _format_link(self, directory: Path) -> bytes:
        # The inode survives a move, but not a copy or a commit, which must take no data.
        return os.fsencode(f"{self.local_directory.stat().st_ino} {directory}")

    def _find_git_layout(self) -> GitLayout | None:
        """Return None also for a stranger's repository above `root`, such as one in `/tmp`."""
        layout = find_git_layout(self.root)
        if layout and layout.top_directory != self.root:
            with suppress(OSError):
                if layout.common_directory.stat().st_uid != self.root.stat().st_uid:
                    return None
        return layout


def is_project_root(directory: Path) -> bool:
    return (directory / ORVEN_DIRECTORY).is_dir() or (directory / ".git").exists()


def normalize_path(root: Path, path: str) -> str:
    """Return `path` as the index spells it: relative to `root`, which itself is "".

    A path outside `root` matches no file of the index.
    """
    if os.path.isabs(path) and (real_path := Path(os.path.realpath(path))).is_relative_to(root):
        path = real_path.relative_to(root).as_posix()
    path = posixpath.normpath(path.replace("\\", "/"))
    return "" if path == "." else path
