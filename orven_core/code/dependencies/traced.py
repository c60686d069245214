"""Traced dependency sets: the code and files that a recorder saw a test use."""

from collections.abc import Iterator, Sequence
from functools import cache

from orven_core.api.symbols import Symbol
from orven_core.api.traces import Execution, TestTrace
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.collection import Dependencies
from orven_core.code.dependencies.layout import RECURSIVE_PREFIX
from orven_core.code.dependencies.sets import (
    MODULE_CODE,
    WHOLE_CODE,
    WHOLE_TEXT,
    DependencySet,
    FileParts,
)
from orven_core.code.dependencies.static import StaticSetBuilder
from orven_core.code.dependencies.traced_closure import TraceClosure
from orven_core.code.dependencies.traced_digests import EXISTS_PREFIX
from orven_core.code.dependencies.traced_modules import LoadedModule
from orven_core.code.dependencies.traced_run import TracedRun
from orven_core.code.graph.graph import Graph
from orven_core.code.symbols import CALLABLE_KINDS


class TracedSetBuilder:
    """Builds the traced sets of one test run."""

    def __init__(self, codebase: Codebase, static_builder: StaticSetBuilder) -> None:
        self._codebase = codebase
        self._static_builder = static_builder
        self._graph = Graph(codebase)
        self._get_module = cache(self._load_module)
        self._runs: dict[frozenset[int], TracedRun] = {}
        self._close_imports = cache(_close_imports)
        self._closures: dict[tuple[int, ...], tuple[list[TestTrace], TraceClosure]] = {}
        """By the ids of traces. The traces are kept, so that no id is reused."""

    def build_set(self, traces: Sequence[TestTrace], symbols: Sequence[Symbol]) -> DependencySet:
        """Return the set for `traces`. The tests and subjects in `symbols` stand in for any gap."""
        closure = self._get_closure(traces)
        dependencies = self._collect_traced(closure)
        if all(execution.is_complete for execution in closure.executions):
            roots = [symbol for symbol in symbols if not self._is_traceable(closure, symbol)]
        else:
            programs = {path for execution in closure.executions for path in execution.programs}
            paths = programs.union(*(trace.execution.modules for trace in traces))
            files = map(self._codebase.get_file, sorted(paths | closure.namespaces))
            roots = [*symbols, *(file.file_symbol for file in files if file)]
        if roots:
            root_files = filter(None, (self._codebase.get_file(symbol.path) for symbol in roots))
            is_located = bool(closure.modules) or any(file.role == "test" for file in root_files)
            dependencies.update(self._static_builder.collect_dependencies(roots, is_located))
        return dependencies.create_set(self._static_builder.factory)

    def has_entered(self, traces: Sequence[TestTrace], subject: Symbol) -> bool:
        """Return False if `traces` show that the tests neither ran nor used `subject`."""
        closure = self._get_closure(traces)
        if not subject.name or not self._is_traceable(closure, subject):
            return True
        return subject.name in closure.symbols.get(subject.path, ()) or any(
            not execution.is_complete or subject.path in execution.files
            for execution in closure.executions
        )

    def _get_closure(self, traces: Sequence[TestTrace]) -> TraceClosure:
        if (key := tuple(map(id, traces))) not in self._closures:
            closure = self._get_import_closure(traces).extend(t.execution for t in traces)
            self._closures[key] = list(traces), closure
        return self._closures[key][1]

    def _get_import_closure(self, traces: Sequence[TestTrace]) -> TraceClosure:
        """Return the closure of the modules of `traces`, which the tests of a file share."""
        processes = {id(trace.imports): trace for trace in traces}
        if (run_key := frozenset(processes)) not in self._runs:
            self._runs[run_key] = TracedRun(list(processes.values()), self._get_module)
        modules = frozenset().union(*(trace.execution.modules for trace in traces))
        return self._close_imports(self._runs[run_key], modules)

    def _load_module(self, path: str) -> LoadedModule | None:
        file = self._codebase.get_file(path)
        is_parsed = file and file.language and not file.skip_reason
        return LoadedModule(self._graph, file) if file and is_parsed else None

    def _is_traceable(self, closure: TraceClosure, symbol: Symbol) -> bool:
        """Return whether the recorder would have seen `symbol` run, unlike a native extension."""
        suffix = symbol.path[symbol.path.rfind(".") :]
        return any(module and path.endswith(suffix) for path, module in closure.modules.items())

    def _collect_traced(self, closure: TraceClosure) -> Dependencies:
        dependencies = Dependencies()
        for path, module in closure.modules.items():
            for parts in _iter_parts(closure, module) if module else [WHOLE_CODE]:
                dependencies.add_file(path, parts)
        for path in closure.unloaded_paths:
            dependencies.add_file(path, FileParts("only"))
        for path in closure.cached_files:
            dependencies.add_file(path, WHOLE_TEXT)
        for execution in closure.executions:
            for path in execution.configuration:
                dependencies.add_file(path)
            for path in execution.files:
                dependencies.add_file(path, WHOLE_TEXT)
            for directory in execution.directories:
                dependencies.add_directory(directory, [f"{RECURSIVE_PREFIX}*"])
        return dependencies


def _close_imports(run: TracedRun, modules: frozenset[str]) -> TraceClosure:
    return TraceClosure(run).extend([Execution(modules=modules)])


def _iter_parts(closure: TraceClosure, module: LoadedModule) -> Iterator[FileParts]:
    path = module.file.path
    names = closure.symbols.get(path, set())
    required_names = (EXISTS_PREFIX + name for name in closure.required_names[path] - names)
    yield FileParts("only", frozenset([MODULE_CODE, *names, *required_names]))
    if path in closure.namespaces:
        symbols = module.file.symbols.values()
        yield FileParts("except", frozenset(s.name for s in symbols if s.kind in CALLABLE_KINDS))
