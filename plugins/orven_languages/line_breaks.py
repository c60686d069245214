"""Line breaks that end a statement, although the grammar parses both lines as one."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from orven_core import TreeSitterLanguage, source_text

if TYPE_CHECKING:
    from tree_sitter import Node


class LineBreakSensitiveLanguage(TreeSitterLanguage):
    """A language whose setting `holds_statements` lists the node types that contain statements."""

    def tokenize_operator(self, operator: Node) -> list[str]:
        """Return an operator or bracket, preceded by a newline if it starts a new statement."""
        text = source_text(operator.text)
        block_types = self.settings["holds_statements"]
        is_new_statement = _starts_line(operator) and not _is_in_brackets(operator, block_types)
        return ["\n", text] if is_new_statement else [text]


def _starts_line(token: Node) -> bool:
    """Return whether a line break separates `token` from the preceding code."""
    node: Node | None = token
    while node:
        previous = node.prev_sibling
        while previous and previous.is_extra:
            previous = previous.prev_sibling
        if previous:
            return previous.end_point.row < token.start_point.row
        node = node.parent
    return False


def _is_in_brackets(node: Node, block_types: Collection[str]) -> bool:
    """Return whether `node` is in brackets of its statement, where a line break is whitespace."""
    while (parent := node.parent) and parent.type not in block_types:
        types = [child.type for child in parent.children if child.start_byte < node.start_byte]
        if types.count("(") + types.count("[") > types.count(")") + types.count("]"):
            return True
        node = parent
    return False
