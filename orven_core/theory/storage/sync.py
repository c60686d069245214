"""Updating the cache from a `StoreSource`. Only the directories that changed are listed."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from orven_core.api.errors import ClaimsNotReadyError
from orven_core.common.filesystem import ABSENT, UNSETTLED
from orven_core.common.paths import SHARED_STORE
from orven_core.common.request import Deadline
from orven_core.theory.model.records import RESULTS_TYPE, Event, EventType, hash_json
from orven_core.theory.storage import schema
from orven_core.theory.storage.checksums import (
    CHECKED_COLUMNS,
    build_check,
    build_checksum,
    build_insert,
    require_intact,
    verify_rows,
)
from orven_core.theory.storage.format import DecodeError, get_record_id
from orven_core.theory.storage.locations import PUBLISHED_DIRECTORY
from orven_core.theory.storage.relations import Link, iter_links, iter_prefilter_keys
from orven_core.theory.storage.schema import IN_JSON_LIST, to_compact_json, to_json_list
from orven_core.theory.storage.sources import IMMUTABLE, StoreSource

PAGE_CACHE_KB = 48_000
"""Inserts go to random pages of the indexes, which must not be read from disk each time."""
NOT_READY_REASON = "the theory's files are still being read"
SELECT_STAMPS = f"SELECT {build_check('files')}, path, stamp FROM files"


def sync_shards(
    db: sqlite3.Connection, source: StoreSource, written_paths: Collection[str], deadline: Deadline
) -> None:
    """Load the shards that changed. `written_paths` are the files that the caller just added.

    If `deadline` expires first, save the progress and raise `ClaimsNotReadyError`.
    """
    if _find_changed_shards(db, source.list_shards()):
        with schema.override_pragma(db, "cache_size", -PAGE_CACHE_KB), ExitStack() as stack:
            _begin_transaction(stack, db, deadline)
            # List them again, now that no other process can be updating the cache.
            stamps, update = source.list_shards(), _CacheUpdate(db, source, written_paths)
            pending_shards = sorted(_find_changed_shards(db, stamps))
            while pending_shards:
                shard = pending_shards.pop()
                update.sync_shard(shard, stamps.get(shard, ABSENT))
                if deadline.is_expired():
                    break
            update.invalidate_claims()
        if pending_shards:
            raise ClaimsNotReadyError(NOT_READY_REASON)
    sync_by_stamp(db, source, "type IS NULL")


def sync_by_stamp(db: sqlite3.Connection, source: StoreSource, where: str, *values: str) -> bool:
    """Reload the files that satisfy `where` and have a new stamp. Return whether any changed.

    An edit in place does not change the stamp of the file's shard, so `sync_shards` misses it.
    """
    rows = verify_rows(db.execute(f"{SELECT_STAMPS} WHERE {where}", values))
    paths = [path for path, stamp in rows if stamp == UNSETTLED or source.get_stamp(path) != stamp]
    return _sync_files(db, source, paths)


def sync_by_content(db: sqlite3.Connection, source: StoreSource) -> None:
    """Reload each file whose bytes differ from those that were validated, whatever its stamp."""

    def has_digest(path: str, digest: bytes | None) -> bool:
        with suppress(OSError):
            return _compute_digest(source.read_file(path)) == digest
        return False

    with schema.open_transaction(db):  # `forgotten` has no checksum, but can be derived again.
        require_intact(not _update_forgotten_ids(db))
    rows = db.execute("SELECT path, digest FROM files")
    _sync_files(db, source, [path for path, digest in rows if not has_digest(path, digest)])


def _sync_files(db: sqlite3.Connection, source: StoreSource, paths: Sequence[str]) -> bool:
    if not paths:
        return False
    with schema.open_transaction(db):
        update = _CacheUpdate(db, source, ())
        for path in paths:
            update.sync_file(path, source.get_stamp(path))
        return update.invalidate_claims()


def _begin_transaction(stack: ExitStack, db: sqlite3.Connection, deadline: Deadline) -> None:
    """Enter a transaction on `stack` before `deadline`. Another process may be loading a store."""
    deadline.start_step()
    if (timeout_seconds := deadline.remaining_seconds) is None:
        return stack.enter_context(schema.open_transaction(db))
    try:
        with schema.override_pragma(db, "busy_timeout", int(1000 * timeout_seconds)):
            stack.enter_context(schema.open_transaction(db))
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise
        raise ClaimsNotReadyError(NOT_READY_REASON) from None


def _find_changed_shards(db: sqlite3.Connection, stamps: Mapping[str, int]) -> set[str]:
    rows = verify_rows(db.execute("SELECT typeof(path) = 'text', path, stamp FROM shards"))
    return _diff_stamps(dict(rows), stamps)


def _diff_stamps(cached: Mapping[str, int], current: Mapping[str, int]) -> set[str]:
    """Return the paths that were added or removed, or that may have changed."""
    return (cached.keys() - current.keys()).union(
        path for path, stamp in current.items() if stamp == UNSETTLED or stamp != cached.get(path)
    )


def _compute_digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:12]


class _CacheUpdate:
    """The changes to cached files in one transaction, which ends with `invalidate_claims`."""

    def __init__(
        self, db: sqlite3.Connection, source: StoreSource, written_paths: Collection[str]
    ) -> None:
        self._db = db
        self._source = source
        self._written_paths = set(written_paths)
        self._changed_ids: set[str] = set()
        self._affected_claim_ids: set[str] = set()
        self._prefilter_keys: set[str] = set()

    def sync_shard(self, shard: str, stamp: int) -> None:
        stamps = {} if stamp == ABSENT else self._source.list_files(shard)
        rows = verify_rows(self._db.execute(f"{SELECT_STAMPS} WHERE shard = ?", [shard]))
        for path in sorted(_diff_stamps(dict(rows), stamps)):
            self.sync_file(path, stamps.get(path, ABSENT))
        self._db.execute("REPLACE INTO shards VALUES (?, ?)", [shard, stamp])
        self._db.execute("DELETE FROM shards WHERE path = ? AND stamp = ?", [shard, ABSENT])

    def sync_file(self, path: str, stamp: int) -> None:
        query = "SELECT n, type, digest FROM files WHERE path = ? AND id = ?"
        row = self._db.execute(query, [path, get_record_id(path)]).fetchone()
        row_id, cached_type, digest = row or (None,) * 3
        if stamp == IMMUTABLE and cached_type:
            return
        if stamp == ABSENT:
            # An earlier revision must not bring back what was forgotten since.
            if not (cached_type == "tombstone" and self._source.keeps_tombstones):
                self._delete_file(path)
            return
        try:
            digest, record = self._load_file(path, digest)
        except FileNotFoundError:
            self._delete_file(path)
        except DecodeError as error:
            if path.startswith(PUBLISHED_DIRECTORY):  # That branch may lose any of its files.
                return
            claim_ids, file_id = self._delete_file(path).union(error.claim_ids), get_record_id(path)
            row_id = self._insert_file(path, file_id, stamp, None, *[None] * 3, error.error_code)
            self._db.execute(build_insert("texts"), [row_id, None, error.detail])
            links = (("concerns", claim_id, None) for claim_id in claim_ids)
            self._insert_links(row_id, self._track_links(file_id, links))
        else:
            if cached_type:  # Valid files with the same name have the same fields.
                update = "UPDATE files SET stamp = ?, digest = ? WHERE path = ?"
                self._db.execute(update, [stamp, digest, path])
                return
            if row_id:
                self._delete_file(path)
            if record["type"] == RESULTS_TYPE:
                record, members = _split_result_file(path, record)
                for member_id, member in members.items():
                    self._insert_record(path, member_id, stamp, digest, member)
            self._insert_record(path, get_record_id(path), stamp, digest, record)

    def invalidate_claims(self) -> bool:
        """Mark the affected claims as unevaluated. Return whether any file had changed."""
        db, keys = self._db, to_json_list(sorted(self._prefilter_keys))
        checksum = build_checksum("prefilter_keys", ["value"])
        insert = f"INSERT OR IGNORE INTO prefilter_keys SELECT value, {checksum} FROM json_each(?)"
        db.execute(insert, [keys])
        if not self._changed_ids:
            return False
        self._affected_claim_ids |= _link_unreadable_files(db)
        changed_ids = to_json_list(sorted(self._changed_ids | _update_forgotten_ids(db)))
        insert = f"INSERT OR IGNORE INTO unpurged SELECT id FROM forgotten WHERE +id {IN_JSON_LIST}"
        db.execute(insert, [changed_ids])
        # An erasure cannot rewrite a remote-tracking branch, but must remove its text from here.
        self._delete_rows(
            f"id IN forgotten AND +{schema.IS_PUBLISHED_FILE} AND type = ?", "evidence"
        )
        query = f"""SELECT target FROM links WHERE +relation = 'concerns' AND file IN (
            SELECT n FROM files WHERE id {IN_JSON_LIST}
            UNION SELECT file FROM links WHERE relation = 'uses' AND target {IN_JSON_LIST})"""
        rows = db.execute(query, [changed_ids, changed_ids])
        self._affected_claim_ids.update(claim_id for (claim_id,) in rows)
        claim_ids = to_json_list(sorted(self._affected_claim_ids))
        schema.delete_claim_rows(db, f"id {IN_JSON_LIST}", claim_ids)
        values = {"id": "id", "selectors": "selector", "until": "0"}
        operands = (values.get(column, "NULL") for column in CHECKED_COLUMNS["claims"])
        insert = f"""INSERT OR IGNORE INTO claims (id, selectors, until, checksum)
            SELECT id, selector, 0, {build_checksum("claims", operands)} FROM (
                SELECT id, json_extract(fields, '$.subjects[0].selector') AS selector FROM records
                CROSS JOIN computed_fields USING (n) WHERE +type = 'claim' AND id {IN_JSON_LIST}
            ) ORDER BY 2"""
        db.execute(insert, [claim_ids])
        return True

    def _load_file(self, path: str, cached_digest: bytes | None) -> tuple[bytes, dict[str, Any]]:
        """Return the file's digest and fields. With `cached_digest`, it is not decoded again."""
        try:
            content = self._source.read_file(path)
        except FileNotFoundError:
            raise
        except OSError as error:
            raise DecodeError("damaged", f"cannot be read: {error.strerror or error}") from error
        if (digest := _compute_digest(content)) == cached_digest:
            return digest, {}
        # It imports cattrs, which a read of an up-to-date cache does not need.
        from orven_core.theory.storage.validation import decode_record  # noqa: PLC0415

        return digest, decode_record(path, content)

    def _insert_record(
        self, path: str, record_id: str, stamp: int, digest: bytes, record: dict[str, Any]
    ) -> None:
        record_type, links = record["type"], iter_links(record_id, record)
        header = record_type, record["author"], record["at"]
        row_id = self._insert_file(path, record_id, stamp, digest, *header, None)
        if path in self._written_paths and _has_only_transitions(record):
            self._apply_transitions(record["events"])
        else:
            links = self._track_links(record_id, links)
        self._insert_links(row_id, links)
        self._prefilter_keys.update(iter_prefilter_keys(record))
        if record_type in ("log", RESULTS_TYPE):
            self._update_entry_counts(row_id, 1)
        else:
            computed = {key: record.pop(key) for key in schema.COMPUTED_FIELDS if key in record}
            crc = schema.hash_statement(record["statement"]) if record_type == "claim" else None
            text_row = row_id, crc, to_compact_json(record)
            self._db.execute(build_insert("texts"), text_row)
            self._db.execute(build_insert("computed_fields"), [row_id, to_compact_json(computed)])

    def _apply_transitions(self, events: list[Event]) -> None:
        """Update each claim's recorded status, without invalidating an equal cached status."""
        columns = CHECKED_COLUMNS["claims"]
        operands = ["status" if column == "recorded" else column for column in columns]
        update = f"""REPLACE INTO claims ({", ".join(columns)}, checksum)
            SELECT {", ".join(operands)}, {build_checksum("claims", operands)} FROM claims
            WHERE id = ? AND status = ? AND {build_check("claims")}"""
        for event in events:
            if not self._db.execute(update, [event["claim"], event["status"]]).rowcount:
                self._changed_ids.add(event["claim"])

    def _insert_file(
        self, path: str, record_id: str, stamp: int, digest: bytes | None, *fields: str | None
    ) -> int | None:
        """Return the id of a new row of `files`. `fields` are type, author, time and error code."""
        shard, is_local = path.rpartition("/")[0], not path.startswith(SHARED_STORE)
        row = path, shard, record_id, is_local, *fields, stamp, digest
        return self._db.execute(build_insert("files", "stamp", "digest"), row).lastrowid

    def _insert_links(self, row_id: int | None, links: Iterable[Link]) -> None:
        rows = ((row_id, *link) for link in links)
        self._db.executemany(build_insert("links"), rows)

    def _update_entry_counts(self, row_id: int | None, delta: int) -> None:
        """Add `delta` to the count of each claim that has events in the file `row_id`."""
        upsert = """INSERT INTO entry_counts SELECT target, ?2 FROM links
            WHERE file = ?1 AND relation = 'concerns' AND detail IS NOT NULL
            ON CONFLICT (claim) DO UPDATE SET entry_count = entry_count + ?2"""
        self._db.execute(upsert, [row_id, delta])

    def _delete_file(self, path: str) -> set[str]:
        """Delete the rows of a file, if it is cached. Return the claims that it concerned."""
        return self._delete_rows("path = ?", path)

    def _delete_rows(self, where: str, parameter: str) -> set[str]:
        rows = self._db.execute(f"SELECT n, id FROM files WHERE {where}", [parameter]).fetchall()
        return set().union(*(self._delete_record(*row) for row in rows))

    def _delete_record(self, row_id: int, record_id: str) -> set[str]:
        rows = self._db.execute("SELECT relation, target, NULL FROM links WHERE file = ?", [row_id])
        links = self._track_links(record_id, rows)
        claim_ids = {target for relation, target, _ in links if relation == "concerns"}
        self._update_entry_counts(row_id, -1)
        for table, column in (
            ("links", "file"),
            ("files", "n"),
            ("texts", "n"),
            ("computed_fields", "n"),
        ):
            self._db.execute(f"DELETE FROM {table} WHERE {column} = ?", [row_id])
        return claim_ids

    def _track_links(self, record_id: str, links: Iterable[Link]) -> Iterator[Link]:
        """Yield `links`, and collect the records and claims that a change of a record affects."""
        self._changed_ids.add(record_id)
        for relation, target, detail in links:
            if relation == "concerns":
                self._affected_claim_ids.add(target)
            elif relation in ("lists", "excludes"):
                self._changed_ids.add(target)
            yield relation, target, detail


