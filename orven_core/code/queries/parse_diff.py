"""What an edit of one file changed for the graph. Most edits change few references, or none.

A file's *structure* is all that another file's names can resolve through: its definitions, scopes,
imports, bindings and supertypes, in their order. The rest matters only to a search for one name.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from orven_core.api.languages import Definition
from orven_core.api.links import DEFAULT_EXPORT, Binding, Import, Links, Reference
from orven_core.code.index.serialization import NAME_PATTERN, collect_mentioned_names
from orven_core.code.symbols import CALLABLE_KINDS

Item = tuple[int, tuple[Any, ...]]
"""A byte offset, and a description of what is there that has no position."""
OFFSET_GETTERS = dict.fromkeys(("references", "imports", "bindings"), attrgetter("at")) | {
    "scopes": attrgetter("start")
}


class FileSummary(NamedTuple):
    """A parse without its byte offsets."""

    structure: list[object]
    sites_by_name: dict[str, list[object]]
    """With the structure, they determine what each use of the name in this file resolves to."""
    lines_by_name: dict[str, list[int]]


def summarize_parse(
    definitions: Sequence[Definition], links: Links, is_mentioned: Callable[[str], bool]
) -> FileSummary:
    """Return the summary of a parse. A function that no file names is not part of the structure."""
    summary = FileSummary([], defaultdict(list), defaultdict(list))
    links = links._replace(references=[*links.references, *links.attribute_uses], attribute_uses=())
    locals_by_function = {}
    for function, inner in _iter_function_links(_list_leaves(definitions), links):
        is_top_level = function.kind == "function" and "." not in function.name
        if not is_top_level or is_mentioned(function.name) or _has_outer_effect(inner):
            locals_by_function[function] = inner, _list_private_bindings(function, inner)
            continue
        definitions = [part for part in definitions if part is not function]
        links = _remove_links(links, function)
        body = summarize_parse([function], inner, lambda name: True)
        for name in collect_mentioned_names(inner):
            summary.sites_by_name[name].append(body[:2])
            summary.lines_by_name[name] += body.lines_by_name[name]
    private = {item for _, bindings in locals_by_function.values() for item in bindings}
    links = links._replace(bindings=[item for item in links.bindings if item not in private])
    items = sorted(_iter_structure(definitions, links), key=itemgetter(0))
    offsets = [offset for offset, _ in items]
    summary.structure.extend((_get_rank(offsets, offset), item) for offset, item in items)
    summary.structure.extend([tuple(links.exports), tuple(links.modules)])
    for kind, target, offset, line in links.references:
        for name in NAME_PATTERN.findall(target):
            summary.sites_by_name[name].append((kind, target, _get_rank(offsets, offset)))
            summary.lines_by_name[name].append(line)
    for inner, bindings in locals_by_function.values():
        for name, site in _iter_local_sites(inner.references, bindings, offsets):
            summary.sites_by_name[name].append(site)
    return summary


def compare_sites(old: FileSummary, new: FileSummary) -> tuple[set[str], set[str], dict[int, int]]:
    """Return the names whose sites changed, those whose sites only moved, and their new lines."""
    names = {*old.sites_by_name, *new.sites_by_name}
    changed = {name for name in names if old.sites_by_name[name] != new.sites_by_name[name]}
    moved = {name for name in names - changed if old.lines_by_name[name] != new.lines_by_name[name]}
    lines = (
        zip(old.lines_by_name[name], new.lines_by_name[name], strict=True)
        for name in names - changed
    )
    line_pairs = sorted({pair for pairs in lines for pair in pairs})
    if all(first[0] < second[0] and first[1] < second[1] for first, second in pairwise(line_pairs)):
        return changed, moved, dict(line_pairs)
    return changed | moved, set(), {}  # Lines were split, joined or reordered.


def _iter_structure(definitions: Sequence[Definition], links: Links) -> Iterator[Item]:
    for part in definitions:
        yield part.start, ("start", part.name, part.kind)
        yield part.body or part.end - 1, ("body", part.name, bool(part.body))
        yield part.end, ("end", part.name)
    for scope in links.scopes:
        yield scope.start, scope._replace(start=0, end=0)
        yield scope.end, ("end",)
    yield from ((item.at, item._replace(at=0)) for item in links.bindings)
    bases = (reference for reference in links.references if reference.kind == "base")
    lined_items: tuple[Import | Reference, ...] = (*links.imports, *bases)
    yield from ((item.at, item._replace(at=0, line=0)) for item in lined_items)


def _list_private_bindings(function: Definition, links: Links) -> list[Binding]:
    """Return the local variables of `function` that no result, field or supertype depends on."""
    bindings = links.bindings
    private = [
        item for item in bindings if item.name.isidentifier() and item.at >= function.body > 0
    ]
    texts = [f"{item.name.lstrip('=^')} {item.value}" for item in bindings if item not in private]
    texts += [reference.target for reference in links.references if reference.kind == "base"]
    while texts:
        names = set(NAME_PATTERN.findall(" ".join(texts)))
        texts = [item.value for item in private if item.name in names]
        private = [item for item in private if item.name not in names]
    return private


def _iter_local_sites(
    references: Iterable[Reference], bindings: list[Binding], offsets: list[int]
) -> Iterator[tuple[str, object]]:
    """Yield by name what the private `bindings` of a function add to the sites in it."""
    variables, local_offsets = {item.name for item in bindings}, [item.at for item in bindings]
    context = [(item.name, item.value, _get_rank(offsets, item.at)) for item in bindings]
    uses = [(item.target, item.at, "") for item in references]
    for text, offset, alias in uses + [(item.value, item.at, item.name) for item in bindings]:
        names = NAME_PATTERN.findall(text)
        site: tuple[object, ...] = text, alias, _get_rank(offsets, offset)
        if not variables.isdisjoint(names):
            site += context, _get_rank(local_offsets, offset)
        elif not alias:
            continue
        yield from ((name, site) for name in names)


def _get_rank(offsets: list[int], offset: int) -> tuple[int, int]:
    return bisect_left(offsets, offset), bisect_right(offsets, offset)


def _list_leaves(definitions: Sequence[Definition]) -> list[Definition]:
    """Return the functions and methods that contain no other definition."""
    starts = sorted(part.start for part in definitions)
    return [
        part
        for part in definitions
        if part.kind in CALLABLE_KINDS
        if bisect_left(starts, part.end) - bisect_left(starts, part.start) == 1
    ]


def _has_outer_effect(links: Links) -> bool:
    """Return whether a function with `links` binds a name outside its own scope."""
    names = [item.name for item in links.bindings] + [item.name for item in links.imports]
    return any(name.startswith(("=", "^")) or name in ("*", DEFAULT_EXPORT) for name in names)


def _iter_function_links(
    functions: Iterable[Definition], links: Links
) -> Iterator[tuple[Definition, Links]]:
    """Yield each of `functions` with the links inside it."""
    tables = {
        field: sorted(getattr(links, field), key=key) for field, key in OFFSET_GETTERS.items()
    }
    for function in functions:
        slices: dict[str, Any] = {}
        for field, items in tables.items():
            key = OFFSET_GETTERS[field]
            start = bisect_left(items, function.start, key=key)
            slices[field] = items[start : bisect_left(items, function.end, key=key)]
        yield function, Links(**slices)


def _remove_links(links: Links, function: Definition) -> Links:
    span = range(function.start, function.end)
    tables: dict[str, Any] = {
        field: [item for item in getattr(links, field) if get_offset(item) not in span]
        for field, get_offset in OFFSET_GETTERS.items()
    }
    return links._replace(**tables)
