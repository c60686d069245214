"""The review queue and the suggested subjects as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orven_core.render.claims import format_claim_lines
from orven_core.render.text import format_count, to_single_line
from orven_core.theory.model.ids import abbreviate_id

if TYPE_CHECKING:  # Neither command should pay for importing the other's operation.
    from orven_core.operations.review.queue import ReviewQueue, SubjectDiff
    from orven_core.operations.review.suggest import Suggestions

EMPTY_QUEUE_MESSAGE = "No claim is stale or proposed."
MAX_DIFF_LINES = 60


def format_queue(queue: ReviewQueue) -> str:
    lines = []
    for item in queue.items:
        lines += format_claim_lines([item.claim])
        for diff in item.subjects:
            lines += (f"  {line}" for line in (format_diff_heading(diff), *format_diff_lines(diff)))
        lines.append("")
    if queue.omitted:
        lines.append(f"{format_count(queue.omitted, 'claim')} left out: raise --limit.")
    hint = "Run this in a terminal to answer with one key each, or use `orven theory attest`."
    return "\n".join([*lines, hint]) if lines else EMPTY_QUEUE_MESSAGE


def format_diff_heading(diff: SubjectDiff) -> str:
    heading = f"{to_single_line(diff.selector)}: {diff.state}"
    if diff.commit:
        return f"{heading} since {abbreviate_id(diff.commit)}"
    return heading if diff.state == "unchanged" else f"{heading}; no earlier version is shown"


def format_diff_lines(diff: SubjectDiff, max_lines: int = MAX_DIFF_LINES) -> list[str]:
    """Return the first `max_lines` lines of `diff`, and a line that counts any others."""
    lines, omitted_count = list(diff.lines[:max_lines]), len(diff.lines[max_lines:])
    return [*lines, f"… {format_count(omitted_count, 'line')} more"] if omitted_count else lines


def format_suggestions(result: Suggestions) -> str:
    if not result.suggestions:
        return "Nothing to suggest: no symbol without a claim is used or has been changed."
    lines = []
    for item in result.suggestions:
        changes = f", changed in {format_count(item.changes, 'commit')}" if item.changes else ""
        callers = format_count(item.callers, "caller")
        lines.append(f"{to_single_line(item.selector)}  {callers}{changes}")
        tests = [f"  test {to_single_line(test)}" for test in item.tests]
        lines += tests or ["  no test reaches it"]
        lines += [f"  and {format_count(item.more_tests, 'other test')}"] if item.more_tests else []
    command = "orven theory propose --kind invariant --subject SYMBOL --statement TEXT --test TEST"
    return "\n".join([*lines, "", f"Record what must stay true: `{command}`"])
