"""Kotlin. The grammar misparses some line breaks, so the source is patched with offsets intact."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from orven_languages.line_breaks import LineBreakSensitiveLanguage

if TYPE_CHECKING:
    from tree_sitter import Range, Tree

LITERAL = rb'""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?|\'(?:\\.|[^\'\\\n])\''
TRIVIA = rb"(?:\s|//[^\n]*+|/\*.*?(?:\*/|\Z))++"  # Whitespace and comments.
ARGUMENTS = rb"\((?:%b|[^()\"@]|\([^()]*+\))*+\)" % LITERAL
MODIFIER = rb"@[\w.]++(?:%b)?|public|internal|protected|private|actual" % ARGUMENTS
# No statement ends between a class and its constructor, or after an annotation's arguments.
HEADER_PATTERN = re.compile(
    rb"%b|%b|(?P<header>\bclass \w++(?:<[^{}()\n]*>)?(?:%b|%b)++(?=constructor\b)|\B@[\w.]++%b%b)"
    % (LITERAL, TRIVIA, TRIVIA, MODIFIER, ARGUMENTS, TRIVIA),
    re.DOTALL,
)
TRIVIA_PATTERN = re.compile(rb"%b|(?P<trivia>%b)" % (LITERAL, TRIVIA), re.DOTALL)
# The grammar parses a body after `by delegate` as a lambda, and `actual val` as a parameter name.
# A replacement changes only the tree's shape: names and fingerprints use the original source.
KEYWORD_PATTERN = re.compile(
    rb"\bva[lr]\s(?:[^=\n(){]|\([^()]*+\)){1,200}?\sby\s"
    rb"|(?<=\s)by(?=\s++[\w.]++(?:\([^()]*+\))?\s*+\{)|\bactual(?= (?:\w++ )?va[lr] )"
)
REPLACEMENTS = {b"by": b", ", b"actual": b"public"}
INLINE_BRACE_PATTERN = re.compile(rb"(?<=[^\s{;]) \}")
MAX_NESTING_DEPTH = 250


class Kotlin(LineBreakSensitiveLanguage):
    def tree(self, source: bytes, ranges: Sequence[Range] = ()) -> Tree:
        # The grammar's scanner aborts the process when its stack of open strings overflows.
        if source.count(b"${") > MAX_NESTING_DEPTH and _measure_depth(source) > MAX_NESTING_DEPTH:
            raise TimeoutError(f"nests over {MAX_NESTING_DEPTH} levels deep")
        patched = HEADER_PATTERN.sub(_join_header_lines, source)
        patched = KEYWORD_PATTERN.sub(lambda match: REPLACEMENTS.get(match[0], match[0]), patched)
        ranges = _build_line_ranges(source, patched)
        tree = super().tree(patched, ranges)
        if not tree.root_node.has_error:
            return tree

        def insert_semicolon(match: re.Match[bytes]) -> bytes:
            """Add the `;` that the grammar requires after the member in `class A { val b = 1 }`."""
            brace = tree.root_node.descendant_for_byte_range(match.start() + 1, match.end())
            body = brace.parent if brace else None
            is_required = body and body.has_error and body.type.endswith(("class_body", "ERROR"))
            return b";}" if is_required else match[0]

        repaired_tree = super().tree(INLINE_BRACE_PATTERN.sub(insert_semicolon, patched), ranges)
        return tree if repaired_tree.root_node.is_error else repaired_tree


def _measure_depth(source: bytes) -> int:
    """Return the maximum nesting depth of braces in `source`."""
    deltas = (1 if brace == b"{" else -1 for brace in re.findall(rb"[{}]", source))
    return max(accumulate(deltas, lambda depth, delta: max(depth + delta, 0)))


def _join_header_lines(match: re.Match[bytes]) -> bytes:
    return TRIVIA_PATTERN.sub(_flatten_trivia, match[0]) if match["header"] else match[0]


def _flatten_trivia(match: re.Match[bytes]) -> bytes:
    """Return matched whitespace and comments as one line of the same length."""
    if not (trivia := match["trivia"]):
        return match[0]
    length = len(trivia)
    return b" " * length if trivia.isspace() else b"/*".ljust(length - 2)[: length - 2] + b"*/"


def _build_line_ranges(source: bytes, patched: bytes) -> list[Range]:
    """Return parser ranges that keep the row numbers of `source` where `patched` lacks newlines."""
    from tree_sitter import Range  # noqa: PLC0415

    boundaries, row = [(0, (0, 0))], 0
    for row, newline in enumerate(re.finditer(rb"\n", source), 1):
        if patched[newline.start()] != source[newline.start()]:
            boundaries.append((newline.end(), (row, 0)))
    boundaries.append((len(source), (row, len(source) - source.rfind(b"\n") - 1)))
    return [
        Range(start_point, end_point, start, end)
        for (start, start_point), (end, end_point) in pairwise(boundaries)
    ]
