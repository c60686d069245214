"""A ranked briefing of the claims that are relevant to a query or a part of the code."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from itertools import accumulate

import attrs

from orven_core.api.claims import CLAIM_KINDS, Claim, ClaimStatus, StaleCause
from orven_core.api.errors import InvalidArgumentError
from orven_core.code.codebase import Codebase
from orven_core.code.globs import compile_subject_filter
from orven_core.code.search.text_ranking import score_texts
from orven_core.common.token_count import BYTES_PER_TOKEN
from orven_core.operations.theory.arguments import validate_choice
from orven_core.operations.theory.store_warnings import get_read_warnings
from orven_core.project.project import Project
from orven_core.theory.model.claim import CAUSE_RANKS, STATUSES, ClaimSummary

DEFAULT_BUDGET = 4000
CLAIM_OVERHEAD_BYTES = 60
"""The size of a claim's id, kind, status and confidence in the text output."""
MIN_ID_PREFIX_LENGTH = 6
KIND_RANKS = dict.fromkeys(CLAIM_KINDS, 3) | {"invariant": 0, "decision": 1, "intent": 2}
URGENCY_RANKS = CAUSE_RANKS | {StaleCause.UNTESTED: CAUSE_RANKS[None]}

Match = tuple[float, ClaimSummary]
"""A claim with its score for a query."""


@attrs.frozen
class Briefing:
    claims: Sequence[Claim]
    omitted: int
    generated_at: str
    warnings: Sequence[str]
    untested_count: int = 0
    """How many of the matching claims, shown or not, only need a test run."""


def recall_claims(
    project: Project,
    query: str | None = None,
    scope: str | None = None,
    kind: str | None = None,
    status: str | None = None,
    budget: int = DEFAULT_BUDGET,
) -> Briefing:
    """Return the best claims that fit in `budget` tokens, where 0 is no limit.

    Without `status`, they are the open claims that are active or stale.
    """
    if budget < 0:
        raise InvalidArgumentError(f"budget must be 0 or more, got {budget}", "0 is no limit.")
    theory = project.theory.open_theory()
    is_selected = _build_filter(theory.codebase, scope, kind, status)
    limit = budget * BYTES_PER_TOKEN // CLAIM_OVERHEAD_BYTES + 1 if budget else None
    # A record that was edited in place is noticed only once its claim is chosen, so choose twice.
    for _ in range(2):
        summaries = list(filter(is_selected, theory.list_summaries()))
        matches = _match_summaries(summaries, (query or "").strip())
        summaries = _rank_matches(matches, limit)
        sizes = (len(summary.statement) + len(summary.selectors) for summary in summaries)
        claim_ids = [summary.id for summary in summaries[: _count_within_budget(sizes, budget)]]
        if not theory.store.refresh_claim_files(claim_ids):
            break
    claims = [result.claim for result in theory.iter_results(claim_ids)]
    claims = claims[: _count_within_budget(map(_measure_text, claims), budget)]
    now = datetime.fromtimestamp(theory.now, UTC).isoformat(timespec="seconds")
    untested_count = sum(summary.stale_cause == StaleCause.UNTESTED for _, summary in matches)
    warnings = get_read_warnings(theory.store)
    return Briefing(claims, len(matches) - len(claims), now, warnings, untested_count)


def _match_summaries(summaries: list[ClaimSummary], query: str) -> list[Match]:
    """Return the `summaries` that match `query`. All match an empty one."""
    scores = _score_summaries(summaries, query) if query else [1.0] * len(summaries)
    return [match for match in zip(scores, summaries, strict=True) if match[0]]


def _rank_matches(matches: Iterable[Match], limit: int | None) -> list[ClaimSummary]:
    """Return the best `limit` of `matches`. Of equal scores, a claim that needs action is first."""
    entries = (
        (
            -score,
            URGENCY_RANKS[summary.stale_cause],
            KIND_RANKS[summary.kind],
            -summary.confidence,
            summary.selectors,
            summary,
        )
        for score, summary in matches
    )
    best_entries = sorted(entries) if limit is None else heapq.nsmallest(limit, entries)
    return [summary for *_, summary in best_entries]


def _score_summaries(summaries: Sequence[ClaimSummary], query: str) -> list[float]:
    id_scores = [float(summary.id.startswith(query)) for summary in summaries]
    if len(query) >= MIN_ID_PREFIX_LENGTH and any(id_scores):
        return id_scores
    texts = [f"{summary.statement}\n{summary.selectors}" for summary in summaries]
    return score_texts(query, texts)


def _build_filter(
    codebase: Codebase, scope: str | None, kind: str | None, status: str | None
) -> Callable[[ClaimSummary], bool]:
    kinds = {validate_choice("kind of claim", kind, CLAIM_KINDS)} if kind else set(CLAIM_KINDS)
    statuses: set[str] = {ClaimStatus.ACTIVE, ClaimStatus.STALE}
    if status:
        statuses = {validate_choice("status", status, (*STATUSES, "all"))}
    is_in_scope = compile_subject_filter(codebase, scope or "")
    return lambda summary: (
        summary.kind in kinds
        and (status == "all" or (summary.status in statuses and not summary.closed))
        and (not scope or any(map(is_in_scope, summary.subjects)))
    )


def _measure_text(claim: Claim) -> int:
    selectors = (subject.name for subject in claim.subjects)
    return len(", ".join([claim.statement, claim.reason or "", *selectors]).encode())


def _count_within_budget(text_sizes: Iterable[int], budget: int) -> int | None:
    """Return how many of the first claims fit in `budget` tokens, or None if all do."""
    totals = accumulate(CLAIM_OVERHEAD_BYTES + size for size in text_sizes) if budget else ()
    max_bytes = budget * BYTES_PER_TOKEN
    return next((count for count, total in enumerate(totals) if total > max_bytes), None)
