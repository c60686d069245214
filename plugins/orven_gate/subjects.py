"""Lookup of a criterion's subject in a commit that may not contain it."""

from collections.abc import Sequence
from contextlib import suppress

from orven_core import Body, Definition, OrvenError, Selector, Workspace


def exists_in(workspace: Workspace, selector: Selector) -> bool:
    if selector.name:
        return bool(find_definitions(workspace, selector))
    return workspace.read(selector.path) is not None


def find_definitions(workspace: Workspace, selector: Selector) -> Sequence[Definition]:
    """Return the definitions of the symbol `selector`, or none if `workspace` lacks it."""
    symbols = workspace.symbols(selector.path)
    return next((symbol.parts for symbol in symbols if symbol.name == selector.name), ())


def read_versions(workspace: Workspace, subjects: Sequence[str]) -> tuple[str | None, ...]:
    """Return the version of each of `subjects`, or None for one that `workspace` lacks."""
    bodies = (find_body(workspace, subject) for subject in subjects)
    return tuple(body.version if body else None for body in bodies)


def find_body(workspace: Workspace, selector: str) -> Body | None:
    with suppress(OrvenError):
        return workspace.show(selector)
    return None
