"""Telling an import of code that moved from an import of other code with the same name."""

from itertools import product

from orven_core.api.links import Import
from orven_core.code.codebase import Codebase
from orven_core.code.graph.graph import Graph
from orven_core.code.identity.fingerprint_context import WILDCARD, ImportedName
from orven_core.code.identity.subjects import Subject


def has_rebound_import(codebase: Codebase, subject: Subject, path: str, origins: str) -> bool:
    """Return whether `subject`, now in `path` with `origins`, imports other code, not moved code.

    That is so if an old module still provides something else under a name, or if a wildcard
    import was replaced in the same file.
    """
    graph = Graph(codebase)
    old_imports, new_imports = _parse_origins(subject.fingerprint.origins), _parse_origins(origins)
    old_path = subject.path if codebase.get_file(subject.path) else path
    for removed, added in product(old_imports - new_imports, new_imports - old_imports):
        if removed.alias != added.alias or (removed.alias == WILDCARD and subject.path != path):
            continue
        if removed.alias == WILDCARD and not (removed.name and added.name):
            return True
        targets = _resolve_import(graph, old_path, removed)
        if targets and targets != _resolve_import(graph, path, added):
            return True
    return False


def _resolve_import(graph: Graph, path: str, entry: ImportedName) -> set[str]:
    """Return the selectors of the symbols or files that `entry` names in the file `path`."""
    file = graph.scope_loader.load_scopes(path)
    # Elsewhere a wildcard opens a namespace, which outlives the move of one of its symbols.
    if not file or (entry.name == WILDCARD and not file.rules.isolated):
        return set()
    name = "" if entry.name == WILDCARD else entry.name
    values = graph.resolver.resolve_import(file, Import(entry.module, name, "", 0, 0))
    modules = (value for value in values if value.kind == "module")
    paths = {path for module in modules for path in graph.resolve_module(module.name, module.path)}
    return paths | {value.selector for value in values if value.kind == "symbol"}


def _parse_origins(origins: str) -> set[ImportedName]:
    rows = (line.split("\t") for line in origins.split("\n"))
    return {ImportedName(*row) for row in rows if len(row) == len(ImportedName._fields)}
