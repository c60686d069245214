"""The differences between two parses of a file that a query can reach only by a name.

They are imports, functions, variables, fields and return values. A query that has none of their
read keys has the same result without them, so the parses are compared without them.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from orven_core.api.languages import Definition
from orven_core.api.links import RETURN_BINDING, Binding, Import, Links
from orven_core.code.graph.file_scopes import FUNCTION_KINDS
from orven_core.code.graph.sites import ABSTRACT_KINDS
from orven_core.code.index.serialization import collect_mentioned_names
from orven_core.code.queries.parse_diff import OFFSET_GETTERS
from orven_core.code.queries.recording import NAME_PREFIX, make_lookup_key, make_site_key
from orven_core.code.symbols import get_short_name

FileParse = tuple[Sequence[Definition], Links]

REMOVABLE_KINDS = FUNCTION_KINDS | {"constant", "variable"}
"""The kinds of definition that are not types. A type is also reached without a lookup."""


def remove_named_changes(
    path: str, old: FileParse, new: FileParse
) -> tuple[list[FileParse], set[str]]:
    """Return `old` and `new` without those differences, and the read keys of what was removed."""
    first, second = parses = _ReducedParse(path, *old), _ReducedParse(path, *new)
    names = {part.name for part in first.definitions} ^ {part.name for part in second.definitions}
    for parse in parses:
        parse.remove_definitions(names)
    old_counts, new_counts = (Counter(parse.describe_entries().values()) for parse in parses)
    descriptions = {description for description, _ in old_counts.items() ^ new_counts.items()}
    for parse in parses:
        parse.remove_entries(descriptions)
        parse.trim_types({name.rpartition(".")[0] for name in names})
    return [(parse.definitions, parse.links) for parse in parses], first.keys | second.keys


class _ReducedParse:
    """A parse of `path`, with the read `keys` of what was removed. An entry binds a name."""

    def __init__(self, path: str, definitions: Sequence[Definition], links: Links) -> None:
        self.path, self.definitions = path, definitions
        references = [*links.references, *links.attribute_uses]
        self.links = links._replace(references=references, attribute_uses=())
        self.keys: set[str] = set()
        functions = [part for part in definitions if part.kind in FUNCTION_KINDS]
        self._function_names = {part.name for part in functions}
        self._local_spans = [range(part.start, part.end) for part in functions]
        self._local_spans += [range(scope.start, scope.end) for scope in links.scopes]

    def describe_entries(self) -> dict[Import | Binding, object]:
        """Return a description of each entry that does not depend on its offset."""
        parts = sorted((part.start, part.name) for part in self.definitions)
        starts, names = [start for start, _ in parts], ["", *(name for _, name in parts)]
        return {item: item._replace(at=0, line=0) for item in self.links.imports} | {
            item: (item.name, item.value, names[bisect_right(starts, item.at)])
            for item in self.links.bindings
        }

    def remove_definitions(self, names: set[str]) -> None:
        """Remove the definitions with `names` that are removable, and the links in them."""
        parts = [
            part for part in self.definitions if part.name in names and self._is_removable(part)
        ]
        if not parts:
            return
        self.definitions = [part for part in self.definitions if part not in parts]
        self._add_lookup_keys(part.name for part in parts)
        self.keys.update(NAME_PREFIX + get_short_name(part.name) for part in parts)
        spans = [range(part.start, part.end) for part in parts]
        tables: dict[str, Any] = {
            field: [
                item
                for item in getattr(self.links, field)
                if any(get_offset(item) in span for span in spans)
            ]
            for field, get_offset in OFFSET_GETTERS.items()
        }
        self._remove_links(Links(**tables))

    def remove_entries(self, descriptions: set[object]) -> None:
        """Remove the entries with `descriptions`, except local names and wildcard imports."""
        entries = [item for item, value in self.describe_entries().items() if value in descriptions]
        imports = [
            item
            for item in entries
            if isinstance(item, Import) and not (_is_wildcard(item) or self._get_depth(item.at))
        ]
        bindings = [
            item
            for item in entries
            if isinstance(item, Binding)
            if item.name == RETURN_BINDING or "." in item.name or not self._get_depth(item.at)
        ]
        self._remove_links(Links(imports=imports, bindings=bindings))

    def trim_types(self, names: set[str]) -> None:
        """Shrink the bodies of the types with `names` to the definitions and links left in them.

        Otherwise, removing a first or last member would leave a gap that the other parse lacks.
        """
        self.definitions = [
            self._trim_body(part)
            if part.name in names and part.kind not in REMOVABLE_KINDS
            else part
            for part in self.definitions
        ]

    def _trim_body(self, part: Definition) -> Definition:
        spans = [(other.start, other.end) for other in self.definitions]
        spans += [(scope.start, scope.end) for scope in self.links.scopes]
        for items in (self.links.references, self.links.imports, self.links.bindings):
            spans += [(item.at, item.at + 1) for item in items]
        inner = [(start, end) for start, end in spans if part.start < part.body <= start < part.end]
        if not inner:
            return part
        return part._replace(body=min(inner)[0], end=min(part.end, max(end for _, end in inner)))

    def _remove_links(self, removed: Links) -> None:
        self.keys.update(make_site_key(self.path, key) for key in collect_mentioned_names(removed))
        for import_ in removed.imports:
            alias = import_.alias or import_.name
            self._add_lookup_keys([alias, alias.partition(".")[0]])
        for name, _, offset in removed.bindings:
            if name == RETURN_BINDING:
                owners = (part for part in self.definitions if part.start <= offset <= part.end)
                names = self._function_names.intersection(part.name for part in owners)
                self._add_lookup_keys(owner + RETURN_BINDING for owner in names)
            else:
                self._add_lookup_keys([get_short_name(name).lstrip("=^")])
        tables: dict[str, Any] = {
            field: [item for item in getattr(self.links, field) if item not in items]
            for field in OFFSET_GETTERS
            if (items := set(getattr(removed, field)))
        }
        self.links = self.links._replace(**tables)

    def _add_lookup_keys(self, names: Iterable[str]) -> None:
        self.keys.update(make_lookup_key(self.path, name) for name in names)

    def _get_depth(self, offset: int) -> int:
        """Return the number of functions and anonymous scopes that contain `offset`."""
        return sum(offset in span for span in self._local_spans)

    def _is_removable(self, part: Definition) -> bool:
        """Return whether `part` is not a type or local, and has no member or wildcard import."""
        span, prefix = range(part.start, part.end), f"{part.name}."
        others = [other for other in self.definitions if other is not part]
        owner = part.name.rpartition(".")[0]
        return (
            part.kind in REMOVABLE_KINDS
            and self._get_depth(part.start) == int(part.kind in FUNCTION_KINDS)
            and not any(other.start in span or other.name.startswith(prefix) for other in others)
            # `is_dispatch_target` reads all members of an interface.
            and not any(other.name == owner and other.kind in ABSTRACT_KINDS for other in others)
            and not any(item.at in span for item in self.links.imports if _is_wildcard(item))
        )


def _is_wildcard(import_: Import) -> bool:
    return (import_.alias or import_.name) == "*"
