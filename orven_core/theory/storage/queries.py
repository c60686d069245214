"""Queries about a store's records, which its cache answers."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, cast

from orven_core.code.file_groups import covers_path
from orven_core.common.batches import iter_batches
from orven_core.common.paths import SHARED_STORE
from orven_core.theory.model.history import ClaimHistory
from orven_core.theory.model.ids import normalize_prefix, select_by_prefix
from orven_core.theory.model.records import (
    RESULTS_TYPE,
    ClaimRecord,
    EntrySource,
    Event,
    EventType,
    LogEntry,
    get_referenced_ids,
    hash_json,
)
from orven_core.theory.storage import schema
from orven_core.theory.storage.checksums import (
    build_check,
    require_intact,
    verify_absent_claims,
    verify_rows,
)
from orven_core.theory.storage.locations import PUBLISHED_DIRECTORY
from orven_core.theory.storage.ordering import find_heads
from orven_core.theory.storage.schema import IN_JSON_LIST, IS_ERASABLE_FILE, to_json_list

EXCLUDED_IDS = "(SELECT target FROM links WHERE relation = 'excludes')"
"""A subquery for the ids that `orven theory set-aside` excluded."""


class UnreadableFile(NamedTuple):
    """A file of the store that could not be decoded."""

    path: str
    code: str
    detail: str


class StoredSet(NamedTuple):
    """The location of a dependency set: a file, and a position among that file's sets."""

    file_id: str
    position: int
    paths: list[str] | None
    """None for a set that is large or has a directory."""


