"""Detection of an unresolved merge conflict in a file's text."""

import re
from itertools import islice

from orven_core.api.languages import Parse

START_PATTERN = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?<{7,}(?: |\r?$)")
END_MARKER = b"\n>>>>>>>"
MULTILINE_QUOTES = (b'"""', b"'''", b"`")
MAX_CHECKED_MARKERS = 200


def has_conflict_markers(source: bytes, parse: Parse) -> bool:
    """Return whether `source` has a conflict that is not an example in a string or a code block."""
    if (end := source.rfind(END_MARKER)) < 0:
        return False
    is_certain = parse.broken or any("<<<<<<<" in part.doc for part in parse.definitions)
    matches = islice(START_PATTERN.finditer(source, 0, end), MAX_CHECKED_MARKERS)
    return any(is_certain or not _is_quoted(source, match.start()) for match in matches)


def _is_quoted(source: bytes, offset: int) -> bool:
    return any(source.count(quote, 0, offset) % 2 for quote in MULTILINE_QUOTES)
