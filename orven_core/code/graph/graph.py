"""Queries for a symbol's callers and callees, and for a file's imports."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from weakref import proxy

from orven_core.api.links import DEFAULT_EXPORT
from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.graph.cache import GraphCache
from orven_core.code.graph.edges import BY_NAME, RESOLVED, Edge, deduplicate_edges
from orven_core.code.graph.fields import iter_field_uses
from orven_core.code.graph.file_scopes import ANONYMOUS, FUNCTION_KINDS, FileScopes
from orven_core.code.graph.resolver import NEW, Resolver
from orven_core.code.graph.scope_loader import ScopeLoader
from orven_core.code.graph.sites import (
    Site,
    find_aliases,
    find_sites_in,
    find_uses,
    is_dispatch_target,
    may_refer_to,
)
from orven_core.code.graph.values import Value, Values
from orven_core.code.runtime.targets import TargetResolver
from orven_core.code.symbols import MINOR_KINDS, get_short_name

NameSearch = tuple[str, str | None]
"""A name to search for, and the path of the file to search: None for the whole project."""


class ResolvedImport(NamedTuple):
    """An import, with the `paths` of the files that it names: none for an external module."""

    module: str
    name: str
    paths: tuple[str, ...]
    line: int
    deferred: bool


class Graph:
    """One request's view of the graph. `cache` must have been refreshed with `codebase`."""

    def __init__(self, codebase: Codebase, cache: GraphCache | None = None) -> None:
        self.codebase = codebase
        self.cache = cache or GraphCache()
        self.scope_loader = ScopeLoader(codebase, self.cache)
        self.resolver = Resolver(self.scope_loader)
        self.omitted_counts: Counter[str] = Counter()
        """The references without an edge: to `namesakes`, `external` code or `unknown` values."""
        self.searched_names: set[str] = set()
        """The names whose uses or definitions the queries looked for in the whole project."""
        self.searched_paths: set[str] = set()
        """The files in which the queries looked for callees."""
        self.searched_sites: set[tuple[str, str]] = set()
        """The path and the name of each search for callers within a file."""
        # A reference cycle would keep the request's files in memory.
        self.target_resolver = TargetResolver(codebase, proxy(self))
        self._candidates_by_name: dict[str, list[Value]] = {}

    def resolve_expression(self, path: str, expression: str, offset: int) -> list[Symbol]:
        if (file := self.scope_loader.load_scopes(path)) is None:
            return []
        return self._get_symbols(self.resolver.evaluate_expression(file, expression, offset))

    def resolve_export(self, path: str, name: str) -> list[Symbol]:
        file = self.scope_loader.load_scopes(path)
        return self._get_symbols(self.resolver.resolve_export(file, name)) if file else []

    def resolve_module(self, module: str, importer_path: str) -> tuple[str, ...]:
        return self.scope_loader.resolve_module(module, importer_path)

    def resolve_imports(self, path: str) -> list[ResolvedImport]:
        file = self.scope_loader.load_scopes(path, add_to_cache=False)
        return list(self._iter_imports(file)) if file else []

    def find_callees(self, symbol: Symbol, *, include_members: bool = True) -> list[Edge]:
        """Return the edges from `symbol`, and with `include_members` from the symbols in it."""
        self.searched_paths.add(symbol.path)
        if (file := self._evict_and_load(symbol.path)) is None:
            return []
        edges: list[Edge] = []
        for site in find_sites_in(self.resolver, file, symbol):
            if include_members or site.source == symbol.selector or symbol.kind in MINOR_KINDS:
                edges += self._find_edges_from(file, site)
        selectors = {member.selector for member in self.list_members(symbol)}
        edges += [edge for edge in self._iter_link_edges(file.path) if edge.source in selectors]
        return deduplicate_edges(edges)

    def find_callers(self, symbol: Symbol) -> list[Edge]:
        """Return the edges to `symbol`; for a file, also those from other files to its symbols."""
        edges = [edge for edge in self._get_link_edges() if edge.target == symbol.selector]
        file = self.scope_loader.load_scopes(symbol.path)
        if file and symbol.name and symbol.name not in file.symbols:
            edges += self._iter_edges_to_field(file, symbol) if symbol.kind == "field" else ()
        elif file and symbol.name:
            edges += self._iter_edges_to(file, symbol)
        elif file:
            self.searched_names.add(PurePosixPath(symbol.path).stem)
            for child in (child for child in file.symbols.values() if "." not in child.name):
                edges += [edge for edge in self.find_callers(child) if edge.path != symbol.path]
        return deduplicate_edges(edges)

    def list_members(self, symbol: Symbol) -> list[Symbol]:
        """Return `symbol`, followed by the symbols nested in it."""
        file, prefix = self.codebase.get_file(symbol.path), f"{symbol.name}." if symbol.name else ""
        symbols = file.symbols.items() if file else ()
        return [symbol, *(member for name, member in symbols if name.startswith(prefix))]

    def count_omissions(self, ignored_reason: str = "") -> dict[str, int]:
        """Return the entries of `omitted_counts` that are not zero, without `ignored_reason`."""
        counts = self.omitted_counts.items()
        return {reason: count for reason, count in counts if count and reason != ignored_reason}

    def _find_edges_from(self, file: FileScopes, site: Site) -> list[Edge]:
        def make_edge(target: Value, basis: str, count: int = 1) -> Edge:
            return Edge(site.source, target.selector, file.path, site.line, site.kind, basis, count)

        edges = [make_edge(target, RESOLVED) for target in site.targets]
        if not edges or site.ambiguity:
            aliased = (import_.name for import_ in file.links.imports if import_.alias == site.name)
            self.searched_names.update([site.name], aliased)
        if site.kind == "use":
            return edges
        if site.ambiguity == "override" or (site.ambiguity and not edges):
            candidates = [
                value
                for value in self._load_candidates(site.name)
                if value not in site.targets and may_refer_to(self.resolver, file, site, value)
            ]
            edges += [make_edge(candidate, BY_NAME, len(candidates)) for candidate in candidates]
        if not edges:
            self.omitted_counts["unknown" if site.has_unknown_value else "external"] += 1
        return edges

    def _iter_edges_to(self, target_file: FileScopes, symbol: Symbol) -> Iterator[Edge]:
        target, short_name = Value("symbol", symbol.path, symbol.name), symbol.short_name
        selector = symbol.selector
        definer_count = len(self.codebase.index_tables.find_files_defining(short_name))
        for file, name in self._iter_referring_names(target_file, target):
            self.searched_sites.add((file.path, name))
            for site in find_uses(self.resolver, file, name):
                if target in site.targets:
                    basis, count = RESOLVED, 1
                elif name != short_name:
                    continue
                elif site.ambiguity and may_refer_to(self.resolver, file, site, target):
                    is_likely = is_dispatch_target(self.resolver, site, target)
                    basis, count = BY_NAME, 1 if is_likely else definer_count
                else:
                    self.omitted_counts["namesakes"] += site.kind == "call"
                    continue
                fields = site.kind, basis, count, site.offset, file.find_minor_selector(site.line)
                yield Edge(site.source, selector, file.path, site.line, *fields)

    def _iter_edges_to_field(self, target_file: FileScopes, field: Symbol) -> Iterator[Edge]:
        self.searched_names.add(field.short_name)
        paths = self.codebase.find_files_mentioning(field.short_name)
        for path in (path for path in paths if self.get_family(path) == target_file.family):
            self._evict_and_load(field.path)
            if (file := self.scope_loader.load_scopes(path)) is None:
                continue
            self.searched_sites.add((path, field.short_name))
            for (_, _, offset, line), basis in iter_field_uses(self.resolver, file, field):
                # Fields are not indexed, but a name in many files is likely to have many owners.
                count = 1 if basis == RESOLVED else len(paths)
                fields = "use", basis, count, offset, file.find_minor_selector(line)
                yield Edge(file.find_selector(offset), field.selector, path, line, *fields)

    def _iter_referring_names(
        self, target_file: FileScopes, target: Value
    ) -> Iterator[tuple[FileScopes, str]]:
        """Yield each file that may refer to `target`, with each name by which it may do so."""
        owner, _, short_name = target.name.rpartition(".")
        constructor_names = (*target_file.rules.constructors, get_short_name(owner))
        is_constructor = bool(owner) and short_name in constructor_names
        targets = {target, target._replace(name=owner)} if is_constructor else {target}
        queue: list[NameSearch] = [
            (get_short_name(value.name), path) for value in targets for path in (target.path, None)
        ]
        if creates_instance := is_constructor or self.resolver.is_type(target):
            queue += [(name, target.path) for name in _get_self_type_names(target_file)]
        visited: set[NameSearch] = set()
        for name, search_path in queue:
            if search_path is None:
                # The importer of a default export names only its module.
                is_default = name == DEFAULT_EXPORT
                self.searched_names.add(PurePosixPath(target.path).stem if is_default else name)
            for path in [search_path] if search_path else self.codebase.find_files_mentioning(name):
                self._evict_and_load(target.path)
                is_same_family = self.get_family(path) == target_file.family
                file = self.scope_loader.load_scopes(path) if is_same_family else None
                if file is None or (name, path) in visited:
                    continue
                visited.add((name, path))
                yield file, name
                searches = [
                    (alias, None if is_public else path)
                    for alias, is_public, values in find_aliases(self.resolver, file, name)
                    if not targets.isdisjoint(values)
                ]
                if is_constructor:
                    searches += self._iter_subtype_searches(file, name, target, targets)
                if creates_instance and not file.rules.isolated:
                    searches.append((NEW, path))
                queue += [search for search in searches if search not in queue]

    def _iter_subtype_searches(
        self, file: FileScopes, base_name: str, constructor: Value, targets: set[Value]
    ) -> Iterator[NameSearch]:
        """Yield the names through which the subtypes in `file` call `constructor`.

        Each subtype that inherits `constructor` is added to `targets`.
        """
        for site in find_uses(self.resolver, file, base_name):
            if site.kind == "base" and not targets.isdisjoint(site.targets):
                for name in (*file.rules.parent, *_get_self_type_names(file)):
                    yield name, file.path
                subtype = Value("symbol", *Selector.parse(site.source, file.path.__eq__))
                if constructor in self.resolver.find_constructors(subtype):
                    targets.add(subtype)
                    yield get_short_name(subtype.name), None

    def _evict_and_load(self, path: str) -> FileScopes | None:
        """Load `path` after enforcing the cache's limit, or a traversal would retain every file."""
        if self.cache.evict_files(exempt_path=path):
            self._candidates_by_name.clear()
        return self.scope_loader.load_scopes(path)

    def get_family(self, path: str) -> str | None:
        """Return `FileScopes.family` for `path` without the cost of building its scopes."""
        language = self.codebase.get_language(path)
        return (language.scoping.family or language.name) if language else None

    def _iter_imports(self, file: FileScopes) -> Iterator[ResolvedImport]:
        separator = file.rules.separator
        for import_ in file.links.imports:
            paths: tuple[str, ...] = ()
            if separator and import_.name not in ("", "*"):
                submodule = import_.module.removesuffix(separator) + separator + import_.name
                paths = self.resolve_module(submodule, file.path)
            paths = paths or self.resolve_module(import_.module, file.path)
            scope_kind = file.find_scope(import_.at).kind
            deferred = import_.deferred or scope_kind in FUNCTION_KINDS or scope_kind == ANONYMOUS
            yield ResolvedImport(import_.module, import_.name, paths, import_.line, deferred)

    def _load_candidates(self, short_name: str) -> list[Value]:
        """Return every symbol named `short_name`, after loading its file."""
        if short_name not in self._candidates_by_name:
            self._candidates_by_name[short_name] = [
                Value("symbol", symbol.path, symbol.name)
                for symbol in self.codebase.find_symbols_named(short_name)
                if self.scope_loader.load_scopes(symbol.path)
            ]
        return self._candidates_by_name[short_name]

    def _get_symbols(self, values: Values) -> list[Symbol]:
        if values and values[0].kind == "module":
            values = self.resolver.expand_aliases(values)[1:2]  # Its default export.
        return [
            self.cache.files[value.path].symbols[value.name]
            for value in values
            if value.kind == "symbol" and self.resolver.get_symbol_kind(value)
        ]

    def _get_link_edges(self) -> list[Edge]:
        if self.cache.link_edges is None:
            paths = self.codebase.list_paths_with_facts()
            self.cache.link_edges = [edge for path in paths for edge in self._iter_link_edges(path)]
        return self.cache.link_edges

    def _iter_link_edges(self, path: str) -> Iterator[Edge]:
        """Yield the edges from the resources in the file `path` to the symbols that they name."""
        for link in self.target_resolver.iter_links(path):
            basis = RESOLVED if link.is_certain else BY_NAME
            yield Edge(link.source.selector, link.target.selector, path, link.line, "link", basis)


def _get_self_type_names(file: FileScopes) -> tuple[str, ...]:
    """Return the names by which a method refers to its type, such as `cls` and `__class__`."""
    return (*file.rules.own_type, *file.rules.type_of)
