"""Comparing a table, which is all dependency sets in one file of the store, with the present code.

The sets of a table share most of their entries, so each entry is compared once. The result for a
large table is cached with the stamps of its files, and only those that change are compared again.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING

from orven_core.code.codebase import Codebase
from orven_core.code.index.working_tree import MAX_SINGLE_CHECKS
from orven_core.code.snapshots import hash_paths
from orven_core.common.cache import CacheNamespace
from orven_core.theory.storage.comparison_cache import TableChanges, TableComparison
from orven_core.theory.storage.index_ranges import iter_ranges
from orven_core.theory.storage.queries import StoredSet
from orven_core.theory.storage.store import Store

if TYPE_CHECKING:  # A request before which no file changed does not need it.
    from orven_core.code.dependencies.comparison import DependencyComparer

COMPARISONS = CacheNamespace[tuple[int, str, list[int], dict[str, str]]]("dependency-table")
"""The listing's checksum, the paths joined by NUL, their stamps, and the masks in hexadecimal."""


class TableComparer:
    """Compares the tables of `store` with `codebase`, for one request."""

    def __init__(self, codebase: Codebase, store: Store) -> None:
        self._codebase = codebase
        self._store = store
        self._unchanged_stamps: dict[str, int] = {}
        self._get_mask = cache(self._compute_mask)

    def compare_table(self, file_id: str) -> TableChanges | None:
        """Return the changes for the sets in the file `file_id`; None if the store lacks it."""
        codebase = self._codebase
        if not self._store.has_file(file_id):
            return None
        if cached := self._load_comparison(file_id):
            if not (paths := self._find_changed_paths(cached.stamps)):
                return cached.changes
            codebase.prefetch_files(paths)
            if (changes := self._compare_entries(file_id, paths)) is not None:
                changes |= {key: cached.changes[key] for key in cached.changes.keys() - paths}
                self._save_comparison(file_id, cached.stamps | self._get_stamps(paths), changes)
            return changes
        if (content_ids := self._store.load_dependency_contents(file_id)) is None:
            return None
        changes = self._compare_entries(file_id, self._list_candidates(content_ids))
        paths = [key for key in content_ids if not key.endswith("/")]
        needs_listing = len(paths) > MAX_SINGLE_CHECKS or len(paths) < len(content_ids)
        if changes is not None and needs_listing and codebase.is_working_tree:
            self._save_comparison(file_id, self._get_stamps(paths), changes)
        return changes

    def has_changed_file(self, stored_set: StoredSet, paths: Collection[str]) -> bool:
        """Return whether one of `paths` differs from `stored_set`. No other file is compared."""
        rows = self._store.load_dependency_entries(stored_set.file_id, paths).items()
        return any(self._get_mask(*row) >> stored_set.position & 1 for row in rows)

    def _load_comparison(self, file_id: str) -> TableComparison | None:
        """Return the last comparison of a table, unless the list of files has changed since."""
        if not self._codebase.is_working_tree:
            return None
        key = self._get_cache_key(file_id)
        cached = self._store.comparison_cache.tables.get(key, lambda: self._read_comparison(key))
        return cached if cached and cached.listing_checksum == self._listing_checksum else None

    def _read_comparison(self, key: str) -> TableComparison | None:
        if (entry := self._codebase.disk_cache.get(COMPARISONS, key)) is None:
            return None
        checksum, paths, stamps, masks = entry
        changes = {key: int(mask, 16) for key, mask in masks.items()}
        return TableComparison(
            checksum, dict(zip(paths.split("\0"), stamps, strict=False)), changes
        )

    def _save_comparison(self, file_id: str, stamps: dict[str, int], changes: TableChanges) -> None:
        key, checksum = self._get_cache_key(file_id), self._listing_checksum
        masks = {key: f"{mask:x}" for key, mask in changes.items()}
        entry = checksum, "\0".join(stamps), list(stamps.values()), masks
        self._codebase.disk_cache.put(COMPARISONS, key, entry)
        self._store.comparison_cache.tables.drop(key)

    def _get_cache_key(self, file_id: str) -> str:
        return f"{file_id} {self._codebase.configuration_key}"

    def _get_stamps(self, paths: Collection[str]) -> dict[str, int]:
        return {path: self._codebase.get_stamp(path) for path in paths}

    def _find_changed_paths(self, stamps: dict[str, int]) -> list[str]:
        """Return the changed paths of `stamps`. A file that several tables have is checked once."""
        if unchanged_stamps := self._unchanged_stamps:
            get_stamp = unchanged_stamps.get
            stamps = {path: stamp for path, stamp in stamps.items() if get_stamp(path) != stamp}
        changed_paths = self._codebase.find_changed_paths(stamps)
        unchanged_stamps |= stamps
        for path in changed_paths:
            del unchanged_stamps[path]
        return changed_paths

    def _list_candidates(self, content_ids: Mapping[str, str]) -> list[str]:
        """Return the keys of `content_ids`, except the files that still have their content id."""
        self._codebase.prefetch_files(path for path in content_ids if content_ids[path])
        get_content_id = self._codebase.snapshot.get_content_id
        return [key for key, old in content_ids.items() if not old or get_content_id(key) != old]

    def _compare_entries(self, file_id: str, keys: Collection[str]) -> TableChanges | None:
        rows = self._store.load_dependency_entries(file_id, keys)
        if len(rows) < len(keys):  # The file was deleted.
            return None
        return {key: mask for key in keys if (mask := self._get_mask(key, rows[key]))}

    def _compute_mask(self, key: str, entries_json: str) -> int:
        """Return the mask of the sets whose entry for `key` differs from the present code."""
        from orven_core.code.dependencies.sets import DependencySet  # noqa: PLC0415

        mask = 0
        for entry, ranges in json.loads(entries_json):
            if self._comparer.find_changes(DependencySet.from_json({key: entry})):
                for positions in iter_ranges(ranges):
                    mask |= (1 << positions.stop) - (1 << positions.start)
        return mask

    @cached_property
    def _listing_checksum(self) -> int:
        paths = self._codebase.snapshot.list_paths()
        # Comparing tuples tests identity first, and an unchanged list is the same object.
        return self._store.comparison_cache.listing_checksum.get(
            (paths,), lambda: hash_paths(paths)
        )

    @cached_property
    def _comparer(self) -> DependencyComparer:
        from orven_core.code.dependencies.comparison import DependencyComparer  # noqa: PLC0415

        return DependencyComparer(self._codebase)
