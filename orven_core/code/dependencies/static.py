"""Static dependency sets: what a test's file and a claim's subjects can reach."""

from collections.abc import Sequence, Set
from functools import cache
from itertools import filterfalse

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.collection import Dependencies
from orven_core.code.dependencies.coverage import Coverage, CoverageNarrower
from orven_core.code.dependencies.digests import EntryFactory
from orven_core.code.dependencies.nodes import Node
from orven_core.code.dependencies.reachability import ReachabilityGraph
from orven_core.code.dependencies.sets import WHOLE_CODE, WHOLE_TEXT, DependencySet, FileParts
from orven_core.code.roles import get_file_role


class StaticSetBuilder:
    """Builds the static sets of one test run, narrowed by its `coverage`."""

    def __init__(self, codebase: Codebase, coverage: Coverage | None = None) -> None:
        self.factory = EntryFactory(codebase)
        self._codebase = codebase
        self._graph = ReachabilityGraph(codebase, self.factory.layout)
        self._narrower = CoverageNarrower(codebase, coverage) if coverage else None
        self._sets: dict[tuple[frozenset[str], bool], DependencySet] = {}
        self._get_code_paths = cache(self._find_code_paths)

    def build_set(self, symbols: Sequence[Symbol], is_test_located: bool = True) -> DependencySet:
        """Return the set for the tests and subjects in `symbols`."""
        if self._narrower:
            return self.collect_dependencies(symbols, is_test_located).create_set(self.factory)
        # A subject that the tests reach adds nothing, so many claims share one set.
        paths = frozenset(symbol.path for symbol in symbols)
        test_paths = frozenset(path for path in paths if get_file_role(path) == "test")
        reached_paths = self._get_code_paths(test_paths, is_test_located)
        if (key := (paths - reached_paths | test_paths, is_test_located)) not in self._sets:
            dependencies = self.collect_dependencies(symbols, is_test_located)
            self._sets[key] = dependencies.create_set(self.factory)
        return self._sets[key]

    def collect_dependencies(
        self, symbols: Sequence[Symbol], is_test_located: bool = True
    ) -> Dependencies:
        """Return what `symbols` reach. A test that is not located may be in any file."""
        paths = {symbol.path for symbol in symbols if symbol.path in self.factory.layout.paths}
        nodes, omitted_bodies = self._find_nodes(paths, is_test_located), {}
        if self._narrower and Node("process") not in nodes:
            reached_paths = {node.path for node in nodes if node.kind == "code"}
            test_paths = {path for path in paths if get_file_role(path) == "test"}
            omitted_bodies = self._narrower.find_omitted_bodies(reached_paths, symbols, test_paths)
        dependencies = Dependencies()
        for kind, path, _, detail in nodes:
            if kind == "code":
                dependencies.add_file(
                    path, FileParts("except", omitted_bodies.get(path, frozenset()))
                )
            elif kind in ("configuration", "manifest", "data"):
                dependencies.add_file(path, WHOLE_TEXT if kind == "data" else WHOLE_CODE)
            elif kind == "listing":
                dependencies.add_directory(path, [detail])
        return dependencies

    def _find_code_paths(self, paths: Set[str], is_test_located: bool) -> frozenset[str]:
        """Return the files of a language that the files `paths` reach as code."""
        existing_paths = {path for path in paths if path in self.factory.layout.paths}
        nodes = self._find_nodes(existing_paths, is_test_located)
        code_paths = (node.path for node in nodes if node.kind == "code")
        return frozenset(filter(self._codebase.list_source_paths().__contains__, code_paths))

    def _find_nodes(self, paths: Set[str], is_test_located: bool) -> set[Node]:
        roots = [Node("code", path) for path in paths]
        unparsed_paths = set(filterfalse(self._codebase.get_language, paths))
        if not is_test_located or "test" in map(get_file_role, unparsed_paths):
            roots += (Node("unparsed", path) for path in unparsed_paths)
        if not is_test_located:
            roots += (Node("code", path) for path in self._graph.list_code_paths())
        return self._graph.find_reachable(roots)
