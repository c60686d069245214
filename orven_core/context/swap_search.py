"""Searching the text of a swap entry for symbols and for matching lines."""

import re
from collections import Counter
from itertools import islice

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase

MAX_MENTIONS = 10
MAX_LOOKUPS = 500
SCAN_LENGTH = 2_000_000
"""Only this many characters at each end of a text are scanned for mentions."""
PATH_PATTERN = r"""(?<![^\s"'(<\[])([^\s"'(<\[]{1,300}\.\w{1,10})"""
LOCATION_PATTERN = re.compile(PATH_PATTERN + r"""(?::|", line |\()(\d{1,9})""")
# Plain words would match too often, so a name must be called, or be in snake_case or camelCase.
NAME_PATTERN = re.compile(r"\b(?=\w{0,80}(?:\(|_|[a-z][A-Z]))\w{3,80}\b")


def find_mentioned_symbols(codebase: Codebase, text: str) -> list[Symbol]:
    """Return the symbols at the file locations in `text`, then those with a unique name in it."""
    symbols: list[Symbol | None] = []
    text = text[:SCAN_LENGTH] + text[max(SCAN_LENGTH, len(text) - SCAN_LENGTH) :]
    for logged_path, line in islice(dict.fromkeys(LOCATION_PATTERN.findall(text)), MAX_LOOKUPS):
        parts = logged_path.replace("\\", "/").split("/")
        suffixes = ("/".join(parts[start:]) for start in range(len(parts)))
        path = next((suffix for suffix in suffixes if suffix in codebase.list_source_paths()), None)
        if path and (file := codebase.get_file(path)):
            symbols.append(file.find_symbol_at_line(int(line)))
    for name, _ in Counter(NAME_PATTERN.findall(text)).most_common(MAX_LOOKUPS):
        if len(matches := codebase.find_symbols_named(name)) == 1:
            symbols += matches
    return list(dict.fromkeys(filter(None, symbols)))[:MAX_MENTIONS]


def find_matching_lines(text: str, pattern: str) -> list[str]:
    """Return the lines of `text` that match the regular expression `pattern`, as `number: line`."""
    from orven_core.code.search.line_pattern import LinePattern  # noqa: PLC0415

    lines = (text := text.replace("\r\n", "\n")).split("\n")
    return [f"{line}: {lines[line - 1]}" for line, _ in LinePattern(pattern).find_lines(text)]