def _split_result_file(
    path: str, record: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """Return a result file in the form of a log file, and its evidence records by id."""
    members = {hash_json(member): member for member in record["evidence"]}
    for member in members.values():
        member.pop("salt", None)
    if path.startswith(PUBLISHED_DIRECTORY):
        outcomes = [event for event in record["events"] if event["type"] == EventType.OUTCOME]
        record = record | {"events": outcomes, "replaces": []}
    return record | {"records": list(members)}, members


def _has_only_transitions(record: dict[str, Any]) -> bool:
    types = {event["type"] for event in record.get("events", ())}
    return types == {EventType.TRANSITION} and not record["records"] and "set_aside" not in record


def _link_unreadable_files(db: sqlite3.Connection) -> set[str]:
    """Link each unreadable file to the claims whose events name it. Return the new claims."""
    query = """SELECT DISTINCT n, target FROM files CROSS JOIN links
            WHERE type IS NULL AND relation = 'concerns' AND instr(detail, '"' || id || '"')
        EXCEPT SELECT n, target FROM files CROSS JOIN links ON file = n WHERE type IS NULL"""
    rows = db.execute(query).fetchall()
    db.executemany(
        build_insert("links"), ((row_id, "concerns", claim_id, None) for row_id, claim_id in rows)
    )
    return {claim_id for _, claim_id in rows}


def _update_forgotten_ids(db: sqlite3.Connection) -> set[str]:
    """Fill `forgotten` with the ids in tombstones and their descendants. Return the difference."""
    root_query = f"""SELECT target FROM links WHERE relation = 'forgets'
        AND NOT EXISTS (
            SELECT 1 FROM files WHERE id = target AND NOT ({schema.IS_ERASABLE_FILE}))"""
    rows = db.execute(schema.build_descendants_query(root_query)).fetchall()
    if changed_rows := set(rows) ^ set(db.execute("SELECT id FROM forgotten")):
        db.execute("DELETE FROM forgotten")
        db.executemany("INSERT INTO forgotten VALUES (?)", rows)
    return {record_id for (record_id,) in changed_rows}
