"""The content of result files, each of which has the events and evidence of any number of runs.

An event or an evidence record is identified by its own hash, and not by its file. So it keeps its
position in a claim's history when it is copied or moved to another result file.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import starmap
from typing import Any, NamedTuple

from orven_core.theory.model.records import (
    RESULTS_TYPE,
    Event,
    get_referenced_ids,
    hash_json,
    to_canonical_json,
)
from orven_core.theory.storage.format import build_record
from orven_core.theory.storage.index_ranges import decode_indexes, encode_indexes

DependencySets = Mapping[str, Mapping[str, Any]]
"""By id, the JSON of each dependency set: its entries by path."""


class Results(NamedTuple):
    """Events, with the evidence records and the dependency sets that they name, by id."""

    events: list[Event]
    evidence: Mapping[str, Mapping[str, Any]]
    dependency_sets: DependencySets

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Results":
        """Return the content of a valid result file."""
        dependency_sets = {
            set_id: _join_entries(record["dependency_entries"], decode_indexes(ranges))
            for set_id, ranges in record.get("dependency_sets", {}).items()
        }
        evidence = {hash_json(member): member for member in record["evidence"]}
        return cls(record["events"], evidence, dependency_sets)

    def select_events(self, events: list[Event], cited_ids: Collection[str] = ()) -> "Results":
        """Return `events`, with only the evidence that they name or that is in `cited_ids`."""
        record_ids = get_referenced_ids(events).union(cited_ids)
        evidence = {key: record for key, record in self.evidence.items() if key in record_ids}
        return Results(events, evidence, self.dependency_sets)

    def to_record(self, author: str) -> dict[str, Any]:
        """Return the fields of a new result file."""
        fields = {"evidence": list(self.evidence.values()), "events": self.events}
        fields |= encode_dependency_sets(self.events, self.dependency_sets)
        return build_record(RESULTS_TYPE, author, fields, (event["claim"] for event in self.events))


def merge_results(parts: Iterable[Results]) -> Results:
    """Return the union of `parts`."""
    events: dict[str, Event] = {}
    evidence: dict[str, Mapping[str, Any]] = {}
    dependency_sets: dict[str, Mapping[str, Any]] = {}
    for part in parts:
        events |= {hash_json(event): event for event in part.events}
        evidence |= part.evidence
        dependency_sets |= part.dependency_sets
    return Results(list(events.values()), evidence, dependency_sets)


def encode_dependency_sets(
    events: Iterable[Event], dependency_sets: DependencySets
) -> dict[str, Any]:
    """Return the fields that store the sets of `events`. Equal entries are stored once."""
    set_ids = {event.get("dependencies", "") for event in events} & dependency_sets.keys()
    entries: list[dict[str, Any]] = []
    indexes: dict[str, int] = {}
    indexes_by_identity: dict[tuple[str, int], int] = {}

    def add_entry(path: str, entry: Any) -> int:
        # Most equal entries are one object, and serializing each again would dominate the time.
        if (index := indexes_by_identity.get((path, id(entry)))) is None:
            index = indexes.setdefault(to_canonical_json({path: entry}), len(entries))
            indexes_by_identity[path, id(entry)] = index
            if index == len(entries):
                entries.append({path: entry})
        return index

    encoded_sets = {
        set_id: encode_indexes(list(starmap(add_entry, dependency_sets[set_id].items())))
        for set_id in sorted(set_ids)
    }
    return {"dependency_sets": encoded_sets, "dependency_entries": entries} if set_ids else {}


def _join_entries(entries: list[dict[str, Any]], indexes: Iterable[int]) -> dict[str, Any]:
    """Return the JSON of the dependency set that consists of the `entries` at `indexes`."""
    return {path: entry for index in indexes for path, entry in entries[index].items()}
