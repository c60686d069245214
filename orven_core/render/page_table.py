"""The page table as text, and the sizes of that text."""

from orven_core.api.symbols import Symbol
from orven_core.code.symbols import CALLABLE_KINDS
from orven_core.code.unread_files import format_incomplete_notice
from orven_core.context.directory_summary import DirectorySummary
from orven_core.context.page_table import TableFile, TableMetrics
from orven_core.operations.context.page_table import PageTableResult
from orven_core.render.text import format_count

MAX_LABEL_LENGTH = 110
OMITTED_COUNT_BYTES = 12
"""Reserved for the ` (+N)` after the path of a partly listed file."""
VALUE_KINDS = ("constant", "variable")


def format_page_table(table: PageTableResult) -> str:
    return "\n".join(format_page_table_items(table))


def format_page_table_items(table: PageTableResult) -> list[str]:
    """Return one text for each file and each directory summary of `table`, then the footer."""
    items = []
    for file in table.files:
        heading = file.path + (f" (+{file.omitted})" if file.omitted else "")
        items.append("\n".join([heading, *_format_symbols(file)]))
    items += map(_format_directory, table.folded)
    if table.omitted:
        count = format_count(table.omitted, "symbol")
        items.append(f"[{count} left out: give a directory or file as path, or a larger budget]")
    return items + format_incomplete_notice(table.incomplete) or ["No symbols here."]


def _format_directory(summary: DirectorySummary) -> str:
    files = f"{summary.files} file{'' if summary.files == 1 else 's'}, "
    symbols = f"{summary.symbols} symbol{'' if summary.symbols == 1 else 's'}"
    return f"{summary.path} ({files if summary.path.endswith('/') else ''}{symbols})"


def _format_symbols(file: TableFile) -> list[str]:
    """Return a line for each symbol. Members follow their parent, wherever they are defined."""
    indices = {symbol.name: index for index, symbol in enumerate(file.symbols)}

    def get_index_path(name: str) -> list[int]:
        parent_name = name.rpartition(".")[0]
        return [*(get_index_path(parent_name) if parent_name in indices else ()), indices[name]]

    entries = sorted((get_index_path(symbol.name), symbol) for symbol in file.symbols)
    return [_format_symbol(symbol, len(index_path) - 1) for index_path, symbol in entries]


def _format_symbol(symbol: Symbol, depth: int) -> str:
    """Return the name and signature of `symbol`, indented by its nesting `depth`."""
    name = symbol.short_name if depth else symbol.name
    suffix = _get_text_after_word(symbol.signature, symbol.short_name)
    if symbol.kind in CALLABLE_KINDS:
        label = name + (suffix if "(" in suffix else "()")
    else:
        suffix = suffix.removeprefix(")").removesuffix(f" {symbol.kind}")
        label = name if symbol.kind in VALUE_KINDS else f"{symbol.kind} {name}{suffix}"
    if len(label) > (max_length := max(MAX_LABEL_LENGTH, len(name) + 20)):
        label = label[: max_length - 1] + "…"
    return " " * (1 + depth) + label


def _get_text_after_word(text: str, word: str) -> str:
    """Return what follows the first `word` in `text` that is not part of a longer word."""
    suffix = text if word else ""
    while suffix:
        prefix, _, suffix = suffix.partition(word)
        if not (prefix[-1:].isalnum() or suffix[:1].isalnum()):
            break
    return suffix


def _measure_file(file: TableFile) -> int:
    text = "\n".join([file.path, *_format_symbols(file), ""])
    return len(text.encode()) + (OMITTED_COUNT_BYTES if file.omitted else 0)


TEXT_METRICS = TableMetrics(
    measure_file=_measure_file,
    measure_symbol=lambda symbol, depth: len(_format_symbol(symbol, depth).encode()) + 1,
    measure_directory=lambda summary: len(_format_directory(summary).encode()) + 1,
    footer_bytes=130,
)
