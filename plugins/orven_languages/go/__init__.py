"""Go, where a constant without a value repeats the preceding expression."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orven_core import TreeSitterLanguage, nested

if TYPE_CHECKING:
    from tree_sitter import Node


class Go(TreeSitterLanguage):
    def tokenize_constant(self, node: Node) -> list[str | Node]:
        """Return a constant's names, its explicit or implicit expression, and its `iota` value."""
        specs = [spec for spec in (node.parent or node).named_children if spec.type == node.type]
        iota = specs.index(node)
        origin = next((spec for spec in specs[iota::-1] if spec.child_by_field_name("value")), node)
        items: list[str | Node] = [*node.children_by_field_name("name")]
        items += origin.children_by_field_name("type") + origin.children_by_field_name("value")
        return nested(node.type, [*items, str(iota)] if b"iota" in (origin.text or b"") else items)
