"""Hook notices as text. They state facts, as a client may treat orders as prompt injection."""

from collections.abc import Mapping

from orven_core.api.claims import Claim, ClaimStatus, StaleCause
from orven_core.operations.clients import hook
from orven_core.render.claims import (
    format_cause_counts,
    format_claim_lines,
    format_untested_summary,
)
from orven_core.render.text import escape_control_characters, format_count, to_single_line

ORIENTATION = (
    "Orven indexes this project. orven_get_context finds the code for a task, orven_search finds "
    "symbols or exact text, orven_page_in reads, and theory_recall gives the claims about the code."
)
TRUNCATION_NOTE = "Some lines did not fit; orven_inspect_swap and theory_recall have them."
MAX_TEXT_BYTES = 7500
MAX_STATEMENT_WIDTH = 400


def format_notices(notices: list[hook.Notice]) -> str:
    """Return the text of `notices`, without the lines that exceed `MAX_TEXT_BYTES`."""
    lines = [line for notice in notices for line in _format_notice(notice)]
    included_lines, remaining_bytes = [], MAX_TEXT_BYTES
    for line in map(escape_control_characters, lines):
        if (size := len(line.encode()) + 1) <= remaining_bytes:
            included_lines.append(line)
            remaining_bytes -= size
    if len(included_lines) < len(lines):
        included_lines.append(TRUNCATION_NOTE)
    return "\n".join(included_lines)


def _format_notice(notice: hook.Notice) -> list[str]:
    match notice:
        case hook.OrientationNotice():
            return [ORIENTATION]
        case hook.ClaimCountsNotice(counts, stale_causes):
            return _format_claim_counts(counts, stale_causes)
        case hook.UntestedNotice(untested_count):
            return [f"Orven: that edit left {format_untested_summary(untested_count)}"]
        case hook.WorkingSetNotice(working_set):
            from orven_core.render.paging import format_working_set  # noqa: PLC0415

            return ["The latest working set and notes:", *format_working_set(working_set)]
        case hook.ClaimsNotice(claims, omitted_count, is_newly_stale):
            footer = [f"theory_recall has {omitted_count:,} more."] if omitted_count else []
            if not is_newly_stale:
                lines = [_format_claim(claim) for claim in claims]
                return ["Orven has these claims on that code:", *lines, *footer]
            lines = [f"{_format_claim(claim)}\n  {_format_remedy(claim)}" for claim in claims]
            claim_count = format_count(len(claims) + omitted_count, "claim")
            return [f"Orven: that edit left {claim_count} stale.", *lines, *footer]


def _format_claim_counts(counts: dict[str, int] | None, causes: Mapping[str, int]) -> list[str]:
    if counts is None:
        return ["Its claims are not yet checked against this checkout; theory_recall does so."]
    totals = f"{counts[ClaimStatus.ACTIVE]:,} active, {counts[ClaimStatus.STALE]:,} stale"
    untested_count = causes.get(StaleCause.UNTESTED, 0)
    hint = (
        " theory_recall with status stale says why."
        if sum(causes.values()) > untested_count
        else ""
    )
    summary = [format_untested_summary(untested_count)] if untested_count else []
    return [f"Claims: {totals}{format_cause_counts(causes)}.{hint}", *summary]


def _format_claim(claim: Claim) -> str:
    claim = claim._replace(statement=to_single_line(claim.statement, MAX_STATEMENT_WIDTH))
    return "\n".join(line[: 2 * MAX_STATEMENT_WIDTH] for line in format_claim_lines([claim]))


def _format_remedy(claim: Claim) -> str:
    """Return a sentence that says how the stale `claim` can become active again."""
    if not all(subject.selector for subject in claim.subjects):
        return "Its subject is missing; `orven theory attest` can point it elsewhere or retire it."
    conditions = [condition.partition(":") for condition in claim.conditions]
    remedies = []
    if tests := [argument for name, _, argument in conditions if name == "test"]:
        test_names = to_single_line(", ".join(tests), MAX_STATEMENT_WIDTH)
        remedies.append(f"a recorded pass of {test_names}")
    if any(name == "attested" for name, _, _ in conditions):
        remedies.append("a person's attestation")
    elif "unchanged" in claim.conditions:
        remedies.append("theory_attest, if it is still true")
    return f"Restored by {' and '.join(remedies) or 'code that meets its conditions'}."
