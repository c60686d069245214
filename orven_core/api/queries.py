"""The results of queries about the code, as checkers and users of the library get them."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class UnreadFile(NamedTuple):
    """A file or directory that is not indexed, or only in part."""

    path: str
    reason: str


class QueryResult(list[T]):
    """A list of results. `incomplete` names the files that may have more, but were not read."""

    def __init__(self, items: Iterable[T] = (), incomplete: Iterable[UnreadFile] = ()) -> None:
        super().__init__(items)
        self.incomplete = list(incomplete)

    def __repr__(self) -> str:
        return f"QueryResult({list(self)}, incomplete={self.incomplete})"


class EdgeEnd(NamedTuple):
    """An edge from or to the queried symbol. `selector` is the symbol at its other end."""

    selector: str
    path: str
    """The file of the reference, which is at `line`."""
    line: int
    basis: str
    """`resolved`; `by-name` if only the name matches; `by-text` in text that is not parsed."""
    kind: str
    """`call`, `base` for a subtype, `use` for any other reference, or a manifest's `link`."""
    text: str = ""
    """The source of a caller's reference, on one line. Checkers do not get it."""


class Entrypoint(NamedTuple):
    """An entry point that is declared at `path` and `line`."""

    name: str
    """For a route, its method and its full URL path, as in `GET /admin/users`."""
    kind: str
    """`script`, `main`, `handler` or `route`."""
    selector: str
    """Its implementation, or its declaration if the implementation is outside the project."""
    path: str
    line: int
