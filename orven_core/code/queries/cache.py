"""Results of queries on disk. A result is valid until something that its query read changes.

One manifest of the files is stored for all results, so validating them costs one comparison of
manifests and one set operation for each.
"""

import json
import os
import zlib
from array import array
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice, starmap
from typing import Any, NamedTuple

from orven_core.api.errors import ClaimsNotReadyError, IndexNotReadyError
from orven_core.api.queries import EdgeEnd
from orven_core.code.codebase import Codebase
from orven_core.code.queries import recording
from orven_core.code.queries.changes import UNTRACKED, Changes, Manifest, find_changes
from orven_core.code.queries.recording import RecordingCodebase, Resolutions
from orven_core.code.snapshots import compute_content_id
from orven_core.common.cache import CacheNamespace


class Reads(NamedTuple):
    """What the queries read. It is large, so it is stored apart from the manifest."""

    checksums: dict[str, str]
    """By the hash of a query, the packed checksums of its read keys."""
    resolutions: Resolutions


Computation = Callable[[], tuple[Any, RecordingCodebase]]
"""Returns a JSON value, and the view through which it was computed."""
ReadsId = tuple[int, str]
"""A slot and a random token. Two slots alternate, as another process may still use the older."""
State = tuple[str, Manifest, dict[str, str], ReadsId]
"""A hash of the settings, the files, the digest of each query's result, and its reads."""

STATE_NAMESPACE: CacheNamespace[State] = CacheNamespace("query-state")
READS_NAMESPACE: CacheNamespace[tuple[str, Reads]] = CacheNamespace("query-reads")
RESULT_NAMESPACE: CacheNamespace[Any] = CacheNamespace("query-result")
STATE_KEY = "working-tree"
MAX_QUERIES = 50_000


