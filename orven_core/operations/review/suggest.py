"""Suggesting subjects for claims: unclaimed symbols with many callers and high churn."""

import heapq
import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import attrs

from orven_core.api.claims import ClaimStatus
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.graph.edges import RESOLVED, Edge
from orven_core.code.graph.graph import Graph
from orven_core.code.graph.traversal import MAX_LIKELY_CANDIDATES, find_dependents
from orven_core.code.symbols import CALLABLE_KINDS
from orven_core.context.ranking import ImportanceRanking
from orven_core.git.history import count_symbol_commits, get_recent_range, list_changed_paths
from orven_core.operations.code.graph import open_graph
from orven_core.project.project import Project

RECENT_COMMIT_COUNT = 1000
CANDIDATES_PER_SUGGESTION = 3
MAX_DEPENDENTS = 200
MAX_TESTS = 3


@attrs.frozen
class Suggestion:
    selector: str
    kind: str
    line: int
    callers: int
    """The number of symbols outside tests that refer to it."""
    changes: int
    """The number of recent commits that changed its lines."""
    tests: Sequence[str]
    """The tests that reach it, the nearest first."""
    more_tests: int
    """The number of tests omitted from `tests`."""


@attrs.frozen
class Suggestions:
    suggestions: Sequence[Suggestion]
    omitted: int


class ChurnCounter:
    """Counts the recent commits that changed a file or a symbol. Without git, all counts are 0."""

    def __init__(self, project: Project) -> None:
        self.commits_by_path: Counter[str] = Counter()
        self._repository = repository = project.repository
        if repository and repository.resolve_commit():
            self._commit_range = get_recent_range(repository, RECENT_COMMIT_COUNT)
            self._head = project.open_codebase("HEAD")
            self.commits_by_path.update(list_changed_paths(repository, self._commit_range))

    def count_commits(self, symbol: Symbol) -> int:
        committed = self.commits_by_path[symbol.path] and self._head.get_symbol(symbol.selector)
        if not self._repository or not committed:
            return 0
        return count_symbol_commits(self._repository, committed, self._commit_range)


def suggest_subjects(project: Project, limit: int = 10) -> Suggestions:
    """Return the `limit` best subjects for a new claim, or all if `limit` is 0.

    Cheap estimates select the candidates, and only those are measured exactly.
    """
    codebase = project.open_codebase()
    ranking, churn = ImportanceRanking(codebase), ChurnCounter(project)
    graph = open_graph(project, codebase)

    def estimate_score(symbol: Symbol) -> float:
        return _compute_score(ranking.score_symbol(symbol), churn.commits_by_path[symbol.path])

    counter = count()  # A large project's symbols do not fit in memory, so count while iterating.
    symbols = (item for item, _ in zip(_iter_unclaimed(project, codebase), counter, strict=False))
    candidate_count = limit * CANDIDATES_PER_SUGGESTION or sys.maxsize
    rows, edges, counts = codebase.get_rows(), {}, {}
    for symbol in heapq.nlargest(candidate_count, symbols, key=estimate_score):
        edges[symbol] = list(filter(_is_likely_edge, graph.find_callers(symbol)))
        callers = {edge.source for edge in edges[symbol] if rows[edge.path].role != "test"}
        if (commit_count := churn.count_commits(symbol)) > 1 or edges[symbol]:
            counts[symbol] = len(callers - {symbol.selector}), commit_count
    ranked = sorted(counts, key=lambda symbol: (-_compute_score(*counts[symbol]), symbol.selector))
    suggestions = []
    for symbol in ranked[: limit or None]:
        tests = _find_tests(codebase, edges[symbol]) or _find_indirect_tests(graph, symbol)
        fields = *counts[symbol], tests[:MAX_TESTS], len(tests[MAX_TESTS:])
        suggestions.append(Suggestion(symbol.selector, symbol.kind, symbol.line, *fields))
    return Suggestions(suggestions, next(counter) - len(suggestions))


def _iter_unclaimed(project: Project, codebase: Codebase) -> Iterator[Symbol]:
    """Yield the source symbols with no open, unrefuted claim on themselves or on their parent."""
    subjects = {
        selector
        for summary in project.theory.open_theory(codebase).list_summaries()
        if not summary.closed and summary.status != ClaimStatus.REFUTED
        for selector in summary.subjects
    }
    paths = sorted(row.path for row in codebase.get_rows().values() if row.role == "source")
    for file in filter(None, map(codebase.get_file, paths)):
        for symbol in file.symbols.values():
            if subjects.isdisjoint((symbol.selector, (file.get_parent(symbol) or symbol).selector)):
                yield symbol


def _compute_score(caller_count: float, commit_count: int) -> float:
    """Multiply the logarithms, so that two high counts outrank a single extreme one."""
    return math.log2(1.5 + caller_count) * math.log2(2 + commit_count)


def _find_indirect_tests(graph: Graph, symbol: Symbol) -> list[str]:
    edges = (item.edge for item in find_dependents(graph, symbol, MAX_DEPENDENTS))
    return _find_tests(graph.codebase, filter(_is_likely_edge, edges))


def _find_tests(codebase: Codebase, edges: Iterable[Edge]) -> list[str]:
    """Return the selectors of the tests among the sources of `edges`."""
    rows = codebase.get_rows()
    sources = dict.fromkeys(edge.source for edge in edges if rows[edge.path].role == "test")
    symbols = filter(None, map(codebase.get_symbol, sources))
    # An anonymous test, such as `it("title", ...)`, is represented by its file's symbol.
    tests = [symbol for symbol in symbols if symbol.kind in (*CALLABLE_KINDS, "file")]
    named_tests = [test for test in tests if "test" in (test.short_name or test.path).lower()]
    return [test.selector for test in named_tests or tests]


def _is_likely_edge(edge: Edge) -> bool:
    return edge.basis == RESOLVED or edge.candidate_count <= MAX_LIKELY_CANDIDATES
