"""Navigation in a syntax tree. Each function accepts None for a node, so calls can be nested."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node


def get_field(node: Node | None, name: str) -> Node | None:
    """Return the child of `node` in the grammar field `name`."""
    return node.child_by_field_name(name) if node else None


def get_children(node: Node | None) -> list[Node]:
    """Return the named children of `node`, excluding comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def get_parent(node: Node | None, *types: str) -> Node | None:
    """Return the parent of `node` if its type is one of `types`."""
    parent = node.parent if node else None
    return parent if parent and parent.type in types else None


def get_arguments(call: Node | None) -> list[Node]:
    """Return the children of the field `arguments` of `call`."""
    return get_children(get_field(call, "arguments"))


def get_argument(call: Node | None, position: int | None, *keywords: str) -> Node | None:
    """Return the argument of `call` that is at `position` or is passed by one of `keywords`."""
    for index, argument in enumerate(get_arguments(call)):
        if argument.type != "keyword_argument":
            if index == position:
                return argument
        elif (name := get_field(argument, "name")) and (name.text or b"").decode(
            "latin-1"
        ) in keywords:
            return get_field(argument, "value")
    return None
