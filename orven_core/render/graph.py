"""The results of graph queries as text, one symbol per line."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from orven_core.api.queries import EdgeEnd
from orven_core.code.graph.edges import BY_NAME, RESOLVED
from orven_core.code.unread_files import UnreadFile, format_incomplete_notice
from orven_core.operations.code.graph import Flow, References
from orven_core.render.text import format_count, to_single_line
from orven_core.theory.model.ids import abbreviate_id

if TYPE_CHECKING:
    from orven_core.operations.code.architecture import Architecture
    from orven_core.operations.code.impact import AffectedClaim, Dependent, Impact

MAX_LINE_NUMBERS = 6
MAX_CANDIDATES = 3
STATEMENT_WIDTH = 100
BASIS_TITLES = {RESOLVED: "resolved", BY_NAME: "by-name (may mean another symbol)"}
GROUP_TITLES = {
    "direct": "direct dependents",
    "nearest-test": "nearest tests",
    "indirect": "other dependents",
    "test": "other tests",
    "type-only": "through types only",
    "benchmark": "benchmarks",
}
OMISSION_REASONS = {
    "namesakes": "of something else with this name",
    "external": "outside the project",
    "unknown": "of unresolved values",
    "doubtful": "that match only by a common name",
}
FINDING_TITLES = {
    "broken-boundary": "Broken no-import claims",
    "cycle": "Import cycles",
    "most-dependents": "Most dependents",
    "most-dependencies": "Most dependencies",
}


def format_references(result: References) -> str:
    lines = [f"{result.question.capitalize()} of {result.symbol}"]
    for basis, title in BASIS_TITLES.items():
        edges = [edge for edge in result.edges if edge.basis == basis]
        if result.question == "callers":
            rows = map(_format_caller, edges)
            lines += _format_section(title, rows)
        else:
            edges = _collapse_candidates(edges) if basis == BY_NAME else edges
            lines += _format_section(title, _format_callees(edges))
    if not result.edges and not result.incomplete:
        lines.append("none found")
    return _join_with_footer(lines, result.omitted, result.left_out, result.incomplete)


def format_impact(result: Impact) -> str:
    total = format_count(len(result.edges) + result.omitted, "dependent")
    lines = [
        f"Impact of {result.symbol}: {total}{' in the parsed files' if result.incomplete else ''}"
    ]
    lines += _format_section("claims", map(_format_claim, result.claims))
    for group, edges in groupby(result.edges, attrgetter("group")):
        lines += _format_section(GROUP_TITLES[group], map(_format_dependent, edges))
    return _join_with_footer(lines, result.omitted, result.left_out, result.incomplete)


def format_flow(result: Flow) -> str:
    prefix = "The parsed files have no call path" if result.incomplete else "No call path found"
    lines = [] if result.items else [f"{prefix} from {result.from_} to {result.to}."]
    for call_path in result.items:
        lines.append(call_path.name)
        for step in call_path.steps:
            verb = "calls" if step.kind == "call" else "refers to"
            suffix = "" if step.basis == RESOLVED else " (by-name)"
            lines.append(f"  {step.path}:{step.line} {verb} {step.selector}{suffix}")
    return _join_with_footer(lines, result.omitted, result.left_out, result.incomplete)


def format_architecture(result: Architecture) -> str:
    lines: list[str] = []
    for kind, title in FINDING_TITLES.items():
        rows: list[str] = []
        for finding in (finding for finding in result.items if finding.kind == kind):
            rows.append(f"{finding.selector}: {to_single_line(finding.detail)}")
            for edge in finding.edges if kind == "cycle" else ():
                rows.append(f"  {edge.path}:{edge.line} imports {edge.target}")
        lines += _format_section(title, rows)
    return (
        _join_with_footer(lines, result.omitted, {}, result.incomplete)
        or "No module imports another."
    )


def _format_section(title: str, rows: Iterable[str]) -> list[str]:
    lines = [f" {row}" for row in rows]
    return [f"{title}:", *lines] if lines else []


def _format_caller(edge: EdgeEnd) -> str:
    suffix = "" if edge.kind == "call" else f" ({edge.kind})"
    return f"{edge.selector}:{edge.line}{suffix}  {to_single_line(edge.text)}"


def _format_callees(edges: Iterable[EdgeEnd]) -> Iterator[str]:
    """Yield a row for each selector and kind of reference, with its line numbers."""
    groups: dict[tuple[str, str], set[int]] = defaultdict(set)
    for edge in edges:
        groups[edge.selector, edge.kind].add(edge.line)
    for (selector, kind), line_numbers in groups.items():
        numbers = ",".join(map(str, sorted(line_numbers)[:MAX_LINE_NUMBERS]))
        ellipsis = "…" if len(line_numbers) > MAX_LINE_NUMBERS else ""
        suffix = "" if kind == "call" else f" ({kind})"
        yield f"{selector} at {numbers}{ellipsis}{suffix}"


def _collapse_candidates(edges: list[EdgeEnd]) -> list[EdgeEnd]:
    """Return `edges`, with one label for the selectors of a name that has over `MAX_CANDIDATES`."""
    candidates: dict[str, set[str]] = defaultdict(set)
    for edge in edges:
        candidates[edge.selector.replace("#", ".").rpartition(".")[2]].add(edge.selector)
    labels = {
        selector: f"{name} (any of {len(selectors)})"
        for name, selectors in candidates.items()
        if len(selectors) > MAX_CANDIDATES
        for selector in selectors
    }
    return [edge._replace(selector=labels.get(edge.selector, edge.selector)) for edge in edges]


def _format_dependent(dependent: Dependent) -> str:
    location = f"{dependent.selector}:{dependent.line}"
    # The path of `via` would double the length of most rows.
    via = f" via {dependent.via.partition('#')[2]}" if dependent.depth > 1 else ""
    return location + via + ("" if dependent.basis == RESOLVED else " (by-name)")


def _format_claim(claim: AffectedClaim) -> str:
    statement = to_single_line(claim.statement, STATEMENT_WIDTH)
    return f"{abbreviate_id(claim.id)} {claim.status} {claim.selector} {statement!r}"


def _join_with_footer(
    lines: list[str], omitted_count: int, omissions: Mapping[str, int], unread: Sequence[UnreadFile]
) -> str:
    """Join `lines`, followed by a note on each kind of omission."""
    phrases = [
        f"{format_count(omissions[reason], 'call')} {description}"
        for reason, description in OMISSION_REASONS.items()
        if reason in omissions
    ]
    footer = [f"Left out: {'; '.join(phrases)}."] if phrases else []
    if count := omissions.get("unexplored"):
        footer.append(f"The search stopped with {format_count(count, 'symbol')} still to follow.")
    if omitted_count:
        footer.append(f"{omitted_count:,} more: `--limit 0` lists all.")
    return "\n".join(lines + footer + format_incomplete_notice(unread))
