"""Verification of claims: as an operation, and as the last step of a write."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

import attrs

from orven_core.api.claims import Claim, ClaimStatus, StaleCause, Transition
from orven_core.operations.theory.store_warnings import get_read_warnings, get_write_warnings
from orven_core.operations.theory.unmatched_tests import get_unmatched_test_warnings
from orven_core.project.project import Project
from orven_core.theory import verification
from orven_core.theory.model.claim import count_causes
from orven_core.theory.model.history import extract_test_names
from orven_core.theory.model.records import Event
from orven_core.theory.storage.format import SerializedRecord
from orven_core.theory.storage.transaction import is_erasure_unfinished
from orven_core.theory.theory import Theory


@attrs.frozen
class VerifyResult:
    transitions: Sequence[Transition] = ()
    stale: int = 0
    """The number of open claims that are stale, including those that already were."""
    proposed: int = 0
    warnings: Sequence[str] = ()
    stale_causes: Mapping[str, int] = attrs.field(factory=dict)
    """The number of stale claims for each cause that occurs, the most severe first."""
    failing_proposals: int = 0
    """The number of proposed claims whose test fails."""


@attrs.frozen
class WrittenClaims:
    """Claims as they are after a write."""

    claims: Sequence[Claim]
    warnings: Sequence[str] = ()


def verify_theory(project: Project) -> VerifyResult:
    """Admit the proposals that hold, and record changes of status and moved subjects."""
    request = project.request
    request.require_writable()
    if not project.paths.has_store() and not is_erasure_unfinished(project.root):
        return VerifyResult()
    with project.theory.open_write_transaction() as theory:
        verify_all = partial(verification.verify_claims, theory, request.principal)
        transitions = request.effects.run_once(verify_all)
        summaries = [summary for summary in theory.list_summaries() if not summary.closed]
    warnings = get_read_warnings(theory.store) + get_write_warnings(project, theory.store)
    stale = [summary for summary in summaries if summary.status == ClaimStatus.STALE]
    proposed = [summary for summary in summaries if summary.status == ClaimStatus.PROPOSED]
    failing_count = sum(summary.stale_cause == StaleCause.FAILING for summary in proposed)
    return VerifyResult(
        transitions, len(stale), len(proposed), warnings, count_causes(stale), failing_count
    )


def get_affected_statuses(theory: Theory, claim_ids: Collection[str]) -> Mapping[str, str]:
    """Return the statuses of `claim_ids` and their descendants, to compare after a write."""
    affected_ids = theory.store.find_descendants(claim_ids)
    summaries = theory.list_summaries(affected_ids)
    return {summary.id: summary.status for summary in summaries if summary.id in affected_ids}


def write_and_verify(
    project: Project,
    theory: Theory,
    records: Sequence[SerializedRecord],
    events: Sequence[Event],
    claim_ids: Collection[str],
) -> tuple[list[str], list[Transition]]:
    """Store `records` and `events`, and verify `claim_ids`. See `call_and_verify`."""

    def write_files() -> list[str]:
        theory.store.add_files(project.request.principal, records, events)
        return [record.id for record in records]

    return call_and_verify(project, theory, write_files, events, claim_ids)


def call_and_verify(
    project: Project,
    theory: Theory,
    write_files: Callable[[], list[str]],
    events: Sequence[Event],
    claim_ids: Collection[str],
    *,
    is_run: bool = False,
) -> tuple[list[str], list[Transition]]:
    """Call `write_files`, which stores `events`, and verify `claim_ids`. A retry repeats neither.

    Return the ids of the stored records, and the transitions.
    """
    author, run_once = project.request.principal, project.request.effects.run_once
    changed_ids = {event["claim"] for event in events}
    old_statuses = run_once(partial(get_affected_statuses, theory, changed_ids))
    record_ids = run_once(write_files)
    theory.store.sync_cache()
    verify = partial(verification.verify_claims, theory, author, claim_ids, old_statuses, is_run)
    return record_ids, run_once(verify)


def load_written_claims(project: Project, theory: Theory, ids: Sequence[str]) -> WrittenClaims:
    """Return the claims `ids`, with warnings about ignored files and unmatched test names."""
    claims = theory.load_claims(ids)
    warnings = get_write_warnings(project, theory.store)
    if names := {name for claim in claims for name in extract_test_names(claim.conditions)}:
        warnings += get_unmatched_test_warnings(project, names)
    return WrittenClaims(claims, warnings)
