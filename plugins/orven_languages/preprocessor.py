"""The lexical layer of C and C++, which C# and Swift resemble: comments, literals, directives."""

import re
from collections.abc import Iterator
from typing import NamedTuple

COMMENT = rb"//(?:\\\r?\n|[^\n])*+|/\*.*?(?:\*/|\Z)"
LITERAL = (
    rb'R"(?P<delimiter>[^\s()\\]{0,16})\(.*?(?:\)(?P=delimiter)"|\Z)'
    rb'|"(?:\\\r\n|\\.|[^"\\\n])*+"?'
    rb"|'(?<![0-9A-Fa-f]')(?:\\.|[^'\\\n]){1,10}'|'(?<=u8')\\?.'"
)
COMMENT_OR_LITERAL_PATTERN = re.compile(COMMENT + b"|" + LITERAL, re.DOTALL)
DIRECTIVE_PATTERN = re.compile(
    rb"^[ \t\f]*+(?P<all>#[ \t]*(?P<keyword>\w*)(?P<operands>(?:\\\r?\n|[^\n])*+))", re.MULTILINE
)
FILLER = b"\f"
"""The whitespace that replaces masked text, so that a masked line differs from a blank line."""
IF_DIRECTIVES = (b"if", b"ifdef", b"ifndef")
ELSE_DIRECTIVES = (b"elif", b"elifdef", b"elifndef", b"else")
PARSED_DIRECTIVES = (b"define", b"include")


class ConditionalBranch(NamedTuple):
    """One branch of an `#if`."""

    start: int
    depth: int
    """The bracket depth at `start`."""
    previous_byte: bytes
    """The last byte of code before `start`."""
    is_parsed: bool
    follows_incomplete_branch: bool = False


def mask_comments_and_literals(source: bytes) -> bytes:
    """Replace each byte of a comment with `FILLER`, and of a literal with `"`, newlines too."""
    return COMMENT_OR_LITERAL_PATTERN.sub(_mask_match, source)


def _mask_match(match: re.Match[bytes]) -> bytes:
    return (FILLER if match[0].startswith(b"/") else b'"') * len(match[0])


def find_skipped_ranges(code: bytes) -> Iterator[tuple[int, int]]:
    """Yield the byte ranges to blank so that the branches of each `#if` parse in sequence.

    These are the directives, `#if 0` branches, and the branches after one that ends inside a
    construct. Comments and literals must already be masked in `code`.
    """
    branches: list[ConditionalBranch] = []
    depth, last_byte, offset = 0, b";", 0
    for directive in DIRECTIVE_PATTERN.finditer(code):
        keyword, (start, end) = directive["keyword"], directive.span("all")
        text, offset = code[offset:start], end
        depth += text.count(b"{") + text.count(b"(") - text.count(b"}") - text.count(b")")
        last_byte = text.rstrip()[-1:] or last_byte
        if keyword not in PARSED_DIRECTIVES:
            yield start, end
        if keyword in IF_DIRECTIVES:
            is_parsed = directive["operands"].strip() != b"0"
            branches.append(ConditionalBranch(end, depth, last_byte, is_parsed))
        elif branches and (keyword in ELSE_DIRECTIVES or keyword == b"endif"):
            branch = branches.pop()
            if not branch.is_parsed:
                yield branch.start, start
                depth, last_byte = branch.depth, branch.previous_byte
            if keyword != b"endif":
                is_complete = depth == branch.depth and last_byte in b";{}," + branch.previous_byte
                is_parsed = is_complete and not branch.follows_incomplete_branch
                branches.append(ConditionalBranch(end, depth, last_byte, is_parsed, not is_parsed))
