"""A project's entry points: scripts, main functions, handlers and routes."""

from collections.abc import Iterator

from orven_core.api.queries import Entrypoint
from orven_core.code.globs import compile_scope_filter
from orven_core.code.roles import ROLE_WEIGHTS, get_file_role
from orven_core.code.runtime.routes import RouterTable
from orven_core.code.runtime.targets import TargetResolver
from orven_core.code.symbol_lookup import is_in_file

ENTRYPOINT_KINDS = ("script", "main", "handler", "route")


def list_entrypoints(resolver: TargetResolver, scope: str | None) -> list[Entrypoint]:
    """Return the entry points in the glob `scope`, those of examples and tests last."""
    is_in_scope = compile_scope_filter(resolver.codebase.root, scope)
    entries = list(_iter_entrypoints(resolver))
    handlers = [entry for entry in entries if entry.kind == "handler"]
    # A handler that a manifest declares is not listed again as inferred from its own file.
    inferred = {handler for handler in handlers if is_in_file(handler.selector, handler.path)}
    declared_selectors = {handler.selector for handler in handlers if handler not in inferred}
    unique_entries = {
        (entry.name, entry.kind, entry.selector): entry
        for entry in reversed(entries)
        if not (entry in inferred and entry.selector in declared_selectors)
        if is_in_scope(entry.path) or is_in_scope(entry.selector)
    }
    return sorted(unique_entries.values(), key=_rank_entry)


def _iter_entrypoints(resolver: TargetResolver) -> Iterator[Entrypoint]:
    routers = RouterTable(resolver)
    for path, fact in resolver.iter_facts(*ENTRYPOINT_KINDS):
        targets = resolver.resolve_target(path, fact.target, fact.at)
        symbol = targets[0] if targets else resolver.find_enclosing_symbol(path, fact.at)
        for name in routers.get_route_names(path, fact) if fact.kind == "route" else [fact.name]:
            yield Entrypoint(name, fact.kind, symbol.selector, path, fact.line)


def _rank_entry(entry: Entrypoint) -> tuple[float, int, str, int, str]:
    weight = ROLE_WEIGHTS[get_file_role(entry.path)]
    return -weight, ENTRYPOINT_KINDS.index(entry.kind), entry.path, entry.line, entry.name
