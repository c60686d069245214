"""Finds the functions that cache by hand, so that a later call may skip their callees."""

import ast
from collections.abc import Container, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .project_files import ProjectFiles
from .recording import Recording, SourceLine

Function = ast.FunctionDef | ast.AsyncFunctionDef

_BRANCH_TYPES = (ast.If, ast.IfExp, ast.Try, ast.BoolOp)
_BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")
_NEW_TYPES = (ast.Call, ast.Constant, ast.Dict, ast.List, ast.Set)
_UNVISITED_TYPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Raise, ast.expr_context)
_STORING_METHODS = frozenset(("add", "append", "extend", "put", "set", "setdefault", "update"))
_ATTRIBUTE_FUNCTIONS = frozenset(("getattr", "hasattr", "setattr"))


class _CacheWrite(NamedTuple):
    """The names that a function calls only on a cache miss."""

    called_names: set[str]
    is_per_object: bool
    """Whether the cache is one attribute of an object, which is usually new in each test."""
    constructor: SourceLine | None = None
    """The `__init__` that creates the cache, if each object has its own."""


class _Definition(NamedTuple):
    """A function, the name by which it is called, and the `__init__` of its class."""

    function: Function
    name: str
    constructor: Function | None


class CacheAnalyzer:
    def __init__(self, project_files: ProjectFiles) -> None:
        self._project_files = project_files
        self._get_functions = cache(self._parse_functions)
        self._get_writes = cache(self._find_writes)

    def add_cached_calls(
        self, recording: Recording, shared_functions: Container[SourceLine] = ()
    ) -> None:
        """Add to `recording` what its functions may have skipped because of an earlier call.

        `shared_functions` ran for several tests, so the objects that they create may be old.
        """
        functions = recording.functions
        for function in functions:
            for names, is_per_object, constructor in self._get_writes(function):
                is_new = constructor in functions and constructor not in shared_functions
                if not ((is_per_object or is_new) and self._has_called_any(recording, names)):
                    recording.unobserved_names.update((function[0], name) for name in names)
                    recording.cache_writers.add(function)

    def _has_called_any(self, recording: Recording, names: set[str]) -> bool:
        short_names = {name.rpartition(".")[2] for name in names}
        entries = (self._get_functions(path).get(line) for path, line in recording.functions)
        return any(entry and entry.name in short_names for entry in entries)

    def _find_writes(self, function: SourceLine) -> list[_CacheWrite]:
        path, line = function
        entry = self._get_functions(path).get(line)
        return list(_iter_cache_writes(path, entry.function, entry.constructor)) if entry else []

    def _parse_functions(self, path: str) -> dict[int, _Definition]:
        """Return each function of `path` by its first line."""
        try:
            module = ast.parse(Path(self._project_files.get_absolute_path(path)).read_bytes())
        except (OSError, SyntaxError, ValueError):
            return {}  # The file changed during the run, which discards the passes that used it.
        return {_get_first_line(entry.function): entry for entry in _iter_functions(module)}


def _iter_cache_writes(
    path: str, function: Function, constructor: Function | None
) -> Iterator[_CacheWrite]:
    """Yield the branches of `function` that test state which outlives the call, and change it."""
    if function.name == "__init__":
        return
    nodes = list(_walk_statements(function.body))
    local_names = _find_local_names(function, nodes)
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    for branch in (node for node in nodes if isinstance(node, _BRANCH_TYPES)):
        keys = set(_iter_tested_keys(branch))
        for node in assignments:
            # As in `value = cache.get(key)`, followed by `if value is None`.
            if node.lineno < branch.lineno and _get_key(node.targets[0]) in keys & local_names:
                keys.update(map(_get_key, ast.walk(node.value)))
        if keys := keys - local_names - {""}:
            skipped_nodes = _list_skipped_nodes(branch, nodes)
            writers = [
                node for node in skipped_nodes if not keys.isdisjoint(_iter_changed_keys(node))
            ]
            if writers:
                calls = (node for node in skipped_nodes if isinstance(node, ast.Call))
                names = {_get_key(call.func) for call in calls if call not in writers}
                is_per_object = all(_is_object_attribute(node, local_names) for node in writers)
                write = _CacheWrite(names - {""}, is_per_object)
                changed_keys = keys & {key for node in writers for key in _iter_changed_keys(node)}
                if constructor and changed_keys <= _find_created_keys(constructor):
                    write = write._replace(constructor=(path, _get_first_line(constructor)))
                yield write


