"""The index's binary format for a file's outline and links. It is columnar, for size and speed."""

import marshal
import re
import zlib
from collections.abc import Sequence
from itertools import repeat
from typing import Any

from orven_core.api.languages import Definition
from orven_core.api.links import DEFAULT_EXPORT, Binding, Fact, Import, Links, Reference, Scope
from orven_core.code.index.reference_table import ReferenceTable
from orven_core.code.symbols import Outline
from orven_core.common.database import compress_blob, decompress_blob

LINK_TYPES: tuple[Any, ...] = (Reference, Import, Binding, Fact, Scope)
"""The row types of the leading fields of `Links`."""
_STORED_TYPES: tuple[Any, ...] = (Outline, Definition, Links, *LINK_TYPES)
_FIELDS = [stored_type._fields for stored_type in _STORED_TYPES]
SKIP_RULES_VERSION = 4  # Increment it when other files are skipped, to invalidate cached parses.
FORMAT_VERSION = zlib.crc32(ascii((marshal.version, _FIELDS, SKIP_RULES_VERSION)).encode())
NAME_PATTERN = re.compile(r"[^\s.()|]+")


class StoredLinks(Links):
    references: ReferenceTable
    attribute_uses: ReferenceTable

    def find_references(self, name: str) -> list[Reference]:
        """Return the references and attribute uses whose dotted target has the segment `name`."""
        return self.references.filter_by_name(name) + self.attribute_uses.filter_by_name(name)


def pack_outline(outline: Outline) -> bytes:
    return _pack_values(
        _to_columns(outline.definitions), *outline[1:-1], _to_columns(outline.minor_definitions)
    )


def unpack_outline(data: bytes) -> Outline:
    if not data:
        return Outline()
    columns, *other_fields, minor_columns = marshal.loads(decompress_blob(data))
    rows, minor_rows = _to_rows(Definition, columns), _to_rows(Definition, minor_columns)
    return Outline._make([rows, *other_fields, minor_rows])


def pack_links(links: Links) -> bytes:
    tables = map(_to_columns, links[: len(LINK_TYPES)])
    attribute_uses = _to_columns(links.attribute_uses)
    return _pack_values(*tables, tuple(links.exports), tuple(links.modules), attribute_uses)


def unpack_links(data: bytes) -> StoredLinks:
    if not data:
        return StoredLinks(ReferenceTable(), attribute_uses=ReferenceTable())
    references, *tables, exports, modules, attribute_uses = marshal.loads(decompress_blob(data))
    row_lists = map(_to_rows, LINK_TYPES[1:], tables)
    return StoredLinks._make(
        [ReferenceTable(*references), *row_lists, exports, modules, ReferenceTable(*attribute_uses)]
    )


def collect_mentioned_names(links: Links) -> set[str]:
    """Return the names under which the index lists a file, so that callers can be found."""
    expressions = {reference.target for reference in (*links.references, *links.attribute_uses)}
    expressions.update([import_.name or DEFAULT_EXPORT for import_ in links.imports])
    expressions.update([binding.value for binding in links.bindings])
    return {*NAME_PATTERN.findall(" ".join(expressions)), *map(make_module_key, links.modules)}


def make_module_key(module: str) -> str:
    """Return the mentioned name for a file that declares `module`. No real name has a space."""
    return f"module {module}"


def make_markup_key(name: str) -> str:
    """Return the mentioned name for a file that has `name` in markup that is not parsed."""
    return f"markup {name}"


def _pack_values(*values: Any) -> bytes:
    return compress_blob(marshal.dumps(values))  # Much faster than JSON, in both directions.


def _to_columns(rows: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(zip(*rows, strict=True))


def _to_rows(row_type: Any, columns: tuple[Any, ...]) -> list[Any]:
    return list(map(tuple.__new__, repeat(row_type), zip(*columns, strict=True)))
