"""Masking valid syntax that a grammar rejects, as a language's `masks` setting describes it."""

import re
from collections.abc import Callable, Sequence

from orven_core.treesitter.indentation import blank
from orven_core.treesitter.recovery import iter_error_nodes
from orven_core.treesitter.syntax import Span, Syntax

FILLERS = {"name": b"x", "semicolon": b";"}
"""By the name of a group, the byte that replaces each of its bytes."""
MAX_PASSES = 3
"""An error may hide the next one."""


def mask_rejected_syntax(
    syntax: Syntax, reparse: Callable[[bytes], Syntax], patterns: Sequence[str]
) -> Syntax:
    """Return the parse of the source with each of `patterns` masked, where that removes errors."""
    for _ in range(MAX_PASSES):
        initial_source = syntax.source
        for pattern in patterns:
            if not syntax.root.has_error:
                return syntax
            errors = _find_error_lines(syntax)
            if (source := _apply_mask(syntax.source, pattern, errors)) != syntax.source:
                masked = reparse(source)
                if _measure_spans(_find_error_lines(masked)) < _measure_spans(errors):
                    syntax = masked
        if syntax.source == initial_source:
            break
    return syntax


def _apply_mask(source: bytes, pattern: str, errors: Sequence[Span]) -> bytes:
    """Blank the groups of each match that overlaps `errors`. `FILLERS` has exceptions."""
    regex, masked = re.compile(pattern.encode(), re.MULTILINE), bytearray(source)
    fillers = {index: FILLERS[name] for name, index in regex.groupindex.items()}
    for match in regex.finditer(source):
        if any(start <= match.end() and match.start() <= end for start, end in errors):
            for group in filter(match.group, range(1, regex.groups + 1)):
                text = fillers.get(group, b"") * len(match[group]) or blank(match[group])
                masked[match.start(group) : match.end(group)] = text
    return bytes(masked)


def _find_error_lines(syntax: Syntax) -> list[Span]:
    """Return the range of the lines of each syntax error, and of the line before."""
    source, spans = syntax.source, []
    for node in iter_error_nodes(syntax.root):
        line_start = max(source.rfind(b"\n", 0, node.start_byte), 0)
        line_end = source.find(b"\n", node.end_byte)
        spans.append(
            (source.rfind(b"\n", 0, line_start), len(source) if line_end < 0 else line_end)
        )
    return spans


def _measure_spans(spans: Sequence[Span]) -> int:
    return sum(end - start for start, end in spans)
