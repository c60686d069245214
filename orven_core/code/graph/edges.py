"""The edges of the reference graph."""

from typing import NamedTuple

RESOLVED, BY_NAME = "resolved", "by-name"


class Edge(NamedTuple):
    """A reference from the selector `source` to the selector `target`, at `path` and `line`."""

    source: str
    target: str
    path: str
    line: int
    kind: str
    """`call`, `base`, `use` or `link`."""
    basis: str
    """`RESOLVED`, or `BY_NAME` if only the name matches."""
    candidate_count: int = 1
    """The number of symbols that a `by-name` edge may refer to."""
    offset: int = 0
    """The byte offset of the reference, in an edge from `Graph.find_callers`."""
    minor_source: str = ""
    """In such an edge, the field or titled test in `source` that contains the reference."""

    @property
    def caller(self) -> str:
        """The innermost symbol, minor or not, that contains the reference."""
        return self.minor_source or self.source


class TraversedEdge(NamedTuple):
    """An edge with its distance from the start of a traversal."""

    edge: Edge
    depth: int
    is_type_only: bool = False
    """Whether every path to it passes through a type annotation or the declaration of a type."""


def deduplicate_edges(edges: list[Edge]) -> list[Edge]:
    """Return the most certain edge for each source, target and line, the most certain first."""
    unique_edges: dict[tuple[str, str, str, int], Edge] = {}
    for edge in sorted(edges, key=_rank_edge):
        unique_edges.setdefault((edge.source, edge.target, edge.path, edge.line), edge)
    return list(unique_edges.values())


def _rank_edge(edge: Edge) -> tuple[bool, bool, int, str, int]:
    return edge.basis != RESOLVED, edge.kind == "use", edge.candidate_count, edge.path, edge.line
