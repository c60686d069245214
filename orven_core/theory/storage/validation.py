"""Decoding and validation of one file of the store, which is untrusted input."""

import json
import re
from collections.abc import Collection
from typing import Any

import cattrs

from orven_core.api.claims import CLAIM_KINDS, EVIDENCE_KINDS
from orven_core.code.identity.fingerprints import Fingerprint
from orven_core.code.identity.subjects import Subject
from orven_core.common.converter import CONVERTER
from orven_core.theory.model import records
from orven_core.theory.model.claim import STATUSES
from orven_core.theory.storage.format import FORMAT_VERSION, DecodeError, get_record_id
from orven_core.theory.storage.index_ranges import iter_ranges
from orven_core.theory.storage.locations import RESULT_DIRECTORY_SUFFIXES

RECORD_CLASSES: dict[str, Any] = {
    "log": records.Log,
    records.RESULTS_TYPE: records.ResultFile,
    "claim": records.ClaimRecord,
    "evidence": records.EvidenceRecord,
    "note": records.NoteRecord,
    "tests": records.TestsRecord,
    "anchor": records.AnchorRecord,
    "tombstone": records.TombstoneRecord,
}
RESULT_EVENT_TYPES = (
    records.EventType.OUTCOME,
    records.EventType.CITE,
    records.EventType.ADMIT,
    records.EventType.TRANSITION,
    records.EventType.MOVE,
)
OUTCOMES = ("pass", "fail", "unreached")
WHOLE_ID_PATTERN = re.compile(rf"\b{records.ID_PATTERN}\b")


def decode_record(path: str, content: bytes) -> dict[str, Any]:
    """Return the fields of the file `path` except its salt, or raise `DecodeError`."""

    def build_error(error_code: str, detail: str) -> DecodeError:
        match = re.search(r'"claims"\s*:\s*\[([^\]]*)', content.decode("latin-1"))
        return DecodeError(error_code, detail, WHOLE_ID_PATTERN.findall(match[1]) if match else ())

    try:
        record: dict[str, Any] = json.loads(content)
        if (version := record["format"]) > FORMAT_VERSION:
            raise build_error("too-new", f"has format {version}, which needs a newer Orven")
        canonical_json = records.to_canonical_json(record)
        if records.hash_text(canonical_json) != get_record_id(path):
            raise build_error("edited", "was edited: its name is not the hash of its content")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        detail = "is truncated, contains conflict markers or is not a record"
        raise build_error("damaged", detail) from error
    try:
        is_allowed = _is_allowed_type(str(record.get("type")), path)
        _require(is_allowed, "`type` is not allowed in this directory")
        _validate_record(record)
        if "\\ud" in canonical_json:
            json.dumps(record, ensure_ascii=False).encode()  # Raises for a lone surrogate.
    except cattrs.BaseValidationError as error:
        messages = "; ".join(cattrs.transform_error(error)[:5])
        raise build_error("invalid", f"is invalid: {messages}") from error
    except (ValueError, TypeError) as error:
        raise build_error("invalid", f"is invalid: {error}") from error
    record.pop("salt", None)
    return record


def _is_allowed_type(record_type: str, path: str) -> bool:
    if path.rpartition("/")[0].endswith(RESULT_DIRECTORY_SUFFIXES):
        return record_type == records.RESULTS_TYPE
    has_events = record_type in ("log", records.RESULTS_TYPE)
    is_known = "." in record_type or record_type in RECORD_CLASSES
    return is_known and has_events == (path.split("/")[-3] == "log")


def _validate_record(record: dict[str, Any]) -> None:
    """Raise if `record` is invalid. A message names the field, but not its untrusted value."""
    record_type = str(record["type"])
    CONVERTER.structure(record, RECORD_CLASSES.get(record_type, records.PluginRecord))
    records.parse_timestamp(record["at"])
    _require(all(map(WHOLE_ID_PATTERN.fullmatch, record["claims"])), "`claims` has a malformed id")
    if record_type == "claim":
        _require(record["kind"] in CLAIM_KINDS, "`kind` is unknown")
        _require(len(record["statement"]) <= records.MAX_TEXT_LENGTH, "`statement` is too long")
        _validate_subjects(record["subjects"])
        records.parse_timestamp(record.get("expires", record["at"]))
    elif record_type == "evidence":
        _require(record["kind"] in EVIDENCE_KINDS, "`kind` is unknown")
    elif record_type == "anchor":
        statuses = {entry["status"] for entry in record["statuses"].values()}
        _require(statuses.issubset(STATUSES), "`statuses` has an unknown status")
        _require(re.fullmatch("[0-9a-f]*", record["commit"] or ""), "`commit` is not a hash")
    elif record_type == "log":
        record["events"] += record.pop("adoptions", ())
        _validate_events(record)
    elif record_type == records.RESULTS_TYPE:
        _validate_events(record)
        for event in record["events"]:
            _require(event["type"] in RESULT_EVENT_TYPES, "an event's `type` is not a result's")
            _require({"author", "at"} <= event.keys(), "an event lacks a required field")
            records.parse_timestamp(event["at"])
        for member in record["evidence"]:
            _require(member["type"] == "evidence", "`evidence` has a record of another type")
            _validate_record(member)


def _validate_events(record: dict[str, Any]) -> None:
    claim_ids = set(record["claims"])
    for event in record["events"]:
        _require(event["claim"] in claim_ids, "an event's `claim` is not in `claims`")
        _validate_event(event)
    entry_count = len(record.get("dependency_entries", ()))
    for items in record.get("dependency_sets", {}).values():
        ranges = list(iter_ranges(items))
        has_entries = all(0 <= indexes.start < indexes.stop <= entry_count for indexes in ranges)
        _require(has_entries and "dependency_entries" in record, "a dependency entry is missing")
        _require(sum(map(len, ranges)) <= entry_count, "a dependency set repeats entries")


def _validate_event(event: records.Event) -> None:
    _require(event["type"] in records.EVENT_FIELDS, "an event's `type` is unknown")
    _require(records.EVENT_FIELDS[event["type"]] <= event.keys(), "an event lacks a required field")
    _require(event.get("outcome", "pass") in OUTCOMES, "an event's `outcome` is unknown")
    _require(event.get("status", "stale") in STATUSES, "an event's `status` is unknown")
    _require(0 < event.get("lasts", 1) < 10**11, "an event's `lasts` is out of range")
    fingerprints = [*event.get("code", ()), *event.get("homes", {}).values()]
    _require(all(text.count(":") >= 2 for text in fingerprints), "a fingerprint is malformed")
    for fingerprint in event.get("fingerprints", ()):
        Fingerprint.from_json(fingerprint)
    if "subjects" in event:
        _validate_subjects(event["subjects"])
    if "moved" in event:
        _validate_subjects(event["moved"].values())


def _validate_subjects(subjects: Collection[dict[str, Any]]) -> None:
    _require(0 < len(subjects) <= records.MAX_SUBJECTS, "the number of subjects is out of range")
    for subject in subjects:
        Subject.from_json(subject)


def _require(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)
