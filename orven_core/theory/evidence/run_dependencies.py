"""The dependency sets of one test run, and the commit that the run was for."""

import os
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import starmap

from orven_core.api.symbols import Symbol
from orven_core.api.traces import TestTrace
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.comparison import DependencyComparer
from orven_core.code.dependencies.coverage import Coverage
from orven_core.code.dependencies.sets import DependencySet, DirectoryEntry
from orven_core.code.dependencies.static import StaticSetBuilder
from orven_core.code.dependencies.traced import TracedSetBuilder
from orven_core.theory.evidence.listings import create_listing
from orven_core.theory.evidence.stub_detection import CommittedTests


class RunDependencies:
    """Builds the sets of a run of `codebase`. `OutcomeRecorder` explains `was_tested`."""

    def __init__(
        self,
        codebase: Codebase,
        coverage: Coverage | None,
        was_tested: Callable[[Symbol], bool],
        committed_tests: CommittedTests | None,
    ) -> None:
        self._codebase = codebase
        self._was_tested = was_tested
        self._committed_tests = committed_tests
        self._static_builder = StaticSetBuilder(codebase, coverage)
        self._traced_builder = TracedSetBuilder(codebase, self._static_builder)
        self._tested_paths: set[str] = set()
        self._was_directory_tested = cache(self._check_directory)
        self._is_committed = cache(self._is_committed_set)

    def build_set(
        self, traces: Sequence[TestTrace], subjects: Sequence[Symbol], tests: Sequence[Symbol]
    ) -> DependencySet:
        if traces:
            return self._traced_builder.build_set(traces, [*subjects, *tests])
        return self._static_builder.build_set([*subjects, *tests], is_test_located=bool(tests))

    def list_unreached(self, traces: Sequence[TestTrace], subjects: Sequence[Symbol]) -> list[str]:
        """Return the selectors of the `subjects` that `traces` never entered; none without any."""
        has_entered = self._traced_builder.has_entered
        return [
            symbol.selector for symbol in subjects if traces and not has_entered(traces, symbol)
        ]

    def was_run_on(self, dependency_set: DependencySet, symbols: Sequence[Symbol]) -> bool:
        """Return whether the run certainly used `symbols` and `dependency_set` as they are now."""
        if not all(map(self._was_tested, symbols)):
            return False
        if not all(starmap(self._was_directory_tested, dependency_set.directory_entries.items())):
            return False
        unchecked_paths = dependency_set.file_entries.keys() - self._tested_paths
        return all(map(self._check_path, unchecked_paths - {symbol.path for symbol in symbols}))

    def find_commit(self, dependency_set: DependencySet) -> str | None:
        """Return the current commit, unless `dependency_set` has uncommitted changes."""
        if self._codebase.is_working_tree and not self._is_committed(dependency_set):
            return None
        return self._codebase.lineage.commit

    @cached_property
    def _head_comparer(self) -> DependencyComparer | None:
        codebase = self._committed_tests and self._committed_tests.codebase
        return DependencyComparer(codebase) if codebase else None

    def _is_committed_set(self, dependency_set: DependencySet) -> bool:
        return bool(self._head_comparer and not self._head_comparer.find_changes(dependency_set))

    def _check_directory(self, directory: str, entry: DirectoryEntry) -> bool:
        return all(self._was_tested(create_listing(directory, item)) for item in entry.patterns)

    def _check_path(self, path: str) -> bool:
        """Apply `was_tested` to a file, which may be absent."""
        file = self._codebase.get_file(path)
        symbol = file.file_symbol if file else Symbol(path, path, "", "file", "", 0, 0, ())
        # A file that git ignores, such as a cache or a log, is absent from every snapshot.
        is_ignored = not file and os.path.lexists(self._codebase.root / path)
        if was_tested := is_ignored or self._was_tested(symbol):
            self._tested_paths.add(path)
        return was_tested
