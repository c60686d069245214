"""What the definitions of a loaded file name, as a traced set needs it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from orven_core.api.links import Scoping
from orven_core.api.symbols import Symbol
from orven_core.code.dependencies.traced_digests import list_function_bodies, list_own_spans
from orven_core.code.dependencies.traced_spans import LoadCode, Span, list_gaps
from orven_core.code.graph.graph import Graph, ResolvedImport
from orven_core.code.symbols import CALLABLE_KINDS, SourceFile

NOT_CREATED = "not created"
"""The kind of a use that may call the methods of a class, but not its constructor."""
_WORD_PATTERN = re.compile(r"[^\W\d]\w*")
_MEMBER_PATTERN = re.compile(r"""[."']\s*([^\W\d]\w*)""")
"""Matches a member access, or a string that may name a member."""
_EXPRESSION_NAME_PATTERN = re.compile(r"\.?\w+")
_CACHE_PATTERN = re.compile(r"cache|memo|lazy|once|singleton|reify", re.IGNORECASE)


class Use(NamedTuple):
    """An expression at an offset. `kind` is that of a `Reference`, or `NOT_CREATED`."""

    at: int
    kind: str
    expression: str


class Mentions(NamedTuple):
    """The names in some code. A member's name starts with a dot."""

    words: frozenset[str]
    """Everything that looks like a name, in strings and comments too."""
    variables: frozenset[str]
    """The names that are called or passed on by themselves, not as the owner of a member."""


