"""The tests whose pass would restore or admit a claim."""

from collections.abc import Collection
from graphlib import TopologicalSorter

from orven_core.api.checkers import Checker, ClaimView, Finding
from orven_core.api.claims import ClaimStatus
from orven_core.theory.model.claim import needs_review
from orven_core.theory.model.history import extract_test_names
from orven_core.theory.status.evaluator import evaluate_claim
from orven_core.theory.theory import Theory


class _PassingTestChecker(Checker):
    name = "test"
    pure = True

    def check(self, claim: ClaimView, argument: str) -> Finding:
        return Finding("holds")


def list_stale_tests(theory: Theory, claim_ids: Collection[str] | None = None) -> list[str]:
    """Return the test names that `claim_ids`, by default all claims, or their premises wait for.

    A claim that would stay inactive after a pass, because of itself or a premise, adds none.
    """
    summaries = theory.load_direct_summaries(claim_ids)
    waiting_ids = {claim.id for claim in summaries.values() if needs_review(claim)}
    names_by_claim = _find_awaited_tests(
        theory, waiting_ids & set(theory.store.list_claims_with_tests())
    )
    premise_ids = {
        claim.id: summaries.keys() & claim.parents.split() for claim in summaries.values()
    }
    restorable_ids: set[str] = set()
    for claim_id in TopologicalSorter(premise_ids).static_order():
        claim = summaries[claim_id]
        holds = claim.status == ClaimStatus.ACTIVE or claim.admissible
        if (holds or claim_id in names_by_claim) and premise_ids[claim_id] <= restorable_ids:
            restorable_ids.add(claim_id)
    return sorted(
        {name for claim_id in restorable_ids for name in names_by_claim.get(claim_id, ())}
    )


def _find_awaited_tests(theory: Theory, claim_ids: Collection[str]) -> dict[str, list[str]]:
    """Return the tests without a pass of each of `claim_ids` whose other conditions hold."""
    passing_checker, names_by_claim = _PassingTestChecker(), {}

    def get_checker(name: str) -> Checker:
        return passing_checker if name == passing_checker.name else theory.get_checker(name)

    for batch in theory.iter_claim_contexts(claim_ids):
        for contexts in batch:
            evaluation = evaluate_claim(contexts, get_checker)
            summary, context = evaluation.summary, evaluation.context
            if summary.status == ClaimStatus.ACTIVE or summary.admissible:
                names = extract_test_names(evaluation.result.claim.conditions)
                names_by_claim[summary.id] = [
                    name for name in names if context.test(name) != "passed"
                ]
    return names_by_claim
