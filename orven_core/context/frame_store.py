"""The database of what each agent was sent: one working set for each server process."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from orven_core.api.eviction import Frame
from orven_core.common.database import DatabasePool, pack_json, unpack_json

# Editing the schema discards the stored working sets.
SCHEMA = """
CREATE TABLE sessions (id TEXT PRIMARY KEY, started REAL, used REAL, last TEXT, expected BLOB);
CREATE TABLE frames (session TEXT, key TEXT, kind TEXT, version TEXT, tokens INTEGER, used REAL,
    uses INTEGER, path TEXT, content TEXT, notified TEXT, PRIMARY KEY (session, key));
CREATE TABLE bodies (id INTEGER PRIMARY KEY, version TEXT UNIQUE, key TEXT, body BLOB);
CREATE TABLE successions (before TEXT, after TEXT, times INTEGER, PRIMARY KEY (before, after));
CREATE TABLE totals (saved INTEGER, predictions INTEGER, hits INTEGER);
INSERT INTO totals VALUES (0, 0, 0)
"""
MAX_SESSIONS = 32
MAX_CACHED_BODIES = 2000
MAX_SUCCESSIONS = 20_000


class FrameOrigin(NamedTuple):
    """The file and version that a frame's body came from. A note has only a `key`."""

    key: str
    path: str = ""
    content_id: str = ""
    """Of the file, when it was last compared with the frame."""
    version: str = ""
    notified_version: str = ""
    """The latest version that the agent was sent or notified of."""


class UsageTotals(NamedTuple):
    saved_tokens: int
    """The tokens of the files that bodies came from, minus those of the bodies."""
    predictions: int
    hits: int


class FrameStore:
    def __init__(self, databases: DatabasePool) -> None:
        self.database = databases.get_database("frames", SCHEMA)
        self._execute = self.database.execute

    def list_frames(self, session_id: str | None = None) -> list[Frame]:
        """Return the frames of `session_id`, or of all sessions, the most recently used first."""
        query = """SELECT key, kind, version, tokens, used, uses FROM frames
            WHERE session = coalesce(?, session) ORDER BY used DESC, key"""
        return list(map(Frame._make, self._execute(query, session_id)))

    def find_previous_session(self, session_id: str | None) -> str | None:
        """Return the latest session with frames that was last used before `session_id` started."""
        query = """SELECT id FROM sessions WHERE id IN (SELECT session FROM frames) AND used <
            coalesce((SELECT started FROM sessions WHERE id = ?), 1e99) ORDER BY used DESC"""
        row = self._execute(query, session_id).fetchone()
        return row[0] if row else None

    def list_origins(self, session_id: str) -> list[FrameOrigin]:
        """Return the origins of the bodies in the working set of `session_id`."""
        query = """SELECT key, path, content, version, notified FROM frames
            WHERE session = ? AND path > ''"""
        return list(map(FrameOrigin._make, self._execute(query, session_id)))

    def add_frame(self, session_id: str, kind: str, origin: FrameOrigin, tokens: int) -> None:
        """Add a frame, or replace the one with `origin.key` and increment its use count."""
        now = time.time()
        if not self._execute("UPDATE sessions SET used = ? WHERE id = ?", now, session_id).rowcount:
            insert = "INSERT INTO sessions VALUES (?, ?, ?, '', ?)"
            self._execute(insert, session_id, now, now, pack_json([]))
            self._delete_oldest_rows()
        upsert = """INSERT INTO frames (session, kind, tokens, used, uses, key, path, content,
            version, notified) VALUES (?, ?, ?, ?, 1, ?, ?, ?, ?, ?)
            ON CONFLICT (session, key) DO UPDATE
            SET (kind, version, tokens, used, path, content, notified, uses) = (excluded.kind,
            excluded.version, excluded.tokens, excluded.used, excluded.path, excluded.content,
            excluded.notified, uses + 1)"""
        self._execute(upsert, session_id, kind, tokens, now, *origin)

    def record_notification(self, session_id: str, key: str, content_id: str, version: str) -> None:
        """Set the content id and the notified version of the frame `key`."""
        update = "UPDATE frames SET content = ?, notified = ? WHERE session = ? AND key = ?"
        self._execute(update, content_id, version, session_id, key)

    def release_frames(self, session_id: str, keys: Iterable[str]) -> None:
        for key in keys:
            self._execute("DELETE FROM frames WHERE session = ? AND key = ?", session_id, key)

    def release_in_all_sessions(self, key: str | None = None) -> None:
        """Release the frames with `key`, or all frames."""
        self._execute("DELETE FROM frames WHERE key = coalesce(?, key)", key)

    def cache_body(self, key: str, version: str, text: str) -> None:
        """Store `text`, so that an agent with `version` can later be sent only a diff."""
        replace = "REPLACE INTO bodies (version, key, body) VALUES (?, ?, ?)"
        newest_id = self._execute(replace, version, key, pack_json(text)).lastrowid or 0
        self._execute("DELETE FROM bodies WHERE id <= ?", newest_id - MAX_CACHED_BODIES)

    def list_cached_versions(self, key: str) -> list[str]:
        query = "SELECT version FROM bodies WHERE key = ?"
        return [version for (version,) in self._execute(query, key)]

    def find_cached_body(self, key: str, version: str) -> str | None:
        query = "SELECT body FROM bodies WHERE version = ? AND key = ?"
        row = self._execute(query, version, key).fetchone()
        return unpack_json(row[0]) if row else None

    def delete_cached_bodies(self) -> None:
        self._execute("DELETE FROM bodies")

    def record_request(self, session_id: str, key: str, saved_tokens: int) -> None:
        """Score the last prediction against `key`, and count `key` as following the last key."""
        query = "SELECT last, expected FROM sessions WHERE id = ?"
        previous_key, packed_keys = self._execute(query, session_id).fetchone()
        predicted_keys = unpack_json(packed_keys)
        update = """UPDATE totals
            SET saved = saved + ?, predictions = predictions + ?, hits = hits + ?"""
        self._execute(update, saved_tokens, bool(predicted_keys), key in predicted_keys)
        if previous_key and previous_key != key:
            upsert = "INSERT INTO successions VALUES (?, ?, 1) ON CONFLICT (before, after)"
            self._execute(f"{upsert} DO UPDATE SET times = times + 1", previous_key, key)
        update = "UPDATE sessions SET last = ?, expected = ? WHERE id = ?"
        self._execute(update, key, pack_json([]), session_id)

    def record_predictions(self, session_id: str, keys: Sequence[str]) -> None:
        self._execute("UPDATE sessions SET expected = ? WHERE id = ?", pack_json(keys), session_id)

    def list_successors(self, key: str) -> list[str]:
        """Return the five keys most often requested directly after `key`."""
        query = "SELECT after FROM successions WHERE before = ? ORDER BY times DESC, rowid DESC"
        return [successor for (successor,) in self._execute(f"{query} LIMIT 5", key)]

    def get_totals(self) -> UsageTotals:
        return UsageTotals._make(self._execute("SELECT * FROM totals").fetchone())

    def _delete_oldest_rows(self) -> None:
        latest_ids = "SELECT id FROM sessions ORDER BY used DESC LIMIT ?"
        self._execute(f"DELETE FROM sessions WHERE id NOT IN ({latest_ids})", MAX_SESSIONS)
        self._execute("DELETE FROM frames WHERE session NOT IN (SELECT id FROM sessions)")
        newest_id = "SELECT max(rowid) FROM successions"
        self._execute(f"DELETE FROM successions WHERE rowid <= ({newest_id}) - ?", MAX_SUCCESSIONS)
