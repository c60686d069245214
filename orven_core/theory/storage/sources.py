"""The sources of a store's files: the working tree, or a git revision."""

import os
import re
import stat
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from orven_core.common import filesystem
from orven_core.common.git_layout import find_git_layout
from orven_core.common.paths import LOCAL_STORE, SHARED_STORE, ProjectPaths
from orven_core.git.sparse_checkout import SparseCheckout, find_sparse_checkout
from orven_core.theory.storage.locations import to_store_path

STORE_SUBDIRECTORIES = ("records", "log")
SHARED_DIRECTORIES = tuple(f"{SHARED_STORE}/{name}" for name in STORE_SUBDIRECTORIES)
TOMBSTONE_BACKUP_ROOT = f"{LOCAL_STORE}/kept"
REFLOG_JUMP_PATTERN = re.compile(rb"\t(?:checkout|reset): moving (?!to HEAD$).*", re.MULTILINE)
IMMUTABLE = 2
"""The stamp of a file that need not be read if the cache has a valid file at its path."""


class StoreSource(Protocol):
    """The files of a store, by path from the project's root.

    A shard is a directory of files. `list_shards` and `list_files` map each path to its stamp,
    which changes whenever the directory or file does.
    """

    keeps_tombstones: bool
    """Whether a cached tombstone still applies when this source lacks its file."""

    def list_shards(self) -> Mapping[str, int]: ...

    def list_files(self, shard: str) -> Mapping[str, int]: ...

    def get_stamp(self, path: str) -> int: ...

    def read_file(self, path: str) -> bytes: ...


class DirectorySource:
    """The part of a source that reads files on disk. Symbolic links are not followed."""

    keeps_tombstones = False

    def __init__(self, root: Path) -> None:
        self._root = root

    def list_files(self, shard: str) -> dict[str, int]:
        entries = (entry for entry in self._scan_directory(shard) if _is_store_file(entry.name))
        return {f"{shard}/{entry.name}": filesystem.get_stamp(entry.path) for entry in entries}

    def get_stamp(self, path: str) -> int:
        return filesystem.get_stamp(self._to_absolute(path))

    def read_file(self, path: str) -> bytes:
        if not stat.S_ISREG(os.lstat(absolute_path := self._to_absolute(path)).st_mode):
            raise OSError("it is not a regular file")
        with open(absolute_path, "rb", buffering=0) as file:
            return file.read()

    def _scan_directory(self, directory: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(self._to_absolute(directory)))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def _to_absolute(self, path: str) -> str:
        return os.path.join(self._root, path)

    def _list_data_directories(self, name: str) -> list[str]:
        directories = ProjectPaths(self._root).list_data_directories(name)
        return [to_store_path(self._root, directory) for directory in directories]


class WorkingTreeSource(DirectorySource):
    """The shared and the local store of a checkout."""

    def list_shards(self) -> dict[str, int]:
        shards = {
            f"{store}/{name}/{entry.name}": filesystem.get_stamp(entry.path)
            for store in (SHARED_STORE, *self._list_data_directories("theory"))
            for name in STORE_SUBDIRECTORIES
            if not any(map(os.path.islink, map(self._to_absolute, (store, f"{store}/{name}"))))
            for entry in self._scan_directory(f"{store}/{name}")
            if entry.is_dir(follow_symlinks=False)
        }
        if os.path.isdir(self._to_absolute(TOMBSTONE_BACKUP_ROOT)):
            shard = get_tombstone_backup_directory(self._root)
            if filesystem.is_real_path(path := self._root / shard) and path.is_dir():
                shards[shard] = filesystem.get_stamp(path)
        return shards


class RevisionSource:
    """The shared store in a commit whose files are `paths`."""

    keeps_tombstones = True

    def __init__(self, paths: Iterable[str], read_blob: Callable[[str], bytes | None]) -> None:
        self._read_blob = read_blob
        self._shards: dict[str, dict[str, int]] = defaultdict(dict)
        for path in paths:
            shard, _, name = path.rpartition("/")
            if shard.rpartition("/")[0] in SHARED_DIRECTORIES and _is_store_file(name):
                self._shards[shard][path] = IMMUTABLE

    def list_shards(self) -> dict[str, int]:
        # The cache may be a copy of another revision's, so a stamp must identify the set of files.
        return {shard: hash(frozenset(files)) for shard, files in self._shards.items()}

    def list_files(self, shard: str) -> dict[str, int]:
        return self._shards.get(shard, {})

    def get_stamp(self, path: str) -> int:
        return self.list_files(path.rpartition("/")[0]).get(path, filesystem.ABSENT)

    def read_file(self, path: str) -> bytes:
        return self._read_blob(path) or b""


class SparseSource(WorkingTreeSource):
    """The stores of a sparse checkout. A file on disk overrides one that is `omitted`."""

    def __init__(self, root: Path, omitted: RevisionSource) -> None:
        super().__init__(root)
        self._omitted = omitted

    def list_shards(self) -> dict[str, int]:
        shards = super().list_shards()
        for shard, stamp in self._omitted.list_shards().items():
            if shards.get(shard) != filesystem.UNSETTLED:
                shards[shard] = hash((stamp, shards.get(shard, filesystem.ABSENT)))
        return shards

    def list_files(self, shard: str) -> dict[str, int]:
        return self._omitted.list_files(shard) | super().list_files(shard)

    def get_stamp(self, path: str) -> int:
        return super().get_stamp(path) or self._omitted.get_stamp(path)

    def read_file(self, path: str) -> bytes:
        is_omitted = self._omitted.get_stamp(path) and not super().get_stamp(path)
        return self._omitted.read_file(path) if is_omitted else super().read_file(path)


def open_working_tree_source(root: Path) -> WorkingTreeSource:
    checkout = find_sparse_checkout(root)
    return (
        SparseSource(root, _open_omitted_source(checkout)) if checkout else WorkingTreeSource(root)
    )


@lru_cache(1)
def _open_omitted_source(checkout: SparseCheckout) -> RevisionSource:
    return RevisionSource(checkout.files.blob_ids, checkout.files.read_file)


def get_tombstone_backup_directory(root: Path) -> str:
    """Return the directory, relative to `root`, for copies of the working tree's tombstones.

    Its name changes when git checks out, or resets to, another revision, whose own tombstones then
    apply. A branch's name cannot be the key, since a later branch may have the same name.
    """
    state: list[int] = []
    if layout := find_git_layout(root):
        git_path = layout.git_directory
        # Every checkout rewrites one of these files. A commit on a branch does not rewrite HEAD.
        head_files = filter(Path.exists, (git_path / "HEAD", git_path / "reftable/tables.list"))
        with suppress(OSError):
            state += (file.stat().st_mtime_ns for file in head_files)
            reflog = (git_path / "logs/HEAD").read_bytes()
            state += map(zlib.crc32, REFLOG_JUMP_PATTERN.findall(reflog))
    return f"{TOMBSTONE_BACKUP_ROOT}/{zlib.crc32(repr(state).encode()):08x}"


def _is_store_file(name: str) -> bool:
    return name.endswith(".json") and not name.startswith(".") and name.isprintable()
