"""Lookup of fields and titled tests, which the index does not list by name."""

import re

from orven_core.api.languages import TITLE_SEPARATOR
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.symbols import TITLED_KINDS, SourceFile, filter_by_suffix

MAX_SEARCHED_WORDS = 8


def search_minor_symbols(codebase: Codebase, name: str) -> list[Symbol]:
    """Return the fields and titled tests that match `name`, in the files that have its words."""
    words = [word.encode() for word in re.findall(r"[^\W_]+", name)[:MAX_SEARCHED_WORDS]]
    texts = codebase.iter_text_files(codebase.list_source_paths() if words else ())
    paths = [text.path for text in texts if all(word in text.data for word in words)]
    files = filter(None, map(codebase.get_file, sorted(paths)))
    return [symbol for file in files for symbol in find_minor_symbols(file, name)]


def find_minor_symbols(file: SourceFile, name: str) -> list[Symbol]:
    """Return the fields of `file` that end with `name`, or else the tests whose full title does."""
    symbols = file.minor_symbols.values()
    fields = filter_by_suffix(name, (item for item in symbols if item.kind not in TITLED_KINDS))
    key = _make_title_key(name)

    def has_title(test: Symbol) -> bool:
        # A subtest's full title starts with the name of its function.
        parent = file.find_symbol_at_line(test.line)
        titles = [parent.name if parent else "", *test.signature.split(TITLE_SEPARATOR)]
        return any(_make_title_key(" ".join(titles[start:])) == key for start in range(len(titles)))

    return fields or [
        item for item in symbols if key and item.kind in TITLED_KINDS and has_title(item)
    ]


def _make_title_key(title: str) -> str:
    """Return `title` without the separators that test runners put between or inside titles."""
    return re.sub(r"[\s>›/_]", "", title)  # noqa: RUF001


def find_major_symbol(codebase: Codebase, symbol: Symbol) -> Symbol:
    """Return `symbol`, or if it is minor, the innermost other symbol that contains all of it."""
    file = codebase.get_file(symbol.path)
    if not file or symbol.name not in file.minor_symbols:
        return symbol
    start, end = symbol.parts[0].start, symbol.parts[-1].start
    parts = (part for part in reversed(file.definitions) if part.start <= start and end < part.end)
    return next((file.symbols[part.name] for part in parts), file.file_symbol)
