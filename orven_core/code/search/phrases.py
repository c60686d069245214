"""Locating a query in a file's text: as an exact phrase, or as words on one line."""

import re
from collections.abc import Iterator

from orven_core.code.search.query import SearchQuery

QUOTES = (b'"', b"'", b"`")
MIN_UNQUOTED_WORDS = 3
"""A shorter phrase occurs by chance, so it counts only in quotes: the query's or the file's."""
GAP_PATTERN = rb"""["']?\s[\s"'#*/+]{0,200}"""
"""A phrase may continue in the next string literal, or on the next line of a comment."""


class Phrase:
    """The text of `query`, as it may be written in a file. ASCII letters match in any case."""

    def __init__(self, query: SearchQuery) -> None:
        words = (query.text[1:-1] if query.is_quoted else query.text).encode().lower().split()
        self._is_phrase = len(words) > 1
        self._must_start_string = len(words) < MIN_UNQUOTED_WORDS and not query.is_quoted
        self._pattern = re.compile(GAP_PATTERN.join(map(re.escape, words)) + rb"(?!\B\w)")

    def iter_lines(self, data: bytes) -> Iterator[int]:
        """Yield the number of each line of `data` on which the phrase starts."""
        for match in self._pattern.finditer(data.lower()) if self._is_phrase else ():
            previous_byte = data[max(0, match.start() - 1) : match.start()]
            if self._must_start_string:
                is_match = previous_byte in QUOTES
            else:
                is_match = not (previous_byte.isalnum() and match[0][:1].isalnum())
            if is_match:
                yield data.count(b"\n", 0, match.start()) + 1


def find_best_line(text: str, query: SearchQuery) -> tuple[int, int]:
    """Return the first line of `text` with the most words of `query`, and how many it has."""
    lines = text.casefold().split("\n")
    counts = [0] * len(lines)
    for root in (word.root for word in query.words):
        counts = [count + (root in line) for count, line in zip(counts, lines, strict=True)]
    return counts.index(max(counts)) + 1, max(counts)
