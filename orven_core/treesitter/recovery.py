"""Error recovery that keeps a syntax error from damaging the definitions around it.

The parser recovers by tokens, so an incomplete definition may absorb the rest of the file. This
module recovers by indentation: it blanks a suspect block in place, parses again, and keeps the
result if more definitions are intact.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from orven_core.treesitter.brackets import find_unclosed_brackets
from orven_core.treesitter.comments import skip_whitespace_backward
from orven_core.treesitter.indentation import IndentedSource, SourcePatch
from orven_core.treesitter.syntax import Node, Span, Syntax

MAX_ATTEMPTS = 8
MAX_REPARSED_BYTES = 2_000_000
MAX_CONTEXT_BYTES = 200


def has_span_within(spans: Sequence[Span], start: int, end: int) -> bool:
    """Return whether one of the sorted `spans` lies between `start` and `end`."""
    for index in range(bisect_left(spans, (start,)), len(spans)):
        if spans[index][1] <= end or spans[index][0] >= end:
            return spans[index][1] <= end
    return False


def recover_from_errors(
    syntax: Syntax, reparse: Callable[[bytes], Syntax], ignore_pattern: str | None
) -> Syntax:
    """Return the best parse of a file whose tree has errors, with `errors` filled in.

    `ignore_pattern` matches valid code that the grammar cannot parse. Errors near it are dropped.
    """
    patched_spans: list[Span] = []
    best = _attach_errors(syntax, patched_spans, ignore_pattern)
    attempts_left = min(MAX_ATTEMPTS, MAX_REPARSED_BYTES // (len(syntax.source) + 1))
    while attempts_left and len(best.errors) > len(patched_spans):
        best_score = _score_parse(best)
        for patches, is_reliable in islice(_iter_repairs(best), attempts_left):
            attempts_left -= 1
            spans = patched_spans + [(start, start + len(text)) for start, text in patches]
            patched_source = _apply_patches(best.source, patches)
            repaired = _attach_errors(reparse(patched_source), spans, ignore_pattern)
            score = _score_parse(repaired)
            is_fixed = is_reliable and repaired.errors == sorted(spans)
            if score > best_score or (is_fixed and 2 * score[0] >= best_score[0]):
                best, patched_spans = repaired, spans
                break
        else:
            break
    return best._replace(source=syntax.source)


def _apply_patches(source: bytes, patches: list[SourcePatch]) -> bytes:
    patched = bytearray(source)
    for start, text in patches:
        patched[start : start + len(text)] = text
    return bytes(patched)


def _attach_errors(syntax: Syntax, patched_spans: list[Span], ignore_pattern: str | None) -> Syntax:
    """Return `syntax` with the spans of its error nodes and `patched_spans` as its errors.

    `ignore_pattern` applies only if no bracket is unclosed.
    """
    errors = [node.byte_range for node in iter_error_nodes(syntax.root)]
    if ignore_pattern and errors and not find_unclosed_brackets(syntax):
        pattern, source = re.compile(ignore_pattern.encode()), syntax.source
        errors = [span for span in errors if not pattern.search(_get_context(source, *span))]
    return syntax._replace(errors=sorted(errors + patched_spans))


def _get_context(source: bytes, start: int, end: int) -> bytes:
    """Return the lines from the last token before `start` through `end`."""
    token_end = skip_whitespace_backward(source, start)
    min_start, max_end = max(0, token_end - MAX_CONTEXT_BYTES), end + MAX_CONTEXT_BYTES
    line_start = max(min_start, source.rfind(b"\n", min_start, token_end))
    line_end = source.find(b"\n", end, max_end)
    return source[line_start : max_end if line_end < 0 else line_end]


def iter_error_nodes(root: Node) -> Iterator[Node]:
    """Yield the nodes that the parser skipped or inserted, in source order."""
    stack = [root] if root.has_error else []
    while stack:
        node = stack.pop()
        broken_children = [child for child in node.children if child.has_error]
        if node.is_error or not broken_children:
            yield node
        stack += reversed(broken_children)


def _score_parse(syntax: Syntax) -> tuple[int, int, int]:
    """Return a key that is greater for a better parse.

    It prefers more intact definitions, then fewer absorbed by a broken one, then more intact bytes.
    """
    columns = {
        (node.start_byte, -node.end_byte): node.start_point[1]
        for match in syntax.matches["definitions"]
        for capture, (node, *_) in match.items()
        if capture.startswith("definition.")
    }
    intact_count = absorbed_count = intact_bytes = 0
    broken_ancestors: list[tuple[int, int]] = []  # The end offset and start column of each.
    for (start, negated_end), column in sorted(columns.items()):
        while broken_ancestors and broken_ancestors[-1][0] <= start:
            broken_ancestors.pop()
        absorbed_count += bool(broken_ancestors) and column <= broken_ancestors[-1][1]
        if has_span_within(syntax.errors, start, end := -negated_end):
            broken_ancestors.append((end, column))
        else:
            intact_count, intact_bytes = intact_count + 1, intact_bytes + end - start
    return intact_count, -absorbed_count, intact_bytes


def _iter_repairs(syntax: Syntax) -> Iterator[tuple[list[SourcePatch], bool]]:
    """Yield repairs, the most likely first, each with whether it is reliable.

    A repair of unclosed brackets is reliable: it is right if it leaves no error. The others are
    guesses that blank a block at or before an error.
    """
    source = IndentedSource(syntax.source)
    if brackets := find_unclosed_brackets(syntax)[:MAX_ATTEMPTS]:
        yield [source.build_closing_patch(bracket) for bracket in brackets], True
        yield [source.build_blanking_patch(bracket.row) for bracket in brackets], True
    tried_rows = set()
    error_nodes = iter_error_nodes(syntax.root)
    for node in sorted(error_nodes, key=lambda node: node.end_byte - node.start_byte):
        if has_span_within(syntax.errors, node.start_byte, node.end_byte):
            leaf_rows = [child.start_point[0] for child in node.children if not child.child_count]
            first_row = node.start_point[0]
            for row in (source.find_previous_row(first_row), first_row, *reversed(leaf_rows)):
                if row not in tried_rows:
                    tried_rows.add(row)
                    yield [source.build_blanking_patch(row)], False
