"""Which claims have become stale since a conversation's hooks last observed them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from orven_core.api.claims import ClaimStatus, StaleCause, Trigger

if TYPE_CHECKING:
    from orven_core.context.hook_state import HookState
    from orven_core.theory.model.claim import ClaimSummary
    from orven_core.theory.model.history import ClaimHistory
    from orven_core.theory.storage.store import Store

NOT_STALE, UNTESTED, STALE = range(3)
"""The severities. A claim is newly stale if its severity has risen."""


def find_newly_stale(
    store: Store, state: HookState, claims: Sequence[ClaimSummary]
) -> list[ClaimSummary]:
    """Record the severities of `claims` in `state`, and return the claims whose severity rose.

    The previous one is that last observed by a hook or recorded in the store, whichever is later.
    """
    severities = {claim.id: _get_severity(claim) for claim in claims}
    log_heads = store.find_log_heads(severities)
    versions = {claim_id: " ".join(sorted(log_heads.get(claim_id, ()))) for claim_id in severities}
    previous = state.replace_observations(versions, severities)
    unobserved = (claim for claim in claims if severities[claim.id] and claim.id not in previous)
    recorded_ids = [claim.id for claim in unobserved if ClaimStatus.STALE in claim.recorded.split()]
    for history in store.load_histories(recorded_ids):
        previous[history.id] = _get_recorded_severity(history)
    return [claim for claim in claims if severities[claim.id] > previous.get(claim.id, NOT_STALE)]


def _get_severity(claim: ClaimSummary) -> int:
    if claim.closed or claim.status != ClaimStatus.STALE:
        return NOT_STALE
    return UNTESTED if claim.stale_cause == StaleCause.UNTESTED else STALE


def _get_recorded_severity(history: ClaimHistory) -> int:
    """Return the severity of the last transition of a claim that is recorded as stale."""
    triggers = [step.event["trigger"] for step in history.filter_steps("transition")]
    return UNTESTED if triggers[-1:] == [Trigger.UNTESTED] else STALE
