"""Paging bodies in for an agent, and recording those that it received."""

from collections.abc import Sequence
from difflib import unified_diff
from itertools import filterfalse

import attrs

from orven_core.api.errors import FileChangedError, InvalidArgumentError, OrvenError
from orven_core.api.symbols import Body, Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.graph.adjacent_symbols import AdjacentSymbols, find_adjacent_symbols
from orven_core.code.graph.cache import GraphCache
from orven_core.context.frame_store import FrameStore
from orven_core.context.frames import add_frames
from orven_core.context.prediction import predict_symbols
from orven_core.operations.context.bodies import read_bodies, resolve_text_symbol
from orven_core.operations.context.working_set import get_session_id
from orven_core.project.project import Project

MAX_SELECTORS = 200
MAX_BODIES_WITH_HINTS = 3
MAX_CHECKED_FILES = 500


@attrs.frozen
class PagedBody:
    body: Body
    base_version: str | None = None
    """The version that the agent has, if it needs only `diff`."""
    diff: str = ""


@attrs.frozen
class PageIn:
    pages: list[PagedBody | OrvenError]
    codebase: Codebase


@attrs.frozen
class NavigationHints:
    """The callers and callees of the bodies just sent, and the predicted next requests."""

    adjacent_symbols: dict[Symbol, AdjacentSymbols]
    predicted: list[Symbol]
    is_indexed: bool = True
    """False if callers may be missing because the first index is still being built."""


def load_pages(project: Project, selectors: Sequence[str], have: Sequence[str] = ()) -> PageIn:
    """Return a body or an error for each of `selectors`. Raise only if all of them fail.

    `have` lists the versions that the agent already has, optionally as `selector@version`.
    """
    if not 0 < len(selectors) <= MAX_SELECTORS:
        message = f"symbols must have 1 to {MAX_SELECTORS} selectors, got {len(selectors)}"
        raise InvalidArgumentError(message, "Give selectors such as path#Class.method.")
    codebase = project.open_codebase()
    symbols, errors = [], []
    for selector in selectors:
        try:
            symbols.append(resolve_text_symbol(codebase, selector))
        except FileChangedError:
            raise
        except OrvenError as error:
            errors.append(error)
    if not symbols:
        raise errors[0]
    versions = [version.rpartition("@")[2] for version in have]
    bodies = read_bodies(project, codebase, symbols)
    pages = [_diff_body(body, versions, project.services.frame_store) for body in bodies]
    return PageIn([*errors, *pages], codebase)


def record_delivery(project: Project, codebase: Codebase, bodies: list[Body]) -> NavigationHints:
    """Add frames for the `bodies` that the agent received in full, and return hints for them."""
    if not bodies:
        return NavigationHints({}, [])
    frame_store, session_id = project.services.frame_store, get_session_id(project)
    symbols = [body.symbol for body in bodies[-MAX_BODIES_WITH_HINTS:]]
    is_indexed = _prepare_index(codebase, project.services.graph_cache)
    adjacent = {symbol: find_adjacent_symbols(codebase, symbol) for symbol in symbols}
    add_frames(frame_store, session_id, codebase, bodies)
    candidates = frame_store.list_successors(symbols[-1].selector)
    candidates += [*adjacent[symbols[-1]].callees, *adjacent[symbols[-1]].callers]
    config = project.services.config
    predicted = predict_symbols(frame_store, session_id, codebase, config, candidates)
    return NavigationHints(adjacent, predicted, is_indexed)


def _prepare_index(codebase: Codebase, cache: GraphCache) -> bool:
    """Update the index of a small project. Return False if a large one's is not yet built.

    A body must not wait for the index of a large project, nor for a check of all its files.
    """
    if len(paths := codebase.get_cached_paths()) <= MAX_CHECKED_FILES:
        codebase.get_rows()
        return True
    if not cache.was_index_complete:
        unindexed = filterfalse(codebase.is_indexed, filter(codebase.get_language, paths))
        cache.was_index_complete = not any(map(codebase.get_file, unindexed))
    return cache.was_index_complete


def _diff_body(body: Body, versions: Sequence[str], frame_store: FrameStore) -> PagedBody:
    """Return `body` as a diff from the first cached one of `versions`, if that is shorter."""
    if body.version in versions:
        return PagedBody(body, body.version)
    for version in versions:
        if (old_text := frame_store.find_cached_body(body.symbol.selector, version)) is not None:
            lines = unified_diff(old_text.split("\n"), body.body.split("\n"), n=1, lineterm="")
            diff = "\n".join(list(lines)[2:])  # Without the `---` and `+++` lines.
            return PagedBody(body, version, diff) if len(diff) < len(body.body) else PagedBody(body)
    return PagedBody(body)
