"""Reading the bodies of symbols, with their claims."""

from collections.abc import Sequence
from typing import NamedTuple

from orven_core.api.errors import OrvenError
from orven_core.api.symbols import Body, Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.context.versions import read_versioned_text
from orven_core.operations.theory.claims import find_claims_on
from orven_core.project.project import Project


class Bodies(NamedTuple):
    symbols: list[Body]


def show_symbols(project: Project, selectors: Sequence[str]) -> Bodies:
    codebase = project.open_codebase()
    symbols = [resolve_text_symbol(codebase, selector) for selector in selectors]
    return Bodies(read_bodies(project, codebase, symbols))


def resolve_text_symbol(codebase: Codebase, selector: str) -> Symbol:
    """Return the symbol for `selector`. Raise `not-text` for a binary or oversized whole file."""
    symbol = resolve_selector(codebase, selector, allow_lines=True)
    file = codebase.get_file(symbol.path)
    if file and symbol.kind == "file":
        is_too_large = file.skip_reason and not file.file_symbol.parts[0].broken
        if is_too_large or b"\0" in codebase.read_source(file.path)[1]:
            message = f"{file.path} cannot be shown: {file.skip_reason or 'it is binary'}"
            hint = f"If it is text, read a range of it, such as {file.path}:1-200."
            raise OrvenError("not-text", message, hint)
    return symbol


def read_bodies(project: Project, codebase: Codebase, symbols: Sequence[Symbol]) -> list[Body]:
    """Return the text, version and claims of each distinct symbol in `symbols`."""
    symbols = list(dict.fromkeys(symbols))
    claims = find_claims_on(project, codebase, symbols)
    return [
        Body(
            symbol, *read_versioned_text(codebase, symbol), claims[symbol.selector], symbol.doc_line
        )
        for symbol in symbols
    ]
