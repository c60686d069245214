"""The fields of the records and events in the store. See docs/store.md."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, NotRequired, Required, TypedDict

ID_LENGTH = 24
ID_PATTERN = f"[0-9a-f]{{{ID_LENGTH}}}"
MAX_TEXT_LENGTH = 4000
MAX_SUBJECTS = 100
RESULTS_TYPE = "results"

to_canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


class EventType(StrEnum):
    """The `type` of an `Event`. Each member equals its string."""

    PROPOSE = "propose"
    ADMIT = "admit"
    AFFIRM = "affirm"
    REFUTE = "refute"
    RETIRE = "retire"
    SUPERSEDE = "supersede"
    MOVE = "move"
    ADOPT = "adopt"
    OUTCOME = "outcome"
    CITE = "cite"
    TRANSITION = "transition"


class Header(TypedDict):
    """The fields that every file has."""

    format: int
    claims: list[str]
    type: str
    author: str
    at: str
    salt: NotRequired[str]


class ClaimRecord(Header):
    kind: str
    statement: str
    conditions: list[str]
    evidence: list[str]
    derived_from: list[str]
    supersedes: NotRequired[str]
    expires: NotRequired[str]
    subjects: list[dict[str, Any]]
    baselines: dict[str, dict[str, str]]


class EvidenceRecord(Header):
    kind: str
    source: str
    summary: str
    totals: dict[str, int]
    tests: dict[str, str]


class NoteRecord(Header):
    text: str


class TestsRecord(Header):
    """The tests with which an affirmation replaces those of a claim."""

    tests: list[str]


class AnchoredStatus(TypedDict):
    status: str
    closed: str | None
    trigger: str


class AnchorRecord(Header):
    commit: str | None
    sequence: int
    statuses: dict[str, AnchoredStatus]


class TombstoneRecord(Header):
    ids: list[str]


class PluginRecord(Header):
    """A record whose type is `plugin.name`. The core does not interpret `data`."""

    data: dict[str, Any]
    derived_from: NotRequired[list[str]]


class Event(TypedDict, total=False):
    """An entry in one claim's history. `EVENT_FIELDS` has the required fields of each type."""

    type: Required[str]
    claim: Required[str]
    follows: list[str]
    record: str
    note: str
    code: list[str]
    subjects: list[dict[str, Any]]
    baselines: dict[str, dict[str, str]]
    fingerprints: list[dict[str, str]]
    lasts: int
    moved: dict[str, dict[str, Any]]
    test: str
    outcome: str
    homes: dict[str, str]
    dependencies: str
    environment: str
    origin: dict[str, str]
    basis: str
    unreached: list[str]
    overrides: bool
    was: str
    status: str
    trigger: str
    author: str
    at: str


class EventFile(Header):
    events: list[Event]
    dependency_sets: NotRequired[dict[str, list[Any]]]
    """By id, the indexes of each set's entries, as `IndexRanges`."""
    dependency_entries: NotRequired[list[dict[str, Any]]]


class Log(EventFile):
    records: list[str]
    set_aside: NotRequired[list[str]]
    adoptions: NotRequired[list[Event]]
    """The `adopt` events. A reader of format 1 can ignore them, but rejects them in `events`."""


class ResultFile(EventFile):
    """The results of test runs. Each event has its own `author` and `at`."""

    evidence: list[EvidenceRecord]
    replaces: NotRequired[list[str]]


EVENT_FIELDS: Mapping[str, set[str]] = {
    EventType.PROPOSE: set(),
    EventType.ADMIT: {"code"},
    EventType.AFFIRM: {"subjects", "baselines"},
    EventType.REFUTE: set(),
    EventType.RETIRE: set(),
    EventType.SUPERSEDE: {"record"},
    EventType.MOVE: {"moved"},
    EventType.ADOPT: {"code", "fingerprints", "baselines"},
    EventType.OUTCOME: {"record", "test", "outcome", "code", "homes"},
    EventType.CITE: {"record"},
    EventType.TRANSITION: {"was", "status", "trigger", "code"},
}


class EntrySource(StrEnum):
    STORE = "store"
    """The store that has the claim itself."""
    LOCAL_RESULTS = "local results"
    EVIDENCE_BRANCH = "evidence branch"


class LogEntry(NamedTuple):
    """The events of one claim in one log file, or one event of a result file."""

    log_id: str
    author: str
    at: str
    events: list[Event]
    source: EntrySource = EntrySource.STORE
    is_result: bool = False

    @property
    def is_committed(self) -> bool:
        """False for a local result, and for one from the evidence branch."""
        return self.source == EntrySource.STORE

    @property
    def parent_ids(self) -> list[str]:
        """The log files that these events directly follow."""
        return [log_id for event in self.events for log_id in event.get("follows", ())]


def get_referenced_ids(events: Iterable[Mapping[str, Any]]) -> set[str]:
    """Return the ids of the records and notes that `events` refer to."""
    return {event[key] for event in events for key in ("record", "note") if key in event}


def get_branch_id(event: Event) -> str | None:
    """Return the hash of the worktree and branch of a run; None if it was for a given commit."""
    return event.get("origin", {}).get("branch")


def hash_json(value: Any) -> str:
    """Return the hash of the canonical JSON of `value`, which is independent of formatting."""
    return hash_text(to_canonical_json(value))


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:ID_LENGTH]


def parse_timestamp(timestamp: str) -> float:
    """Return an ISO 8601 `timestamp` in seconds since the epoch."""
    return datetime.fromisoformat(timestamp).timestamp()
