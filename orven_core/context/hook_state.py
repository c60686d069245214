"""The hooks' state for each conversation. It has only ids, so a forgotten claim leaves no text."""

import time
from collections.abc import Iterable, Mapping

from orven_core.common.database import DatabasePool

SCHEMA = """
CREATE TABLE reported (conversation TEXT, claim TEXT, at REAL, PRIMARY KEY (conversation, claim));
CREATE TABLE statuses (conversation TEXT, claim TEXT, at REAL, heads TEXT, severity INTEGER,
    PRIMARY KEY (conversation, claim))
"""
RETENTION_SECONDS = 14 * 24 * 3600


class HookState:
    """The claims that were reported in one conversation, and their last observed statuses."""

    def __init__(self, databases: DatabasePool, conversation: str) -> None:
        self._database = databases.get_database("hooks", SCHEMA)
        self._conversation = ascii(conversation)

    def reset_conversation(self) -> None:
        """Clear the state for a new context window, and delete expired rows."""
        for table in ("reported", "statuses"):
            statement = f"DELETE FROM {table} WHERE conversation = ? OR at < ?"
            self._database.execute(statement, self._conversation, time.time() - RETENTION_SECONDS)

    def list_reported_ids(self) -> set[str]:
        query = "SELECT claim FROM reported WHERE conversation = ?"
        return {claim_id for (claim_id,) in self._database.execute(query, self._conversation)}

    def mark_reported(self, claim_ids: Iterable[str]) -> None:
        rows = [(self._conversation, claim_id, time.time()) for claim_id in claim_ids]
        with self._database.open_transaction() as connection:
            connection.executemany("REPLACE INTO reported VALUES (?, ?, ?)", rows)

    def replace_observations(
        self, versions: Mapping[str, str], severities: Mapping[str, int]
    ) -> dict[str, int]:
        """Store the version and the severity of each claim in `versions`.

        Return the previous severities of those that were last observed at the same version.
        """
        new_rows = [
            (self._conversation, claim_id, time.time(), version, severities[claim_id])
            for claim_id, version in versions.items()
        ]
        with self._database.open_transaction() as connection:
            query = "SELECT claim, heads, severity FROM statuses WHERE conversation = ?"
            old_rows = connection.execute(query, [self._conversation]).fetchall()
            connection.executemany("REPLACE INTO statuses VALUES (?, ?, ?, ?, ?)", new_rows)
        return {
            claim_id: severity
            for claim_id, version, severity in old_rows
            if versions.get(claim_id) == version
        }
