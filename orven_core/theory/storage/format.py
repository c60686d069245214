"""The paths and the serialization of the store's files. See docs/store.md."""

import json
import os
import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from orven_core.api.errors import InvalidArgumentError
from orven_core.code.file_groups import GROUP_KINDS
from orven_core.common.paths import LOCAL_STORE, SHARED_STORE
from orven_core.theory.model.records import RESULTS_TYPE, hash_json

FORMAT_VERSION = 2
FORMAT_2_EVENT_KEYS = frozenset({"dependencies", "origin", "unreached"})
MAX_SALT_LENGTH = 8192
LEADING_KEYS = ("statement", "kind", "conditions")

_to_unescaped_json = json.JSONEncoder(ensure_ascii=False).encode


class SerializedRecord(NamedTuple):
    """A record or a log file that is ready to be written."""

    id: str
    path: str
    content: bytes


class DecodeError(Exception):
    """A file of the store is unusable. `claim_ids` are the claims that it appears to concern."""

    def __init__(self, error_code: str, detail: str, claim_ids: Iterable[str] = ()) -> None:
        self.error_code = error_code
        self.detail = detail
        self.claim_ids = claim_ids


def serialize_record(
    record_type: str,
    author: str,
    fields: Mapping[str, Any],
    claim_ids: Iterable[str] = (),
    *,
    local: bool,
) -> SerializedRecord:
    """Return a record or log file with `fields`, a header and a salt, named by its hash."""
    record = build_record(record_type, author, fields, claim_ids)
    record_id = hash_json(record)
    directory = "log" if record_type == "log" else "records"
    path = get_record_path(record_id, directory, LOCAL_STORE if local else SHARED_STORE)
    return SerializedRecord(record_id, path, encode_record(record))


def build_record(
    record_type: str, author: str, fields: Mapping[str, Any], claim_ids: Iterable[str] = ()
) -> dict[str, Any]:
    """Return `fields` with a header and a salt. A claim's statement is first, for a diff."""
    header = {"format": 1, "claims": sorted(set(claim_ids)), "type": record_type}
    leading_fields = {key: fields[key] for key in LEADING_KEYS if key in fields}
    record = {**leading_fields, **header, **fields, "author": author, "at": get_timestamp()}
    record["format"] = _get_required_format(record)
    # Git detects two files that are half alike as a rename, and then reports a conflict when a
    # cherry-pick adds to the "renamed" directory. A salt longer than the other fields prevents it.
    record["salt"] = os.urandom(min(len(encode_record(record)), MAX_SALT_LENGTH) // 2 + 16).hex()
    return record


def get_timestamp() -> str:
    return datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="microseconds")


def get_record_path(record_id: str, directory: str = "records", store: str = SHARED_STORE) -> str:
    return f"{store}/{directory}/{record_id[:2]}/{record_id}.json"


def get_record_id(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".json")


def encode_record(record: Mapping[str, Any]) -> bytes:
    """Return JSON that reads well in a diff: one line per field, and per object in a list."""
    lines = ",\n".join(f'  "{key}": {_format_value(value)}' for key, value in record.items())
    try:
        return f"{{\n{lines}\n}}\n".encode()
    except UnicodeEncodeError:
        message = "the text contains bytes that are not valid UTF-8"
        raise InvalidArgumentError(message, "Encode the text as UTF-8.") from None


def _get_required_format(record: Mapping[str, Any]) -> int:
    """Return the earliest format whose readers interpret `record` correctly."""
    events = record.get("events", ())
    has_new_event = not all(map(FORMAT_2_EVENT_KEYS.isdisjoint, events))
    subjects = [subject for item in (record, *events) for subject in item.get("subjects", ())]
    subjects += [subject for event in events for subject in event.get("moved", {}).values()]
    has_new_subject = any(item["kind"] in GROUP_KINDS or "doubt" in item for item in subjects)
    baselines = (
        baseline for item in (record, *events) for baseline in item.get("baselines", {}).values()
    )
    has_new_baseline = any("declarations" in baseline for baseline in baselines)
    is_new = record["type"] == RESULTS_TYPE or has_new_event or has_new_subject or has_new_baseline
    return 2 if is_new else 1


def _format_value(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n    " + ",\n    ".join(map(_format_value, value)) + "\n  ]"
    return _to_unescaped_json(value)
