"""Snapshots: the project's files as they are now, or as they were at a revision."""

import hashlib
import io
import os
import stat
import zlib
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Protocol

from orven_core.api.errors import NotFoundError
from orven_core.common.filesystem import is_real_path
from orven_core.git.index_entries import list_staged_entries
from orven_core.git.repository import GitRepository
from orven_core.git.sparse_checkout import SparseCheckout, find_sparse_checkout
from orven_core.git.tracked_files import TrackedFiles, UnavailableFileError

MAX_SINGLE_LOOKUPS = 4
"""After this many lookups of single files, a revision lists its whole tree."""
STAGED = "\0staged"
"""The revision that a commit would create now, from git's index. No user input can equal it."""


class Snapshot(Protocol):
    """Read access to one state of a project's files."""

    def list_paths(self) -> Collection[str]:
        """Return the path of every file outside `.orven/`."""

    def read(self, path: str) -> bytes | None:
        """Return the bytes of `path`, or None if the snapshot has no such file."""

    def get_content_id(self, path: str) -> str | None:
        """Return the hash of the file `path`, which is comparable across snapshots.

        It is empty if the file may exist, but its content is unavailable.
        """

    def find_unavailable_reason(self, path: str) -> str | None:
        """Return why git's state makes the content of `path` unavailable, if it does."""


def compute_content_id(data: bytes) -> str:
    """Return git's blob id for `data`, so that a revision's files need no hashing."""
    hasher = create_blob_hasher(len(data))
    hasher.update(data)
    return hasher.hexdigest()


def create_blob_hasher(size: int) -> "hashlib._Hash":
    return hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)


class FileOpener:
    """Opens regular files below `root`, never through a symbolic link.

    A file that a sparse checkout omits is read from git. The opener caches its checks of
    directories, so it must be short-lived.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._real_directories: set[str] = set()

    def __call__(self, path: str) -> BinaryIO:
        absolute_path = os.path.normpath(os.path.join(self._root, path))
        try:
            mode = os.lstat(absolute_path).st_mode
        except FileNotFoundError:
            if self._sparse_checkout and path in self._sparse_checkout.files.blob_ids:
                return io.BytesIO(self._sparse_checkout.files.read_file(path))
            raise
        if stat.S_ISLNK(mode) or not self._is_real_directory(os.path.dirname(absolute_path)):
            raise OSError(0, "it is a symbolic link, or is behind one")
        if not stat.S_ISREG(mode):
            raise OSError(0, "it is not a regular file")
        return open(absolute_path, "rb", buffering=0)

    @cached_property
    def _sparse_checkout(self) -> SparseCheckout | None:
        return find_sparse_checkout(self._root)

    def _is_real_directory(self, directory: str) -> bool:
        if directory not in self._real_directories and is_real_path(directory):
            self._real_directories.add(directory)
        return directory in self._real_directories


def compute_tracked_content_id(files: TrackedFiles, path: str) -> str | None:
    """Return what `Snapshot.get_content_id` does for `path` among `files`."""
    if (object_id := files.get_object_id(path)) is None or files.is_plain_blob(path):
        return object_id
    try:
        return compute_content_id(files.read_file(path))
    except UnavailableFileError:
        return ""


class Revision:
    """The files below the root in a commit, or in git's index for `STAGED`, as if checked out."""

    def __init__(self, repository: GitRepository | None, revision: str) -> None:
        self.is_staged = revision == STAGED
        if repository is None:
            problem = "nothing is staged" if self.is_staged else f"{revision!r} is not a revision"
            hint = "Run `git init` and commit the project first."
            raise NotFoundError(f"{problem}: this is not a git checkout", hint)
        self._repository = repository.select_commit_index() if self.is_staged else repository
        self.commit = None if self.is_staged else repository.require_commit(revision)
        sparse_checkout = find_sparse_checkout(repository.root)
        list_unfetched_blobs = sparse_checkout.list_unfetched_blobs if sparse_checkout else tuple
        self._files = TrackedFiles(self._repository, list_unfetched_blobs)
        self._checked_content_ids: dict[str, str | None] = {}

    @cached_property
    def content_ids(self) -> dict[str, str]:
        """Every blob id, `.orven/` included. A converted file has a different content id."""
        repository, commit = self._repository, self.commit
        entries = repository.list_tree(commit) if commit else list_staged_entries(repository)
        self._files.add_entries(entries)
        return self._files.blob_ids

    @cached_property
    def _paths(self) -> dict[str, None]:
        return dict.fromkeys(path for path in self.content_ids if "/.orven/" not in f"/{path}")

    def list_paths(self) -> Collection[str]:
        return self._paths

    def get_content_id(self, path: str) -> str | None:
        if path not in self._checked_content_ids:
            is_listed = self._list_single_file(path) or path in self.content_ids
            # In an unavailable submodule any path may exist, but a selector is not a path.
            may_exist = is_listed or "#" not in path
            content_id = compute_tracked_content_id(self._files, path) if may_exist else None
            self._checked_content_ids[path] = content_id
        return self._checked_content_ids[path]

    def read(self, path: str) -> bytes | None:
        return self._files.read_file(path) if self.get_content_id(path) else None

    def find_unavailable_reason(self, path: str) -> str | None:
        try:
            if self.get_content_id(path) == "":
                self._files.read_file(path)
        except UnavailableFileError as error:
            return error.strerror
        return None

    def may_hide_change(self, path: str, other: Snapshot) -> bool:
        """Return whether the content of `path` is unavailable here, and may differ in `other`."""
        if self.get_content_id(path) != "":
            return False
        revision = other if isinstance(other, Revision) else Revision(self._repository, STAGED)
        if other.get_content_id(path) != "" or revision.get_content_id(path) != "":
            return True
        return self._files.get_object_id(path) != revision._files.get_object_id(path)

    def _list_single_file(self, path: str) -> bool:
        """Look `path` up alone while that is cheaper than a full listing. Return if it exists."""
        is_cheaper = len(self._checked_content_ids) < MAX_SINGLE_LOOKUPS
        is_inside = path.isprintable() and ".." not in path
        if self.commit and is_cheaper and is_inside and "content_ids" not in vars(self):
            self._files.add_entries(self._repository.list_tree(self.commit, path))
        return path in self._files.blob_ids


def hash_paths(paths: Iterable[str]) -> int:
    """Return a checksum of the list `paths`, in which a path may occur several times."""
    return zlib.crc32(os.fsencode("\0".join(dict.fromkeys(paths))))
