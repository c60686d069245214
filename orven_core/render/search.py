"""Search results as text."""

from orven_core.api.symbols import Symbol
from orven_core.code.search.ranking import SearchResults
from orven_core.code.unread_files import format_incomplete_notice
from orven_core.render.text import to_single_line

MAX_SIGNATURE_LENGTH = 110


def format_result_items(response: SearchResults) -> list[str]:
    notices = format_incomplete_notice(response.incomplete)
    if not response.results and not notices:
        return ["Nothing matches. Try other words, a part of the name, or a wider scope."]
    lines = list(map(format_symbol, response.results))
    return lines + (["[more match: raise the limit]"] if response.more else []) + notices


def format_results(response: SearchResults) -> str:
    return "\n".join(format_result_items(response))


def format_symbol(symbol: Symbol) -> str:
    description = symbol.signature if symbol.name and symbol.signature else symbol.kind
    return f"{symbol.selector} L{symbol.line}  {to_single_line(description, MAX_SIGNATURE_LENGTH)}"
