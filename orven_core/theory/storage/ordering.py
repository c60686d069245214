"""The `follows` of a new event.

A reader may lack any source of results, results are pruned, and a reader of format 1 skips
adoptions. So a new event directly follows the latest entries of each subset whose order must not
depend on the entries outside it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from orven_core.theory.model.records import Event, EventType, LogEntry, get_branch_id


def find_parent_ids(entries: Sequence[LogEntry], event: Event) -> list[str]:
    """Return the `follows` of a new `event` of the claim whose history is `entries`."""
    subsets = defaultdict(list)
    for entry in entries:
        event_type = entry.events[0]["type"]
        is_optional = entry.is_result or event_type == EventType.ADOPT
        subsets[entry.source, event_type if is_optional else ""].append(entry)
    parent_ids = set().union(*map(find_heads, subsets.values()))
    if event["type"] == EventType.OUTCOME:
        runs = [(entry, run) for entry in entries for run in entry.events]
        runs = [(entry, run) for entry, run in runs if run.get("test") == event["test"]]
        set_id, branch_id = event.get("dependencies"), get_branch_id(event)
        parent_ids |= find_heads(
            [entry for entry, run in runs if run.get("dependencies") == set_id]
        )
        if event["outcome"] == "pass":
            branch_runs = [(entry, run) for entry, run in runs if get_branch_id(run) == branch_id]
            parent_ids |= _find_open_failures(runs) | _find_open_failures(branch_runs)
    return sorted(parent_ids)


def find_heads(entries: Sequence[LogEntry]) -> set[str]:
    """Return the ids of those of `entries` that no other of them directly follows."""
    return {entry.log_id for entry in entries} - _collect_parent_ids(entries)


def _find_open_failures(runs: Sequence[tuple[LogEntry, Event]]) -> set[str]:
    """Return the ids of the failures among `runs` that no pass among them directly follows."""
    failure_ids = {entry.log_id for entry, run in runs if run.get("outcome") == "fail"}
    passes = (entry for entry, run in runs if run.get("outcome") == "pass")
    return failure_ids - _collect_parent_ids(passes)


def _collect_parent_ids(entries: Iterable[LogEntry]) -> set[str]:
    return {parent_id for entry in entries for parent_id in entry.parent_ids}
