"""Abstract evaluation of expressions, through scopes, imports, members and calls.

An expression is one or more *chains* joined by `|`. A chain is *steps* joined by `.`, and a step
is a name with `()` for each call, as in `Cart().add`. See `orven_core.api.links`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from posixpath import dirname
from typing import Concatenate, ParamSpec

from orven_core.api.links import DEFAULT_EXPORT, RETURN_BINDING, Binding, Import
from orven_core.code.graph.file_scopes import (
    ANONYMOUS,
    FUNCTION_KINDS,
    VARIABLE_KINDS,
    FileScopes,
    LexicalScope,
)
from orven_core.code.graph.scope_loader import ScopeLoader
from orven_core.code.graph.values import BUILTIN, EXTERNAL, UNKNOWN, Value, Values, merge_values
from orven_core.code.symbols import get_short_name

P = ParamSpec("P")

MAX_DEPTH = 48
NEW = "new"
"""As a member of a type that has constructors and does not define it, it resolves to the type."""


def _memoize_in_file(
    method: Callable[Concatenate[Resolver, FileScopes, P], Values],
) -> Callable[Concatenate[Resolver, FileScopes, P], Values]:
    """Cache `method` in its file's `memo`. On a cycle, or beyond `MAX_DEPTH`, it returns `()`."""

    @wraps(method)
    def wrapper(self: Resolver, file: FileScopes, /, *args: P.args, **kwargs: P.kwargs) -> Values:
        key = (method.__name__, *args)
        values: Values | None = file.memo.get(key)
        if values is not None:
            return values
        if (file.path, key) in self._active_calls or len(self._active_calls) > MAX_DEPTH:
            return ()
        self._active_calls.add((file.path, key))
        try:
            values = file.memo[key] = method(self, file, *args, **kwargs)
        finally:
            self._active_calls.remove((file.path, key))
        return values

    return wrapper


