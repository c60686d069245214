"""The state of the code that a proposal or an affirmation records."""

from collections.abc import Mapping, Sequence
from typing import Any

from orven_core.api.symbols import Symbol
from orven_core.code.identity.subjects import Subject
from orven_core.theory.model.history import ClaimHistory
from orven_core.theory.status.claim_matching import build_claim_context
from orven_core.theory.status.evaluator import compute_baselines
from orven_core.theory.theory import Theory


def build_baseline(
    theory: Theory,
    history: ClaimHistory,
    symbols: Sequence[Symbol],
    subjects: Mapping[str, Subject],
    conditions: Sequence[str],
) -> dict[str, Any]:
    """Return the fields that bind the claim of `history`, with `conditions`, to `symbols`.

    `subjects` is the result of `EvaluationContext.describe_symbols` for them.
    """
    context = build_claim_context(theory.evaluation_context, history, symbols, subjects, conditions)
    return {
        "subjects": [match.subject.to_json() for match in context.matches],
        "baselines": compute_baselines(context, conditions, theory.get_checker),
    }
