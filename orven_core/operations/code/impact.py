"""The dependents, tests and claims that a change to a symbol may affect."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs

from orven_core.api.claims import ClaimStatus
from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import covers_path, is_group
from orven_core.code.graph.edges import TraversedEdge
from orven_core.code.graph.nearest_tests import rank_tests
from orven_core.code.graph.traversal import MAX_LIKELY_CANDIDATES, find_dependents
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.code.unread_files import UnreadFile
from orven_core.operations.code.graph import find_unread_callers, open_graph, truncate_list
from orven_core.operations.theory.claims import get_available_summaries
from orven_core.project.project import Project

MAX_DEPENDENTS = 2000
NEAREST_TEST_COUNT = 10
GROUPS = ("direct", "nearest-test", "indirect", "test", "type-only", "benchmark")
"""The groups of dependents, in the order in which they are listed."""
BENCHMARK_PATTERN = re.compile(r"[/._-][Bb]ench(?:marks?|es)?[/._-]|_test\.\w+#Benchmark")


class Dependent(NamedTuple):
    selector: str
    path: str
    line: int
    basis: str
    """That of the weakest edge on the path to the changed symbol."""
    kind: str
    depth: int
    via: str
    """The selector that it refers to on `line`."""
    group: str
    """One of `GROUPS`."""


class AffectedClaim(NamedTuple):
    """A claim. `selector` is its subject that is nearest to the changed symbol."""

    id: str
    kind: str
    status: str
    statement: str
    selector: str


@attrs.frozen
class Impact:
    symbol: str
    edges: Sequence[Dependent]
    """In the order of `GROUPS`."""
    tests: Sequence[str]
    """The selectors of the dependents in test files, the nearest first."""
    claims: Sequence[AffectedClaim]
    omitted: int
    left_out: Mapping[str, int]
    incomplete: Sequence[UnreadFile]


def analyze_impact(project: Project, selector: str, limit: int = 0) -> Impact:
    """Return the transitive dependents of `selector`, and the claims on it and on them.

    `limit` applies separately to tests, other dependents and claims, so none displaces another.
    """
    codebase = project.open_codebase()
    graph, symbol = open_graph(project, codebase), resolve_selector(codebase, selector)
    traversal = find_dependents(graph, symbol, limit and max(limit, MAX_DEPENDENTS))
    dependents = _group_dependents(codebase, symbol, traversal)
    rows, max_count = codebase.get_rows(), limit or None
    tests = [edge for edge in dependents if rows[edge.path].role == "test"][:max_count]
    others = [edge for edge in dependents if rows[edge.path].role != "test"][:max_count]
    edges = sorted(others + tests, key=lambda edge: GROUPS.index(edge.group))
    sources = [(member.path, member.selector) for member in graph.list_members(symbol)]
    sources += [(item.edge.path, item.edge.source) for item in traversal]
    claims = _find_affected_claims(project, codebase, sources)
    claims, omitted_count = truncate_list(claims, limit)
    omitted_count += len(dependents) - len(edges)
    test_selectors = [test.selector for test in tests]
    omissions = graph.count_omissions("namesakes")
    unread = find_unread_callers(graph, symbol, include_data=not edges)
    return Impact(symbol.selector, edges, test_selectors, claims, omitted_count, omissions, unread)


def _group_dependents(
    codebase: Codebase, symbol: Symbol, traversal: list[TraversedEdge]
) -> list[Dependent]:
    """Return a dependent for each edge of `traversal`, in the order of `GROUPS`."""
    rows, groups = codebase.get_rows(), {name: list[TraversedEdge]() for name in GROUPS}
    is_benchmark = BENCHMARK_PATTERN.search(f"/{symbol.selector}")
    for item in traversal:
        edge = item.edge
        if not is_benchmark and BENCHMARK_PATTERN.search(f"/{edge.source}"):
            name = "benchmark"
        elif item.is_type_only:
            name = "type-only"
        elif rows[edge.path].role == "test":
            name = "test"
        else:
            is_direct = item.depth == 1 and edge.candidate_count <= MAX_LIKELY_CANDIDATES
            name = "direct" if is_direct else "indirect"
        groups[name].append(item)
    tests = rank_tests(symbol, groups["test"], groups["direct"] + groups["indirect"])
    groups["nearest-test"], groups["test"] = tests[:NEAREST_TEST_COUNT], tests[NEAREST_TEST_COUNT:]
    return [
        Dependent(
            edge.caller, edge.path, edge.line, edge.basis, edge.kind, depth, edge.target, name
        )
        for name, items in groups.items()
        for edge, depth, _ in items
    ]


def _find_affected_claims(
    project: Project, codebase: Codebase, symbols: list[tuple[str, str]]
) -> list[AffectedClaim]:
    """Return the claims on `symbols` or on their classes, files and groups, in that order.

    Each of `symbols` is a path and a selector.
    """
    ranks: dict[str, int] = {}
    for path, selector in symbols:
        name = selector[len(path) + 1 :]
        while name:
            ranks.setdefault(str(Selector(path, name)), len(ranks))
            name = name.rpartition(".")[0]
        ranks.setdefault(path, len(ranks))
    summaries, paths = get_available_summaries(project, codebase), {path for path, _ in symbols}
    for group in sorted({item for claim in summaries for item in filter(is_group, claim.subjects)}):
        if any(covers_path(group, path) for path in paths):
            ranks.setdefault(group, len(ranks))
    claims = [
        AffectedClaim(claim.id, claim.kind, claim.status, claim.statement, subject)
        for claim in summaries
        if not claim.closed and claim.status != ClaimStatus.REFUTED
        if (subject := min(ranks.keys() & claim.subjects, key=ranks.__getitem__, default=None))
    ]
    return sorted(claims, key=lambda claim: (ranks[claim.selector], claim.id))
