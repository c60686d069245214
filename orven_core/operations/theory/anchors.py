"""Anchors: snapshots of every claim's status, for a later diff."""

from collections.abc import Sequence
from functools import cache

import attrs

from orven_core.operations.theory.store_warnings import get_write_warnings
from orven_core.operations.theory.verify import write_and_verify
from orven_core.project.project import Project
from orven_core.theory.model.records import AnchoredStatus
from orven_core.theory.storage.format import serialize_record


@attrs.frozen
class Anchor:
    id: str
    commit: str | None
    claims: int
    warnings: Sequence[str]


def create_anchor(project: Project) -> Anchor:
    """Store the current status of every shared claim."""
    commit = repository.resolve_commit() if (repository := project.open_repository()) else None
    with project.theory.open_write_transaction() as theory:
        results = theory.iter_results([summary.id for summary in theory.list_summaries()])
        intern_status = cache(AnchoredStatus)  # Most claims have the same entry.
        statuses = {
            claim.id: intern_status(status=claim.status, closed=claim.closed, trigger=claim.trigger)
            for claim in (result.claim for result in results)
            if not claim.local
        }
        # Anchors are ordered by sequence number, since clocks may disagree.
        sequence = 1 + max((number for _, number, _ in theory.store.list_anchors()), default=0)
        statuses = dict(sorted(statuses.items()))
        fields = {"commit": commit, "sequence": sequence, "statuses": statuses}
        record = serialize_record("anchor", project.request.principal, fields, local=False)
        (anchor_id,), _ = write_and_verify(project, theory, [record], [], ())
    return Anchor(anchor_id, commit, len(statuses), get_write_warnings(project, theory.store))
