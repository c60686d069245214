"""Matching lines as text, grouped by symbol."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from orven_core.code.search.grep import GrepResults, MatchingLine
from orven_core.code.unread_files import format_incomplete_notice
from orven_core.render.text import escape_control_characters, format_count

MAX_LINE_LENGTH = 240
NO_MATCH_TEXT = "No line matches. In a regular expression, alternatives are a|b, not a\\|b."


def format_match_items(results: GrepResults) -> list[str]:
    """Return an item for each symbol, headed by its selector, and then what was omitted."""
    groups = groupby(results.matches, attrgetter("selector"))
    items = [_format_group(selector, list(matches)) for selector, matches in groups]
    if results.omitted_count:
        lines = format_count(results.omitted_count, "more matching line")
        items.append(f"[{lines}: narrow the scope, or raise the limit; 0 gives all]")
    return (items or [NO_MATCH_TEXT]) + format_incomplete_notice(results.incomplete)


def format_matches(results: GrepResults) -> str:
    return "\n".join(format_match_items(results))


def _format_group(selector: str, matches: Iterable[MatchingLine]) -> str:
    lines: dict[int, str] = {}
    for match in matches:
        neighbors = [*match.before, match.text, *match.after]
        for number, text in enumerate(neighbors, match.line - len(match.before)):
            lines.setdefault(number, f"  {number}- {_shorten_line(text)}")
        lines[match.line] = f"  {match.line}: {_shorten_line(match.text, match.column)}"
    return "\n".join([escape_control_characters(selector), *lines.values()])


def _shorten_line(text: str, column: int = 1) -> str:
    """Return at most `MAX_LINE_LENGTH` characters of `text`, including the one at `column`."""
    start = max(0, min(column - MAX_LINE_LENGTH // 3, len(text) - MAX_LINE_LENGTH))
    end = start + MAX_LINE_LENGTH
    return "…" * (start > 0) + escape_control_characters(text[start:end]) + "…" * (end < len(text))
