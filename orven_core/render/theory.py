"""The results of the theory's operations as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orven_core.api.claims import StaleCause
from orven_core.code.file_groups import GROUP_KINDS
from orven_core.render.claims import (
    format_cause_counts,
    format_claim_lines,
    format_transition_lines,
    format_untested_summary,
    quote_text,
)
from orven_core.render.text import format_count, to_single_line
from orven_core.theory.model.ids import abbreviate_id

if TYPE_CHECKING:  # Each command loads only the operation that it runs.
    from orven_core.operations.review.document import RenderedFile
    from orven_core.operations.theory.anchors import Anchor
    from orven_core.operations.theory.check import AuditResult, SetAsideResult
    from orven_core.operations.theory.explain import Explanation
    from orven_core.operations.theory.recall import Briefing
    from orven_core.operations.theory.verify import VerifyResult, WrittenClaims


def format_written_claims(result: WrittenClaims) -> str:
    return "\n".join(format_claim_lines(result.claims))


def format_verify_result(result: VerifyResult) -> str:
    lines = format_transition_lines(result.transitions) or ["No status changed."]
    proposal_causes = (
        {StaleCause.FAILING.value: result.failing_proposals} if result.failing_proposals else {}
    )
    lines += (
        f"{format_count(count, 'claim')} {status}{causes}: `orven theory recall --status {status}`"
        for status, count, causes in (
            ("stale", result.stale, format_cause_counts(result.stale_causes)),
            ("proposed", result.proposed, format_cause_counts(proposal_causes)),
        )
        if count
    )
    if untested_count := result.stale_causes.get(StaleCause.UNTESTED):
        lines.append(format_untested_summary(untested_count))
    return "\n".join(lines)


def format_briefing(result: Briefing) -> str:
    lines = format_claim_lines(result.claims)
    if result.untested_count:
        lines.append(format_untested_summary(result.untested_count))
    if result.omitted:
        count = format_count(result.omitted, "claim")
        lines.append(f"{count} left out: narrow the request, or raise --budget.")
    return "\n".join(lines) or (
        "No claim matches. `--status all` adds proposed, refuted and closed ones; "
        "`orven theory propose` records one."
    )


def format_explanation(result: Explanation) -> str:
    symbol = result.symbol
    line_range = "" if symbol.kind in GROUP_KINDS else f" (lines {symbol.line}-{symbol.end_line})"
    lines = [symbol.selector + line_range]
    lines += format_claim_lines(result.claims) or ["No claim is about it."]
    if result.omitted:
        lines.append(f"{result.omitted:,} more: `orven theory recall --scope {symbol.selector}`")
    if result.earlier_names:
        lines.append(f"Earlier names: {to_single_line(' → '.join(result.earlier_names))}")
    if result.doc:
        lines.append(f"Documentation: {quote_text(to_single_line(result.doc, 1000))}")
    if result.commits:
        lines.append("Commits:")
    for commit in result.commits:
        lines.append(f"  {commit.commit} {commit.date} {to_single_line(commit.subject, 200)}")
    return "\n".join(lines)


def format_anchor(result: Anchor) -> str:
    count = format_count(result.claims, "claim")
    suffix = f" at commit {abbreviate_id(result.commit)}" if result.commit else ""
    return f"Anchor {abbreviate_id(result.id)} holds the status of {count}{suffix}."


def format_audit(result: AuditResult) -> str:
    lines = [
        f"{problem.code}: {to_single_line(problem.detail)}\n  {problem.action}"
        for problem in result.problems
    ]
    count = format_count(len(lines), "problem") if lines else "No problems"
    return "\n".join([*lines, f"{count} in {format_count(result.files, 'file')}."])


def format_set_aside(result: SetAsideResult) -> str:
    record_ids = ", ".join(map(abbreviate_id, result.set_aside))
    return f"Set aside {record_ids}. A restored file counts again."


def format_rendered_file(result: RenderedFile) -> str:
    return f"Wrote {format_count(result.claims, 'claim')} to {result.path}."