def _list_skipped_nodes(branch: ast.stmt | ast.expr, nodes: list[ast.AST]) -> list[ast.AST]:
    """Return those of the function's `nodes` whose execution depends on `branch`."""
    skipped_nodes = list(_walk_statements([branch]))
    end_line = branch.end_lineno or branch.lineno
    if any(isinstance(node, ast.Return) for node in skipped_nodes):
        return skipped_nodes + [node for node in nodes if getattr(node, "lineno", 0) > end_line]
    # As in `cache = cache or compute()`.
    assignments = (node for node in nodes if isinstance(node, ast.Assign) and node.value is branch)
    return skipped_nodes + [target for node in assignments for target in node.targets]


def _is_object_attribute(node: ast.AST, local_names: set[str]) -> bool:
    owner = _get_key(node).rpartition(".")[0]
    return isinstance(node, ast.Attribute) and owner in local_names - {"cls"}


def _iter_tested_keys(branch: ast.AST) -> Iterator[str]:
    match branch:
        case ast.If(test=test) | ast.IfExp(test=test) | ast.BoolOp(values=[test, *_]):
            yield from map(_get_key, ast.walk(test))
        case ast.Try(body=[statement, *_], handlers=[_, *_]):
            if lookup := getattr(statement, "value", None):
                yield from map(_get_key, ast.walk(lookup))


def _iter_changed_keys(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            yield _get_key(node)
        case ast.Subscript(ctx=ast.Store(), value=container):
            yield _get_key(container)
        case ast.Call(func=ast.Name(id="setattr")):
            yield _get_key(node)
        case ast.Call(func=ast.Attribute(attr=method, value=container)):
            yield _get_key(container) if method in _STORING_METHODS else ""
        case ast.If(test=test, body=[ast.Expr(value=ast.Call()), *_]):
            # As in `if not registry: load_plugins()`, where the callee changes the state.
            match test:
                case (
                    ast.UnaryOp(op=ast.Not(), operand=ast.Name(id=name))
                    | ast.Compare(left=ast.Name(id=name), ops=[ast.Is()])
                    | ast.Compare(ops=[ast.NotIn()], comparators=[ast.Name(id=name)])
                ):
                    yield name


def _get_key(node: ast.AST) -> str:
    """Return the dotted name of the variable or attribute `node`, or "" if it is neither."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=owner, attr=name):
            return f"{_get_key(owner)}.{name}"
        case ast.Call(func=ast.Name(id=name), args=[owner, attribute, *_]):
            if name in _ATTRIBUTE_FUNCTIONS:
                return f"{_get_key(owner)}.{getattr(attribute, 'value', '')}"
    return ""


def _find_local_names(function: Function, nodes: list[ast.AST]) -> set[str]:
    """Return the names that each call binds anew. A mutable default argument is not one."""
    signature = function.args
    parameters = [*signature.posonlyargs, *signature.args][::-1]
    defaults = [
        *zip(parameters, signature.defaults[::-1], strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    names = {node.arg for node in ast.walk(signature) if isinstance(node, ast.arg)}
    names -= {name.arg for name, value in defaults if isinstance(value, (ast.Dict, ast.List))}
    names |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    declarations = (node for node in nodes if isinstance(node, (ast.Global, ast.Nonlocal)))
    return names.difference(*(declaration.names for declaration in declarations))


def _find_created_keys(constructor: Function) -> set[str]:
    """Return what `constructor` sets to a new value, rather than to one that may be shared."""
    keys: set[str] = set()
    for node in _walk_statements(constructor.body):
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and isinstance(node.value, _NEW_TYPES):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            keys.update(_get_key(target) for target in targets if isinstance(target, ast.Attribute))
    return keys


def _get_first_line(function: Function) -> int:
    return min(node.lineno for node in [function, *function.decorator_list])


def _iter_functions(node: ast.AST) -> Iterator[_Definition]:
    """Yield each function within `node`. A constructor is called by the name of its class."""
    children = [child for field in _BLOCK_FIELDS for child in getattr(node, field, ())]
    functions = {child.name: child for child in children if isinstance(child, Function)}
    for child in children:
        if isinstance(child, Function):
            name = getattr(node, "name", "") if child.name == "__init__" else child.name
            yield _Definition(child, name, functions.get("__init__"))
        if hasattr(child, "body") or isinstance(child, ast.Match):
            yield from _iter_functions(child)


def _walk_statements(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield `roots` and their descendants, outside nested functions and `raise`."""
    queue = list(roots)
    for node in queue:
        if not isinstance(node, _UNVISITED_TYPES):
            yield node
            queue += ast.iter_child_nodes(node)
