"""Listing a project's entry points."""

import attrs

from orven_core.api.queries import Entrypoint
from orven_core.code.codebase import Codebase
from orven_core.code.queries.unread import list_broken_frameworks
from orven_core.code.runtime.entrypoints import list_entrypoints
from orven_core.code.unread_files import UnreadFile, find_unread_files
from orven_core.operations.code.graph import open_graph, truncate_list
from orven_core.project.project import Project


@attrs.frozen
class Entrypoints:
    items: list[Entrypoint]
    omitted: int
    incomplete: list[UnreadFile]


def find_entrypoints(
    project: Project, scope: str | None = None, limit: int = 0, codebase: Codebase | None = None
) -> Entrypoints:
    """Return the entry points in the glob `scope`, those of examples and tests last."""
    codebase = codebase or project.open_codebase()
    graph = open_graph(project, codebase)  # Its `target_resolver` refers to it only weakly.
    entries = list_entrypoints(graph.target_resolver, scope)
    items, omitted_count = truncate_list(entries, limit)
    unread = find_unread_files(codebase, scope=scope, include_data=not items)
    return Entrypoints(items, omitted_count, [*list_broken_frameworks(codebase), *unread])