class StoreQueries:
    """Read access to the cache. No result includes a forgotten or uncommitted record."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._includes_uncommitted_results = True

    def resolve_id(self, prefix: str, *record_types: str) -> str:
        """Return the only id that starts with `prefix`, among `record_types` if any are given."""
        query = "SELECT DISTINCT id, type FROM records WHERE id BETWEEN ?1 AND ?1 || '~'"
        normalized = normalize_prefix(prefix)
        rows = self.db.execute(query, [normalized]) if normalized.isalnum() else ()
        ids = [row_id for row_id, row_type in rows if not record_types or row_type in record_types]
        hint = "See `orven theory recall --status all` or `orven theory evidence --list`."
        return select_by_prefix(ids, prefix, " or ".join(record_types) or "record", hint)

    def load_records(self, record_ids: Iterable[str]) -> dict[str, dict[str, Any]]:
        return dict(self._select_records(f"id {IN_JSON_LIST}", to_json_list(record_ids)))

    def iter_records(self, record_type: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the id and the fields of each record of `record_type`, the newest first."""
        return self._select_records("type = ? GROUP BY id ORDER BY at DESC, id", record_type)

    def list_ids_after(
        self,
        cursor: str,
        limit: int,
        *,
        claims: bool,
        local: bool,
        author: str | None,
        kind: str | None,
    ) -> list[str]:
        """Return up to `limit` ids greater than `cursor`, in order.

        They are of claims if `claims` is true, and otherwise of all other records but anchors and
        tombstones. `local` includes local records. `author` and `kind` filter unless they are None.
        """
        query = """SELECT DISTINCT id FROM records CROSS JOIN texts USING (n)
            WHERE id > ? AND (type = 'claim') = ?
            AND type NOT IN ('anchor', 'tombstone') AND local <= ? AND author = coalesce(?, author)
            AND (?5 IS NULL OR json_extract(body, '$.kind') = ?5) ORDER BY id LIMIT ?6"""
        return sorted(self.query_column(query, cursor, claims, local, author, kind, limit))

    def count_files(self) -> int:
        return int(self.db.execute("SELECT count(DISTINCT path) FROM files").fetchone()[0])

    def filter_local(self, record_ids: Iterable[str]) -> set[str]:
        """Return those of `record_ids` that are not in the shared store."""
        query = f"SELECT id FROM files WHERE id {IN_JSON_LIST} GROUP BY id HAVING min(local)"
        return self.query_column(query, to_json_list(record_ids))

    def get_paths(self, record_ids: Iterable[str]) -> dict[str, str]:
        """Return by id the path of each record's file: the shared one, if it has several."""
        query = f"SELECT id, path FROM files WHERE id {IN_JSON_LIST} ORDER BY local DESC"
        return dict(self.db.execute(query, [to_json_list(record_ids)]))

    def list_result_files(self) -> dict[str, str]:
        """Return by path the id of each result file."""
        return dict(self.db.execute("SELECT path, id FROM files WHERE type = ?", [RESULTS_TYPE]))

    def find_claims_in_files(self, paths: Iterable[str]) -> set[str]:
        query = f"""SELECT target FROM files CROSS JOIN links ON file = n
            WHERE path {IN_JSON_LIST} AND +relation = 'concerns'"""
        return self.query_column(query, to_json_list(paths))

    def list_forgotten_ids(self) -> set[str]:
        return self.query_column("SELECT id FROM forgotten")

    def list_tombstone_ids(self) -> frozenset[str]:
        return frozenset(self.query_column("SELECT id FROM files WHERE type = 'tombstone'"))

    def list_shared_tombstones(self) -> list[tuple[str, str, str]]:
        """Return a row (path, id, forgotten id) for each id in each tombstone that is not local."""
        query = """SELECT path, id, target FROM links CROSS JOIN files ON n = file
            WHERE relation = 'forgets' AND NOT local"""
        return self.db.execute(query).fetchall()

    def filter_erasable(self, record_ids: Iterable[str]) -> set[str]:
        """Return those of `record_ids` that have a record file, valid or not, except tombstones."""
        query = f"SELECT id FROM files WHERE id {IN_JSON_LIST} AND {IS_ERASABLE_FILE}"
        return self.query_column(query, to_json_list(record_ids))

    def find_citing_claims(self, record_ids: Iterable[str]) -> set[str]:
        """Return the claims that cite, derive from or have an event with any of `record_ids`."""
        query = f"""SELECT target FROM links WHERE +relation = 'concerns' AND file IN (
            SELECT file FROM links WHERE relation = 'uses' AND target {IN_JSON_LIST})"""
        return self.query_column(query, to_json_list(record_ids))

    def list_excluded_ids(self) -> set[str]:
        return self.query_column(f"SELECT * FROM {EXCLUDED_IDS}")

    def list_unreadable_files(self) -> list[UnreadableFile]:
        query = f"""SELECT path, error_code, body FROM files CROSS JOIN texts USING (n)
            WHERE type IS NULL AND id NOT IN {EXCLUDED_IDS} AND id NOT IN forgotten ORDER BY path"""
        return [UnreadableFile(*row) for row in self.db.execute(query)]

    def find_claims_by_subject(self, keys: Iterable[str]) -> set[str]:
        """Return the claims with a subject whose selector or fingerprint was ever in `keys`."""
        query = f"SELECT detail FROM links WHERE relation = 'subject' AND target {IN_JSON_LIST}"
        return self.query_column(query, to_json_list(keys))

    def find_group_claims(self, paths: Collection[str]) -> set[str]:
        """Return the claims that ever had a directory or glob with one of `paths` as a subject."""
        rows = self.db.execute("SELECT target, detail FROM links WHERE relation = 'group'")
        return {claim_id for group, claim_id in rows for path in paths if covers_path(group, path)}

    def has_prefilter_key(self, keys: Iterable[str]) -> bool:
        """Return whether any subject ever had one of the prefilter `keys`."""
        query = (
            f"SELECT prefilter_key FROM prefilter_keys WHERE prefilter_key {IN_JSON_LIST} LIMIT 1"
        )
        return bool(self.query_column(query, to_json_list(keys)))

    def find_claims_by_statement(self, statements: Iterable[str]) -> set[str]:
        """Return the claims with one of `statements`. Hash collisions may add a few more."""
        query = (
            f"SELECT id FROM texts CROSS JOIN files USING (n) WHERE statement_hash {IN_JSON_LIST}"
        )
        return self.query_column(query, to_json_list(map(schema.hash_statement, statements)))

    def list_unevaluated_claims(self) -> set[str]:
        """Return the claims that have not been evaluated since their files were read."""
        return self.query_column("SELECT id FROM claims WHERE until = 0 AND result_id IS NULL")

    def get_last_selectors(self, claim_ids: Iterable[str]) -> dict[str, str]:
        """Return the last known selectors of each claim's subjects, joined by newlines.

        An unevaluated claim has only that of its first subject.
        """
        query = f"SELECT id, selectors FROM claims WHERE id {IN_JSON_LIST}"
        return dict(self.db.execute(query, [to_json_list(claim_ids)]))

    def list_claims_with_tests(self) -> set[str]:
        """Return the claims that name a test, or once did."""
        return self.query_column("SELECT target FROM links WHERE relation = 'tests'")

    def list_anchors(self) -> list[tuple[str, int, str | None]]:
        """Return the id, sequence number and commit of each anchor, the latest first."""
        query = f"""SELECT {build_check("records", "texts")},
                id, json_extract(body, '$.sequence'), json_extract(body, '$.commit')
            FROM records CROSS JOIN texts USING (n)
            WHERE type = 'anchor' ORDER BY 3 DESC, at DESC, id"""
        return list(verify_rows(self.db.execute(query)))

    def find_ancestors(self, record_ids: Iterable[str]) -> set[str]:
        """Return `record_ids` and all records that they derive from, directly or not."""
        query = f"""WITH RECURSIVE closure (is_intact, id) AS (
            SELECT 1, value FROM json_each(?)
            UNION SELECT {build_check("links")}, target FROM closure
                CROSS JOIN files ON files.id = closure.id
                CROSS JOIN links INDEXED BY links_by_file ON file = n AND relation = 'derives'
        ) SELECT is_intact, id FROM closure"""
        rows = verify_rows(self.db.execute(query, [to_json_list(record_ids)]))
        return {record_id for (record_id,) in rows}

    def find_descendants(self, record_ids: Iterable[str]) -> set[str]:
        """Return `record_ids` and all records that derive from them, directly or not."""
        query = schema.build_descendants_query("SELECT value FROM json_each(?)")
        return self.query_column(query, to_json_list(record_ids))

    def load_histories(self, record_ids: Collection[str]) -> list[ClaimHistory]:
        """Return the history of each of `record_ids` that is a claim."""
        claims = {
            record_id: cast("ClaimRecord", record)
            for record_id, record in self.load_records(record_ids).items()
            if record["type"] == "claim"
        }
        verify_absent_claims(self.db, set(record_ids).difference(claims))
        entries = self.load_log_entries(claims)
        for claim_entries in entries.values():  # Of two entries with one id, the last counts.
            claim_entries.sort(key=lambda entry: entry.is_committed)
        required_ids = {
            claim_id: _list_required_ids(claim, entries[claim_id])
            for claim_id, claim in claims.items()
        }
        cited_ids = {evidence_id for claim in claims.values() for evidence_id in claim["evidence"]}
        results = (entry for claim_id in claims for entry in entries[claim_id] if entry.is_result)
        cited_ids |= get_referenced_ids(entry.events[0] for entry in results)
        records = self.load_records(cited_ids.union(*required_ids.values()))
        errors, local = self._find_read_errors(required_ids, records), self.filter_local(claims)
        return [
            ClaimHistory(
                claim_id, claim, entries[claim_id], records, errors[claim_id], claim_id in local
            )
            for claim_id, claim in claims.items()
        ]

    def load_log_entries(self, claim_ids: Iterable[str]) -> dict[str, list[LogEntry]]:
        """Return the entries of each claim. A result that is in several files has one for each."""
        # One statement, so that the entries and their counts are from the same snapshot.
        in_claim_ids = "IN (SELECT value FROM json_each(?1))"
        query = f"""SELECT {build_check("links", "files")}, target, id, author, at, type, shard,
            detail FROM links CROSS JOIN files ON n = file
            WHERE relation = 'concerns' AND target {in_claim_ids} AND detail IS NOT NULL
            UNION ALL SELECT 1, claim, NULL, NULL, NULL, NULL, NULL, entry_count FROM entry_counts
            WHERE claim {in_claim_ids} AND entry_count"""
        entries: dict[str, list[LogEntry]] = defaultdict(list)
        expected_counts, file_counts = {}, Counter[str]()
        rows = verify_rows(self.db.execute(query, [to_json_list(claim_ids)]))
        for claim_id, log_id, author, timestamp, file_type, shard, value in rows:
            if log_id is None:
                expected_counts[claim_id] = value
                continue
            file_counts[claim_id] += 1
            if file_type != RESULTS_TYPE:
                entries[claim_id].append(LogEntry(log_id, author, timestamp, json.loads(value)))
            elif self._includes_uncommitted_results or shard.startswith(SHARED_STORE):
                entries[claim_id] += _iter_result_entries(shard, json.loads(value))
        require_intact(expected_counts == file_counts)
        return entries

    def find_dependency_set(self, set_id: str) -> StoredSet | None:
        """Return where a dependency set is stored, or None if it is lost or malformed."""
        query = f"""SELECT {build_check("links")}, id, detail
            FROM links CROSS JOIN files ON n = file WHERE relation = 'defines' AND target = ?
            ORDER BY {schema.IS_PUBLISHED_FILE}, n DESC LIMIT 1"""
        for file_id, detail in verify_rows(self.db.execute(query, [set_id])):
            return StoredSet(file_id, *json.loads(detail))
        return None

    def has_file(self, file_id: str) -> bool:
        """Return whether the store has a readable file with the id `file_id`."""
        query = "SELECT id FROM files WHERE id = ? AND +type IS NOT NULL"
        return bool(self.query_column(query, file_id))

    def load_dependency_contents(self, file_id: str) -> dict[str, str] | None:
        """Return the `contents` link of the file `file_id`, or None if the store lacks it."""
        details = self._load_link_details(file_id, "contents", [""])
        return json.loads(details[""]) if details else None

    def load_dependency_entries(self, file_id: str, paths: Iterable[str]) -> dict[str, str]:
        """Return by path the JSON of the `depends` links of the file `file_id`."""
        return self._load_link_details(file_id, "depends", paths)

    def filter_with_uncommitted_results(self, claim_ids: Iterable[str]) -> set[str]:
        """Return those of `claim_ids` that have a local or a published result."""
        query = f"""SELECT target FROM links CROSS JOIN files ON n = file
            WHERE relation = 'concerns' AND target {IN_JSON_LIST}
            AND +type = '{RESULTS_TYPE}' AND local"""
        return self.query_column(query, to_json_list(claim_ids))

    def find_log_heads(self, claim_ids: Iterable[str]) -> dict[str, list[str]]:
        """Return, for each claim, the ids of its log files that no other log file follows."""
        heads = defaultdict(list)
        for batch in iter_batches(sorted(claim_ids)):
            for claim_id, entries in self.load_log_entries(batch).items():
                heads[claim_id] = sorted(find_heads(entries))
        return heads

    def query_column(self, query: str, *parameters: object) -> set[str]:
        """Run a `query` that selects one column, and return its values."""
        return {value for (value,) in self.db.execute(query, parameters)}

    def _load_link_details(
        self, file_id: str, relation: str, targets: Iterable[str]
    ) -> dict[str, str]:
        query = f"""SELECT {build_check("links")}, target, detail
            FROM links INDEXED BY links_by_target WHERE relation = ? AND target {IN_JSON_LIST}
            AND file = (SELECT n FROM files WHERE id = ? AND +type IS NOT NULL)"""
        return dict(verify_rows(self.db.execute(query, [relation, to_json_list(targets), file_id])))

    def _select_records(self, where: str, parameter: str) -> Iterator[tuple[str, dict[str, Any]]]:
        check = build_check("records", "texts", "computed_fields")
        query = f"""SELECT {check}, id, body, fields FROM records
            CROSS JOIN texts USING (n) CROSS JOIN computed_fields USING (n) WHERE {where}"""
        rows = verify_rows(self.db.execute(query, [parameter]))
        return ((row_id, json.loads(body) | json.loads(extra)) for row_id, body, extra in rows)

    def _find_read_errors(
        self, required_ids: Mapping[str, set[str]], loaded_ids: Iterable[str]
    ) -> dict[str, list[str]]:
        """Return, by claim, a message for each unreadable file or missing record that it needs."""
        errors = defaultdict(list)
        for file in self.list_unreadable_files():
            for claim_id in self.find_claims_in_files([file.path]):
                errors[claim_id].append(f"{file.path} {file.detail}")
        if missing_ids := set().union(*required_ids.values()).difference(loaded_ids):
            missing_ids -= self.list_forgotten_ids() | self.list_excluded_ids()
        for claim_id, record_ids in required_ids.items():
            for record_id in sorted(record_ids & missing_ids):
                errors[claim_id].append(f"the record {record_id} is missing")
        return errors


def _iter_result_entries(shard: str, events: Iterable[Event]) -> Iterator[LogEntry]:
    source = EntrySource.STORE if shard.startswith(SHARED_STORE) else EntrySource.LOCAL_RESULTS
    source = EntrySource.EVIDENCE_BRANCH if shard == PUBLISHED_DIRECTORY else source
    for event in events:
        yield LogEntry(hash_json(event), event["author"], event["at"], [event], source, True)


def _list_required_ids(claim: ClaimRecord, entries: Iterable[LogEntry]) -> set[str]:
    """Return the ids of the records without which `claim` cannot be evaluated."""
    events = (event for entry in entries if not entry.is_result for event in entry.events)
    events = (event for event in events if event["type"] != EventType.SUPERSEDE)
    return get_referenced_ids(events).union(claim["derived_from"])
