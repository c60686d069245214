"""Claims and transitions as lines of text. Statements are untrusted, so they are quoted."""

import json
from collections.abc import Iterable, Mapping

from orven_core.api.claims import Claim, ClaimStatus, Transition
from orven_core.render.text import format_count, to_single_line
from orven_core.theory.model.claim import RESTORING_COMMAND
from orven_core.theory.model.ids import abbreviate_id

MAX_REASON_LENGTH = 400


def format_claim_line(claim: Claim) -> str:
    """Return `claim` as one line without its subjects, to show next to their code."""
    reason = f" ({to_single_line(claim.reason, MAX_REASON_LENGTH)})" if claim.reason else ""
    return _format_heading(claim) + reason


def format_claim_lines(claims: Iterable[Claim]) -> list[str]:
    """Return lines for each of `claims`, its subjects, and the reason if it is not active."""
    lines = []
    for claim in claims:
        names = (entry.selector or f"{entry.recorded_as} (missing)" for entry in claim.subjects)
        lines += [_format_heading(claim), f"  on {to_single_line(', '.join(names))}"]
        if claim.reason:
            lines.append(f"  {to_single_line(claim.reason, MAX_REASON_LENGTH)}")
    return lines


def format_transition_lines(transitions: Iterable[Transition]) -> list[str]:
    lines = []
    for change in transitions:
        statuses = f"{change.from_ or 'new'} → {change.closed or change.to or 'gone'}"
        statuses += _format_cause(change)
        statement = change.statement and f" {quote_text(to_single_line(change.statement, 100))}"
        lines.append(f"{abbreviate_id(change.claim)} {statuses}{statement}")
        lines.append(f"  {to_single_line(f'{change.trigger}: {change.reason}', MAX_REASON_LENGTH)}")
    return lines


def format_cause_counts(counts: Mapping[str, int]) -> str:
    """Return the `counts` by stale cause in parentheses after a space, or "" if there are none."""
    return (
        f" ({', '.join(f'{count:,} {cause}' for cause, count in counts.items())})" if counts else ""
    )


def format_untested_summary(claim_count: int) -> str:
    return (
        f"{format_count(claim_count, 'claim')} untested, since other code that their tests run has "
        f"changed. `{RESTORING_COMMAND}` restores those whose tests pass."
    )


def format_kind(claim: Claim) -> str:
    return f"local {claim.kind}" if claim.local else claim.kind


def quote_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _format_heading(claim: Claim) -> str:
    status = claim.closed or claim.status
    confidence = f" {claim.confidence:.2f}" if status == ClaimStatus.ACTIVE else ""
    label = f"{abbreviate_id(claim.id)} {format_kind(claim)}, {status}{confidence}"
    return f"[{label}{_format_cause(claim)}] {quote_text(claim.statement)}"


def _format_cause(claim: Claim | Transition) -> str:
    return f" ({claim.stale_cause})" if claim.stale_cause else ""
