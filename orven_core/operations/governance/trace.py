"""A record's ancestors, descendants and history."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from orven_core.api.claims import Claim
from orven_core.project.project import Project
from orven_core.theory.erasure.text_matcher import extract_prose
from orven_core.theory.history_entries import HistoryEntry, describe_history
from orven_core.theory.model.history import ClaimHistory
from orven_core.theory.model.records import EventType

Edges = dict[str, dict[str, str]]
"""By record id, the relation to each adjacent record."""


@attrs.frozen
class TraceNode:
    id: str
    type: str
    kind: str | None
    text: str
    status: str | None
    reason: str | None
    author: str
    at: str


@attrs.frozen
class TraceLink:
    """A record, and its relation to `via`, the previous one on the path from the traced record."""

    record: TraceNode
    via: str
    relation: str
    """`derived` or `cited`."""
    depth: int


@attrs.frozen
class Trace:
    record: TraceNode
    rests_on: Sequence[TraceLink]
    supports: Sequence[TraceLink]
    history: Sequence[HistoryEntry]


def trace_record(project: Project, id_prefix: str) -> Trace:
    """Return the ancestors, descendants and history of the record with `id_prefix`."""
    theory = project.theory.open_theory()
    store = theory.store
    record_id = store.resolve_id(id_prefix)
    related_ids = store.find_ancestors([record_id]) | store.find_descendants([record_id])
    if store.load_records([record_id])[record_id]["type"] == "evidence":
        related_ids |= store.find_citing_claims([record_id])
    claims = {claim.id: claim for claim in theory.load_claims(sorted(related_ids))}
    histories = {history.id: history for history in store.load_histories(related_ids)}
    parents = {claim_id: _get_parents(histories[claim_id]) for claim_id in sorted(histories)}
    children: Edges = {}
    for claim_id, relations in parents.items():
        for parent_id, relation in relations.items():
            children.setdefault(parent_id, {})[claim_id] = relation
    records = store.load_records(related_ids | children.keys())
    nodes = {key: _build_node(key, record, claims.get(key)) for key, record in records.items()}
    node = nodes[record_id]
    entries = describe_history(histories[record_id]) if record_id in histories else []
    entries = entries or [HistoryEntry(node.at, node.author, "record")]
    ancestors, descendants = (_walk_edges(record_id, edges, nodes) for edges in (parents, children))
    return Trace(node, ancestors, descendants, entries)


def _get_parents(history: ClaimHistory) -> dict[str, str]:
    """Return the relation of a claim to each record that it cites or derives from."""
    run_ids = (step.event["record"] for step in history.filter_steps(EventType.OUTCOME))
    relations = dict.fromkeys([*history.list_cited_evidence(), *run_ids], "cited")
    return relations | dict.fromkeys(history.record["derived_from"], "derived")


def _walk_edges(start_id: str, edges: Edges, nodes: Mapping[str, TraceNode]) -> list[TraceLink]:
    """Return the links depth first. A record reached twice is listed twice, but expanded once."""
    links, expanded_ids = [], set()
    stack = [(start_id, "", "", 0)]
    while stack:
        record_id, relation, previous_id, depth = stack.pop()
        if depth and record_id in nodes:
            links.append(TraceLink(nodes[record_id], previous_id, relation, depth))
        if record_id not in expanded_ids:
            expanded_ids.add(record_id)
            adjacent = edges.get(record_id, {}).items()
            stack += [(*edge, record_id, depth + 1) for edge in reversed(adjacent)]
    return links


def _build_node(record_id: str, record: Mapping[str, Any], claim: Claim | None) -> TraceNode:
    status, reason = (claim.closed or claim.status, claim.reason) if claim else (None, None)
    kind, text, author = record.get("kind"), " ".join(extract_prose(record)), record["author"]
    return TraceNode(record_id, record["type"], kind, text, status, reason, author, record["at"])
