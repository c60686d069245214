"""Reading and writing the cached statuses of claims."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from sys import intern

from orven_core.api.claims import Claim, ClaimStatus, StaleCause, SubjectLocation
from orven_core.theory.model.claim import ClaimSummary, StatusResult
from orven_core.theory.storage import schema
from orven_core.theory.storage.checksums import (
    build_check,
    build_insert,
    require_intact,
    verify_absent_claims,
    verify_rows,
)
from orven_core.theory.storage.schema import IN_JSON_LIST, to_json_list

StatusRow = tuple[ClaimSummary, StatusResult, float | None, Mapping[str, str]]
"""A claim's summary and result, when they expire, and the version of each of their inputs."""

SUMMARY_COLUMNS = ", ".join(ClaimSummary._fields)


class StatusTable:
    """The cached statuses, with an in-memory copy of the summaries that have been loaded.

    A `claim_ids` of None means all claims.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._loaded_version = 0
        self.summaries: dict[str, ClaimSummary] = {}
        self.inputs: set[tuple[str, str]] = set()
        """The key and version of each input of `summaries`. Some may no longer be in use."""

    def open_snapshot(self) -> AbstractContextManager[None]:
        """Return a context in which the writes of other processes are not visible."""
        return schema.open_transaction(self._db, "DEFERRED")

    def load_summaries(self, claim_ids: Collection[str] | None) -> None:
        """Update `summaries` and `inputs`. Call it within `open_snapshot`."""
        if claim_ids is not None:
            self._load_rows(f"id {IN_JSON_LIST}", to_json_list(claim_ids))
            verify_absent_claims(self._db, set(claim_ids).difference(self.summaries))
            return
        query = "SELECT (SELECT count(*) FROM claims), (SELECT max(version) FROM claims)"
        row_count, max_version = self._db.execute(query).fetchone()
        self._load_rows("version > ?", self._loaded_version)
        self._loaded_version = max_version or 0
        if len(self.summaries) > row_count:
            current_ids = {claim_id for (claim_id,) in self._db.execute("SELECT id FROM claims")}
            for claim_id in self.summaries.keys() - current_ids:
                del self.summaries[claim_id]
        require_intact(len(self.summaries) == row_count)

    def load_results(self, claim_ids: Iterable[str]) -> dict[str, StatusResult]:
        query = f"""SELECT claim IS id AND {build_check("results")}, id, body
            FROM claims LEFT JOIN results ON n = result_id WHERE id {IN_JSON_LIST}"""
        rows = verify_rows(self._db.execute(query, [to_json_list(claim_ids)]))
        return {claim_id: _decode_result(body) for claim_id, body in rows}

    def find_expired(self, claim_ids: Collection[str] | None, now: float) -> dict[str, int]:
        """Return the row version of each claim that is unevaluated or whose status has expired."""
        query = "SELECT id, version FROM claims"
        return dict(self._select_for_claims(claim_ids, query, "until <= ?", now))

    def find_dependents(
        self, claim_ids: Collection[str] | None, input_keys: Collection[str]
    ) -> Iterable[tuple[str, str, str, int]]:
        """Return (input key, input version, claim id, row version) for each use of `input_keys`."""
        query = """SELECT key, value, id, version FROM reads
            JOIN results ON n = reads.result_id
            JOIN claims ON id = claim AND claims.result_id = n"""
        where, parameter = f"key {IN_JSON_LIST}", to_json_list(input_keys)
        return self._select_for_claims(claim_ids, query, where, parameter) if input_keys else ()

    def replace_rows(self, rows: Mapping[int, StatusRow]) -> None:
        """Store each of `rows` in place of the row whose version is its key.

        A claim whose row has a newer version is skipped: another process has updated it meanwhile.
        """
        db, where, versions = self._db, f"version {IN_JSON_LIST}", to_json_list(rows)
        with schema.open_transaction(db):
            current_ids = set(db.execute(f"SELECT id FROM claims WHERE {where}", [versions]))
            schema.delete_claim_rows(db, where, versions)
            for summary, result, expires_at, inputs in rows.values():
                if (summary.id,) in current_ids:
                    values = summary.id, schema.to_compact_json(result)
                    cursor = db.execute(build_insert("results"), values)
                    db.execute(build_insert("claims"), [*summary, expires_at, cursor.lastrowid])
                    input_rows = ((cursor.lastrowid, *item) for item in inputs.items())
                    db.executemany(build_insert("reads"), input_rows)

    def _select_for_claims(
        self, claim_ids: Collection[str] | None, query: str, where: str, parameter: object
    ) -> sqlite3.Cursor:
        if claim_ids is None:
            return self._db.execute(f"{query} WHERE {where}", [parameter])
        # The + makes SQLite start from the few ids, not from every row that satisfies `where`.
        query = f"{query} WHERE +{where} AND id {IN_JSON_LIST}"
        return self._db.execute(query, [parameter, to_json_list(claim_ids)])

    def _load_rows(self, where: str, parameter: object) -> None:
        # The first load of all rows reads an index, in which a damaged input counts as changed.
        query = "SELECT DISTINCT 1, key, value FROM reads"
        if parameter:
            query = f"""SELECT DISTINCT {build_check("reads")}, key, value FROM reads
                WHERE result_id IN (SELECT result_id FROM claims WHERE {where})"""
        self.inputs.update(verify_rows(self._db.execute(query, [parameter] if parameter else [])))
        query = f"SELECT {build_check('claims')}, {SUMMARY_COLUMNS} FROM claims WHERE {where}"
        rows = verify_rows(self._db.execute(query, [parameter]))
        for claim_id, kind, statement, status, *fields, recorded, admissible, moved in rows:
            if status:  # These columns have few distinct values, so interning saves memory.
                kind, status, recorded = intern(kind), intern(status), intern(recorded)
            row = claim_id, kind, statement, status, *fields, recorded, admissible, moved
            self.summaries[claim_id] = ClaimSummary._make(row)


def _decode_result(body: str) -> StatusResult:
    fields, fingerprints, passes = json.loads(body)
    claim = Claim._make(fields)
    # A caller may hold all claims at once, so equal strings share one object.
    subjects = (
        SubjectLocation(recorded if current == recorded else current, recorded, tuple(candidates))
        for current, recorded, candidates in claim.subjects
    )
    claim = claim._replace(
        kind=intern(claim.kind),
        status=ClaimStatus(claim.status),
        trigger=intern(claim.trigger),
        stale_cause=claim.stale_cause and StaleCause(claim.stale_cause),
        author=intern(claim.author),
        subjects=tuple(subjects),
        conditions=tuple(map(intern, claim.conditions)),
        derived_from=tuple(claim.derived_from),
    )
    return StatusResult(claim, fingerprints, passes)
