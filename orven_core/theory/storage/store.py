"""The theory store, through which all of its files are read and added."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from orven_core.api.errors import OrvenError
from orven_core.common.batches import iter_batches
from orven_core.common.cache import LastValueCache
from orven_core.common.database import DatabasePool, connect_database, is_memory_only
from orven_core.common.paths import LOCAL_STORE, SHARED_STORE
from orven_core.common.request import Deadline
from orven_core.theory.model.records import Event, EventType
from orven_core.theory.storage import checksums, sync, transaction
from orven_core.theory.storage.comparison_cache import ComparisonCache
from orven_core.theory.storage.format import (
    DecodeError,
    SerializedRecord,
    get_record_id,
    serialize_record,
)
from orven_core.theory.storage.ordering import find_parent_ids
from orven_core.theory.storage.queries import StoreQueries
from orven_core.theory.storage.result_sources import add_result_sources
from orven_core.theory.storage.results import DependencySets, encode_dependency_sets
from orven_core.theory.storage.schema import IN_JSON_LIST, SCHEMA, to_json_list
from orven_core.theory.storage.sources import StoreSource, open_working_tree_source
from orven_core.theory.storage.status_table import StatusTable


class Store(StoreQueries):
    """The files of `source`, cached in `db`. Constructing a store updates that cache."""

    def __init__(
        self, root: Path, db: sqlite3.Connection, source: StoreSource, deadline: Deadline
    ) -> None:
        super().__init__(db)
        self.root = root
        self.deadline = deadline
        self.shared_status_table: StatusTable | None = None
        """Keeps the summaries of all claims in memory across requests."""
        self.comparison_cache = ComparisonCache()
        self.written_paths: list[str] = []
        """The files that this object added to the shared store."""
        self.erased_paths: list[str] = []
        """The files of forgotten records that a write deleted as a side effect."""
        self._source = source
        self._added_paths: list[str] = []
        self.sync_cache()

    @classmethod
    def open_uncached(cls, root: Path, source: StoreSource) -> "Store":
        """Return a store with a temporary cache, which is built from every file of `source`."""
        db = _open_temporary_database()
        db.executescript(SCHEMA)
        return cls(root, db, source, Deadline())

    def sync_cache(self) -> None:
        sync.sync_shards(self.db, self._source, self._added_paths, self.deadline)

    def refresh_claim_files(self, claim_ids: Iterable[str]) -> bool:
        """Check the files that concern `claim_ids` for edits. Return whether any had changed."""
        query = f"SELECT file FROM links WHERE relation = 'concerns' AND target {IN_JSON_LIST}"
        return sync.sync_by_stamp(self.db, self._source, f"n IN ({query})", to_json_list(claim_ids))

    def rehash_files(self) -> None:
        """Verify the whole cache, hash every file again, and reload those that changed."""
        checksums.verify_database(self.db)
        sync.sync_by_content(self.db, self._source)

    def copy_store(self, source: StoreSource | None = None) -> "Store":
        """Return a store of `source`, by default the same one, on a temporary copy of the cache.

        Files that are in both sources are not read again.
        """
        db = _open_temporary_database(in_memory=is_memory_only(self.db))
        self.db.backup(db)
        return Store(self.root, db, source or self._source, Deadline())

    def open_status_table(self, *, shared: bool = False) -> StatusTable:
        """Return the cached statuses. With `shared`, reuse the rows loaded by earlier requests."""
        return (self.shared_status_table if shared else None) or StatusTable(self.db)

    def read_file(self, path: str) -> bytes:
        return self._source.read_file(path)

    def decode_file(self, path: str) -> dict[str, Any]:
        """Read and validate `path` again, and return all of its fields except the salt."""
        from orven_core.theory.storage.validation import decode_record  # noqa: PLC0415

        try:
            return decode_record(path, self.read_file(path))
        except DecodeError as error:
            message = f"{path} {error.detail}"
            raise OrvenError("write-failed", message, "Run `orven theory check`.") from error

    @contextmanager
    def exclude_uncommitted_results(self) -> Iterator[None]:
        """Load histories as a fresh clone would. No status may be cached in the context."""
        self._includes_uncommitted_results = False
        try:
            yield
        finally:
            self._includes_uncommitted_results = True

    @contextmanager
    def lock_for_writing(self) -> Iterator[None]:
        """Exclude other writers, so that what is read in the context stays current."""
        with transaction.acquire_write_lock(self.root):
            # A tombstone applies even without its log file, so revert before reading the store.
            transaction.revert_unfinished_write(self.root)
            self.sync_cache()
            try:
                yield
            finally:
                with suppress(OSError, OrvenError):
                    transaction.revert_unfinished_write(self.root)

    def stage_records(self, records: Sequence[SerializedRecord]) -> list[SerializedRecord]:
        """Return `records` with their content moved to disk. The caller holds the write lock.

        The results take little memory, and `write_records` and `add_files` accept them.
        """
        return transaction.stage_files(self.root, records)

    def write_records(
        self,
        author: str,
        records: Sequence[SerializedRecord] = (),
        events: Sequence[Event] = (),
        set_aside: Sequence[str] = (),
    ) -> None:
        """Call `add_files`, then update the cache."""
        self.add_files(author, records, events, set_aside)
        self.sync_cache()

    def add_files(
        self,
        author: str,
        records: Sequence[SerializedRecord] = (),
        events: Sequence[Event] = (),
        set_aside: Sequence[str] = (),
        dependency_sets: DependencySets | None = None,
    ) -> None:
        """Commit `records`, `events` and the ids to `set_aside`. The caller holds the write lock.

        Local records and the events of local claims go to the local store.
        """
        self.deadline.disable_expiry()
        claim_ids = {event["claim"] for event in events}
        local_ids = self.filter_local(claim_ids)
        local_ids |= {record.id for record in records if record.path.startswith(LOCAL_STORE)}
        events = self.add_parent_ids(events)
        for is_local in (False, True):
            log_records = [record for record in records if (record.id in local_ids) == is_local]
            log_claim_ids = claim_ids & local_ids if is_local else claim_ids - local_ids
            log_events = [event for event in events if event["claim"] in log_claim_ids]
            fields = {
                "records": [record.id for record in log_records],
                "events": [event for event in log_events if event["type"] != EventType.ADOPT],
            }
            if adoptions := [event for event in log_events if event["type"] == EventType.ADOPT]:
                fields["adoptions"] = adoptions
            fields |= encode_dependency_sets(log_events, dependency_sets or {})
            if set_aside and not is_local:
                fields["set_aside"] = list(set_aside)
            if any(fields.values()):
                log = serialize_record("log", author, fields, log_claim_ids, local=is_local)
                transaction.commit_files(self.root, log_records, log)
                self._track_added_files(file.path for file in (*log_records, log))

    def add_result_file(self, path: str, content: bytes) -> None:
        """Add a result file, which commits itself. The caller holds the write lock."""
        self.deadline.disable_expiry()
        transaction.add_file(self.root, SerializedRecord(get_record_id(path), path, content))
        self._track_added_files([path])

    def delete_files(self, paths: Collection[str]) -> None:
        """Delete result files that were replaced. The caller holds the write lock."""
        transaction.delete_files(self.root, paths)
        self.written_paths = [path for path in self.written_paths if path not in paths]

    def add_parent_ids(self, events: Sequence[Event]) -> list[Event]:
        """Return copies of the new `events` that follow all known events of their claims."""
        ordered_events: list[Event] = []
        for batch in iter_batches(events):
            entries = self.load_log_entries({event["claim"] for event in batch})
            ordered_events += (
                {**event, "follows": find_parent_ids(entries[event["claim"]], event)}
                for event in batch
            )
        return ordered_events

    def _track_added_files(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._added_paths.append(path)
            if path.startswith(SHARED_STORE):
                self.written_paths.append(path)


class StoreCache:
    """The database and the in-memory summaries of a working tree's store, kept across requests."""

    def __init__(self, databases: DatabasePool) -> None:
        self.databases = databases
        # Large pages halve the time that `erase_deleted_text` takes.
        self._database = databases.get_database("theory", SCHEMA, page_bytes=16384)
        self._status_table: LastValueCache[StatusTable] = LastValueCache()
        self._comparison_cache = ComparisonCache()

    def open_store(self, deadline: Deadline) -> Store:
        root, db = self.databases.paths.root, self._database.connection
        db.execute("PRAGMA secure_delete = ON")  # Forgotten text must not remain in free pages.
        store = Store(root, db, add_result_sources(open_working_tree_source(root), root), deadline)
        key = db, store.list_tombstone_ids()
        store.shared_status_table = self._status_table.get(key, lambda: StatusTable(db))
        store.comparison_cache = self._comparison_cache
        return store


def _open_temporary_database(*, in_memory: bool = False) -> sqlite3.Connection:
    """Return a database that is in memory up to 8 MB, and beyond that in an unlinked file.

    With `in_memory`, it never uses a file.
    """
    db = connect_database(":memory:" if in_memory else "")
    db.execute("PRAGMA cache_size = -8000")
    return db
