"""Accessors for the tree-sitter syntax tree of HCL.

An entry is a block, an attribute or an element of an object.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from tree_sitter import Node

from orven_core import TreeSitterLanguage

GRAMMAR = TreeSitterLanguage(Path(__file__).parent)
STRING_TYPES = ("string_lit", "template_expr")
ENTRY_TYPES = ("block", "attribute", "object_elem")


def get_text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "backslashreplace").replace("\r\n", "\n")


def iter_nodes(node: Node, is_leaf: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Yield `node` and its descendants in pre-order, skipping the children where `is_leaf`."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        if not is_leaf(node):
            stack += reversed(node.children)


def get_string(node: Node | None) -> str:
    """Return the content of `node` if it is a quoted string, or else ""."""
    text = get_text(node) if node else ""
    return text[1:-1] if text.startswith('"') and text.endswith('"') else ""


def get_header(block: Node) -> list[Node]:
    """Return the nodes of the type and the labels of `block`."""
    return [child for child in block.children if child.type in ("identifier", "string_lit")]


def iter_entries(node: Node) -> Iterator[tuple[str, Node]]:
    """Yield the key and the node of each entry directly in the file, block or object `node`."""
    for child in node.named_children:
        if child.type == "body":
            yield from iter_entries(child)
        elif child.type in ENTRY_TYPES:
            yield get_key(child), child


def get_key(entry: Node) -> str:
    return get_text(entry.children[0]).strip('"')


def get_value(entry: Node) -> Node:
    """Return the expression that `entry` is set to, or `entry` itself if it is a block."""
    if entry.type == "block":
        return entry
    return next((child for child in reversed(entry.children) if child.type == "expression"), entry)


def find_value(node: Node, name: str) -> Node | None:
    """Return the value of the first entry of `node` whose key is `name`, if there is one."""
    return next((get_value(entry) for key, entry in iter_entries(node) if key == name), None)


def iter_tokens(root: Node, exclude: Node | None = None) -> Iterator[str]:
    """Yield the tokens of `root`, omitting comments, optional commas and the node `exclude`."""
    for node in iter_nodes(root, lambda node: node.type in STRING_TYPES):
        is_token = node.type != "comment" and (not node.children or node.type in STRING_TYPES)
        if is_token and node != exclude and (node.type != "," or not _is_optional_comma(node)):
            yield get_text(node)


def _is_optional_comma(comma: Node) -> bool:
    sibling = comma.next_sibling
    while sibling and sibling.type == "comment":
        sibling = sibling.next_sibling
    return sibling is None or sibling.type in ("tuple_end", "object_end", "object_elem")