class QueryCache:
    """The results that are valid for `codebase`. A revision uses those of the working tree."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase, self._disk_cache = codebase, codebase.disk_cache
        self._manifest = dict.fromkeys(codebase.snapshot.list_paths(), UNTRACKED) | {
            path: codebase.snapshot.get_content_id(path) for path in codebase.list_source_paths()
        }
        if pending_count := codebase.request.pending_file_count:
            message = f"a condition needs the whole index, which lacks {pending_count:,} files"
            raise IndexNotReadyError(message, "Try again in a moment.")
        skips = codebase.get_discovery_skips() if codebase.is_working_tree else {}
        broken = codebase.plugins.describe_broken("framework")
        self._setup_key = _hash_value([codebase.configuration_key, broken, sorted(skips.items())])
        self._is_modified = self._has_new_reads = False
        self._digests: dict[str, str] = {}
        self._reads_id: ReadsId = 0, ""
        state = self._disk_cache.get(STATE_NAMESPACE, STATE_KEY)
        if state and state[0] == self._setup_key:
            _, manifest, self._digests, self._reads_id = state
            self._track_files(path for path, old_id in manifest.items() if old_id != UNTRACKED)
            if manifest != self._manifest:
                self._digests, self._is_modified = self._select_valid_digests(manifest), True

    def get_digest(self, query: str, compute: Computation) -> str:
        """Return a hash of the result of `query`."""
        return self._digests.get(_hash_value(query)) or self._add_result(query, compute)

    def get_result(self, query: str, compute: Computation) -> Any:
        """Return the result of `query`, after a round trip through JSON."""
        result = self._disk_cache.get(RESULT_NAMESPACE, self.get_digest(query, compute))
        return result or self._disk_cache.get(RESULT_NAMESPACE, self._add_result(query, compute))

    def save_state(self) -> None:
        if not (self._is_modified and self._codebase.is_working_tree):
            return
        digests = dict(
            islice(self._digests.items(), max(len(self._digests) - MAX_QUERIES, 0), None)
        )
        if self._has_new_reads:
            slot, token = self._reads_id = 1 - self._reads_id[0], os.urandom(8).hex()
            checksums = {key: item for key, item in self._reads.checksums.items() if key in digests}
            reads = self._reads._replace(checksums=checksums)
            self._disk_cache.put(READS_NAMESPACE, str(slot), (token, reads))
        state = self._setup_key, self._manifest, digests, self._reads_id
        self._disk_cache.put(STATE_NAMESPACE, STATE_KEY, state)
        self._is_modified = self._has_new_reads = False

    @cached_property
    def _reads(self) -> Reads:
        slot, token = self._reads_id
        entry = self._disk_cache.get(READS_NAMESPACE, str(slot))
        return Reads(*entry[1]) if entry and entry[0] == token else Reads({}, {})

    def _add_result(self, query: str, compute: Computation) -> str:
        is_resumable = self._has_new_reads and self._codebase.is_working_tree
        if is_resumable and self._codebase.request.theory_deadline.is_expired():
            self.save_state()
            raise ClaimsNotReadyError("their conditions are still being checked against the code")
        (result, view), query_hash = compute(), _hash_value(query)
        resolutions = view.resolutions if view.has_scanned_paths else {}
        keys, prefixes = view.read_keys, (recording.CONTENT_PREFIX, recording.STRUCTURE_PREFIX)
        self._track_files(key.partition(" ")[2] for key in keys if key.startswith(prefixes))
        checksums = array("I", _compute_checksums([*keys, *resolutions]))
        self._reads.checksums[query_hash] = b2a_base64(checksums.tobytes()).decode()
        self._reads.resolutions.update(resolutions)
        self._digests[query_hash] = self._store_result(result)
        self._is_modified = self._has_new_reads = True
        return self._digests[query_hash]

    def _select_valid_digests(self, old_manifest: Manifest) -> dict[str, str]:
        if (changes := find_changes(self._codebase, old_manifest, self._manifest)) is None:
            return {}
        if recording.FILE_LIST in (keys := changes.changed_keys) and self._reads.resolutions:
            from orven_core.code.queries.imports import find_changed_imports  # noqa: PLC0415

            keys |= find_changed_imports(self._codebase, self._reads.resolutions, keys)
        changed, moved = _compute_checksums(keys), _compute_checksums(changes.moved_keys)
        affected, digests = changed | moved, {}
        for query_hash, packed in self._reads.checksums.items():
            matches = affected.intersection(array("I", a2b_base64(packed)))
            digest = self._digests.get(query_hash) if changed.isdisjoint(matches) else None
            if digest := self._move_edges(digest, changes) if digest and matches else digest:
                digests[query_hash] = digest
        return digests

    def _move_edges(self, digest: str, changes: Changes) -> str | None:
        """Update the lines in a list of callers. Return its new digest; None if it was evicted."""
        if (result := self._disk_cache.get(RESULT_NAMESPACE, digest)) is None:
            return None
        rows, unread_files = result
        edges = [
            edge._replace(line=lines.get(edge.line, edge.line))
            if (lines := changes.new_lines.get(edge.path))
            else edge
            for edge in starmap(EdgeEnd, rows)
        ]
        return self._store_result((edges, unread_files))

    def _store_result(self, result: object) -> str:
        self._disk_cache.put(RESULT_NAMESPACE, digest := _hash_value(result), result)
        return digest

    def _track_files(self, paths: Iterable[str]) -> None:
        """Add the content ids of the listed files among `paths` to the manifest."""
        untracked = [path for path in paths if self._manifest.get(path) == UNTRACKED]
        self._codebase.prefetch_files(untracked)
        self._manifest |= {path: self._codebase.snapshot.get_content_id(path) for path in untracked}


def _hash_value(value: object) -> str:
    return compute_content_id(json.dumps(value).encode())[:24]


def _compute_checksums(read_keys: Iterable[str]) -> set[int]:
    """Return a short form of `read_keys`. A collision only invalidates a valid result."""
    return {zlib.crc32(key.encode(errors="replace")) for key in read_keys}
