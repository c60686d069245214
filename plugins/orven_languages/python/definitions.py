"""Module-level variables and constants, which may be nested in `if` and `try` to any depth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from orven_core import Syntax, TreeSitterLanguage

if TYPE_CHECKING:
    from tree_sitter import Node

CONTROL_FLOW_TYPES = frozenset(
    """block elif_clause else_clause except_clause finally_clause if_statement try_statement
    with_statement ERROR""".split()  # noqa: SIM905
)
UNPACKING_TYPES = ("list_pattern", "list_splat_pattern", "pattern_list", "tuple_pattern")


class PythonDefinitions(TreeSitterLanguage):
    def syntax(self, source: bytes) -> Syntax:
        syntax = super().syntax(source)
        syntax.matches["definitions"] += [
            {f"definition.{_infer_kind(syntax, assignment, name)}": [assignment], "name": [name]}
            for assignment in _iter_assignments(syntax, syntax.root)
            for name in _iter_targets(assignment)
        ]
        return syntax


def _iter_assignments(syntax: Syntax, block: Node) -> Iterator[Node]:
    """Yield the assignments in `block`, except the script's locals under the main guard."""
    for node in block.named_children:
        if node.type == "assignment":
            yield node
        elif node.type in CONTROL_FLOW_TYPES and not _is_main_guard(syntax, node):
            yield from _iter_assignments(syntax, node)


def _is_main_guard(syntax: Syntax, node: Node) -> bool:
    condition = node.child_by_field_name("condition")
    return condition is not None and "__main__" in syntax.text(condition)


def _iter_targets(node: Node) -> Iterator[Node]:
    """Yield the identifiers that the assignment or unpacking pattern `node` binds."""
    if node.type == "identifier":
        yield node
    elif node.type in UNPACKING_TYPES:
        for child in node.named_children:
            yield from _iter_targets(child)
    elif node.type == "assignment":
        yield from _iter_targets(node.children[0])
        if node.children[-1].type == "assignment":
            yield from _iter_targets(node.children[-1])


def _infer_kind(syntax: Syntax, assignment: Node, name: Node) -> str:
    annotation = assignment.child_by_field_name("type")
    if annotation and syntax.text(annotation).endswith("TypeAlias"):
        return "type"
    return "constant" if syntax.text(name).isupper() else "variable"
