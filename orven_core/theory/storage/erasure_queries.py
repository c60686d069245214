"""The queries that an erasure needs. Unlike the others, they see damaged and forgotten records."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from orven_core.theory.storage.schema import (
    IN_JSON_LIST,
    IS_ERASABLE_FILE,
    IS_PUBLISHED_FILE,
    erase_deleted_text,
    to_json_list,
)
from orven_core.theory.storage.store import Store

FILES_WITH_TEXTS = "files CROSS JOIN texts USING (n)"
TOMBSTONED = "SELECT target FROM links CROSS JOIN files ON n = file WHERE relation = 'forgets'"


class ForgottenFile(NamedTuple):
    """The file, which still exists, of a record that the tombstones suppress."""

    path: str
    id: str
    author: str
    has_tombstone: bool
    """False if the record only derives from one that a tombstone names."""


def find_ids_by_prefix(store: Store, prefix: str) -> set[str]:
    """Return the erasable and the already forgotten ids that start with `prefix`."""
    query = f"""SELECT id FROM files WHERE id BETWEEN ?1 AND ?1 || '~' AND {IS_ERASABLE_FILE}
        UNION SELECT id FROM forgotten WHERE id BETWEEN ?1 AND ?1 || '~'"""
    return store.query_column(query, prefix) if prefix.isalnum() else set()


def find_result_evidence(store: Store, prefix: str) -> set[str]:
    """Return the evidence in the result file whose id starts with `prefix`, if only one does."""
    query = """SELECT id FROM files WHERE type = 'evidence' AND path IN (
        SELECT min(path) FROM files WHERE id BETWEEN ?1 AND ?1 || '~'
        GROUP BY NULL HAVING count(*) = 1 AND type = 'results')"""
    return store.query_column(query, prefix)


def find_ids_by_author(store: Store, author: str) -> set[str]:
    return store.query_column(
        f"SELECT id FROM files WHERE author = ? AND {IS_ERASABLE_FILE}", author
    )


def list_authors(store: Store) -> list[str]:
    return sorted(
        store.query_column(f"SELECT DISTINCT author FROM records WHERE {IS_ERASABLE_FILE}")
    )


def iter_erasable_files(store: Store) -> Iterator[tuple[str, str, str | None]]:
    """Yield the id, path and JSON text of each erasable record. A damaged one has no text."""
    query = f"""SELECT id, path, CASE WHEN type IS NOT NULL THEN body END
        FROM {FILES_WITH_TEXTS} WHERE {IS_ERASABLE_FILE}"""
    return store.db.execute(query)


def load_text_fields(store: Store, record_ids: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Return by id the undamaged records of `record_ids`, without their large computed fields."""
    query = f"SELECT id, body FROM {FILES_WITH_TEXTS} WHERE id {IN_JSON_LIST} AND type IS NOT NULL"
    rows = store.db.execute(query, [to_json_list(record_ids)])
    return {record_id: json.loads(body) for record_id, body in rows}


def find_record_paths(store: Store, record_id: str) -> set[str]:
    return store.query_column("SELECT path FROM files WHERE id = ?", record_id)


def list_evidence_sources(store: Store, excluded_ids: Iterable[str]) -> set[str]:
    query = f"""SELECT DISTINCT json_extract(body, '$.source') FROM {FILES_WITH_TEXTS}
        WHERE type = 'evidence' AND id NOT {IN_JSON_LIST}"""
    return store.query_column(query, to_json_list(excluded_ids))


def filter_without_tombstone(store: Store, record_ids: Iterable[str], *, local: bool) -> set[str]:
    """Return those of `record_ids` in the local or the shared store that need a tombstone there.

    A shared tombstone also covers a local record, but not the reverse. Published evidence
    needs a shared one.
    """
    query = f"""SELECT id FROM files WHERE id {IN_JSON_LIST}
        AND id NOT IN ({TOMBSTONED} AND local <= ?)
        GROUP BY id HAVING min(local AND NOT {IS_PUBLISHED_FILE}) = ?"""
    return store.query_column(query, to_json_list(record_ids), local, local)


def list_tombstoned_ids(store: Store, directory: str | None = None) -> set[str]:
    """Return the ids that the tombstones in `directory`, by default all tombstones, name."""
    return store.query_column(f"{TOMBSTONED} AND shard = coalesce(?, shard)", directory)


def list_tombstone_targets(store: Store, paths: Iterable[str]) -> set[str]:
    """Return the ids that the tombstones among the files `paths` name."""
    return store.query_column(f"{TOMBSTONED} AND path {IN_JSON_LIST}", to_json_list(paths))


def find_forgotten_files(store: Store) -> list[ForgottenFile]:
    query = f"""SELECT path, id, author, id IN ({TOMBSTONED}) FROM files
        WHERE id IN forgotten ORDER BY path"""
    return [ForgottenFile(*row) for row in store.db.execute(query)]


def find_claims_with_erased_notes(store: Store) -> set[str]:
    """Return the claims with a note that was forgotten since the last `purge_erased_text`."""
    query = """SELECT concern.target FROM unpurged
        CROSS JOIN links AS usage ON usage.relation = 'uses' AND usage.target = id
        CROSS JOIN links AS concern ON concern.file = usage.file AND +concern.relation = 'concerns'
        WHERE instr(concern.detail, '"note":"' || id)"""
    return store.query_column(query)


def purge_erased_text(store: Store) -> None:
    """Rewrite the cache's texts, if its unused space may contain a forgotten record."""
    if store.query_column("SELECT id FROM unpurged LIMIT 1") and erase_deleted_text(store.db):
        store.db.execute("DELETE FROM unpurged")
