"""From the functions that ran to all the definitions that a test depends on.

A trace does not show which constants and classes a function used, so they are found by name among
the modules that the test loaded. Where calls went unobserved, as behind a cache, names are resolved
through imports, and a member may be that of any class which the test depends on.
"""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from typing import Self

from orven_core.api.symbols import Symbol
from orven_core.api.traces import Execution, SourceLine
from orven_core.code.dependencies.traced_modules import LoadedModule, Use
from orven_core.code.dependencies.traced_run import Callee, TracedRun
from orven_core.code.graph.graph import ResolvedImport
from orven_core.code.symbols import CALLABLE_KINDS


class TraceClosure:
    """What some executions of `run` reach. It is empty until `extend` adds them."""

    def __init__(self, run: TracedRun) -> None:
        self._run = run
        self.executions: list[Execution] = []
        """Of the tests, and of the loading of their modules."""
        self.modules: dict[str, LoadedModule | None] = {}
        self.unloaded_paths: set[str] = set()
        """The modules that are imported but did not load. A copy may have been loaded instead."""
        self.namespaces: set[str] = set()
        """The modules in which every definition counts, apart from function bodies."""
        self.symbols: defaultdict[str, set[str]] = defaultdict(set)
        """By path, the names of the definitions that count."""
        self.required_names: defaultdict[str, set[str]] = defaultdict(set)
        """By path, the names whose presence or absence counts."""
        self.cached_files: set[str] = set()
        """The files from which a cached result may have been computed."""
        self._functions: set[SourceLine] = set()
        self._used_names: set[str] = set()
        self._passed_names: set[str] = set()
        self._member_names: set[str] = set()
        """The members that unobserved code takes of objects of unknown type."""
        self._caching_names: set[str] = set()
        self._unobserved_symbols: set[tuple[str, bool]] = set()
        self._wrapped_symbols: list[Callee] = []
        """The named definitions that are cached if their wrapper turns out to be a cache."""
        self._unowned_members: list[tuple[LoadedModule, Symbol, str]] = []
        """The definitions of `_member_names` whose class or module does not count yet."""
        self._pending_paths: list[str] = []
        self._pending_callees: list[Callee] = []

    def extend(self, executions: Iterable[Execution]) -> Self:
        """Return a copy that also has `executions`, so that tests can share what they import."""
        closure = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, defaultdict):
                setattr(closure, name, defaultdict(set, {k: set(v) for k, v in value.items()}))
            elif value is not self._run:
                setattr(closure, name, copy(value))
        closure._add_executions(executions)
        return closure

    def _add_executions(self, executions: Iterable[Execution]) -> None:
        """Add `executions` and all that they reach. No module is searched for a name twice."""
        name_sets = [self._used_names, self._passed_names, self._member_names]
        old_sets = [set(names) for names in name_sets]
        for execution in executions:
            self._add_execution(execution)
        while True:
            self._add_deferred_symbols()
            has_pending_code = bool(self._pending_callees or self._pending_paths)
            new_paths = self._add_pending_code()
            new_sets = [names - old for names, old in zip(name_sets, old_sets, strict=True)]
            if not (has_pending_code or any(new_sets)):
                return
            old_sets = [set(names) for names in name_sets]
            for path, module in list(self.modules.items()):
                if module and path not in self._pending_paths:
                    self._add_named_symbols(module, *old_sets if path in new_paths else new_sets)

    def _add_pending_code(self) -> set[str]:
        """Add the pending callees and modules, and return the paths of those modules."""
        paths = set()
        while self._pending_callees or self._pending_paths:
            if self._pending_callees:
                self._add_unobserved_symbol(*self._pending_callees.pop())
            elif module := self.modules[path := self._pending_paths.pop()]:
                paths.add(path)
                self._add_load_code(path, module)
        return paths

    def _add_execution(self, execution: Execution) -> None:
        self.executions.append(execution)
        self._add_modules(execution.modules)
        self._add_namespaces(execution.namespaces)
        for path, name in execution.lookups:
            self.required_names[path].add(name)
        for path, expression in execution.unobserved_names:
            if module := self._run.load_module(path):
                self._add_unobserved_uses(module, [Use(0, "call", expression)])
        new_functions = set(execution.functions) - self._functions
        self._functions |= new_functions
        for function in new_functions:
            self._add_function(function)
        for function in execution.cache_writers:
            self._caching_names.update(symbol.short_name for symbol in self._add_function(function))
            self._add_file_reads(function)

    def _add_modules(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path not in self.modules:
                self.modules[path] = self._run.load_module(path)
                self._pending_paths.append(path)

    def _add_load_code(self, path: str, module: LoadedModule) -> None:
        used_names, passed_names = module.load_names
        self._used_names |= used_names
        self._passed_names |= passed_names
        self.required_names[path] |= module.required_names
        for import_ in module.imports:
            if not import_.deferred:
                self._add_import(import_)
        for process in self._run.processes:
            if execution := process.imports.get(path):
                self._add_execution(execution)
            elif path in process.imports:
                self._add_unobserved_uses(module, (u for u in module.load_uses if u.kind == "call"))

    def _add_import(self, import_: ResolvedImport) -> None:
        self._add_modules(paths := self._run.resolve_import(import_))
        self.unloaded_paths.update(set(import_.paths).difference(paths))
        for path in paths if import_.name else ():
            self.required_names[path].add(import_.name)
            if import_.name == "*" and (module := self.modules[path]):
                for symbol in module.list_implicit_members(module.file.file_symbol):
                    self._add_symbol(module, symbol)

    def _add_namespaces(self, paths: Iterable[str]) -> None:
        for path in set(paths) - self.namespaces:
            self.namespaces.add(path)
            self._add_modules([path])
            if module := self.modules[path]:
                for symbol in module.file.symbols.values():
                    if symbol.kind not in CALLABLE_KINDS and "." not in symbol.name:
                        self._add_symbol(module, symbol)

    def _add_function(self, function: SourceLine) -> list[Symbol]:
        """Add and return the definitions that enclose `function`."""
        path, line = function
        self._add_modules([path])
        if not (module := self.modules[path]):
            return []
        for symbol in module.find_symbols_at(line):
            self._add_symbol(module, symbol)
        return module.find_symbols_at(line)

    def _add_file_reads(self, function: SourceLine) -> None:
        for process in self._run.processes:
            self.cached_files.update(process.file_reads.get(function, ()))

    def _add_symbol(self, module: LoadedModule, symbol: Symbol) -> None:
        if symbol.name in self.symbols[symbol.path]:
            return
        self.symbols[symbol.path].add(symbol.name)
        mentions = module.get_mentions(symbol.name)
        self._used_names |= mentions.words
        # A new definition of a name that is now built in or imported would replace it.
        self.required_names[symbol.path] |= mentions.variables & module.global_names
        for alias in mentions.variables & module.modules_by_alias.keys():
            self._add_namespaces(module.modules_by_alias[alias])
        for import_ in module.imports:
            if symbol.line <= import_.line <= symbol.end_line:
                self._add_import(import_)

    def _add_named_symbols(
        self, module: LoadedModule, used: set[str], passed: set[str], members: set[str]
    ) -> None:
        self._used_names.update(module.iter_original_names(used))
        self._passed_names.update(module.iter_original_names(passed))
        for symbol in module.iter_symbols_named(used):
            if module.has_cache_wrapper(symbol):
                self._pending_callees.append(Callee(module, symbol))
            elif module.get_wrapper_names(symbol.name):
                self._wrapped_symbols.append(Callee(module, symbol))
            if symbol.kind not in CALLABLE_KINDS:
                self._add_symbol(module, symbol)
            elif "." not in symbol.name:
                self.required_names[symbol.path].add(symbol.name)
        for symbol in module.iter_symbols_named(passed):
            if not symbol.parts[0].body:
                self._add_symbol(module, symbol)
        for name in module.symbols_by_name.keys() & members:
            self._unowned_members += [(module, s, name[1:]) for s in module.symbols_by_name[name]]

    def _add_deferred_symbols(self) -> None:
        """Add the wrapped symbols that are now cached, and the members that now have an owner."""
        wrapped_symbols, self._wrapped_symbols = self._wrapped_symbols, []
        for callee in wrapped_symbols:
            names = callee.module.get_wrapper_names(callee.symbol.name)
            is_cached = not self._caching_names.isdisjoint(names)
            (self._pending_callees if is_cached else self._wrapped_symbols).append(callee)
        members, self._unowned_members = self._unowned_members, []
        for module, symbol, name in members:
            is_attribute = symbol.short_name != name
            owner = symbol.name if is_attribute else symbol.name.rpartition(".")[0]
            if not self._may_have_instance(module, owner):
                self._unowned_members.append((module, symbol, name))
            elif is_attribute:
                uses = self._run.find_attribute_uses(module, owner).get(name, ())
                self._add_unobserved_uses(module, uses)
            else:
                self._pending_callees.append(Callee(module, symbol))

    def _may_have_instance(self, module: LoadedModule, owner: str) -> bool:
        """Return whether an object may be of the class `owner`, or for "" be `module` itself."""
        if not owner:
            return module.file.path in self.namespaces
        # A decorator or a base class may register a class that no code names.
        return owner in self.symbols[module.file.path] or module.may_be_registered(owner)

    def _add_unobserved_symbol(
        self, module: LoadedModule, symbol: Symbol, may_create: bool
    ) -> None:
        """Add `symbol` with all that it may call, and the files that it has ever read."""
        if (symbol.selector, may_create) in self._unobserved_symbols:
            return
        self._unobserved_symbols.add((symbol.selector, may_create))
        self._add_modules([symbol.path])
        for enclosing_symbol in [symbol, *module.find_symbols_at(symbol.line)]:
            self._add_symbol(module, enclosing_symbol)
        self._add_unobserved_uses(
            module, self._run.list_symbol_uses(module, symbol.name, may_create)
        )
        for member in module.list_implicit_members(symbol):
            if may_create or member.short_name not in module.scoping.constructors:
                self._pending_callees.append(Callee(module, member))
        for part in symbol.parts:
            self._add_file_reads((symbol.path, part.line))

    def _add_unobserved_uses(self, module: LoadedModule, uses: Iterable[Use]) -> None:
        for use in uses:
            callees, member_names = self._run.resolve_use(module, use._replace(at=0))
            self._pending_callees += callees
            self._member_names.update(member_names)
