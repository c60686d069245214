"""The import graph between modules, and its cycles."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from orven_core.code.graph.graph import Graph

MAX_START_MODULES = 50
"""The number of a component's modules from which to search for its shortest cycle."""


class ModuleEdge(NamedTuple):
    """An import edge. A module is a file, or a directory in a language with `Scoping.package`."""

    source: str
    target: str
    path: str
    line: int
    deferred: bool


class ImportCycle(NamedTuple):
    """A strongly connected component of `modules`, with the `edges` of its shortest cycle."""

    modules: set[str]
    edges: list[ModuleEdge]


Adjacency = Mapping[str, list[ModuleEdge]]


def find_module_edges(graph: Graph, paths: Iterable[str]) -> list[ModuleEdge]:
    """Return one edge for each pair of modules, preferring an import that is not deferred."""
    edges: dict[tuple[str, str], ModuleEdge] = {}
    for path in paths:
        for import_ in graph.resolve_imports(path):
            source = _get_module(graph, path)
            targets = {_get_module(graph, target_path) for target_path in import_.paths}
            # An import of a namespace that spans several modules does not say which one is used.
            if len(targets) == 1 and (target := targets.pop()) != source:
                edge = ModuleEdge(source, target, path, import_.line, import_.deferred)
                if edges.setdefault((source, target), edge).deferred and not edge.deferred:
                    edges[source, target] = edge
    return list(edges.values())


def find_cycles(edges: Iterable[ModuleEdge]) -> list[ImportCycle]:
    """Return the cycles among the `edges` that are not deferred, the largest component first."""
    outgoing: dict[str, list[ModuleEdge]] = defaultdict(list)
    importers: dict[str, list[str]] = defaultdict(list)
    for edge in edges:
        if not edge.deferred:
            outgoing[edge.source].append(edge)
            importers[edge.target].append(edge.source)
    visited: set[str] = set()
    cycles = []
    for root in reversed(_list_postorder(outgoing)):  # Kosaraju's algorithm.
        queue = [] if root in visited else [root]
        visited.add(root)
        for module in queue:
            unvisited = [importer for importer in importers[module] if importer not in visited]
            queue += unvisited
            visited.update(unvisited)
        if len(queue) > 1:
            component, starts = set(queue), sorted(queue)[:MAX_START_MODULES]
            candidates = (_find_shortest_cycle(outgoing, start, component) for start in starts)
            cycles.append(ImportCycle(component, min(candidates, key=len)))
    return sorted(cycles, key=lambda cycle: (-len(cycle.modules), min(cycle.modules)))


def _get_module(graph: Graph, path: str) -> str:
    language = graph.codebase.get_language(path)
    return (posixpath.dirname(path) or ".") + "/" if language and language.scoping.package else path


def _list_postorder(outgoing: Adjacency) -> list[str]:
    order: list[str] = []
    visited: set[str] = set()
    stack = [(module, False) for module in outgoing]
    while stack:
        module, is_finished = stack.pop()
        if is_finished:
            order.append(module)
        elif module not in visited:
            visited.add(module)
            stack += [(module, True), *((edge.target, False) for edge in outgoing.get(module, ()))]
    return order


def _find_shortest_cycle(outgoing: Adjacency, start: str, component: set[str]) -> list[ModuleEdge]:
    shortest_paths: dict[str, list[ModuleEdge]] = {}
    queue: list[list[ModuleEdge]] = [[]]
    for path in queue:
        for edge in outgoing[path[-1].target if path else start]:
            if edge.target in component and edge.target not in shortest_paths:
                shortest_paths[edge.target] = [*path, edge]
                queue.append(shortest_paths[edge.target])
        if start in shortest_paths:
            break
    return shortest_paths[start]
