"""The code of a file that can fail, or have an effect, when the file is loaded."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from orven_core.api.languages import Definition
from orven_core.api.links import Links
from orven_core.code.symbols import CALLABLE_KINDS

Span = tuple[int, int]


class LoadCode:
    """Finds the load code among `definitions`: all code outside them, and the parts that compute.

    Those are a function's header with a decorator or a call, a class's header with a base, the
    attributes of a class that has a decorator or a call, and a variable that is not a literal.
    """

    def __init__(self, definitions: Sequence[Definition], links: Links) -> None:
        references = list(links.references)
        self._definitions = sorted(definitions, key=lambda part: (part.start, -part.end))
        self._links = links
        self._calls = sorted(item.at for item in references if item.kind == "call")
        self._bases = sorted(item.at for item in references if item.kind == "base")
        # The offset of a binding may be the end of its statement.
        aliases = (item.at - 1 for item in links.bindings if item.value[:1] not in ("", "!", "?"))
        self._uses = sorted([*(item.at for item in references), *aliases])

    def list_spans(self, size: int) -> list[Span]:
        """Return the byte ranges of the load code in order, for a file of `size` bytes."""
        gaps, members = _split_members((0, size), self._definitions)
        return sorted([*gaps, *self._iter_member_spans(members)])

    def find_unbound_names(self, size: int, bodies: Sequence[Span]) -> set[str]:
        """Return the names that code outside the function `bodies` uses before they are bound."""
        links = self._links
        bindings = [
            *((part.start, part.name.rpartition(".")[2]) for part in self._definitions),
            *((item.at, item.alias or item.name or item.module) for item in links.imports),
            *((item.at, item.name) for item in links.bindings),
        ]
        offsets = {_get_first_name(name): at for at, name in sorted(bindings, reverse=True)}
        boundaries = [offset for span in list_gaps((0, size), bodies) for offset in span]
        uses = (item for item in links.references if bisect_right(boundaries, item.at) % 2)
        names = ((_get_first_name(item.target), item.at) for item in uses)
        return {name for name, at in names if name and offsets.get(name, size) > at}

    def _iter_member_spans(self, members: list[list[Definition]]) -> Iterator[Span]:
        for part, *nested_parts in members:
            header = (part.start, part.body or part.end)
            is_decorated = _contains_any(header, self._calls)
            if part.kind in CALLABLE_KINDS:
                yield from [header] * is_decorated
            elif not part.body:
                yield from [header] * _contains_any(header, self._uses)
            else:
                gaps, nested_members = _split_members((part.body, part.end), nested_parts)
                if is_decorated or any(_contains_any(gap, self._calls) for gap in gaps):
                    yield from [header, *gaps]
                elif _contains_any(header, self._bases):
                    yield header
                yield from self._iter_member_spans(nested_members)


def list_gaps(span: Span, ranges: Sequence[Span]) -> list[Span]:
    """Return the parts of `span` that are outside the sorted `ranges`, which may be nested."""
    gaps, (offset, span_end) = [], span
    for start, end in ranges:
        if offset <= start < span_end:
            gaps.append((offset, start))
            offset = end
    return [(start, end) for start, end in [*gaps, (offset, span_end)] if start < end]


def _split_members(
    span: Span, parts: Sequence[Definition]
) -> tuple[list[Span], list[list[Definition]]]:
    """Return the gaps between `parts` in `span`, and each outermost part with those within it."""
    members: list[list[Definition]] = []
    for part in parts:
        if members and part.start < members[-1][0].end:
            members[-1].append(part)
        else:
            members.append([part])
    return list_gaps(span, [(part.start, part.end) for part in parts]), members


def _get_first_name(expression: str) -> str:
    return re.split(r"\W", expression, maxsplit=1)[0]


def _contains_any(span: Span, sorted_offsets: Sequence[int]) -> bool:
    return bisect_left(sorted_offsets, span[0]) < bisect_left(sorted_offsets, span[1])