class LoadedModule:
    """The source `file`, indexed by the names that other code may use to reach its definitions."""

    def __init__(self, graph: Graph, file: SourceFile) -> None:
        self.file = file
        self._codebase = graph.codebase
        self.links = links = graph.codebase.get_links(file.path)
        self._import_pairs = list(zip(links.imports, graph.resolve_imports(file.path), strict=True))
        self.imports = [resolved for item, resolved in self._import_pairs if not item.deferred]
        """The imports that can run, unlike those for type checkers."""
        self._bodies = list_function_bodies(file)
        uses = [Use(item.at, item.kind, item.target) for item in links.references]
        self._uses = sorted(uses + [Use(item.at - 1, "use", item.value) for item in links.bindings])
        self._bindings = sorted((item.at, item.name) for item in links.bindings)
        renames = [
            item for item in links.imports if item.name and item.alias not in ("", item.name)
        ]
        self.aliases = {dot + item.alias: item.name for item in renames for dot in ("", ".")}
        """The original name of each definition that is imported under another one."""
        self.get_mentions = cache(self._find_mentions)
        self.get_wrapper_names = cache(self._find_wrapper_names)
        self.find_symbols_at = cache(self._find_symbols_at)
        language = graph.codebase.get_language(file.path)
        self.scoping = language.scoping if language else Scoping()

    @cached_property
    def symbols_by_name(self) -> dict[str, list[Symbol]]:
        """The definitions outside functions. A class is also listed under its attributes."""
        symbols = defaultdict(list)
        for symbol in self.file.symbols.values():
            parent = self.file.get_parent(symbol)
            if not parent or parent.kind not in CALLABLE_KINDS:
                for name in {symbol.short_name, *self._iter_attribute_names(symbol)}:
                    symbols[f".{name}"].append(symbol)
                symbols[symbol.name].append(symbol)
        return dict(symbols)

    @cached_property
    def global_names(self) -> set[str]:
        """The names that this file uses without binding them in a function."""
        expressions = (use.expression for use in self._uses)
        return set(filter(str.isidentifier, expressions)) - self.bound_names

    @cached_property
    def bound_names(self) -> set[str]:
        return {name for _, name in self._bindings}

    @cached_property
    def modules_by_alias(self) -> dict[str, tuple[str, ...]]:
        """The paths of the modules that are themselves bound to a name by an import."""
        return {
            item.alias or item.name or item.module: resolved.paths
            for item, resolved in self._import_pairs
            if not item.name or any(_is_module_named(path, item.name) for path in resolved.paths)
        }

    @cached_property
    def imports_by_alias(self) -> dict[str, list[ResolvedImport]]:
        """The imports, by the name that they bind, or by `*`."""
        imports = defaultdict(list)
        for item, resolved in self._import_pairs:
            imports[(item.alias or item.name or item.module).partition(".")[0]].append(resolved)
        return dict(imports)

    @cached_property
    def load_uses(self) -> list[Use]:
        spans = LoadCode(self.file.definitions, self.links).list_spans(self._size)
        return list(self.iter_uses(spans))

    @cached_property
    def load_names(self) -> tuple[set[str], set[str]]:
        """The names that the load code calls or takes a member of, and those that it passes on."""
        used_names, passed_names = set[str](), set[str]()
        for _, kind, expression in self.load_uses:
            *owners, last_name = split_expression(expression) or [""]
            used_names.update(owners)
            (used_names if kind == "call" else passed_names).add(last_name)
        return used_names, passed_names

    @cached_property
    def required_names(self) -> set[str]:
        """The top-level definitions that the code outside function bodies refers to."""
        uses = self.iter_uses(list_gaps((0, self._size), self._bodies))
        names = {name for use in uses for name in split_expression(use.expression)}
        return names & self.file.symbols.keys()

    def iter_original_names(self, names: set[str]) -> Iterator[str]:
        """Yield what this module imports under one of `names`."""
        return (self.aliases[alias] for alias in self.aliases.keys() & names)

    def iter_symbols_named(self, names: set[str]) -> Iterator[Symbol]:
        for name in self.symbols_by_name.keys() & names:
            yield from self.symbols_by_name[name]

    def list_implicit_members(self, symbol: Symbol) -> list[Symbol]:
        """Return the members of `symbol` that are used unnamed: operators, or a list of exports."""
        if symbol.kind in CALLABLE_KINDS:
            return []
        prefix = f"{symbol.name}.__".lstrip(".")
        return [member for name, member in self.file.symbols.items() if name.startswith(prefix)]

    def has_member(self, owner: Symbol, member: str) -> bool:
        """Return whether the class `owner` itself defines `member`, which starts with a dot."""
        names = (symbol.name for symbol in self.symbols_by_name.get(member, ()))
        return any(name in (owner.name, owner.name + member) for name in names)

    def has_cache_wrapper(self, symbol: Symbol) -> bool:
        return any(map(_CACHE_PATTERN.search, self.get_wrapper_names(symbol.name)))

    def may_be_registered(self, name: str) -> bool:
        """Return whether the class `name` has a decorator or a base."""
        return name in self._derived_names

    @cached_property
    def _derived_names(self) -> set[str]:
        classes = (part for part in self.file.definitions if part.kind not in CALLABLE_KINDS)
        return {part.name for part in classes if any(self.iter_uses([(part.start, part.body)]))}

    def _find_wrapper_names(self, name: str) -> set[str]:
        """Return what is called in the header or the value of the symbol `name`."""
        headers = [(part.start, part.body or part.end) for part in self.file.symbols[name].parts]
        calls = (use.expression for use in self.iter_uses(headers) if use.kind == "call")
        names = {name.lstrip(".") for call in calls for name in split_expression(call)}
        return names | {self.aliases[name] for name in names & self.aliases.keys()}

    @property
    def _size(self) -> int:
        return self.file.file_symbol.parts[0].end

    @cached_property
    def source(self) -> bytes:
        return self._codebase.read_source(self.file.path)[1]

    def _find_symbols_at(self, line: int) -> list[Symbol]:
        """Return the definitions that enclose `line`, the innermost first."""
        symbols, symbol = [], self.file.find_symbol_at_line(line)
        while symbol:
            symbols.append(symbol)
            symbol = self.file.get_parent(symbol)
        return symbols

    def _find_mentions(self, name: str) -> Mentions:
        """Return the names in the symbol `name`. Those in a class's methods are not the class's."""
        symbol = self.file.symbols[name]
        spans = list_own_spans(symbol, self.function_spans)
        text = " ".join(self.source[start:end].decode(errors="replace") for start, end in spans)
        words = {*_WORD_PATTERN.findall(text), *(f".{w}" for w in _MEMBER_PATTERN.findall(text))}
        expressions = {use.expression for use in self.iter_uses(spans)}
        variables = filter(str.isidentifier, expressions)
        return Mentions(frozenset(words), frozenset(variables))

    @cached_property
    def function_spans(self) -> list[Span]:
        parts = self.file.definitions
        return sorted((part.start, part.end) for part in parts if part.kind in CALLABLE_KINDS)

    def _iter_attribute_names(self, symbol: Symbol) -> Iterator[str]:
        if symbol.kind not in CALLABLE_KINDS and symbol.parts[0].body:
            for start, end in list_own_spans(symbol, self.function_spans):
                yield from (name for _, name in self.list_bindings(start, end))

    def list_bindings(self, start: int, end: int) -> list[tuple[int, str]]:
        first, last = (bisect_left(self._bindings, (at + 1,)) for at in (start, end))
        return self._bindings[first:last]

    def iter_uses(self, spans: Iterable[Span]) -> Iterator[Use]:
        uses = self._uses
        for start, end in spans:
            yield from uses[bisect_left(uses, (start,)) : bisect_left(uses, (end,))]


def split_expression(expression: str) -> list[str]:
    return _EXPRESSION_NAME_PATTERN.findall(expression)


def _is_module_named(path: str, name: str) -> bool:
    """Return whether `name` is the file name or the directory of the module `path`."""
    return name in path.rpartition(".")[0].split("/")[-2:]
