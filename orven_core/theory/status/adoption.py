"""Whether a claim can replace its stored fingerprints with those of the current encoding."""

from orven_core.theory.status.claim_context import ClaimContext


def can_adopt_encoding(context: ClaimContext) -> bool:
    """Return whether a subject in `context` has an older encoding, and all are unchanged."""
    is_outdated = any(
        (current := match.location.fingerprint) and current.plain
        for match in context.matches
        if not match.subject.fingerprint.plain
    )
    is_changed = any(match.changed for match in context.matches)
    return is_outdated and not is_changed and not context.find_subject_problem()
