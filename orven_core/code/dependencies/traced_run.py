"""The modules that a traced run loaded, and what their unobserved code may call."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from orven_core.api.symbols import Symbol
from orven_core.api.traces import TestTrace
from orven_core.code.dependencies.traced_modules import (
    NOT_CREATED,
    LoadedModule,
    Use,
    split_expression,
)
from orven_core.code.dependencies.traced_uses import find_attribute_uses, list_symbol_uses
from orven_core.code.graph.graph import ResolvedImport


class Callee(NamedTuple):
    """A definition that unobserved code reaches. A class may be named without being created."""

    module: LoadedModule
    symbol: Symbol
    may_create: bool = True


class TracedRun:
    """What the tests of a run share. `processes` has one trace of each of its processes.

    `load_module` returns None for a path that is not a parsed file.
    """

    def __init__(
        self, processes: Sequence[TestTrace], load_module: Callable[[str], LoadedModule | None]
    ) -> None:
        self.processes = processes
        self.load_module = load_module
        self._loaded_paths = {path for process in processes for path in process.imports}
        self.resolve_use = cache(self._resolve_use)
        self.list_symbol_uses = cache(self._list_symbol_uses)
        self.find_attribute_uses = cache(find_attribute_uses)

    def resolve_import(self, import_: ResolvedImport) -> list[str]:
        if not import_.paths:  # The search path may have been changed at run time.
            return self._paths_by_module_name.get(import_.module, [])
        # A module that was never loaded is imported on a branch that was not taken.
        return [path for path in import_.paths if path in self._loaded_paths]

    def _list_symbol_uses(self, module: LoadedModule, name: str, may_create: bool) -> list[Use]:
        """Return the uses in the symbol `name`, without the data attributes of its own object."""
        uses = list_symbol_uses(module, name, may_create)
        if not (owner := module.file.get_parent(module.file.symbols[name])):
            return uses
        classes = self._list_classes(Callee(module, owner))
        for index, use in enumerate(uses):
            root, member, *_ = *split_expression(use.expression), "", ""
            if (
                root in module.scoping.instance
                and root + member in module.bound_names
                and not any(base.module.has_member(base.symbol, member) for base in classes)
            ):
                uses[index] = use._replace(expression="?" + use.expression[len(root + member) :])
        return uses

    def _list_classes(self, owner: Callee) -> list[Callee]:
        """Return the class `owner` and its ancestors in the project."""
        classes = [owner]
        for module, symbol, _ in classes:
            for use in module.iter_uses((part.start, part.body) for part in symbol.parts):
                bases = self.resolve_use(module, use)[0] if use.kind == "base" else []
                classes += [base for base in bases if base not in classes]
        return classes

    def _resolve_use(self, module: LoadedModule, use: Use) -> tuple[list[Callee], list[str]]:
        """Return the definitions that `use` names, and the members of objects of unknown type."""
        root, *members = split_expression(use.expression) or [""]
        if root.startswith("."):
            root, members = "", [root, *members]
        imports = module.imports_by_alias.get(root, [])
        is_external = imports and not any(map(self._may_be_in_project, imports))
        is_builtin = use.expression.startswith("!")
        if is_builtin or (is_external and not use.expression.startswith(f"{root}(")):
            members = members[1:]
        targets = list(self._iter_targets(module, root, set()))
        for name in members:
            owners = [callee.module for callee in targets if not callee.symbol.name]
            for owner in owners:
                targets += self._iter_targets(owner, name[1:], set())
                targets += self._iter_files(self._list_submodules(owner, name[1:]))
        may_create = use.kind != NOT_CREATED
        callees = [target._replace(may_create=may_create) for target in targets]
        # Implicit members are reached through their class, since every class has some.
        named_members = [name for name in members if not name.startswith(".__")]
        return [callee for callee in callees if callee.symbol.name], named_members

    def _iter_targets(
        self, module: LoadedModule, name: str, visited: set[tuple[str, str]]
    ) -> Iterator[Callee]:
        """Yield the definitions and the modules to which `module` binds `name`."""
        if not name or (module.file.path, name) in visited:
            return
        visited.add((module.file.path, name))
        if symbol := module.file.symbols.get(name):
            yield Callee(module, symbol)
        imports = module.imports_by_alias
        for import_ in [*imports.get(name, ()), *imports.get("*", ())]:
            for source in self._iter_files(self.resolve_import(import_)):
                yield source
                if not import_.name:  # `import a.b` binds the package `a`.
                    yield from self._iter_files(self._paths_by_module_name.get(name, ()))
                imported_name = name if import_.name == "*" else import_.name
                yield from self._iter_targets(source.module, imported_name, visited)

    def _iter_files(self, paths: Iterable[str]) -> Iterator[Callee]:
        for module in filter(None, map(self.load_module, paths)):
            yield Callee(module, module.file.file_symbol)

    def _list_submodules(self, package: LoadedModule, name: str) -> list[str]:
        directory, _, file_name = package.file.path.rpartition("/")
        suffix = file_name[file_name.rfind(".") :]
        paths = (f"{directory}/{name}{suffix}", f"{directory}/{name}/{file_name}")
        return [path for path in paths if path in self._loaded_paths]

    def _may_be_in_project(self, import_: ResolvedImport) -> bool:
        return bool(import_.paths or self.resolve_import(import_))

    @cached_property
    def _paths_by_module_name(self) -> dict[str, list[str]]:
        """The loaded files, by each dotted name that they have from outside their package."""
        stems = {path: path.rpartition(".")[0] for path in self._loaded_paths}
        packages = {stem.rpartition("/__")[0] for stem in stems.values() if stem.endswith("__")}
        paths = defaultdict(list)
        for path, stem in stems.items():
            segments = [name for name in stem.split("/") if not name.startswith("__")]
            for start in range(len(segments)):
                if not start or "/".join(segments[:start]) not in packages:
                    paths[".".join(segments[start:])].append(path)
        return paths
