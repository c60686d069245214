"""Extraction of the references in one file of the store, as rows for the cache's indexes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from orven_core.code.file_groups import GROUP_KINDS
from orven_core.code.identity import prefilter
from orven_core.theory.model.history import extract_test_names
from orven_core.theory.model.records import RESULTS_TYPE, Event, get_referenced_ids
from orven_core.theory.storage.schema import to_compact_json

Link = tuple[str, str, str | None]
"""The `relation`, `target` and `detail` of a row of the table `links`."""


def iter_links(record_id: str, record: dict[str, Any]) -> Iterator[Link]:
    record_type, claim_ids = record["type"], record["claims"]
    targets: dict[str, Iterable[str]] = {"concerns": claim_ids}
    if record_type in ("log", RESULTS_TYPE):
        yield from _iter_event_links(record["events"])
        if "dependency_entries" in record:
            # A read of an up-to-date cache does not need it.
            from orven_core.theory.storage import dependency_links  # noqa: PLC0415

            yield from dependency_links.iter_links(record)
        excluded_ids = record.get("set_aside" if record_type == "log" else "replaces", ())
        targets = {"lists": sorted(record["records"]), "excludes": excluded_ids}
    elif record_type == "claim":
        yield from _iter_subject_links(record_id, record["subjects"])
        if extract_test_names(record["conditions"]):
            yield "tests", record_id, None
        parent_ids = record["derived_from"]
        used_ids = record["evidence"] + parent_ids
        targets = {"concerns": [record_id], "derives": parent_ids, "uses": used_ids}
    elif record_type == "tombstone":
        targets = {"forgets": record["ids"]}
    elif record_type in ("note", "tests"):
        targets |= {"derives": claim_ids, "tests": claim_ids if record_type == "tests" else ()}
    elif "." in record_type:
        targets["derives"] = record.get("derived_from", ())
    yield from ((relation, target, None) for relation in targets for target in targets[relation])


def iter_prefilter_keys(record: dict[str, Any]) -> Iterator[str]:
    """Yield the prefilter keys of every subject in a claim, a log file or a result file."""
    subjects = record["subjects"] if record["type"] == "claim" else ()
    if record["type"] in ("log", RESULTS_TYPE):
        subjects = (subject for event in record["events"] for subject in _list_subjects(event))
    for subject in subjects:
        yield from prefilter.get_subject_keys(subject)


def _iter_event_links(events: list[Event]) -> Iterator[Link]:
    events_by_claim = defaultdict(list)
    for event in events:
        events_by_claim[event["claim"]].append(event)
        yield from _iter_subject_links(event["claim"], _list_subjects(event))
    for claim_id in sorted(events_by_claim):
        yield "concerns", claim_id, to_compact_json(events_by_claim[claim_id])
    for record_id in get_referenced_ids(events):
        yield "uses", record_id, None


def _list_subjects(event: Event) -> list[dict[str, Any]]:
    return [*event.get("subjects", ()), *event.get("moved", {}).values()]


def _iter_subject_links(claim_id: str, subjects: list[dict[str, Any]]) -> Iterator[Link]:
    for subject in subjects:
        fingerprint = subject["fingerprint"]
        digests = fingerprint["digest"], fingerprint["text"], fingerprint.get("semantic")
        for key in filter(None, (subject["selector"], *digests)):
            yield "subject", key, claim_id
        if subject["kind"] in GROUP_KINDS:
            yield "group", subject["selector"], claim_id
