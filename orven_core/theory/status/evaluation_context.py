"""The state that all evaluations of one request share: the code, its graph and the time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from orven_core.api.checkers import ImportView
from orven_core.api.claims import Trigger
from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import GROUP_KINDS
from orven_core.code.identity.candidates import CandidateFinderCache
from orven_core.code.identity.copies import CopyDetector
from orven_core.code.identity.fingerprints import compute_features, prefetch_features
from orven_core.code.identity.locator import describe_subjects, locate_subjects
from orven_core.code.identity.subjects import Doubt, Location, Subject
from orven_core.code.queries.definitions import CodeQueries
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.code.symbols import is_within
from orven_core.plugins.manager import PluginManager
from orven_core.theory.model.history import format_fingerprint
from orven_core.theory.status.checker_runner import CheckerRunner
from orven_core.theory.status.run_context import RunContext

if TYPE_CHECKING:
    from orven_core.code.graph.graph import Graph


class EvaluationContext:
    """Cached queries about `codebase` at the time `now`."""

    def __init__(
        self,
        codebase: Codebase,
        plugins: PluginManager,
        run_context: RunContext,
        now: float,
        checker_runner: CheckerRunner,
        get_queries: Callable[[], CodeQueries],
    ) -> None:
        self.codebase = codebase = codebase.open_comparison_view()
        self.plugins = plugins
        self.run_context = run_context
        self.now = now
        self.checker_runner = checker_runner
        self.get_queries = get_queries
        self._candidates = CandidateFinderCache(codebase)
        self._copy_detector = CopyDetector(codebase)
        self._fingerprints: dict[str, str] = {}

    @cached_property
    def _graph(self) -> "Graph":
        # Few conditions need the graph, which is slow to import.
        from orven_core.code.graph.graph import Graph  # noqa: PLC0415

        return Graph(self.codebase)

    def prefetch_symbols(self, selectors: Iterable[str], *, with_fingerprints: bool) -> None:
        """Index the files of `selectors` in parallel, and optionally fingerprint the symbols."""
        names_by_path = defaultdict(list)
        for path, name in map(Selector.parse, selectors):
            names_by_path[path].append(name)
        self.codebase.prefetch_files(names_by_path)
        if with_fingerprints:
            prefetch_features(self.codebase, names_by_path)

    def locate_subjects(self, subjects: Sequence[Subject]) -> dict[Subject, Location]:
        """Return the current location of each of `subjects`, none of which is a group."""
        self.codebase.prefetch_files({subject.path for subject in subjects})
        locations: dict[Subject, Location] = {}
        for search in (True, False):  # A subject in a file that cannot be read has not left it.
            batch = [item for item in subjects if search != bool(self.get_unreadable_reason(item))]
            results = locate_subjects(self.codebase, batch, self._candidates, search=search)
            locations |= zip(batch, map(self._add_doubt, batch, results), strict=True)
        return locations

    def describe_symbols(self, symbols: Iterable[Symbol]) -> dict[str, Subject]:
        """Return by selector the subject that would be stored for each of `symbols` but groups."""
        by_selector = {
            symbol.selector: symbol for symbol in symbols if symbol.kind not in GROUP_KINDS
        }
        subjects = describe_subjects(self.codebase, list(by_selector.values()), self._candidates)
        return {subject.selector: subject for subject in subjects}

    def compares_fingerprints(self, conditions: Iterable[str]) -> bool:
        """Return whether the checker of one of `conditions` needs the fingerprints of subjects."""
        names = (condition.partition(":")[0] for condition in conditions)
        checkers = (self.plugins.load_descriptor("checker", name) for name in names)
        return any(checker and checker.uses_fingerprints for checker in checkers)

    def get_unreadable_reason(self, subject: Subject) -> tuple[str, str] | None:
        """Return a trigger and a reason if the file of `subject` exists but cannot be parsed."""
        if reason := self.codebase.snapshot.find_unavailable_reason(subject.path):
            return Trigger.CONTENT_UNAVAILABLE, f"{subject.path} cannot be read: {reason}"
        file = self.codebase.get_file(subject.path)
        # A whole file needs no parser, only readable content.
        if file is None or (file.content_id and not subject.name):
            return None
        if file.skip_reason:
            return Trigger.CONTENT_UNAVAILABLE, f"{subject.path} is skipped: {file.skip_reason}"
        if not file.language:
            cause = self.plugins.describe_missing("language", subject.fingerprint.language)
            return Trigger.CONTENT_UNAVAILABLE, f"{subject.selector} cannot be read: {cause}"
        reason = f"{subject.selector} is not found, and its file does not parse"
        return (Trigger.SYNTAX_ERROR, reason) if file.broken else None

    def find_callees(self, symbol: Symbol, depth: int) -> list[Symbol]:
        """Return the symbols within `depth` edges of `symbol`.

        An edge is any possible call, or a resolved use or inheritance.
        """
        visited = {symbol.selector: symbol}
        frontier = [symbol]
        while frontier and depth:
            edges = (edge for caller in frontier for edge in self._graph.find_callees(caller))
            edges = (edge for edge in edges if edge.kind == "call" or edge.basis == "resolved")
            targets = sorted({edge.target for edge in edges} - visited.keys())
            callees = [resolve_selector(self.codebase, target) for target in targets]
            frontier = [callee for callee in callees if _is_external_callee(callee, symbol)]
            visited |= {callee.selector: callee for callee in frontier}
            depth -= 1
        del visited[symbol.selector]
        return list(visited.values())

    def fingerprint_declarations(self, symbols: Iterable[Symbol]) -> dict[str, str]:
        """Return by description the fingerprints of the fields and imports that `symbols` use."""
        from orven_core.code.identity import declarations  # noqa: PLC0415

        return {
            description: format_fingerprint(fingerprint)
            for symbol in symbols
            for description, fingerprint in declarations.iter_fingerprints(self._graph, symbol)
        }

    def get_fingerprints(self, symbols: Iterable[Symbol]) -> dict[str, str]:
        """Return the formatted fingerprint of each of `symbols`, by selector."""
        symbols = list(symbols)
        if uncached := [symbol for symbol in symbols if symbol.selector not in self._fingerprints]:
            for selector, features in compute_features(self.codebase, uncached).items():
                self._fingerprints[selector] = format_fingerprint(features.fingerprint)
        return {symbol.selector: self._fingerprints[symbol.selector] for symbol in symbols}

    def list_imports(self, path: str) -> list[ImportView] | None:
        """Return the imports of the file `path`, or None if it is missing or cannot be parsed."""
        file = self.codebase.get_file(path)
        if not file or not file.language or file.skip_reason or file.broken:
            return None
        imports = self._graph.resolve_imports(path)
        return [ImportView(entry.module, entry.name, entry.paths, entry.line) for entry in imports]

    def list_qualified_names(self, path: str) -> list[ImportView]:
        """Return the names in the file `path` that reach into a module, with imports expanded."""
        from orven_core.code.identity.qualified_names import iter_qualified_names  # noqa: PLC0415

        file = self._graph.scope_loader.load_scopes(path, add_to_cache=False)
        return list(iter_qualified_names(file)) if file else []

    def _add_doubt(self, subject: Subject, location: Location) -> Location:
        """Return `location`, with a `doubt` if `subject` was followed to it but may not hold."""
        symbol = location.symbol
        if not symbol or symbol.selector == subject.selector:
            return location
        from orven_core.code.identity.renames import is_significant_rename  # noqa: PLC0415

        if self.codebase.get_symbol(subject.selector):
            return location._replace(doubt=Doubt.SWAPPED)
        if self._copy_detector.may_be_copy(subject, symbol):
            return location._replace(doubt=Doubt.COPIED)
        if is_significant_rename(self._graph, subject, symbol):
            return location._replace(doubt=Doubt.RENAMED)
        return location


def is_unchanged_in_place(subject: Subject, location: Location) -> bool:
    """Return whether `subject` kept its selector and code, so that no other file is relevant."""
    symbol = location.symbol
    return location.unchanged and symbol is not None and symbol.selector == subject.selector


def _is_external_callee(callee: Symbol, subject: Symbol) -> bool:
    """Return False for a file, and for a member of `subject`, which its fingerprint covers."""
    return callee.kind != "file" and not is_within(callee.selector, subject)
