"""Queries for callers, callees and call paths. A `limit` of 0 means no limit."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

import attrs

from orven_core.api.queries import EdgeEnd
from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.graph.call_text import extract_call_text, read_lines
from orven_core.code.graph.edges import BY_NAME, RESOLVED, Edge
from orven_core.code.graph.graph import Graph
from orven_core.code.graph.traversal import find_call_paths
from orven_core.code.roles import ROLE_WEIGHTS
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.code.unread_files import (
    UnreadFile,
    find_unread_files,
    find_unread_markup,
    find_unread_templates,
    make_name_predicate,
)
from orven_core.project.project import Project

T = TypeVar("T")


@attrs.frozen
class References:
    symbol: str
    question: str
    """`callers` or `callees`."""
    edges: Sequence[EdgeEnd]
    omitted: int
    """The number of edges beyond the limit."""
    left_out: Mapping[str, int]
    """The number of references without an edge, by reason."""
    incomplete: Sequence[UnreadFile]
    """The files that were not fully read, and may have further edges."""


class CallPath(NamedTuple):
    """A chain of calls that ends at `selector`. `basis` is that of its weakest step."""

    name: str
    selector: str
    basis: str
    steps: Sequence[EdgeEnd]


@attrs.frozen
class Flow:
    from_: str
    to: str
    items: Sequence[CallPath]
    omitted: int
    left_out: Mapping[str, int]
    incomplete: Sequence[UnreadFile]


def open_graph(project: Project, codebase: Codebase) -> Graph:
    """Return the graph of `codebase`. For the working tree, it reuses earlier valid results."""
    if not codebase.is_working_tree:
        return Graph(codebase)
    cache = project.services.graph_cache
    cache.refresh_files(codebase)
    return Graph(codebase, cache)


def find_callers(
    project: Project, selector: str, limit: int = 0, codebase: Codebase | None = None
) -> References:
    """Return the references to `selector`: resolved ones first, and source before tests."""
    codebase = codebase or project.open_codebase()
    graph, symbol = open_graph(project, codebase), resolve_selector(codebase, selector)
    edges = graph.find_callers(symbol)
    files = filter(None, map(codebase.get_file, {edge.path for edge in edges}))
    weights = {file.path: ROLE_WEIGHTS[file.role] for file in files}
    edges.sort(key=lambda edge: (edge.basis != RESOLVED, -weights[edge.path]))
    edges, omitted_count = truncate_list(edges, limit)
    ends = _describe_callers(graph, edges)
    omissions = graph.count_omissions()
    unread = find_unread_callers(graph, symbol, include_data=not ends)
    return References(symbol.selector, "callers", ends, omitted_count, omissions, unread)


def find_callees(
    project: Project, selector: str, limit: int = 0, codebase: Codebase | None = None
) -> References:
    """Return the references from `selector` and from its members."""
    codebase = codebase or project.open_codebase()
    graph, symbol = open_graph(project, codebase), resolve_selector(codebase, selector)
    edges, omitted_count = truncate_list(graph.find_callees(symbol), limit)
    ends = [_make_edge_end(edge.target, edge) for edge in edges]
    omissions = graph.count_omissions()
    unread = find_unread_neighbors(graph, *([] if ends else [symbol]), include_data=not ends)
    unread = [file for file in unread if _may_define_callee(graph, file.path, symbol.path)]
    return References(symbol.selector, "callees", ends, omitted_count, omissions, unread)


def trace_flow(project: Project, start: str, end: str, limit: int = 0) -> Flow:
    """Return the shortest call paths from the selector `start` to the selector `end`."""
    codebase = project.open_codebase()
    graph = open_graph(project, codebase)
    source, target = resolve_selector(codebase, start), resolve_selector(codebase, end)
    chains, omitted_count = truncate_list(find_call_paths(graph, source, target), limit)
    call_paths, omissions = list(map(_make_call_path, chains)), graph.count_omissions("external")
    unread = find_unread_neighbors(graph, source, target, include_data=not chains)
    return Flow(source.selector, target.selector, call_paths, omitted_count, omissions, unread)


def find_unread_neighbors(graph: Graph, *symbols: Symbol, include_data: bool) -> list[UnreadFile]:
    """Return the unread files that may name `symbols`, or add an edge to the queries on `graph`."""
    names = (symbol.short_name or PurePosixPath(symbol.path).stem for symbol in symbols)
    is_match = make_name_predicate(graph.searched_names.union(names))
    paths = graph.searched_paths.union(symbol.path for symbol in symbols if not symbol.name)
    return find_unread_files(graph.codebase, is_match, paths=paths, include_data=include_data)


def find_unread_callers(graph: Graph, symbol: Symbol, *, include_data: bool) -> list[UnreadFile]:
    """Return the unread neighbors of `symbol`, and the files whose markup may refer to it."""
    markup = find_unread_markup(
        graph.codebase, graph.searched_names | {symbol.short_name}, symbol.path
    )
    if include_data and symbol.name:
        markup += find_unread_templates(graph.codebase, symbol.short_name)
    neighbors = find_unread_neighbors(graph, symbol, include_data=include_data)
    return sorted({file.path: file for file in markup + neighbors}.values())


def _may_define_callee(graph: Graph, path: str, caller_path: str) -> bool:
    """Return False for a file of another language, unless `caller_path` imports its name."""
    if path in graph.codebase.get_discovery_skips():
        return True
    stem, imports = PurePosixPath(path).stem, graph.codebase.get_links(caller_path).imports
    is_imported = any(stem in import_.module or stem == import_.name for import_ in imports)
    return is_imported or graph.get_family(path) == graph.get_family(caller_path)


def truncate_list(items: list[T], limit: int) -> tuple[list[T], int]:
    """Return the first `limit` of `items`, or all for 0, and the number omitted."""
    head = items[: limit or None]
    return head, len(items) - len(head)


def _describe_callers(graph: Graph, edges: list[Edge]) -> list[EdgeEnd]:
    """Return the source of each of `edges`, with the text of its reference."""
    ends, get_lines = [], lru_cache(1)(partial(read_lines, graph.codebase))
    for edge in edges:
        # A long response repeats the query for each of its pages.
        file = graph.cache.files.get(edge.path)
        texts = file.call_texts if file else {}
        if edge.line not in texts:
            texts[edge.line] = extract_call_text(get_lines(edge.path), edge.line)
        ends.append(_make_edge_end(edge.caller, edge, texts[edge.line]))
    return ends


def _make_edge_end(selector: str, edge: Edge, text: str = "") -> EdgeEnd:
    return EdgeEnd(selector, edge.path, edge.line, edge.basis, edge.kind, text)


def _make_call_path(edges: list[Edge]) -> CallPath:
    steps = [_make_edge_end(edge.target, edge) for edge in edges]
    selectors = [edges[0].source, *(edge.target for edge in edges)]
    name = " -> ".join(Selector.parse(selector).name or selector for selector in selectors)
    basis = RESOLVED if all(edge.basis == RESOLVED for edge in edges) else BY_NAME
    return CallPath(name, selectors[-1], basis, steps)
