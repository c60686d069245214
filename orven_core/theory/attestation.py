"""Who may affirm, refute or retire a claim, and the event that records an affirmation."""

from collections.abc import Sequence
from typing import cast

from orven_core.api.claims import ClaimStatus
from orven_core.api.errors import OrvenError
from orven_core.api.symbols import Symbol
from orven_core.theory.baselines import build_baseline
from orven_core.theory.model.authorization import require_authority, require_human
from orven_core.theory.model.history import replace_tests
from orven_core.theory.model.ids import abbreviate_id
from orven_core.theory.model.records import Event, EventType
from orven_core.theory.status.claim_context import ClaimContext
from orven_core.theory.status.evaluator import Evaluation
from orven_core.theory.theory import Theory

VERDICTS = (EventType.AFFIRM, EventType.REFUTE, EventType.RETIRE)


def authorize_verdict(
    principal: str, verdict: str, evaluation: Evaluation, *, has_duration: bool
) -> None:
    """Raise unless `principal` may give `verdict` on the claim of `evaluation`."""
    claim = evaluation.result.claim
    is_refuted = claim.status == ClaimStatus.REFUTED
    if verdict == EventType.REFUTE:
        require_human(principal, "refute a claim")
    elif verdict == EventType.RETIRE and is_refuted:
        require_human(principal, "retire a refuted claim")
    elif verdict == EventType.RETIRE:
        require_authority(principal, claim.author, "retire")
    else:
        if is_refuted:
            require_human(principal, "lift a refutation")
        if has_duration:
            require_human(principal, "attest a claim for a duration")
        if claim.closed in ("superseded", "expired"):
            message = f"{abbreviate_id(claim.id)} is closed: {claim.reason}"
            raise OrvenError("closed", message, "Propose it as a new claim.")
        if retirement := evaluation.context.history.get_closure():
            require_authority(principal, retirement.author, "reopen")


def build_affirmation(
    theory: Theory, context: ClaimContext, symbols: Sequence[Symbol], test_names: Sequence[str]
) -> Event:
    """Return the event that makes the current code the baseline of the claim of `context`.

    `symbols` and `test_names`, unless empty, replace the claim's subjects and tests.
    """
    if not symbols and (problem := context.find_unavailable_subject()):
        trigger, reason = problem
        hint = "Fix the code, give the claim new subjects with --subject, or --retire it."
        raise OrvenError(trigger, f"the claim cannot be affirmed: {reason}", hint)
    symbols = symbols or list(filter(None, (match.location.symbol for match in context.matches)))
    history, subjects = context.history, theory.evaluation_context.describe_symbols(symbols)
    conditions = history.get_conditions()
    if test_names:
        conditions = replace_tests(conditions, test_names)
    baseline = build_baseline(theory, history, symbols, subjects, conditions)
    return cast("Event", {"type": EventType.AFFIRM, "claim": history.id, **baseline})
