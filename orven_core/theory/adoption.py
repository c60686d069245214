"""The events by which claims adopt the current fingerprint encoding. `history` applies them."""

from collections.abc import Collection, Iterator

from orven_core.api.errors import InvalidArgumentError
from orven_core.theory.model.history import adopt_fingerprint, extract_fingerprints
from orven_core.theory.model.records import Event, EventType
from orven_core.theory.status.adoption import can_adopt_encoding
from orven_core.theory.status.claim_context import ClaimContext
from orven_core.theory.status.evaluator import compute_baselines
from orven_core.theory.theory import Theory


def iter_adoption_events(theory: Theory, claim_ids: Collection[str]) -> Iterator[Event]:
    """Yield an event for each of `claim_ids` that has an older encoding and is unchanged."""
    for batch in theory.evaluate_claims(claim_ids):
        for context in (evaluation.context for evaluation in batch):
            if can_adopt_encoding(context):
                fingerprints = filter(None, (item.location.fingerprint for item in context.matches))
                yield Event(
                    type=EventType.ADOPT,
                    claim=context.history.id,
                    code=extract_fingerprints(item.subject.to_json() for item in context.matches),
                    fingerprints=[fingerprint.to_json() for fingerprint in fingerprints],
                    baselines=_compute_adopted_baselines(theory, context),
                )


def _compute_adopted_baselines(theory: Theory, context: ClaimContext) -> dict[str, dict[str, str]]:
    """Return the current values of those checker baselines that are unchanged fingerprints."""
    stored = context.claim_baseline.checker_baselines
    baselines: dict[str, dict[str, str]] = {}
    for condition in context.history.get_conditions() if stored else ():
        try:
            baselines |= compute_baselines(context, [condition], theory.get_checker)
        except InvalidArgumentError:
            continue  # Its checker fails or is not installed, so its baseline stays as it is.
    return {
        condition_hash: {
            key: value
            for key, old_value in stored[condition_hash].items()
            if (value := adopt_fingerprint(old_value, values.get(key, ""))) != old_value
        }
        for condition_hash, values in baselines.items()
        if condition_hash in stored
    }
