"""The sources of the results that are not committed: the clone's own, and the evidence branch."""

from collections.abc import Mapping
from pathlib import Path

from orven_core.common import filesystem
from orven_core.git.evidence_branch import EvidenceBranch, get_refs_stamp
from orven_core.theory.storage.locations import (
    PUBLISHED_DIRECTORY,
    RESULT_DIRECTORY_SUFFIXES,
    TRANSITIONS_DIRECTORY,
)
from orven_core.theory.storage.sources import IMMUTABLE, DirectorySource, StoreSource


class LocalResultSource(DirectorySource):
    """The results that all worktrees share, and this worktree's own transitions."""

    def list_shards(self) -> dict[str, int]:
        shards = self._list_data_directories("results")
        if (path := self._root / TRANSITIONS_DIRECTORY).is_dir() and filesystem.is_real_path(path):
            shards.append(TRANSITIONS_DIRECTORY)
        return {shard: self.get_stamp(shard) for shard in shards}


class PublishedResultSource:
    """The result files on the evidence branch and on its remote-tracking copies.

    Git runs only if the files that store those refs have changed.
    """

    keeps_tombstones = False

    def __init__(self, root: Path) -> None:
        self._root = root
        self._branch: EvidenceBranch | None = None

    def list_shards(self) -> dict[str, int]:
        stamp = get_refs_stamp(self._root)
        return {} if stamp == filesystem.ABSENT else {PUBLISHED_DIRECTORY: stamp}

    def list_files(self, shard: str) -> dict[str, int]:
        self._branch = EvidenceBranch.find_branch(self._root)
        names = self._branch.blob_ids if self._branch else ()
        return {f"{shard}/{name}": IMMUTABLE for name in names}

    def get_stamp(self, path: str) -> int:
        return IMMUTABLE

    def read_file(self, path: str) -> bytes:
        self._branch = self._branch or EvidenceBranch.find_branch(self._root)
        if self._branch and (content := self._branch.read_file(path.rpartition("/")[2])):
            return content
        raise FileNotFoundError(path)


class _CombinedSource:
    def __init__(self, base: StoreSource, root: Path, *, local: bool) -> None:
        self.keeps_tombstones = base.keeps_tombstones
        self._base = base
        self._local = LocalResultSource(root) if local else None
        self._published = PublishedResultSource(root)

    def list_shards(self) -> dict[str, int]:
        local_shards = self._local.list_shards() if self._local else {}
        return {**self._base.list_shards(), **local_shards, **self._published.list_shards()}

    def list_files(self, shard: str) -> Mapping[str, int]:
        return self._get_source(shard).list_files(shard)

    def get_stamp(self, path: str) -> int:
        return self._get_source(path.rpartition("/")[0]).get_stamp(path)

    def read_file(self, path: str) -> bytes:
        return self._get_source(path.rpartition("/")[0]).read_file(path)

    def _get_source(self, shard: str) -> StoreSource:
        if shard == PUBLISHED_DIRECTORY:
            return self._published
        is_local_result = shard.endswith(RESULT_DIRECTORY_SUFFIXES)
        return self._local if self._local and is_local_result else self._base


def add_result_sources(base: StoreSource, root: Path, *, local: bool = True) -> StoreSource:
    """Return `base` with the published results, and with `local` the local ones too."""
    return _CombinedSource(base, root, local=local)
