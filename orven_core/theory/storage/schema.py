"""The SQLite schema that caches the store's files and the statuses of its claims.

- `shards` and `files` have a row for each directory and file. An unreadable file has no `type`.
  Each evidence record in a result file has a row too, with the path of that file.
- `texts` has a record's fields that may contain user input, and `computed_fields` has the others.
- `links` relates a file to what it references. The `relation` is `concerns` for a claim (a log
  file has the claim's events in `detail`), `lists` for a record that a log file commits, `uses` for
  one that it cites, `derives` for a parent, `forgets` for an id in a tombstone, `excludes` for an
  excluded id, `subject` for a subject's selector or fingerprint, `group` for a directory or glob
  that is a subject, and `tests` for a tested claim.
- `links` also indexes a file's dependency sets. `defines` has the position of a set, and its paths
  if they are few. `depends` has the entries for a path, each with the positions of its sets.
  `contents` has every such path with the content id of its entries: `?` if they have several, and
  empty for a directory or an absent file.
- `entry_counts` has each claim's number of log files, which reveals a row lost from an index.
- `prefilter_keys` has the prefilter keys of all subjects. It may also have obsolete ones.
- `forgotten` has the ids that tombstones suppress, and `unpurged` has those whose text may remain
  in the unused space of the database file.
- `claims` has a summary of each claim, whose `version` increases with every change. Once a claim is
  evaluated, `results` has the result, and `reads` has the version of each input of the evaluation.

Insert rows with `checksums.build_insert`, which fills their `checksum`.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from orven_core.theory.storage.locations import PUBLISHED_DIRECTORY

SCHEMA = """
CREATE TABLE shards (path TEXT PRIMARY KEY, stamp INTEGER) WITHOUT ROWID;
CREATE TABLE files (
    n INTEGER PRIMARY KEY, path TEXT, shard TEXT, stamp INTEGER, digest BLOB, id TEXT,
    local INTEGER, type TEXT, author TEXT, at TEXT, error_code TEXT, checksum INTEGER
);
CREATE UNIQUE INDEX files_by_path ON files (path, id);
CREATE INDEX files_by_shard ON files (shard);
CREATE INDEX files_by_id ON files (id);
CREATE INDEX files_by_type ON files (type);
CREATE TABLE texts (n INTEGER PRIMARY KEY, statement_hash INTEGER, body TEXT, checksum INTEGER);
CREATE INDEX texts_by_hash ON texts (statement_hash);
CREATE TABLE computed_fields (n INTEGER PRIMARY KEY, fields TEXT, checksum INTEGER);
-- The relations for dependency sets are defines, depends and contents.
CREATE TABLE links (file INTEGER, relation TEXT, target TEXT, detail TEXT, checksum INTEGER);
CREATE INDEX links_by_target ON links (relation, target, file);
CREATE INDEX links_by_file ON links (file, relation);
CREATE TABLE entry_counts (claim TEXT PRIMARY KEY, entry_count INTEGER) WITHOUT ROWID;
CREATE TABLE prefilter_keys (prefilter_key TEXT PRIMARY KEY, checksum INTEGER) WITHOUT ROWID;
CREATE TABLE forgotten (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE unpurged (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIEW records AS SELECT * FROM files
    WHERE type != 'log' AND id NOT IN forgotten
    AND EXISTS (SELECT 1 FROM links WHERE relation = 'lists' AND target = id);

CREATE TABLE claims (
    version INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, kind TEXT, statement TEXT,
    status TEXT, stale_cause TEXT, closed TEXT, confidence REAL, selectors TEXT, parents TEXT,
    recorded TEXT, admissible INTEGER, moved INTEGER, until REAL, result_id INTEGER,
    checksum INTEGER
);
CREATE INDEX claims_by_deadline ON claims (until) WHERE until IS NOT NULL;
CREATE TABLE results (n INTEGER PRIMARY KEY, claim TEXT, body TEXT, checksum INTEGER);
CREATE TABLE reads (
    result_id INTEGER, key TEXT, value TEXT, checksum INTEGER, PRIMARY KEY (result_id, key)
) WITHOUT ROWID;
CREATE INDEX reads_by_key ON reads (key, value);
"""

COMPUTED_FIELDS = ("subjects", "statuses")
"""The fields of a record that are large and contain no user input."""
TEXT_TABLES = ("texts", "claims", "results")
"""The only tables that may contain the text of a record."""
IN_JSON_LIST = "IN (SELECT value FROM json_each(?))"
"""A membership test for a list of any length. `to_json_list` builds its parameter."""
IS_ERASABLE_FILE = "(shard LIKE '%/records/__' OR type IS 'evidence') AND type IS NOT 'tombstone'"
"""A condition on `files`: a tombstone applies neither to a log file nor to another tombstone."""
IS_PUBLISHED_FILE = f"shard = '{PUBLISHED_DIRECTORY}'"

to_compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def to_json_list(values: Iterable[object]) -> str:
    return to_compact_json(list(values))


def hash_statement(statement: str) -> int:
    return zlib.crc32(statement.encode(errors="replace"))


def build_descendants_query(root_query: str) -> str:
    """Return SQL for the ids that `root_query` selects and all that derive from them."""
    return f"""WITH RECURSIVE closure (id) AS (
        {root_query} UNION SELECT files.id FROM closure
            CROSS JOIN links ON relation = 'derives' AND target = closure.id
            CROSS JOIN files ON n = file
    ) SELECT id FROM closure"""


@contextmanager
def open_transaction(db: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    db.execute(f"BEGIN {mode}")
    with db:
        yield


@contextmanager
def override_pragma(db: sqlite3.Connection, pragma: str, value: int) -> Iterator[None]:
    (previous_value,) = db.execute(f"PRAGMA {pragma}").fetchone()
    db.execute(f"PRAGMA {pragma} = {value}")
    try:
        yield
    finally:
        db.execute(f"PRAGMA {pragma} = {previous_value}")


def delete_claim_rows(db: sqlite3.Connection, where: str, parameter: str) -> None:
    """Delete the rows of `claims` that satisfy `where`, with their results and inputs."""
    in_result_ids = f"IN (SELECT result_id FROM claims WHERE {where})"
    db.execute(f"DELETE FROM reads WHERE result_id {in_result_ids}", [parameter])
    db.execute(f"DELETE FROM results WHERE n {in_result_ids}", [parameter])
    db.execute(f"DELETE FROM claims WHERE {where}", [parameter])


def erase_deleted_text(db: sqlite3.Connection) -> bool:
    """Remove deleted text from the database and its journal. Return False if a reader blocks that.

    `secure_delete` zeroes each page that is freed, but a page split leaves copies of its rows in
    unused space. So every page that ever contained text is freed and written again.
    """
    db.execute("PRAGMA temp.secure_delete = OFF")  # Only retained rows are copied there.
    with open_transaction(db):
        for table in TEXT_TABLES:
            db.execute(f"CREATE TEMP TABLE backup AS SELECT * FROM {table}")
            db.execute(f"DELETE FROM {table}")
            db.execute(f"INSERT INTO {table} SELECT * FROM backup")
            db.execute("DROP TABLE backup")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
