"""Descriptions of a claim's events, for `trace` and the HTML report."""

from collections.abc import Mapping

import attrs

from orven_core.theory.model.history import ClaimHistory, HistoryStep
from orven_core.theory.model.ids import abbreviate_id


@attrs.frozen
class HistoryEntry:
    """One event. `trace` shows its `detail`; the HTML report shows the fields after that."""

    at: str
    author: str
    event: str
    detail: str = ""
    label: str = attrs.field(default="", metadata={"json": "omit"})
    """The new status or the test's outcome, or else the type of the event."""
    summary: str = attrs.field(default="", metadata={"json": "omit"})
    """The main part of `detail`: the test, the new selectors, the trigger or the note."""
    record_id: str = attrs.field(default="", metadata={"json": "omit"})
    """The note, evidence or claim that the event names, if any."""


def describe_history(history: ClaimHistory) -> list[HistoryEntry]:
    """Return an entry for each event of `history`, in order."""
    test_names = history.get_test_names_by_hash()
    return [_describe_step(step, history.get_note(step), test_names) for step in history.steps]


def _describe_step(step: HistoryStep, note: str, test_names: Mapping[str, str]) -> HistoryEntry:
    event, details = step.event, []
    label, summary = event["type"], note
    if "status" in event:
        label, summary = event["status"], event["trigger"].replace("-", " ")
        details.append(f"{event['was']} → {label} ({event['trigger']})")
    if "outcome" in event:
        test_name = test_names.get(event["test"])
        label, summary = event["outcome"], test_name or "a test that it named then"
        details.append(f"{test_name or 'a test'}: {label}")
    if "record" in event:
        details.append(f"record {abbreviate_id(event['record'])}")
    if "moved" in event:
        summary = ", ".join(subject["selector"] for subject in event["moved"].values())
        details += (f"{old} → {subject['selector']}" for old, subject in event["moved"].items())
    if note:
        details.append(f"note {abbreviate_id(event['note'])}: {note!r}")
    detail, record_id = ", ".join(details), event.get("note") or event.get("record", "")
    return HistoryEntry(step.at, step.author, event["type"], detail, label, summary, record_id)
