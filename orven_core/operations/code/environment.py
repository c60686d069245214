"""A project's environment variables, with the symbols that read and set each."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import attrs

from orven_core.code.globs import compile_scope_filter
from orven_core.code.roles import ROLE_WEIGHTS, get_file_role
from orven_core.code.runtime.targets import TargetResolver
from orven_core.code.unread_files import UnreadFile, find_unread_files
from orven_core.operations.code.graph import open_graph, truncate_list
from orven_core.project.project import Project


class VariableUse(NamedTuple):
    selector: str
    path: str
    line: int


class Variable(NamedTuple):
    name: str
    selector: str
    """Its first reader, or else its first setter."""
    read_by: list[VariableUse]
    set_by: list[VariableUse]
    unset: bool
    """Whether it is read, and nothing in the project sets it."""


@attrs.frozen
class Environment:
    items: list[Variable]
    omitted: int
    incomplete: list[UnreadFile]


def find_environment_variables(
    project: Project, scope: str | None = None, limit: int = 0
) -> Environment:
    """Return the variables that are used in the glob `scope`, with their uses in all files."""
    codebase, is_in_scope = project.open_codebase(), compile_scope_filter(project.root, scope)
    graph = open_graph(project, codebase)
    readers: dict[str, list[VariableUse]] = defaultdict(list)
    setters: dict[str, list[VariableUse]] = defaultdict(list)
    for kind, name, use in _iter_uses(graph.target_resolver):
        (readers if kind == "env-read" else setters)[name].append(use)
    variables = [
        _make_variable(name, _rank_uses(readers[name]), _rank_uses(setters[name]))
        for name in sorted(readers.keys() | setters.keys())
        if any(is_in_scope(use.selector) for use in readers[name] + setters[name])
    ]
    variables.sort(key=lambda variable: -_get_weight((variable.read_by or variable.set_by)[0]))
    # A file outside `scope` may read or set a variable that is listed.
    unread = find_unread_files(
        codebase, scope=None if variables else scope, include_data=not variables
    )
    return Environment(*truncate_list(variables, limit), unread)


def _iter_uses(resolver: TargetResolver) -> Iterator[tuple[str, str, VariableUse]]:
    """Yield `env-read` or `env-set`, the name of the variable, and each use of it."""
    for path, fact in resolver.iter_facts("env-read", "env-set", "env-from"):
        use = VariableUse(resolver.find_enclosing_symbol(path, fact.at).selector, path, fact.line)
        if fact.kind != "env-from":
            yield fact.kind, fact.name, use
            continue
        # `env-from` sets each variable that its target offers, with `fact.name` as a prefix.
        for source in resolver.resolve_target(path, fact.target, fact.at):
            facts = resolver.codebase.get_links(source.path).facts
            for offer in (offer for offer in facts if offer.kind == "env-offer"):
                if resolver.find_enclosing_symbol(source.path, offer.at) == source:
                    for setter in (use, VariableUse(source.selector, source.path, offer.line)):
                        yield "env-set", fact.name + offer.name, setter


def _make_variable(name: str, read_by: list[VariableUse], set_by: list[VariableUse]) -> Variable:
    return Variable(name, (read_by or set_by)[0].selector, read_by, set_by, not set_by)


def _rank_uses(uses: list[VariableUse]) -> list[VariableUse]:
    """Return the first of the `uses` in each symbol, with tests last."""
    first_uses = {use.selector: use for use in sorted(uses, reverse=True)}
    return sorted(first_uses.values(), key=lambda use: (-_get_weight(use), use.path, use.line))


def _get_weight(use: VariableUse) -> float:
    return ROLE_WEIGHTS[get_file_role(use.path)]
