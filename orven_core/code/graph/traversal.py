"""Transitive queries: the dependents of a symbol, and the call paths between two."""

import heapq
from collections.abc import Iterator
from itertools import count

from orven_core.api.symbols import Symbol
from orven_core.code.graph.edges import BY_NAME, RESOLVED, Edge, TraversedEdge
from orven_core.code.graph.file_scopes import ANONYMOUS, FUNCTION_KINDS
from orven_core.code.graph.graph import Graph
from orven_core.common.cache import LastValueCache

MAX_LIKELY_CANDIDATES = 3
"""A `by-name` edge with more candidates is not followed: it would reach most of the project."""
MAX_VISITS = 4000
MIN_FOLLOWED_SYMBOLS = 100
"""The nearest dependents are followed even after the deadline, since they lead to the tests."""
TYPE_KINDS = ("type", "interface")
"""The kinds of definition that have no code to run."""


def find_dependents(graph: Graph, symbol: Symbol, limit: int) -> list[TraversedEdge]:
    """Return the first edge that reaches each transitive dependent of `symbol`.

    Resolved edges are followed first and type-only edges last, and each edge gets the weakest basis
    on its path. One with over `MAX_LIKELY_CANDIDATES` candidates is listed only if it is direct.
    The search stops at `limit` dependents, not counting minor symbols, unless that is 0.
    """
    # A long response repeats the query for each of its pages. A new query replaces an interrupted
    # traversal, and gets further since the resolved names are memoized.
    if graph.cache.is_traversal_interrupted and not graph.codebase.request.is_next_page:
        graph.cache.last_traversal = LastValueCache()
    dependents, graph.omitted_counts, graph.searched_names = graph.cache.last_traversal.get(
        (symbol.selector, limit),
        lambda: (
            _traverse_callers(graph, symbol, limit),
            graph.omitted_counts,
            graph.searched_names,
        ),
    )
    return dependents


def _traverse_callers(graph: Graph, symbol: Symbol, limit: int) -> list[TraversedEdge]:
    members = graph.list_members(symbol)
    listed_selectors = {member.selector for member in members}
    followed_selectors = set(listed_selectors)
    dependents: list[TraversedEdge] = []
    queue: list[tuple[bool, bool, int, int, bool, Edge]] = []
    visit_counter, deadline = count(), graph.codebase.request.deadline

    def follow_callers(callee: Symbol, depth: int, basis: str, is_type_only: bool) -> None:
        is_full = limit and len(followed_selectors) - len(members) >= limit
        is_late = next(visit_counter) >= MIN_FOLLOWED_SYMBOLS and deadline.is_expired()
        if is_full or is_late:
            graph.omitted_counts["unexplored"] += 1
            return
        for edge in graph.find_callers(callee):
            if edge.candidate_count > MAX_LIKELY_CANDIDATES and depth > 1:
                graph.omitted_counts["doubtful"] += 1
            elif edge.caller not in listed_selectors:
                # Whatever uses a type that is itself changed may have to change with it.
                is_exempt = depth == 1 and all(part.kind in TYPE_KINDS for part in symbol.parts)
                is_type = is_type_only or (not is_exempt and _is_type_position(graph, edge, callee))
                edge = edge if basis == RESOLVED else edge._replace(basis=BY_NAME)
                priority = is_type, edge.basis != RESOLVED, depth, edge.candidate_count
                heapq.heappush(queue, (*priority, edge.kind == "use", edge))

    for member in members:
        follow_callers(member, 1, RESOLVED, is_type_only=False)
    while queue:
        is_type_only, _, depth, candidate_count, _, edge = heapq.heappop(queue)
        if edge.caller not in listed_selectors:
            listed_selectors.add(edge.caller)
            dependents.append(TraversedEdge(edge, depth, is_type_only))
        if edge.source not in followed_selectors and candidate_count <= MAX_LIKELY_CANDIDATES:
            followed_selectors.add(edge.source)
            if (source := graph.codebase.get_symbol(edge.source)) and source.name:
                follow_callers(source, depth + 1, edge.basis, is_type_only)
    graph.cache.is_traversal_interrupted = deadline.is_expired()
    return dependents


def _is_type_position(graph: Graph, edge: Edge, target: Symbol) -> bool:
    """Return whether `edge` is in a type's declaration, or names a type in a function header."""
    file = graph.scope_loader.load_scopes(edge.path) if edge.kind in ("use", "base") else None
    if file is None:
        return False
    scope = file.find_scope(edge.offset)
    while scope.kind == ANONYMOUS and scope.parent:
        scope = scope.parent
    if scope.kind not in FUNCTION_KINDS:
        return scope.kind in TYPE_KINDS
    is_in_header = not scope.body_start or edge.offset < scope.body_start
    value_kinds = (*FUNCTION_KINDS, "constant", "variable", "field")
    return is_in_header and any(part.kind not in value_kinds for part in target.parts)


def find_call_paths(graph: Graph, start: Symbol, end: Symbol) -> list[list[Edge]]:
    """Return the shortest path from `start` to each call of `end`.

    `by-name` and `use` edges are followed only if resolved calls give no path.
    """
    if call_paths := list(_iter_paths(graph, start, end, strict=True)):
        return call_paths
    graph.omitted_counts.clear()
    return list(_iter_paths(graph, start, end, strict=False))


def _iter_paths(graph: Graph, start: Symbol, end: Symbol, strict: bool) -> Iterator[list[Edge]]:
    """Search breadth first, up to one edge more than the shortest path has."""
    goals = {member.selector for member in graph.list_members(end)}
    queue = [start] if start.kind in FUNCTION_KINDS else graph.list_members(start)
    call_paths: dict[str, list[Edge]] = {symbol.selector: [] for symbol in queue}
    min_length = MAX_VISITS
    for visit_count, caller in enumerate(queue):
        call_path = call_paths[caller.selector]
        if len(call_path) > min_length:
            return
        if visit_count == MAX_VISITS or graph.codebase.request.deadline.is_expired():
            graph.omitted_counts["unexplored"] = len(queue) - visit_count
            return
        for edge in _find_next_edges(graph, caller, goals, strict):
            if edge.target in goals:
                min_length = min(min_length, len(call_path) + 1)
                yield [*call_path, edge]
            elif edge.target not in call_paths:
                call_paths[edge.target] = [*call_path, edge]
                queue += filter(None, [graph.codebase.get_symbol(edge.target)])


def _find_next_edges(graph: Graph, caller: Symbol, goals: set[str], strict: bool) -> list[Edge]:
    """Return the most certain edge to each symbol that `caller` may run."""
    edges: dict[str, Edge] = {}
    skipped_sites = set()
    for edge in graph.find_callees(caller, include_members=caller.kind in FUNCTION_KINDS):
        if edge.kind == "base" or (strict and (edge.basis != RESOLVED or edge.kind == "use")):
            continue
        if edge.candidate_count <= MAX_LIKELY_CANDIDATES or edge.target in goals:
            edges.setdefault(edge.target, edge)
        else:
            skipped_sites.add((edge.line, edge.candidate_count))
    graph.omitted_counts["doubtful"] += len(skipped_sites)
    return list(edges.values())
