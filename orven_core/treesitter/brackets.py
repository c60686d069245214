"""Detection of unclosed brackets, guided by indentation."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from orven_core.treesitter.syntax import Node, Syntax

BRACKET_PAIRS = {"(": ")", "[": "]", "{": "}"}
INDENT_PATTERN = re.compile(rb"[ \t]*")
NEXT_LINE_INDENT_PATTERN = re.compile(rb".*\n(?:[ \t\r]*\n)*([ \t]*)")
MAX_LOOKAHEAD_BYTES = 400


class OpenBracket(NamedTuple):
    closer: str
    offset: int
    row: int
    indent: int
    """The indentation of the line on which its statement starts."""
    opens_block: bool
    """Whether the next non-blank line is indented further."""


def measure_indent(source: bytes, line_start: int = 0) -> int:
    """Return the number of spaces and tabs in `source` at the offset `line_start`."""
    match = INDENT_PATTERN.match(source, line_start)
    return match.end() - line_start if match else 0


def find_unclosed_brackets(syntax: Syntax) -> list[OpenBracket]:
    """Return the brackets that have no closer. Indentation decides between candidates."""
    brackets = list(_iter_brackets(syntax.root))
    counts = Counter(bracket for bracket, _ in brackets)
    missing = {closer: counts[opener] - counts[closer] for opener, closer in BRACKET_PAIRS.items()}
    if max(missing.values()) <= 0:
        return []
    stack: list[OpenBracket] = []
    unclosed: list[OpenBracket] = []
    unindented_blocks: list[OpenBracket] = []
    previous_row = indent = line_indent = -1
    for bracket, leaf in brackets:
        offset, (row, column) = leaf.start_byte, leaf.start_point
        if is_first_on_line := row != previous_row:
            previous_row = row
            indent = line_indent = measure_indent(syntax.source, offset - column)
        while (
            (is_first_on_line or bracket not in BRACKET_PAIRS)
            and stack
            and missing[stack[-1].closer] > 0
            and _is_outside_innermost(stack, bracket, line_indent, column)
        ):
            missing[stack[-1].closer] -= 1
            unclosed.append(stack.pop())
        if bracket in BRACKET_PAIRS:
            limit = offset + MAX_LOOKAHEAD_BYTES
            next_line = NEXT_LINE_INDENT_PATTERN.match(syntax.source, offset, limit)
            opens_block = next_line is not None and len(next_line[1]) > indent
            stack.append(OpenBracket(BRACKET_PAIRS[bracket], offset, row, indent, opens_block))
        elif stack and stack[-1].closer == bracket:
            opener = stack.pop()
            indent = min(indent, opener.indent)  # The statement started on the opener's line.
            if bracket == "}" and not opener.opens_block and opener.row + 1 < row:
                unindented_blocks.append(opener)
    # If the open block is unindented, as namespaces often are, a later one took its closer.
    if len(stack) == 1 and stack[0].closer == "}" and not stack[0].opens_block:
        stack = [max(stack + unindented_blocks, key=lambda opener: opener.offset)]
    return unclosed + stack[::-1]


def _is_outside_innermost(stack: list[OpenBracket], bracket: str, indent: int, column: int) -> bool:
    """Return whether `bracket`, on a line indented by `indent`, is outside the top of `stack`."""
    top = stack[-1]
    if bracket in BRACKET_PAIRS:
        return bracket == "(" and top.closer == "}" and top.opens_block and indent <= top.indent
    if top.closer != bracket:
        return True
    return column == indent < top.indent and any(opener.indent == indent for opener in stack[-8:])


def _iter_brackets(root: Node) -> Iterator[tuple[str, Node]]:
    """Yield each bracket with its leaf, in source order. Skip those that the parser inserted."""
    stack = [root]
    while stack:
        node = stack.pop()
        if node.child_count:
            stack += reversed(node.children)
        elif not node.is_named and not node.is_missing:
            yield from [(character, node) for character in node.type if character in "()[]{}"]
