"""The parts of a Python file that frameworks search."""

from collections.abc import Iterator

from orven_core import Definition, FactCollector

AT_SIGN, SPACE = b"@ "
MAX_IMPORT_BYTES = 300


def get_header(collector: FactCollector) -> bytes:
    """Return the source through the last import before the first top-level function or class."""
    source = collector.source
    starts = (
        part.start
        for part in collector.definitions
        if part.body and "." not in part.name and source[part.start - 1] != SPACE
    )
    return source[: source.rfind(b"import ", 0, next(starts, None)) + MAX_IMPORT_BYTES]


def iter_decorated_definitions(collector: FactCollector) -> Iterator[Definition]:
    return (part for part in collector.definitions if collector.source[part.start] == AT_SIGN)
