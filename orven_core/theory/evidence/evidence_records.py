"""The records of evidence, split so that nothing about a local claim is committed."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from orven_core.api.reports import TestResult
from orven_core.theory.evidence.name_matching import match_test_names
from orven_core.theory.evidence.outcome_recorder import (
    ObservedOutcome,
    collect_test_names,
    load_tested_claims,
)
from orven_core.theory.evidence.reports import count_outcomes, describe_totals
from orven_core.theory.evidence.test_locator import TestLocator
from orven_core.theory.model.records import Event, EventType, hash_json
from orven_core.theory.storage.format import SerializedRecord, serialize_record
from orven_core.theory.theory import Theory

DEFAULT_SOURCE = "a test run"


def serialize_evidence(
    theory: Theory,
    author: str,
    fields: dict[str, Any],
    events: Sequence[Event],
    outcomes: Mapping[str, ObservedOutcome],
    *,
    store_all: bool,
    is_private: bool,
) -> list[SerializedRecord]:
    """Return the evidence records for `events`, and set each event's `record`.

    The events of local claims get a separate, local record. A record lists only the `outcomes`
    that its events use. With `store_all` it lists all, and there is always at least one record.

    If the evidence `is_private`, its source and summary may be about a local claim. The shared
    record then has neither, unless a shared claim cites it.
    """
    local_ids = theory.store.filter_local({event["claim"] for event in events})
    local_events = [event for event in events if event["claim"] in local_ids]
    shared_events = [event for event in events if event["claim"] not in local_ids]

    def serialize_group(
        group: Sequence[Event], group_fields: dict[str, Any], names: Collection[str], local: bool
    ) -> SerializedRecord:
        tests = {name: test.outcome for name, test in outcomes.items() if name in names}
        record_fields = group_fields | {"tests": tests}
        claim_ids = (event["claim"] for event in group)
        record = serialize_record("evidence", author, record_fields, claim_ids, local=local)
        for event in group:
            event["record"] = record.id
        return record

    records = []
    if shared_events or (store_all and not is_private):
        shared_fields, names = fields, _find_used_names(shared_events, outcomes)
        if is_private and not _has_citation(shared_events):
            totals = count_outcomes(outcomes[name].outcome for name in names)
            summary = describe_totals(totals)
            shared_fields = fields | {
                "source": DEFAULT_SOURCE,
                "summary": summary,
                "totals": totals,
            }
        elif store_all and not is_private and outcomes:
            names = outcomes.keys() - _split_test_names(theory)[1]
        records.append(serialize_group(shared_events, shared_fields, names, local=False))
    if local_events or (store_all and is_private):
        names = set(outcomes) if store_all else _find_used_names(local_events, outcomes)
        records.append(serialize_group(local_events, fields, names, local=True))
    return records


def has_local_test(theory: Theory, results: Mapping[str, TestResult]) -> bool:
    """Return whether one of `results` is named by a local claim and by no shared claim."""
    shared_names, local_names = _split_test_names(theory)
    if not local_names:
        return False
    locator = TestLocator(theory.codebase)

    def match_ids(names: set[str]) -> set[str]:
        matches = match_test_names(names, results.items(), locator)
        return {test.id for tests in matches.values() for test in tests}

    return bool(match_ids(local_names) - match_ids(shared_names))


def _split_test_names(theory: Theory) -> tuple[set[str], set[str]]:
    """Return the test names of shared claims, and those that only local claims use."""
    claims = load_tested_claims(theory)
    shared_names = collect_test_names(claim for claim in claims if not claim.local)
    return shared_names, collect_test_names(claims) - shared_names


def _has_citation(events: Sequence[Event]) -> bool:
    return any(event["type"] == EventType.CITE for event in events)


def _find_used_names(events: Sequence[Event], names: Collection[str]) -> set[str]:
    name_hashes = {event.get("test") for event in events}
    return {name for name in names if hash_json(name) in name_hashes}
