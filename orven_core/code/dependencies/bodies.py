"""The function bodies of a file, which are what a coverage report can drop from a set."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from orven_core.api.languages import Definition
from orven_core.code.codebase import Codebase
from orven_core.code.symbols import CALLABLE_KINDS, SourceFile

CLOSURE_SEPARATOR = "@"


class Body(NamedTuple):
    """The byte range of a function's body, with the bodies that are nested in it.

    An anonymous function is named by its position in the enclosing definition or anonymous
    function, as in `parse@0`, and its range includes its parameters.
    """

    name: str
    signature_start: int
    start: int
    end: int
    children: list["Body"]


def build_body_tree(codebase: Codebase, file: SourceFile, size: int) -> Body:
    """Return a root that spans all `size` bytes of `file`, and contains its bodies."""
    bodies = _list_bodies(codebase, file)
    stack, closure_counts = [Body("", 0, 0, size, [])], Counter[str]()
    for body in sorted(bodies, key=lambda body: (body.start, -body.end)):
        while len(stack) > 1 and stack[-1].end <= body.start:
            stack.pop()
        if body.end <= (parent := stack[-1]).end:
            closure_name = f"{parent.name}{CLOSURE_SEPARATOR}{closure_counts[parent.name]}"
            closure_counts[parent.name] += not body.name
            stack.append(body._replace(name=body.name or closure_name))
            parent.children.append(stack[-1])
    return stack[0]


def create_span(start: int, end: int) -> Definition:
    """Return the byte range from `start` to `end` in the form that a language tokenizes."""
    return Definition("", "file", start, end, 1, 1)


def is_nested_name(name: str, outer_name: str) -> bool:
    """Return whether the symbol or body `name` is `outer_name`, or is inside it."""
    return f"{name}.".startswith((f"{outer_name}.", outer_name + CLOSURE_SEPARATOR))


def iter_bodies(parent: Body) -> Iterator[Body]:
    """Yield the bodies that are nested in `parent`, at any depth."""
    for body in parent.children:
        yield body
        yield from iter_bodies(body)


def _list_bodies(codebase: Codebase, file: SourceFile) -> list[Body]:
    scopes = sorted({(scope.start, scope.end) for scope in codebase.get_links(file.path).scopes})
    closure_ranges, bodies = set(scopes), []
    for part in file.definitions:
        if part.kind in CALLABLE_KINDS and 0 < part.body < part.end:
            first, last = (bisect_left(scopes, (offset,)) for offset in (part.start, part.body))
            # A function that is assigned to a name is a scope too, which omits any terminator.
            own_ranges = [(start, end) for start, end in scopes[first:last] if end > part.body]
            end = min((end for _, end in own_ranges), default=part.end)
            closure_ranges.difference_update(own_ranges, [(part.body, end)])
            bodies.append(Body(part.name, part.start, part.body, end, []))
    return bodies + [Body("", start, start, end, []) for start, end in closure_ranges]
