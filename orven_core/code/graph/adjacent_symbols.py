"""A symbol's main callers and callees, found fast enough to accompany every body."""

import zlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from os.path import commonprefix
from typing import NamedTuple

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase, ContentIds
from orven_core.code.graph.cache import GraphCache
from orven_core.code.graph.call_text import extract_call_text, read_lines
from orven_core.code.graph.edges import BY_NAME, RESOLVED
from orven_core.code.graph.fields import iter_field_uses
from orven_core.code.graph.file_scopes import FileScopes
from orven_core.code.graph.resolver import Resolver
from orven_core.code.graph.scope_loader import CachedScopeLoader
from orven_core.code.graph.sites import find_aliases, find_sites_in, find_uses, may_refer_to
from orven_core.code.graph.values import Value
from orven_core.code.roles import ROLE_WEIGHTS, get_file_role
from orven_core.code.symbols import TITLED_KINDS, get_short_name, is_within
from orven_core.common.cache import CacheNamespace

Location = tuple[str, str, int, str]
"""The selector of a caller, and the path, line and basis of its reference."""
CacheEntry = tuple[tuple[list[Location], list[str], int, int], ContentIds]
"""The first callers and callees and the totals of both, and the files that were read for them."""

CACHE_NAMESPACE = CacheNamespace[CacheEntry]("call-sites")
MAX_SELECTORS = 3
MAX_FILES = 12
MAX_REFERENCES = 60


class CallSite(NamedTuple):
    selector: str
    line: int
    basis: str
    text: str


class AdjacentSymbols(NamedTuple):
    call_sites: tuple[CallSite, ...]
    """One for each of the first callers: production code before tests, then resolved ones first."""
    callees: tuple[str, ...]
    """Selectors, ordered by their number of resolved references."""
    omitted_caller_count: int
    omitted_callee_count: int
    unsearched_file_count: int
    """The files that mention the symbol's name, and were not searched for callers."""

    @property
    def callers(self) -> tuple[str, ...]:
        return tuple(site.selector for site in self.call_sites)


def find_adjacent_symbols(codebase: Codebase, symbol: Symbol) -> AdjacentSymbols:
    """Return some callers and callees of `symbol`: all are current, but the lists are incomplete.

    Only the files that are read are checked, so a new caller appears once it is indexed.
    """
    names = _list_call_names(codebase, symbol)
    all_paths = _list_caller_paths(codebase, symbol, names)
    paths = all_paths[:MAX_FILES]
    checksum = zlib.crc32(ascii((paths, codebase.get_parser_version(symbol.path))).encode())
    key = f"{checksum} {symbol.selector!a}"
    compute = partial(_compute_entry, codebase, symbol, names, paths)
    entry = codebase.load_derived_value(CACHE_NAMESPACE, key, compute)
    callers, callees, caller_count, callee_count = entry
    sites = tuple(
        CallSite(selector, line, basis, extract_call_text(read_lines(codebase, path), line))
        for selector, path, line, basis in callers
    )
    counts = caller_count - len(callers), callee_count - len(callees), len(all_paths) - len(paths)
    return AdjacentSymbols(sites, tuple(callees), *counts)


def count_shared_directories(first_path: str, second_path: str) -> int:
    return commonprefix([first_path, second_path]).count("/")  # noqa: RUF071


def _list_call_names(codebase: Codebase, symbol: Symbol) -> list[str]:
    """Return the names by which `symbol` is called. A constructor also has its type's name."""
    language = codebase.get_language(symbol.path)
    if not (symbol.name and language) or symbol.kind in TITLED_KINDS:
        return []
    owner, _, name = symbol.name.rpartition(".")
    is_constructor = owner and name in language.scoping.constructors
    return [get_short_name(owner), name] if is_constructor else [name]


def _list_caller_paths(codebase: Codebase, symbol: Symbol, names: list[str]) -> list[str]:
    """Return the path of `symbol`, then the files that mention it: by role, the nearest first."""

    def get_sort_key(path: str) -> tuple[float, int, str]:
        return (
            -ROLE_WEIGHTS[get_file_role(path)],
            -count_shared_directories(path, symbol.path),
            path,
        )

    paths = codebase.index_tables.find_files_mentioning(names[0]) if names else []
    return [symbol.path, *sorted(set(paths) - {symbol.path}, key=get_sort_key)]


def _compute_entry(
    codebase: Codebase, symbol: Symbol, names: list[str], caller_paths: list[str]
) -> CacheEntry:
    loader = CachedScopeLoader(codebase, cache := GraphCache())
    resolver, symbol_file = Resolver(loader), loader.load_scopes(symbol.path)
    locations = [
        (file.find_minor_selector(line) or source, file.path, line, basis)
        for file in filter(None, map(loader.load_scopes, caller_paths if symbol_file else ()))
        for name in names
        for source, line, basis in _iter_references(resolver, file, symbol, name)
        if not is_within(source, symbol)
    ]
    locations.sort(key=lambda item: (-ROLE_WEIGHTS[get_file_role(item[1])], item[3] != RESOLVED))
    callers: dict[str, Location] = {}
    for location in locations:
        callers.setdefault(location[0], location)
    sites = find_sites_in(resolver, symbol_file, symbol, MAX_REFERENCES) if symbol_file else []
    targets = (site.targets[0].selector for site in sites if site.targets)
    counts = Counter(selector for selector in targets if not is_within(selector, symbol))
    callees = [selector for selector, _ in counts.most_common(MAX_SELECTORS)]
    content_ids = {path: file.content_id for path, file in cache.files.items()}
    entry = list(callers.values())[:MAX_SELECTORS], callees, len(callers), len(counts)
    return entry, cache.config_content_ids | content_ids


def _iter_references(
    resolver: Resolver, file: FileScopes, symbol: Symbol, name: str
) -> Iterator[tuple[str, int, str]]:
    """Yield the source, line and basis of each reference to `symbol` by `name` or by an alias."""
    if symbol.name not in resolver.files[symbol.path].symbols:
        for reference, basis in iter_field_uses(resolver, file, symbol):
            yield file.find_selector(reference.at), reference.line, basis
        return
    target = Value("symbol", symbol.path, symbol.name)
    for alias in dict.fromkeys([name, *(item[0] for item in find_aliases(resolver, file, name))]):
        for site in find_uses(resolver, file, alias):
            is_candidate = site.kind == "call" and site.name == symbol.short_name and site.ambiguity
            if target in site.targets:
                yield site.source, site.line, RESOLVED
            elif is_candidate and may_refer_to(resolver, file, site, target):
                yield site.source, site.line, BY_NAME
