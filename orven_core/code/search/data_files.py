"""Searching the data, lock and generated files. The index has no terms for them."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from orven_core.code.codebase import Codebase
from orven_core.code.index.secret_values import mask_secret_values
from orven_core.code.search.phrases import Phrase, find_best_line
from orven_core.code.search.query import SearchQuery
from orven_core.code.search.text_scan import TextScan
from orven_core.code.symbols import decode_text

MAX_CHEAP_FILES = 200
MAX_CHEAP_BYTES = 2_000_000


class DataMatch(NamedTuple):
    path: str
    line: int
    is_phrase: bool


def is_cheap_to_scan(codebase: Codebase, paths: Collection[str]) -> bool:
    if len(paths) > MAX_CHEAP_FILES:
        return False
    size = 0
    for path in paths:
        with suppress(OSError):
            size += os.lstat(codebase.root / path).st_size
    return size <= MAX_CHEAP_BYTES


def iter_data_matches(
    codebase: Codebase, query: SearchQuery, paths: Collection[str]
) -> Iterator[DataMatch]:
    """Yield the files among `paths` that have `query` as a phrase, or its words on one line."""
    phrase, roots = Phrase(query), [word.root for word in query.words]
    ascii_roots = sorted((root.encode() for root in roots if root.isascii()), key=len, reverse=True)
    for file in TextScan(codebase, paths if roots else ()):
        if not all(map(file.data.lower().__contains__, ascii_roots)):
            continue
        text = decode_text(file.data)
        if not all(map(text.casefold().__contains__, roots)):
            continue
        text = mask_secret_values(text)
        if line := next(phrase.iter_lines(text.encode()), None):
            yield DataMatch(file.path, line, is_phrase=True)
            continue
        line, root_count = find_best_line(text, query)
        if root_count == len(roots):
            yield DataMatch(file.path, line, is_phrase=False)
