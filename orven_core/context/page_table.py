"""The page table: the most important symbols, and summaries of the other files."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.roles import ROLE_WEIGHTS
from orven_core.code.symbols import CALLABLE_KINDS, SourceFile
from orven_core.context.directory_summary import DirectorySummary, summarize_directories
from orven_core.context.ranking import ImportanceRanking

DIRECTORY_BUDGET_RATIO = 0.2
MEMBER_DISCOUNT = 0.999
"""Prevents a tie between a symbol and its best member."""


class TableFile(NamedTuple):
    path: str
    symbols: list[Symbol]
    omitted: int


class PageTable(NamedTuple):
    files: list[TableFile]
    folded: list[DirectorySummary]
    """Summaries of the files that are not in `files`."""
    omitted: int
    """The number of symbols that are not listed."""


class TableMetrics(NamedTuple):
    """The sizes in bytes of the parts of a page table's text."""

    measure_file: Callable[[TableFile], int]
    measure_symbol: Callable[[Symbol, int], int]
    """Takes a symbol and its nesting depth."""
    measure_directory: Callable[[DirectorySummary], int]
    footer_bytes: int


def build_complete_table(
    files: Iterable[SourceFile], scope: str, max_bytes: int, metrics: TableMetrics
) -> PageTable | None:
    """Return the table of all symbols in `files`, or None if it exceeds a nonzero `max_bytes`."""
    table_files, remaining_bytes = [], max_bytes
    for file in files:
        table_files.append(TableFile(file.path, _list_symbols(file, scope), 0))
        remaining_bytes -= metrics.measure_file(table_files[-1]) if max_bytes else 0
        if remaining_bytes < 0:
            return None
    return PageTable(table_files, [], 0)


def build_abridged_table(
    codebase: Codebase,
    paths: list[str],
    scope: str,
    max_bytes: int,
    metrics: TableMetrics,
    ranking: ImportanceRanking,
) -> PageTable:
    """Return the table of the most important symbols in `paths` that fit in `max_bytes`."""
    rows = codebase.get_rows()
    max_bytes -= metrics.footer_bytes
    directory_bytes = int(max_bytes * DIRECTORY_BUDGET_RATIO) if len(paths) > 1 else 0
    weights = {path: ROLE_WEIGHTS[rows[path].role] * ranking.score_file(path) for path in paths}
    ranked_symbols = _iter_by_importance(codebase, weights, ranking, scope)
    names_by_path = _select_symbols(ranked_symbols, max_bytes - directory_bytes, metrics)
    files = []
    for file in filter(None, map(codebase.get_file, sorted(names_by_path))):
        all_symbols = _list_symbols(file, scope)
        symbols = [symbol for symbol in all_symbols if symbol.name in names_by_path[file.path]]
        files.append(TableFile(file.path, symbols, len(all_symbols) - len(symbols)))
    omitted_paths = [path for path in paths if path not in names_by_path]
    omitted_files = {path: (rows[path].symbol_count, weights[path]) for path in omitted_paths}
    max_bytes -= sum(map(metrics.measure_file, files))
    summaries = summarize_directories(omitted_files, scope, max_bytes, metrics.measure_directory)
    omitted_count = sum(rows[path].symbol_count for path in omitted_paths)
    return PageTable(files, summaries, omitted_count + sum(file.omitted for file in files))


def _list_symbols(file: SourceFile, scope: str) -> list[Symbol]:
    """Return the symbols of `file`; those defined inside a function only if it is the `scope`."""
    if file.path == scope:
        return list(file.symbols.values())
    local_names: set[str] = set()
    for symbol in file.symbols.values():
        parent = file.get_parent(symbol)
        is_nested = parent and parent.line <= symbol.line <= parent.end_line
        if parent and is_nested and (parent.kind in CALLABLE_KINDS or parent.name in local_names):
            local_names.add(symbol.name)
    return [symbol for symbol in file.symbols.values() if symbol.name not in local_names]


def _iter_by_importance(
    codebase: Codebase, weights: dict[str, float], ranking: ImportanceRanking, scope: str
) -> Iterator[tuple[Symbol, int]]:
    """Yield the symbols of the files in `weights` with their nesting depth, the best first.

    A file is loaded only when its own weight reaches the front of the queue.
    """
    queue: list[tuple[float, str, str]] = [(-weight, path, "") for path, weight in weights.items()]
    heapq.heapify(queue)
    while queue:
        file_priority, path, name = heapq.heappop(queue)
        if (file := codebase.get_file(path)) is None:
            continue
        if name:
            yield file.symbols[name], name.count(".") if file.get_parent(file.symbols[name]) else 0
            continue
        members: dict[str, list[Symbol]] = defaultdict(list)
        for symbol in _list_symbols(file, scope):
            members[parent.name if (parent := file.get_parent(symbol)) else ""].append(symbol)
        pending = [("", file_priority)]
        for parent_name, parent_priority in pending:
            siblings = sorted(members[parent_name], key=ranking.score_symbol, reverse=True)
            parents = [file.symbols[parent_name]] if parent_name else []
            best_score = max(map(ranking.score_symbol, [*parents, *siblings[:1]]), default=1)
            for rank, symbol in enumerate(siblings, 1 + len(parents)):
                # A further symbol of one file or class is worth less than the first of another.
                factor = math.sqrt(ranking.score_symbol(symbol) / best_score / rank)
                priority = parent_priority * factor * MEMBER_DISCOUNT
                heapq.heappush(queue, (priority, path, symbol.name))
                pending.append((symbol.name, priority))


def _select_symbols(
    ranked_symbols: Iterator[tuple[Symbol, int]], remaining_bytes: int, metrics: TableMetrics
) -> dict[str, set[str]]:
    """Return by path the names of the first `ranked_symbols` that fit in `remaining_bytes`."""
    names_by_path: dict[str, set[str]] = {}
    for symbol, depth in ranked_symbols:
        remaining_bytes -= metrics.measure_symbol(symbol, depth)
        if symbol.path not in names_by_path:
            remaining_bytes -= metrics.measure_file(TableFile(symbol.path, [], omitted=1))
        if remaining_bytes < 0:
            break
        names_by_path.setdefault(symbol.path, set()).add(symbol.name)
    return names_by_path
