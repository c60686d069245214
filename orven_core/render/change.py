"""A change's effect on the claims: as text, as a Markdown comment, and as CI annotations."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from orven_core.api.claims import ClaimStatus, StaleCause, Transition
from orven_core.code.file_groups import is_group
from orven_core.operations.review.diff import ChangeReport, Diff
from orven_core.render.claims import MAX_REASON_LENGTH, format_transition_lines, quote_text
from orven_core.render.document import escape_markdown, format_code_span, format_id_span
from orven_core.render.text import escape_control_characters, format_count, to_single_line
from orven_core.theory.model.claim import STALE_REMEDIES
from orven_core.theory.model.ids import abbreviate_id

MAX_COMMENT_BYTES = 60_000
"""Forges reject a comment of more than 65,536 characters."""
STATEMENT_WIDTH = 600
MAX_SUBJECTS = 3
PROBLEM_TITLES = {
    "dropped-tombstone": "Tombstone dropped",
    "dropped-refutation": "Refutation dropped",
    "dropped-claim": "Deleted",
    "failing-proposal": "Proposed with a failing test",
    "made-stale": "Made stale",
}
WEAKENING_TITLES = {
    "forgotten": "Forgotten",
    "refuted": "Refuted",
    "retired": "Retired",
    "superseded": "Superseded",
    "test-replaced": "Pointed at another test",
    "test-edited": "Test edited with its subject",
    "agent-affirmed": "Affirmed by an agent",
    "agent-entered-pass": "Pass entered by an agent",
}
TRANSITION_TITLES = {
    "stale": "Stale",
    "expired": "Expired",
    "removed": "Removed",
    "proposed": "Proposed",
    "new": "New",
    "active": "Now active",
}
MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
PROPERTY_ESCAPES = MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


class Entry(NamedTuple):
    """A claim or a tombstone in one section of a report."""

    id: str
    reason: str
    statement: str = ""
    old_status: str | None = None
    stale_cause: StaleCause | None = None
    action: str = ""


class Section(NamedTuple):
    key: str
    title: str
    entries: list[Entry]

    def group_entries(self) -> Iterator[tuple[StaleCause | None, str, list[Entry]]]:
        """Yield the stale cause and the action of each run of entries that share them."""
        groups = groupby(self.entries, lambda entry: (entry.stale_cause, entry.action))
        return ((cause, action, list(entries)) for (cause, action), entries in groups)


def format_diff(diff: Diff) -> str:
    heading = _format_heading(diff, diff.since, diff.until)
    return "\n".join([heading, *format_transition_lines(diff.transitions)])


def format_change(report: ChangeReport) -> str:
    lines = [format_diff(report)]
    for section in _iter_sections(report):
        if section.key in PROBLEM_TITLES:
            for cause, action, entries in section.group_entries():
                short_ids = ", ".join(abbreviate_id(entry.id) for entry in entries)
                lines += [f"{section.title}{_format_cause(cause)}: {short_ids}", f"  {action}"]
        elif section.key in WEAKENING_TITLES:
            for entry in section.entries:
                label = f"{abbreviate_id(entry.id)} {_quote_statement(entry)}".rstrip()
                reason = to_single_line(entry.reason, MAX_REASON_LENGTH)
                lines += [f"{section.title}: {label}", f"  {reason}"]
    return "\n".join(lines)


def format_change_markdown(report: ChangeReport) -> str:
    """Return a pull request comment, without the items that exceed `MAX_COMMENT_BYTES`."""
    heading = _format_heading(report, escape_markdown(report.since), escape_markdown(report.until))
    lines, byte_count = [f"### Orven: {_summarize_report(report)}", "", f"{heading}."], 0
    for section in _iter_sections(report):
        lines += ["", f"#### {section.title} ({len(section.entries):,})"]
        for cause, action, entries in section.group_entries():
            label = f"**{cause.capitalize()}.** " if cause else ""
            lines += ["", label + action, ""] if action else [""]
            for index, entry in enumerate(entries):
                item = _format_item(report, entry)
                if (byte_count := byte_count + len(item.encode()) + 1) >= MAX_COMMENT_BYTES:
                    hint = "`orven theory diff --fail-on regression` lists them all"
                    lines.append(f"- {len(entries) - index:,} left out: {hint}.")
                    break
                lines.append(item)
    return "\n".join(lines)


def format_workflow_commands(report: ChangeReport, level: str) -> str:
    """Return GitHub annotations. Problems have `level` and come first: a job shows only a few."""
    lines = []
    severities = dict.fromkeys(PROBLEM_TITLES, level) | dict.fromkeys(WEAKENING_TITLES, "warning")
    for key, title, entries in _iter_sections(report):
        for entry in entries:
            reason = to_single_line(entry.reason, MAX_REASON_LENGTH)
            message = f"{_quote_statement(entry)}\n{reason}\n{entry.action}"
            label = f": claim {abbreviate_id(entry.id)}" if key != "dropped-tombstone" else ""
            heading = {"title": title + label + _format_cause(entry.stale_cause)}
            locations = [
                {"file": subject.path, "line": subject.line, "endLine": subject.end_line}
                for subject in report.places.get(entry.id, ())[:MAX_SUBJECTS]
                if not is_group(subject.selector)
            ]
            for location in locations or [{}]:
                severity = severities.get(key, "notice")
                lines.append(_format_command(severity, location | heading, message))
    return "\n".join(lines)


def _format_heading(diff: Diff, since: str, until: str) -> str:
    return f"{format_count(len(diff.transitions), 'change')} of status from {since} to {until}"


def _summarize_report(report: ChangeReport) -> str:
    problem_ids = {problem.id for problem in report.problems}
    weakened_ids = {weakening.claim for weakening in report.weakenings}
    # These pass the check: they are untested, were stale before, or come from a merged branch.
    stale_ids = {
        transition.claim
        for transition in report.transitions
        if transition.to == ClaimStatus.STALE and not transition.closed
    } - problem_ids
    parts = (
        problem_ids and f"{format_count(len(problem_ids), 'problem')} with claims",
        weakened_ids and f"{format_count(len(weakened_ids), 'claim')} weakened",
        stale_ids and f"{format_count(len(stale_ids), 'claim')} stale",
    )
    return ", ".join(part for part in parts if part) or "no claim went stale"


def _iter_sections(report: ChangeReport) -> Iterator[Section]:
    """Yield the sections that are not empty. Their entries are in the order of stale causes."""
    problems = {problem.id: problem for problem in report.problems}
    sections: dict[str, dict[str, Entry]] = defaultdict(dict)
    for transition in report.transitions:
        key, cause = _get_section_key(transition), transition.stale_cause
        reason, action = transition.reason, STALE_REMEDIES[cause] if cause else ""
        if problem := problems.pop(transition.claim, None):
            key, reason, action = problem.code, problem.detail, problem.action
        fields = transition.statement, transition.from_, cause, action
        sections[key][transition.claim] = Entry(transition.claim, reason, *fields)
    for problem in problems.values():
        sections[problem.code][problem.id] = Entry(
            problem.id, problem.detail, action=problem.action
        )
    for weakening in report.weakenings:
        entry = Entry(weakening.claim, weakening.detail, weakening.statement)
        sections[weakening.code].setdefault(entry.id, entry)
    for key, title in (PROBLEM_TITLES | WEAKENING_TITLES | TRANSITION_TITLES).items():
        if sections[key]:
            yield Section(key, title, list(sections[key].values()))


def _get_section_key(transition: Transition) -> str:
    if transition.to == ClaimStatus.REFUTED != transition.from_:
        return ClaimStatus.REFUTED
    is_new = transition.to == ClaimStatus.ACTIVE and not transition.from_
    return transition.closed or ("new" if is_new else transition.to or "removed")


def _format_cause(cause: StaleCause | None) -> str:
    return f" ({cause})" if cause else ""


def _quote_statement(entry: Entry) -> str:
    return entry.statement and quote_text(to_single_line(entry.statement, STATEMENT_WIDTH))


def _format_item(report: ChangeReport, entry: Entry) -> str:
    subjects, details = report.places.get(entry.id, ()), [format_id_span(entry.id)]
    details += [f"was {entry.old_status}"] if entry.old_status else []
    for subject in subjects[:MAX_SUBJECTS]:
        line = f" line {subject.line}" if subject.line else ""
        details.append(f"on {format_code_span(subject.selector)}{line}")
    details += [f"and {len(subjects) - MAX_SUBJECTS} more"] if subjects[MAX_SUBJECTS:] else []
    statement = escape_markdown(to_single_line(entry.statement, STATEMENT_WIDTH))
    reason = escape_markdown(to_single_line(entry.reason, MAX_REASON_LENGTH))
    if not statement:
        return f"- {', '.join(details)}: {reason}"
    # The quotation mark also keeps a statement from starting a list or a heading.
    return f'- "{statement}"\n  - {", ".join(details)}\n  - Why: {reason}'


def _format_command(level: str, properties: Mapping[str, object], message: str) -> str:
    """Return one workflow command, without the `properties` whose value is None."""
    values = {key: str(value) for key, value in properties.items() if value}
    pairs = ",".join(f"{key}={value.translate(PROPERTY_ESCAPES)}" for key, value in values.items())
    message = message.strip().translate(MESSAGE_ESCAPES)
    return escape_control_characters(f"::{level} {pairs}::{message}")
