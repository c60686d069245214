"""The reasons for which `orven theory diff --fail-on` rejects a change."""

from collections.abc import Iterator, Sequence
from typing import Literal

import attrs

from orven_core.api.claims import ClaimStatus, StaleCause, Transition, Trigger
from orven_core.theory.diff import ComparedStatus, DerivedState, TheoryState
from orven_core.theory.model.claim import STALE_REMEDIES
from orven_core.theory.model.ids import abbreviate_id
from orven_core.theory.model.records import EventType
from orven_core.theory.storage.store import Store

FailureLevel = Literal["stale", "regression"]
"""`regression` allows a change to leave a claim `untested`, and `stale` does not."""

RESTORE_ACTION = "Restore the files under .orven/theory/ that the change deletes."
ADMITTED_STATUSES = (ClaimStatus.ACTIVE, ClaimStatus.STALE)


@attrs.frozen
class ChangeProblem:
    """A reason to reject a change. `id` is that of a claim or a tombstone."""

    code: str
    """One of the codes in docs/pull-requests.md."""
    id: str
    detail: str
    action: str


def find_problems(
    old: TheoryState, new: TheoryState, transitions: Sequence[Transition], level: FailureLevel
) -> Iterator[ChangeProblem]:
    """Yield the records that `new` drops, and the claims that regress from `old`."""
    if isinstance(old, DerivedState) and isinstance(new, DerivedState):
        yield from _find_missing_tombstones(old, new)
    unrefuted_ids = _find_dropped_refutations(old.store, new.store, transitions)
    for transition in transitions:
        claim_id, cause = transition.claim, transition.stale_cause
        if claim_id in unrefuted_ids:
            detail = "the change drops its refutation"
            action = f"{RESTORE_ACTION} Only a person's `orven theory attest` lifts a refutation."
            yield ChangeProblem("dropped-refutation", claim_id, detail, action)
        elif detail := _describe_deletion(transition):
            action = f"{RESTORE_ACTION} To withdraw a claim, retire or forget it."
            yield ChangeProblem("dropped-claim", claim_id, detail, action)
        elif _is_regression(old.statuses.get(claim_id), transition, level):
            code = "made-stale" if transition.to == ClaimStatus.STALE else "failing-proposal"
            action = STALE_REMEDIES[cause or StaleCause.CHANGED]
            yield ChangeProblem(code, claim_id, transition.reason, action)


def _find_missing_tombstones(old: DerivedState, new: DerivedState) -> Iterator[ChangeProblem]:
    """Yield the tombstones that `new` drops, and the records that it erases without theirs."""
    forgotten_ids = {target_id for _, target_id in new.list_tombstones()}
    dropped_ids = {key for key, target in old.list_tombstones() if target not in forgotten_ids}
    for key in sorted(dropped_ids):
        detail = f"the change drops the tombstone {abbreviate_id(key)}, and so undoes a forget"
        yield ChangeProblem("dropped-tombstone", key, detail, RESTORE_ACTION)
    # `git commit -a` after a forget commits the deletions, and leaves the tombstone untracked.
    erased_ids = {target_id for _, _, target_id in new.store.list_shared_tombstones()}
    for key in sorted(erased_ids - forgotten_ids):
        if old.has_record_file(key) and not new.has_record_file(key):
            detail = "the change deletes this forgotten record, and lacks its tombstone"
            yield ChangeProblem("dropped-claim", key, detail, "Add the tombstone to git.")


def _describe_deletion(transition: Transition) -> str:
    """Return which files of the claim were deleted, if `transition` implies that any were."""
    if transition.to is None:
        return "the change deletes its files, and adds no tombstone"
    if transition.to == ClaimStatus.PROPOSED and transition.from_ in ADMITTED_STATUSES:
        return "the change deletes the log file that admitted it"
    return ""


def _is_regression(old: ComparedStatus | None, transition: Transition, level: FailureLevel) -> bool:
    old_cause = old.stale_cause if old else None
    if transition.stale_cause == StaleCause.FAILING:
        return old_cause != StaleCause.FAILING
    if transition.to != ClaimStatus.STALE or transition.closed:
        return False
    if transition.stale_cause == StaleCause.UNTESTED and level == "regression":
        return False
    # A base may lack only the results of a test run, so `untested` counts as active there.
    was_stale = old and old.status == ClaimStatus.STALE and not old.closed
    is_expired = transition.trigger == Trigger.ATTESTATION_EXPIRED
    return (old_cause == StaleCause.UNTESTED or not was_stale) and not is_expired


def _find_dropped_refutations(
    old_store: Store, new_store: Store, transitions: Sequence[Transition]
) -> set[str]:
    """Return the claims that are no longer refuted because a refutation left the log.

    A person who lifts a refutation leaves it in the log.
    """
    claim_ids = {item.claim for item in transitions if item.from_ == ClaimStatus.REFUTED != item.to}

    def load_refutations(store: Store) -> set[tuple[str, str, str]]:
        return {
            (history.id, step.author, step.at)
            for history in store.load_histories(claim_ids)
            for step in history.filter_steps(EventType.REFUTE)
        }

    old_refutations, new_refutations = load_refutations(old_store), load_refutations(new_store)
    # An anchor has no log of its own, so a claim without any refutation has also lost one.
    dropped_ids = claim_ids - {claim_id for claim_id, _, _ in new_refutations}
    return dropped_ids | {claim_id for claim_id, _, _ in old_refutations - new_refutations}
