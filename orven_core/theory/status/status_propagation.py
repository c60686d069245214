"""Propagation along `derived_from`: a claim is active only while all of its ancestors are."""

from collections.abc import Container, Mapping
from graphlib import TopologicalSorter
from typing import TypeVar

from orven_core.api.claims import Claim, ClaimStatus, StaleCause, Trigger
from orven_core.theory.model.claim import CAUSE_RANKS, ClaimSummary, StatusResult
from orven_core.theory.model.ids import abbreviate_id

AnyClaim = TypeVar("AnyClaim", Claim, ClaimSummary)


def find_root_causes(
    summaries: Mapping[str, ClaimSummary], admitted_ids: Container[str] = ()
) -> dict[str, str]:
    """Map each claim that an ancestor makes inactive, or stale for a worse cause, to that ancestor.

    `summaries` have statuses from before propagation, and include all ancestors. An admissible
    claim in `admitted_ids` counts as active.
    """

    def get_rank(claim_id: str) -> int:
        claim = summaries[claim_id]
        is_admitted = claim.admissible and claim.id in admitted_ids
        is_active = claim.status == ClaimStatus.ACTIVE or is_admitted
        return CAUSE_RANKS[None if is_active else get_inherited_cause(claim)]

    parent_ids = {
        summary.id: [parent_id for parent_id in summary.parents.split() if parent_id in summaries]
        for summary in summaries.values()
        if summary.parents
        and (summary.status == ClaimStatus.ACTIVE or summary.admissible or summary.stale_cause)
    }
    causes: dict[str, str] = {}
    for claim_id in TopologicalSorter(parent_ids).static_order():
        root_ids = (causes.get(parent_id, parent_id) for parent_id in parent_ids.get(claim_id, ()))
        root_id = min(root_ids, key=get_rank, default=None)
        if root_id and get_rank(root_id) < CAUSE_RANKS[summaries[claim_id].stale_cause]:
            causes[claim_id] = root_id
    return causes


def get_inherited_cause(ancestor: Claim | ClaimSummary) -> StaleCause:
    """Return the stale cause of a claim that derives from the inactive `ancestor`."""
    if ancestor.stale_cause:
        return StaleCause(ancestor.stale_cause)
    is_withdrawn = ancestor.closed or ancestor.status == ClaimStatus.REFUTED
    return StaleCause.CHANGED if is_withdrawn else StaleCause.UNKNOWN


def block_claim(claim: AnyClaim, ancestor: Claim | ClaimSummary) -> AnyClaim:
    """Return `claim` with the status and stale cause that the inactive `ancestor` gives it."""
    status = ClaimStatus(to_blocked_status(claim.status))
    cause = get_inherited_cause(ancestor) if status == ClaimStatus.STALE else None
    return claim._replace(status=status, stale_cause=cause)


def apply_root_cause(result: StatusResult, ancestor: Claim) -> StatusResult:
    """Return `result` with the status and reason that the inactive `ancestor` gives it."""
    state = ancestor.closed or ancestor.status
    reason = f"it rests on {abbreviate_id(ancestor.id)}, which is {state}: {ancestor.reason}"
    claim = block_claim(result.claim, ancestor)
    return result._replace(claim=claim._replace(reason=reason, trigger=Trigger.PREMISE_LOST))


def to_blocked_status(status: str) -> str:
    """Return what `status` becomes when an ancestor of the claim is inactive."""
    return ClaimStatus.STALE if status == ClaimStatus.ACTIVE else status
