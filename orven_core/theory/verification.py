"""Verification: admitting proposed claims, and recording status transitions and subject moves."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from orven_core.api.claims import ClaimStatus, StaleCause, Transition, Trigger
from orven_core.common.batches import iter_batches
from orven_core.theory.adoption import iter_adoption_events
from orven_core.theory.model.claim import ClaimSummary, StatusResult
from orven_core.theory.model.records import Event, EventType
from orven_core.theory.status.status_propagation import (
    block_claim,
    find_root_causes,
    to_blocked_status,
)
from orven_core.theory.storage.result_writer import ResultWriter
from orven_core.theory.storage.results import Results
from orven_core.theory.theory import Theory


def verify_claims(
    theory: Theory,
    author: str,
    claim_ids: Collection[str] | None = None,
    previous_statuses: Mapping[str, str] | None = None,
    is_run: bool = False,
) -> list[Transition]:
    """Verify `claim_ids` and their descendants, or all claims, and return the transitions.

    The caller holds the write lock. `previous_statuses` are those from before the write that
    prompted this call, whether or not they were recorded. If that write `is_run` of tests, the
    working tree gains no file but the run's result file.
    """
    store, previous_statuses = theory.store, previous_statuses or {}
    scope = None if claim_ids is None else store.find_descendants(claim_ids)
    updates = _find_updates(theory, scope, previous_statuses)
    if store.refresh_claim_files(updates):
        updates = _find_updates(theory, scope, previous_statuses)
    admitted_ids = {claim_id for claim_id, update in updates.items() if _is_admitted(*update)}
    shared_summaries = _evaluate_committed_results(theory, updates)
    reviewable_ids = admitted_ids | store.find_claims_in_files(
        store.written_paths if is_run else ()
    )
    events: dict[str, list[Event]] = defaultdict(list)
    transitions, local_events, passing_ids = [], [], set()
    for result in theory.iter_results(sorted(updates), admitted_ids):
        claim_id = result.claim.id
        summary, status = updates[claim_id]
        if result.passes:
            passing_ids.add(claim_id)
        old_statuses = [previous_statuses.get(claim_id, status)]
        if claim_id in admitted_ids:
            admission = Event(type=EventType.ADMIT, claim=claim_id, code=result.fingerprints)
            events[claim_id].append(admission)
            old_statuses.append(summary.status)
            claim = result.claim._replace(status=ClaimStatus.ACTIVE, reason=None)
            result = result._replace(claim=claim)
        if old_status := _find_other_status([*old_statuses, *summary.recorded.split()], status):
            transitions.append(build_transition(old_status, result))
            shared_status = _get_shared_old_status(
                old_status, result, shared_summaries.get(claim_id)
            )
            if shared_status and (claim_id in reviewable_ids or not is_run):
                events[claim_id].append(_build_transition_event(shared_status, result))
            else:
                local_events.append(_build_transition_event(old_status, result))
    writer = ResultWriter(store, author)
    writer.add_local_transitions(local_events)
    moved_ids = [summary.id for summary, _ in updates.values() if summary.moved and not is_run]
    for event in _iter_move_events(theory, moved_ids):
        events[event["claim"]].append(event)
    # An edit that tests passed on goes into their result file, so repeating it adds no file.
    run_ids = set(events) if is_run else passing_ids.intersection(moved_ids, events)
    shared_ids = sorted(run_ids - store.filter_local(run_ids))
    run_events = [event for claim_id in shared_ids for event in events.pop(claim_id)]
    writer.add_reviewable_results(Results(run_events, {}, {}))
    # A log file is read whole, so keep each small. The events of different claims are independent.
    for batch in iter_batches(sorted(events)):
        batch_events = [event for claim_id in batch for event in events.pop(claim_id)]
        store.add_files(author, events=batch_events)
    store.add_files(author, events=list(iter_adoption_events(theory, moved_ids)))
    store.sync_cache()
    return transitions


def build_transition(old_status: str | None, result: StatusResult) -> Transition:
    claim = result.claim
    reason = claim.reason or _explain_active_status(result)
    return Transition(
        claim.id,
        old_status,
        claim.status,
        claim.trigger,
        reason,
        claim.statement,
        claim.closed,
        claim.stale_cause,
    )


def _explain_active_status(result: StatusResult) -> str:
    if result.passes:
        return f"{', '.join(result.passes)} passed on this code"
    if result.claim.trigger in (Trigger.AFFIRMED, Trigger.ATTESTED):
        return "it was affirmed for this code"
    return "its conditions hold"


def _find_updates(
    theory: Theory, scope: Collection[str] | None, previous_statuses: Mapping[str, str]
) -> dict[str, tuple[ClaimSummary, str]]:
    """Return the summary and the new status of each claim in `scope` that needs an event."""
    summaries = theory.load_direct_summaries(scope)
    scope = summaries if scope is None else scope
    causes = find_root_causes(summaries, scope)
    updates = {}
    for claim_id, summary in summaries.items():
        status = ClaimStatus.ACTIVE if summary.admissible else summary.status
        status = to_blocked_status(summary.status) if claim_id in causes else status
        is_changed = status != summary.recorded or status != previous_statuses.get(claim_id, status)
        is_moved = summary.moved and not summary.closed
        if claim_id in scope and (is_changed or is_moved or _is_admitted(summary, status)):
            updates[claim_id] = summary, status
    cause_ids = {claim_id: causes.get(claim_id, claim_id) for claim_id in updates}
    unknown_ids = {
        key for key in cause_ids.values() if summaries[key].stale_cause == StaleCause.UNKNOWN
    }
    # A partial checkout cannot tell the status, so it must not record one.
    unavailable_ids = {
        result.claim.id
        for result in theory.iter_results(sorted(unknown_ids))
        if result.claim.trigger == Trigger.CONTENT_UNAVAILABLE
    }
    return {key: update for key, update in updates.items() if cause_ids[key] not in unavailable_ids}


def _evaluate_committed_results(
    theory: Theory, claim_ids: Collection[str]
) -> dict[str, ClaimSummary]:
    """Return the summaries in a fresh clone of those of `claim_ids` that may differ there."""
    store = theory.store
    affected_ids = store.filter_with_uncommitted_results(store.find_ancestors(claim_ids))
    affected_ids = store.find_descendants(affected_ids).intersection(claim_ids)
    if not affected_ids:
        return {}
    with store.exclude_uncommitted_results():
        batches = theory.evaluate_claims(store.find_ancestors(affected_ids))
        summaries = {item.summary.id: item.summary for batch in batches for item in batch}
    admitted_ids = {summary.id for summary in summaries.values() if summary.admissible}
    causes = find_root_causes(summaries, admitted_ids)
    for claim_id in admitted_ids - causes.keys():
        summaries[claim_id] = summaries[claim_id]._replace(status=ClaimStatus.ACTIVE)
    return summaries | {key: block_claim(summaries[key], summaries[causes[key]]) for key in causes}


def _get_shared_old_status(
    old_status: str, result: StatusResult, shared: ClaimSummary | None
) -> str | None:
    """Return the `was` of the transition to commit for `result`, or None to commit none.

    `shared` is the claim in a fresh clone, or None if that has the same history.
    """
    claim = result.claim
    if claim.stale_cause == StaleCause.UNTESTED:
        return None
    if shared is None:
        return old_status
    is_same = (shared.status, shared.stale_cause) == (claim.status, claim.stale_cause)
    return _find_other_status(shared.recorded.split(), claim.status) if is_same else None


def _find_other_status(statuses: Iterable[str], status: str) -> str | None:
    return next((value for value in statuses if value != status), None)


def _is_admitted(summary: ClaimSummary, new_status: str) -> bool:
    return summary.admissible and new_status == ClaimStatus.ACTIVE


def _build_transition_event(old_status: str, result: StatusResult) -> Event:
    return Event(
        type=EventType.TRANSITION,
        claim=result.claim.id,
        was=old_status,
        status=result.claim.status,
        trigger=result.claim.trigger,
        code=result.fingerprints,
    )


def _iter_move_events(theory: Theory, claim_ids: Collection[str]) -> Iterator[Event]:
    for batch in theory.evaluate_claims(claim_ids):
        contexts = [evaluation.context for evaluation in batch]
        symbols = (
            match.location.symbol for item in contexts for match in item.list_moved_matches()
        )
        subjects = theory.evaluation_context.describe_symbols(filter(None, symbols))
        for context in contexts:
            if moved := context.describe_moves(subjects):
                yield Event(type=EventType.MOVE, claim=context.history.id, moved=moved)
