"""Analysis of a project's imports: violated `no-import` claims, cycles and hub modules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from orven_core.api.claims import Trigger
from orven_core.code.codebase import Codebase
from orven_core.code.graph.modules import ImportCycle, ModuleEdge, find_cycles, find_module_edges
from orven_core.code.unread_files import UnreadFile, find_unread_files
from orven_core.operations.code.graph import open_graph, truncate_list
from orven_core.operations.theory.claims import get_available_summaries
from orven_core.project.project import Project
from orven_core.theory.model.claim import needs_review
from orven_core.theory.model.ids import abbreviate_id

MAX_HUBS = 10
MAX_HUB_EDGES = 10


class ArchitectureFinding(NamedTuple):
    kind: str
    """`broken-boundary`, `cycle`, `most-dependents` or `most-dependencies`."""
    name: str
    selector: str
    detail: str
    size: int
    """The number of modules involved."""
    edges: Sequence[ModuleEdge] = ()
    """The shortest cycle, or a hub's first imports."""


@attrs.frozen
class Architecture:
    items: Sequence[ArchitectureFinding]
    omitted: int
    incomplete: list[UnreadFile]


def analyze_architecture(project: Project, limit: int = 0) -> Architecture:
    """Return up to `limit` violations, up to `limit` cycles, and the most connected modules.

    Only source files count: with tests, every tested module would be a hub.
    """
    codebase = project.open_codebase()
    paths = [path for path, row in codebase.get_rows().items() if row.role == "source"]
    edges = find_module_edges(open_graph(project, codebase), sorted(paths))
    violations, omitted_violations = truncate_list([*_iter_violations(project, codebase)], limit)
    cycles, omitted_cycles = truncate_list([*map(_describe_cycle, find_cycles(edges))], limit)
    hubs = [*_iter_hubs(edges, incoming=True), *_iter_hubs(edges, incoming=False)]
    findings = [*violations, *cycles, *hubs]
    unread = find_unread_files(codebase, include_data=False)
    return Architecture(findings, omitted_violations + omitted_cycles, unread)


def _describe_cycle(cycle: ImportCycle) -> ArchitectureFinding:
    start, size = cycle.edges[0].source, len(cycle.modules)
    name = " -> ".join([start, *(edge.target for edge in cycle.edges)])
    detail = f"{size} modules load each other"
    return ArchitectureFinding("cycle", name, start, detail, size, cycle.edges)


def _iter_hubs(edges: list[ModuleEdge], *, incoming: bool) -> Iterator[ArchitectureFinding]:
    """Yield the modules with the most `incoming` edges, or else with the most outgoing ones."""
    kind = "most-dependents" if incoming else "most-dependencies"
    verb = "imported by" if incoming else "imports"
    groups: dict[str, list[ModuleEdge]] = defaultdict(list)
    for edge in edges:
        groups[edge.target if incoming else edge.source].append(edge)
    for module in sorted(groups, key=lambda module: (-len(groups[module]), module))[:MAX_HUBS]:
        size, first_edges = len(groups[module]), groups[module][:MAX_HUB_EDGES]
        yield ArchitectureFinding(kind, module, module, f"{verb} {size}", size, first_edges)


def _iter_violations(project: Project, codebase: Codebase) -> Iterator[ArchitectureFinding]:
    """Yield a finding for each claim whose checker found a forbidden import."""
    claims = list(filter(needs_review, get_available_summaries(project, codebase)))
    claim_ids = [claim.id for claim in claims]
    results = project.theory.open_theory(codebase).load_results(claim_ids) if claims else {}
    for claim in sorted(claims):
        if (result := results.get(claim.id)) and result.claim.trigger == Trigger.IMPORT_FOUND:
            detail = f"{result.claim.reason} (claim {abbreviate_id(claim.id)})"
            yield ArchitectureFinding("broken-boundary", claim.id, claim.subjects[0], detail, 1)
