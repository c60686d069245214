"""Filtering of the matches of definitions.scm, since a query cannot test all ancestors."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from orven_core import Syntax, TreeSitterLanguage

if TYPE_CHECKING:
    from tree_sitter import Node

TRANSPARENT_TYPES = frozenset(
    """ambient_declaration as_expression assignment_expression catch_clause else_clause
    export_statement expression_statement if_statement internal_module lexical_declaration module
    object pair parenthesized_expression satisfies_expression statement_block try_statement
    unary_expression variable_declaration variable_declarator ERROR""".split()  # noqa: SIM905
)
"""The node types that a top-level definition may be nested in."""
FUNCTION_TYPES = ("arrow_function", "function_expression")
REQUIRE_PATTERN = re.compile(rb"[^=]*=\s*require\s*\([^()]*\)[\w$.]*")


class JsDefinitions(TreeSitterLanguage):
    def syntax(self, source: bytes) -> Syntax:
        syntax = super().syntax(source)
        matches = syntax.matches["definitions"]
        matches[:] = [match for match in matches if _normalize_match(match, source)]
        return syntax


def _normalize_match(match: dict[str, list[Node]], source: bytes) -> bool:
    """Convert `match` to the standard captures in place. Return whether it defines a symbol."""
    match.pop("_value", None)
    if "outer" not in match:
        return True
    (node,) = match.pop("outer")
    if not _is_top_level(node) or REQUIRE_PATTERN.fullmatch(source, node.start_byte, node.end_byte):
        return False
    return "assigned" not in match or _set_assignment_name(match, node, source)


def _is_top_level(node: Node) -> bool:
    """Return whether `node` is directly in a file, namespace or immediately invoked function."""
    while (parent := node.parent) and parent.type != "program":
        if parent.type in FUNCTION_TYPES and (call := _find_immediate_call(parent)):
            if _get_enclosing_node(call).type == "variable_declarator":
                return False
            parent = call
        elif parent.type not in TRANSPARENT_TYPES:
            return False
        node = parent
    return True


def _find_immediate_call(function: Node) -> Node | None:
    """Return the call that invokes `function` immediately, or receives it as a UMD factory."""
    call = _get_enclosing_node(function)
    if call.type == "arguments":
        call = _get_enclosing_node(call)
        callee = call.child_by_field_name("function")
        while callee and callee.type == "parenthesized_expression":
            callee = callee.named_children[-1]
        return call if callee and callee.type in FUNCTION_TYPES else None
    if (method := call.child_by_field_name("property")) and method.text in (b"call", b"apply"):
        call = _get_enclosing_node(call)
    callee = call.child_by_field_name("function")
    return call if callee and callee.end_byte >= function.end_byte else None


def _get_enclosing_node(node: Node) -> Node:
    """Return the parent of `node`, skipping parentheses."""
    parent = node.parent or node
    return _get_enclosing_node(parent) if parent.type == "parenthesized_expression" else parent


def _set_assignment_name(match: dict[str, list[Node]], assignment: Node, source: bytes) -> bool:
    """Set the `name` and `owner` captures of `match` from the target of `assignment`.

    `module.exports` and `prototype` are omitted. Return whether the assignment defines a symbol.
    """
    chain = match.pop("assigned")
    while chain[0].type == "member_expression":
        chain[:1] = chain[0].children_by_field_name("object") + chain[0].named_children[-1:]
    if chain[0].type != "identifier":
        return False
    texts = [source[node.start_byte : node.end_byte] for node in chain]
    prefix_length = 2 if texts[:2] == [b"module", b"exports"] else int(texts[0] == b"exports")
    names = [node for node, text in zip(chain, texts, strict=True) if text != b"prototype"]
    names = names[prefix_length:]
    (value,) = assignment.children_by_field_name("right")
    if value.type in ("identifier", "assignment_expression", "unary_expression"):
        return False  # An alias of another definition, or a compiler's `void 0`.
    if not names and value.type != "object":
        names = value.children_by_field_name("name") or chain[-1:]
    match["name"] = names[-1:]
    if names[:-1]:
        match["owner"] = names[:-1]
    return bool(names)
