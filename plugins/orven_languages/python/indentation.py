"""Indentation that Python rejects. The grammar accepts it, so the tree has no error for it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from orven_core import Syntax, TreeSitterLanguage

if TYPE_CHECKING:
    from tree_sitter import Node

COMPOUND_TYPES = frozenset(
    """case_clause class_definition decorated_definition elif_clause else_clause except_clause
    finally_clause for_statement function_definition if_statement match_statement try_statement
    while_statement with_statement""".split()  # noqa: SIM905
)


class PythonIndentation(TreeSitterLanguage):
    def syntax(self, source: bytes) -> Syntax:
        syntax = super().syntax(source)
        if syntax.errors:
            return syntax
        nodes = _iter_misaligned_nodes(syntax.root)
        # A byte-order mark or a form feed shifts the column, but is no indentation.
        errors = {node.byte_range for node in nodes if source[node.start_byte - 1] not in b"\xbf\f"}
        return syntax._replace(errors=sorted(errors))


def _iter_misaligned_nodes(root: Node) -> Iterator[Node]:
    """Yield the statements and clauses that are out of line, and those with an empty block."""
    blocks = [root]
    for block in blocks:
        statements = [node for node in block.named_children if not node.is_extra]
        if not statements:
            yield from filter(None, [block.parent])
            continue
        block_column, end_row = 0 if block is root else statements[0].start_point.column, -1
        for statement in statements:
            row, column = statement.start_point
            if column != block_column and row > end_row:
                yield statement
            end_row = statement.end_point.row
            owners = [statement] if statement.type in COMPOUND_TYPES else []
            for child in (child for owner in owners for child in owner.named_children):
                if child.type == "block":
                    blocks.append(child)
                elif child.type in COMPOUND_TYPES:
                    owners.append(child)
                    if child.start_point.column != column:
                        yield child
