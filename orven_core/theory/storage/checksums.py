"""Checksums of the cache's rows. SQLite detects a damaged page structure, but not a damaged value.

A mismatch raises `sqlite3.DatabaseError`, after which the operation runs again on a new cache.
"""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any

from orven_core.theory.model.claim import ClaimSummary
from orven_core.theory.storage.schema import to_json_list

CHECKED_COLUMNS = {
    "files": ("path", "shard", "id", "local", "type", "author", "at", "error_code"),
    "texts": ("n", "statement_hash", "body"),
    "computed_fields": ("n", "fields"),
    "links": ("file", "relation", "target", "detail"),
    "prefilter_keys": ("prefilter_key",),
    "claims": (*ClaimSummary._fields, "until", "result_id"),
    "results": ("claim", "body"),
    "reads": ("result_id", "key", "value"),
}
"""The columns that each table's `checksum` covers. A damaged stamp only causes a reload."""
REAL_COLUMNS = ("confidence", "until")


def build_checksum(table: str, operands: Iterable[str]) -> str:
    """Return SQL for the checksum of a row of `table`, given SQL for each checked column."""
    terms = (
        f"ifnull({operand}{' + 0.0' if column in REAL_COLUMNS else ''}, '')"
        for column, operand in zip(CHECKED_COLUMNS[table], operands, strict=True)
    )
    text = " || '|' || ".join(terms)
    return f"crc32(CAST({text} AS BLOB))"


@cache
def build_insert(table: str, *unchecked_columns: str) -> str:
    """Return an INSERT whose parameters are the checked columns, then `unchecked_columns`."""
    columns = [*CHECKED_COLUMNS[table], *unchecked_columns]
    parameters = [f"?{index + 1}" for index in range(len(columns))]
    checksum = build_checksum(table, parameters[: len(CHECKED_COLUMNS[table])])
    values = ", ".join([*parameters, checksum])
    return f"INSERT INTO {table} ({', '.join(columns)}, checksum) VALUES ({values})"


@cache
def build_check(*tables: str) -> str:
    """Return an SQL condition: the current row of each of `tables` matches its checksum."""
    conditions = []
    for name in tables:
        table = "files" if name == "records" else name  # `records` is a view of `files`.
        operands = (f"{name}.{column}" for column in CHECKED_COLUMNS[table])
        conditions.append(f"{name}.checksum IS {build_checksum(table, operands)}")
    return f"({' AND '.join(conditions)})"


def verify_rows(rows: Iterable[Any]) -> Iterator[Any]:
    """Yield `rows` without their first column, which is the result of a `build_check`."""
    for row in rows:
        require_intact(row[0])
        yield row[1:]


def verify_absent_claims(db: sqlite3.Connection, record_ids: Collection[str]) -> None:
    """Verify that a lookup missed `record_ids` because they are not claims, and not by damage."""
    query = """SELECT 1 FROM json_each(?) AS absent
        WHERE EXISTS (SELECT 1 FROM claims WHERE claims.id = absent.value) != EXISTS (
            SELECT 1 FROM records CROSS JOIN texts USING (n) CROSS JOIN computed_fields USING (n)
            WHERE records.id = absent.value AND +records.type = 'claim')"""
    require_intact(not record_ids or not db.execute(query, [to_json_list(record_ids)]).fetchall())


def verify_database(db: sqlite3.Connection) -> None:
    """Verify every index and every row of the cache."""
    require_intact(db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)])
    for table in CHECKED_COLUMNS:
        query = f"SELECT 1 FROM {table} WHERE NOT {build_check(table)} LIMIT 1"
        require_intact(not db.execute(query).fetchall())


def require_intact(is_intact: bool) -> None:
    if not is_intact:
        raise sqlite3.DatabaseError("the theory's cache is corrupt")