class Resolver:
    """Resolves names to `Values`. The lookups of names, imports and members call each other."""

    def __init__(self, loader: ScopeLoader) -> None:
        self.loader = loader
        self.files = loader.cache.files
        self._active_calls: set[object] = set()

    def evaluate_expression(self, file: FileScopes, expression: str, offset: int) -> Values:
        chains = expression.split("|")
        return merge_values(self._evaluate_chain(file, chain, offset) for chain in chains)

    def iter_steps(
        self, file: FileScopes, chain: str, offset: int
    ) -> Iterator[tuple[str, Values, Values]]:
        """Yield each step of `chain` with its receivers, and its values before it is called."""
        step, *later_steps = chain.split(".")
        values = self._resolve_first_step(file, step, offset)
        if not values and later_steps and not file.is_isolated and "(" not in step:
            values = self._resolve_qualified(file, step, later_steps[0], offset)
            step = later_steps.pop(0) if values else step
        yield step, (), values
        for next_step in later_steps:
            receivers = self._apply_calls(file, values, step)
            name, step = next_step.partition("(")[0], next_step
            # `UNKNOWN` is the common case in a long chain.
            values = UNKNOWN if receivers == UNKNOWN else self._resolve_members(receivers, name)
            yield step, receivers, values

    def get_symbol_kind(self, value: Value) -> str:
        """Return the kind of the symbol that `value` names, or "" if there is none."""
        symbol = self.files[value.path].symbols.get(value.name) if value.path else None
        return symbol.kind if symbol else ""

    def is_type(self, value: Value) -> bool:
        kind = self.get_symbol_kind(value) if value.kind == "symbol" else "function"
        return kind not in FUNCTION_KINDS and kind not in ("constant", "variable")

    def _is_function(self, value: Value) -> bool:
        return value.kind == "symbol" and self.get_symbol_kind(value) in FUNCTION_KINDS

    def _evaluate_chain(self, file: FileScopes, chain: str, offset: int) -> Values:
        if chain == "?":
            return UNKNOWN
        *_, (step, _, values) = self.iter_steps(file, chain, offset)
        return self._apply_calls(file, values, step)

    # Names

    def _resolve_first_step(self, file: FileScopes, step: str, offset: int) -> Values:
        name, rules = step.partition("(")[0], file.rules
        if name in ("?", "!"):
            return UNKNOWN if name == "?" else BUILTIN
        scope = file.find_scope(offset)
        if values := self._resolve_local(file, scope, name, offset):
            return values
        if name in rules.instance or name in rules.own_type or step in rules.parent:
            owner = scope.find_owner()
            types = self._resolve_owner(file, owner) if owner else ()
            if step in rules.parent:
                return tuple(Value("parent", type_.path, type_.name) for type_ in types) or UNKNOWN
            instances = tuple(Value("instance", type_.path, type_.name) for type_ in types)
            return (instances if name in rules.instance else types) or UNKNOWN
        return self._resolve_global(file, name) or (BUILTIN if name in rules.builtins else ())

    def _resolve_qualified(self, file: FileScopes, prefix: str, step: str, offset: int) -> Values:
        """Resolve `step` in the unbound namespace `prefix`, which symbols' names may include."""
        values = self.resolve_export(file, f"{prefix}.{step.partition('(')[0]}")
        return values or tuple(filter(self.is_type, self._resolve_first_step(file, step, offset)))

    def _resolve_local(
        self, file: FileScopes, scope: LexicalScope, name: str, offset: int
    ) -> Values:
        """Look `name` up in `scope` and the scopes that enclose it, except the file's."""
        sees_class_body = file.rules.class_body
        while scope.parent:
            values: Values = ()
            if scope.kind in FUNCTION_KINDS or scope.kind in (ANONYMOUS, "module"):
                # Decorators, types and defaults belong to the enclosing scope.
                if offset >= scope.body_start:
                    values = self._resolve_in_scope(file, scope, name, offset)
                    sees_class_body = sees_class_body and scope.kind == ANONYMOUS
            elif sees_class_body and offset >= scope.body_start > 0:
                values = self._resolve_in_scope(file, scope, name, offset, hoist=False)
            if not values and file.rules.implicit and (owner := scope.find_owner()):
                types = self._resolve_owner(file, owner)
                values = merge_values(self._resolve_member(type_, name) for type_ in types)
            if values:
                return values
            scope = scope.parent
        return ()

    def _resolve_in_scope(
        self, file: FileScopes, scope: LexicalScope, name: str, offset: int, hoist: bool = True
    ) -> Values:
        """Look `name` up in `scope` alone. With `hoist`, a binding after `offset` counts too."""
        if imports := scope.imports.get(name):
            return merge_values(self.resolve_import(file, entry) or UNKNOWN for entry in imports)
        if name in scope.qualified_names:
            return (Value("symbol", file.path, scope.qualified_names[name]),)
        bindings = scope.bindings.get(name)
        if not bindings:
            return ()
        earlier_bindings = [binding for binding in bindings if binding.at < offset]
        if not (hoist or earlier_bindings):
            return ()
        values = self.evaluate_binding(file, (earlier_bindings or bindings)[-1]) or UNKNOWN
        # The last assignment may be in a branch that is not taken.
        return merge_values((values, UNKNOWN)) if len(bindings) > 1 else values

    @_memoize_in_file
    def _resolve_global(self, file: FileScopes, name: str) -> Values:
        values = self.resolve_export(file, name)
        if values or not (file.rules.package or file.rules.project_wide):
            return values
        return self._resolve_in_project(file, name, any_directory=file.rules.project_wide)

    @_memoize_in_file
    def _resolve_owner(self, file: FileScopes, name: str) -> Values:
        """Return the type `name` that a method belongs to, which another file may define."""
        local_type = (Value("symbol", file.path, name),)
        if name in file.symbols:
            return local_type
        return tuple(filter(self.is_type, self._resolve_global(file, name))) or local_type

    def _resolve_in_project(self, file: FileScopes, name: str, any_directory: bool) -> Values:
        """Look `name` up in the directory of `file`, or else in the only file that defines it."""
        paths = [definer.path for definer in self.loader.load_defining_files(name, file)]
        sibling_paths = [path for path in paths if dirname(path) == dirname(file.path)]
        paths = sibling_paths or (paths if any_directory and len(paths) == 1 else [])
        return UNKNOWN if len(paths) > 1 else tuple(Value("symbol", path, name) for path in paths)

    # Imports

    @_memoize_in_file
    def resolve_export(self, file: FileScopes, name: str) -> Values:
        """Resolve the top-level `name` in `file`, following wildcard imports breadth first."""
        if values := self._resolve_top_level(file, name):
            return values
        queue, visited_paths = [file], {file.path}
        for importer in queue:
            for wildcard in reversed(importer.root.imports.get("*", ())):
                for exporter in self.loader.load_module_files(wildcard.module, importer, name):
                    exports = exporter.links.exports
                    is_visible = exporter is not file and (not exports or name in exports)
                    values = self._resolve_top_level(exporter, name) if is_visible else ()
                    if values := values or self._resolve_static(exporter, wildcard.module, name):
                        return values
                    if exporter.path not in visited_paths:
                        visited_paths.add(exporter.path)
                        queue.append(exporter)
        return ()

    @_memoize_in_file
    def resolve_import(self, file: FileScopes, import_: Import) -> Values:
        """Return the values that `import_` binds in `file`."""
        module, name = Value("module", file.path, import_.module), import_.name
        if name == DEFAULT_EXPORT:
            return self._resolve_module_export(module, DEFAULT_EXPORT) or (module,)
        values = (self._resolve_member(module, name) or UNKNOWN) if name else (module,)
        if file.rules.isolated or values[0].kind != "module":
            return values
        # Where a file is not a namespace, importing it imports the type of the same name.
        name = name or get_short_name(import_.module.replace(file.rules.separator or ".", "."))
        return self._resolve_module_export(values[0], name) or values

    def _resolve_top_level(self, file: FileScopes, name: str) -> Values:
        groups = [self.resolve_import(file, entry) for entry in file.root.imports.get(name, ())]
        if name in file.symbols:
            groups.append((Value("symbol", file.path, name),))
        return merge_values(groups or [self._evaluate_bindings(file, file.root.bindings.get(name))])

    def _resolve_module_export(self, module: Value, name: str) -> Values:
        files = self.loader.load_module_files(module.name, self.files[module.path], name)
        return merge_values(self.resolve_export(file, name) for file in files)

    def _resolve_module_member(self, importer: FileScopes, module: Value, name: str) -> Values:
        """Resolve `name` as an export, static member, submodule or member of the default export."""
        if values := self._resolve_module_export(module, name):
            return values
        files = self.loader.load_module_files(module.name, importer, name)
        if values := merge_values(self._resolve_static(file, module.name, name) for file in files):
            return values
        is_external = not self.loader.get_module_paths(module.name, importer)
        if separator := importer.rules.separator:
            submodule = module.name.removesuffix(separator) + separator + name
            if is_external or self.loader.get_module_paths(submodule, importer):
                return (Value("module", module.path, submodule),)
        if is_external:
            return EXTERNAL
        defaults = self._resolve_module_export(module, DEFAULT_EXPORT)
        receivers = (default for default in defaults if default != module)
        return merge_values(self._resolve_member(receiver, name) for receiver in receivers)

    def _resolve_static(self, file: FileScopes, module: str, name: str) -> Values:
        """Resolve `name` in the type named after `module`, where a file is not a namespace."""
        owner = Value("symbol", file.path, get_short_name(module))
        is_type = not file.rules.isolated and self.get_symbol_kind(owner) and self.is_type(owner)
        return self._resolve_member(owner, name) if is_type else ()

    # Members

    def has_member(self, type_: Value, name: str) -> bool:
        return any(value.kind == "symbol" for value in self._resolve_member(type_, name))

    def _resolve_members(self, receivers: Values, name: str) -> Values:
        return merge_values(self._resolve_member(value, name) or UNKNOWN for value in receivers)

    def _resolve_member(self, receiver: Value, name: str) -> Values:
        if receiver.path:
            return self._resolve_member_in_file(self.files[receiver.path], receiver, name)
        return UNKNOWN if receiver.kind == "unknown" else EXTERNAL

    @_memoize_in_file
    def _resolve_member_in_file(self, file: FileScopes, receiver: Value, name: str) -> Values:
        rules = file.rules
        if receiver.kind == "module":
            return self._resolve_module_member(file, receiver, name)
        if receiver.kind == "instance" and name in rules.type_of:
            return tuple(filter(self.is_type, [receiver._replace(kind="symbol")]))
        ancestors = self.linearize_type(file, receiver.name)
        ancestors = ancestors[1:] if receiver.kind == "parent" else ancestors
        for ancestor in ancestors:
            if ancestor.path and (values := self._resolve_declared_member(ancestor, name)):
                return values
        if receiver.kind == "parent" and EXTERNAL[0] in ancestors:
            return EXTERNAL
        if name == NEW and not rules.isolated and rules.constructors and self.is_type(receiver):
            return (receiver,)
        # A method that is read and not called is a property.
        if receiver.kind == "symbol" and self.get_symbol_kind(receiver) == "method":
            return self._resolve_members(self._evaluate_call(receiver), name)
        return self._resolve_members(self._evaluate_variable(file, receiver.name), name)

    def _resolve_declared_member(self, owner: Value, name: str) -> Values:
        """Resolve `name` in the type `owner`, without its supertypes."""
        file, qualified_name = self.files[owner.path], f"{owner.name}.{name}"
        if qualified_name in file.symbols:
            return (Value("symbol", file.path, qualified_name),)
        if bindings := file.fields.get((owner.name, name)):
            return self._evaluate_bindings(file, bindings)
        if file.rules.open_types:
            return self._resolve_in_project(file, qualified_name, any_directory=True)
        return ()

    @_memoize_in_file
    def linearize_type(self, file: FileScopes, name: str) -> Values:
        """Return the type `name` and its supertypes, each after all of its subtypes."""
        type_ = Value("symbol", file.path, name)
        order = [type_]
        for reference in file.bases.get(name, ()):
            bases = self.evaluate_expression(file, reference.target, reference.at)
            for base in self.expand_aliases(bases):
                if base.kind == "symbol" and base != type_:
                    order += self.linearize_type(self.files[base.path], base.name)
                elif base.kind in ("module", "external", "builtin"):
                    order += EXTERNAL
        return tuple(reversed(dict.fromkeys(reversed(order))))

    def find_constructors(self, value: Value) -> Values:
        """Return the methods that run when `value` is called, if it is a type."""
        if value.kind != "parent" and not self.is_type(value):
            return ()
        rules = self.files[value.path].rules
        names = [*rules.constructors, *([get_short_name(value.name)] if rules.implicit else ())]
        members = merge_values(self._resolve_member(value, name) for name in names)
        return tuple(filter(self._is_function, members))

    # Variables and calls

    def expand_aliases(self, values: Values) -> Values:
        """Return `values`, then what their variables hold and their modules export by default."""
        queue = list(values)
        for value in queue:
            if value.kind == "module":
                targets = self._resolve_module_export(value, DEFAULT_EXPORT)
            elif value.kind == "symbol":
                targets = self._evaluate_variable(self.files[value.path], value.name)
            else:
                continue
            queue += [target for target in targets if target not in queue]
        return tuple(queue)

    @_memoize_in_file
    def evaluate_binding(self, file: FileScopes, binding: Binding) -> Values:
        return self.evaluate_expression(file, binding.value, binding.at)

    def _evaluate_bindings(self, file: FileScopes, bindings: list[Binding] | None) -> Values:
        return merge_values(self.evaluate_binding(file, binding) for binding in bindings or ())

    @_memoize_in_file
    def _evaluate_variable(self, file: FileScopes, name: str) -> Values:
        """Return the values of the symbol `name`, if it is a variable or a type alias."""
        symbol = file.symbols.get(name)
        if symbol is None or symbol.kind not in VARIABLE_KINDS:
            return ()
        owner, _, short_name = name.rpartition(".")
        bindings = file.fields.get((owner, short_name)) if owner else file.root.bindings.get(name)
        return self._evaluate_bindings(file, bindings)

    def _apply_calls(self, file: FileScopes, values: Values, step: str) -> Values:
        """Call `values` once for each `()` in `step`. Empty `values` mean an unbound name."""
        values = values or (EXTERNAL if file.is_isolated else UNKNOWN)
        for _ in range(0 if values == UNKNOWN else step.count("(")):
            values = merge_values(self._evaluate_call(value) or UNKNOWN for value in values)
        return values

    def _evaluate_call(self, callee: Value) -> Values:
        if callee.kind in ("builtin", "parent"):
            return (callee,)
        if callee.kind in ("symbol", "module"):
            return self._infer_result(self.files[callee.path], callee)
        return UNKNOWN

    @_memoize_in_file
    def _infer_result(self, file: FileScopes, callee: Value) -> Values:
        """Return the declared result of `callee`, or else what it returns, or an instance of it."""
        if callee.kind == "module":
            defaults = self._resolve_module_export(callee, DEFAULT_EXPORT)
            return merge_values(map(self._evaluate_call, defaults))
        symbol = file.symbols.get(callee.name)
        if symbol and symbol.kind in ("constant", "variable"):
            callees = self._evaluate_variable(file, callee.name)
            return merge_values(map(self._evaluate_call, callees))
        annotations: list[Binding] = []
        returns: list[Binding] = []
        for part in symbol.parts if symbol and symbol.kind in FUNCTION_KINDS else ():
            for binding in file.find_scope(part.body or part.end - 1).bindings.get(
                RETURN_BINDING, ()
            ):
                (returns if binding.at >= part.body > 0 else annotations).append(binding)
        if bindings := annotations or returns:
            results = (self.evaluate_binding(file, binding) or UNKNOWN for binding in bindings)
            values = merge_values(results)
            # A returned function is usually a wrapper, which does not identify the real callee.
            return UNKNOWN if any(map(self._is_function, values)) else values
        return (Value("instance", callee.path, callee.name),)
