"""A parsed file with its query matches, and time limits for parsing and matching."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node as Node
    from tree_sitter import Parser, Query, Tree
else:
    Node = Any  # For this package's annotations: a command that parses nothing skips tree_sitter.

Match = dict[str, list[Node]]
"""The nodes of one query match, by capture name."""
Span = tuple[int, int]
"""A start and an end byte offset."""

PARSE_SECONDS = 5
CHUNK_BYTES = 512
"""Small, because a query predicate copies a whole chunk to read the text of one node."""
MAX_QUERY_DEPTH = 400
"""Query time is quadratic in the depth of the tree, so no match starts deeper than this."""


class Syntax(NamedTuple):
    """A file's syntax tree and the matches of its language's queries."""

    source: bytes
    root: Node
    matches: dict[str, list[Match]]
    """By the name of the query file, without its extension."""
    errors: Sequence[Span] = ()
    """The byte ranges of syntax errors, sorted."""
    masked_source: bytes = b""
    """The text that was parsed, if valid syntax that the grammar rejects was masked in it."""

    def text(self, node: Node) -> str:
        """Return the source of `node`, with invalid UTF-8 replaced."""
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")


class ParseDeadline:
    """A limit of `PARSE_SECONDS` of CPU time on one parse or one query."""

    def __init__(self) -> None:
        # CPU time, so that a loaded machine skips no file that an idle one would parse.
        self._cpu_deadline = time.thread_time() + PARSE_SECONDS
        # The monotonic clock is much cheaper to read, so it is checked first.
        self._wall_deadline = time.monotonic() + PARSE_SECONDS

    def is_expired(self, *_progress: object) -> bool:
        """Return whether the time is up. As a progress callback, true stops tree-sitter."""
        return time.monotonic() > self._wall_deadline and time.thread_time() > self._cpu_deadline

    def raise_if_expired(self) -> None:
        if self.is_expired():
            raise TimeoutError(f"takes over {PARSE_SECONDS} s to parse")


def parse_with_timeout(parser: Parser, source: bytes) -> Tree:
    """Return the tree of `source`. Raise `TimeoutError` after `PARSE_SECONDS`."""
    deadline = ParseDeadline()
    try:
        # The parser calls a progress callback only if it reads its input through a function.
        return parser.parse(
            lambda offset, _point: source[offset : offset + CHUNK_BYTES],
            progress_callback=deadline.is_expired,
        )
    except ValueError:
        deadline.raise_if_expired()
        raise


def match_with_timeout(query: Query, root: Node) -> list[tuple[int, Match]]:
    """Return each match with its pattern index. Raise `TimeoutError` after `PARSE_SECONDS`."""
    from tree_sitter import QueryCursor  # noqa: PLC0415

    deadline = ParseDeadline()
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(MAX_QUERY_DEPTH)
    matches = cursor.matches(root, progress_callback=deadline.is_expired)
    deadline.raise_if_expired()
    return matches
