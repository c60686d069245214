"""The `@call` methods of fingerprint.scm, for normalization that a query alone cannot express."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from orven_core import TreeSitterLanguage, get_children, nested, source_text

if TYPE_CHECKING:
    from tree_sitter import Node, Range, Tree

JSX_FINGERPRINT_QUERY = """
(jsx_element) @call.tokenize_jsx_element
(jsx_attribute (string) @call.tokenize_jsx_attribute)
(jsx_opening_element name: (identifier) @self.function)
(jsx_closing_element name: (identifier) @self.function)
(jsx_self_closing_element name: (identifier) @self.function)
"""
JSX_SEMANTICS_QUERY = """
; The case of a tag's name tells a variable from a built-in element.
(jsx_opening_element name: (_) @pinned)
(jsx_self_closing_element name: (_) @pinned)
(jsx_attribute (property_identifier) @member)
"""
JSX_QUERIES = {"fingerprint": JSX_FINGERPRINT_QUERY, "semantics": JSX_SEMANTICS_QUERY}
JSX_TEXT_TYPES = ("jsx_text", "html_character_reference")
JSX_SPACE_PATTERN = re.compile(rb"""\{\s*(["']) \1\s*\}""")
OUTER_LINE_BREAK_PATTERN = re.compile(r"\A[ \t]*\n[ \t\n]*|[ \t]*\n[ \t\n]*\Z")
WHITESPACE_PATTERN = re.compile(r"[ \t\n]+")
GENERIC_SIGNATURE_PATTERN = re.compile(rb"^([ \t]*)[ \t](?=<\w[^\n]*>\(|<\r?$)", re.MULTILINE)
DECIMAL_PATTERN = re.compile(r"(?!0\d)[\d.]+(e[+-]?\d+)?")


class JsTokens(TreeSitterLanguage):
    def query_text(self, name: str) -> str:
        has_jsx = name in JSX_QUERIES and self.grammar.id_for_node_kind("jsx_element", True)
        return super().query_text(name) + (JSX_QUERIES[name] if has_jsx else "")

    def tree(self, source: bytes, ranges: Sequence[Range] = ()) -> Tree:
        """Parse `source`. On an error, retry with a `;` before each generic call signature.

        The grammar requires that `;`, and formatters may remove it.
        """
        tree = super().tree(source, ranges)
        if not tree.root_node.has_error:
            return tree
        patched = GENERIC_SIGNATURE_PATTERN.sub(rb"\1;", source)
        patched_tree = tree if patched == source else super().tree(patched, ranges)
        return tree if patched_tree.root_node.has_error else patched_tree

    def tokenize_array(self, node: Node) -> Iterable[str | Node]:
        """Return an array's tokens, keeping only commas that mark an elision, as in `[a, , b]`."""
        children = [child for child in node.children if not child.is_extra]
        items = (
            "," if child.type == "," and not previous.is_named else child
            for previous, child in pairwise(children)
        )
        return nested(node.type, items)

    def tokenize_logical_chain(self, node: Node) -> Iterable[str | Node]:
        """Return a chain of one logical operator as left-associative, ignoring parentheses."""
        operator = _get_operator(node)
        operands, stack = [], [node]
        while stack:
            node = stack.pop()
            if node.type == "parenthesized_expression" or _get_operator(node) == operator:
                stack += reversed(get_children(node))
            else:
                operands.append(node)
        tokens: list[str | Node] = [operands[0]]
        for operand in operands[1:]:
            tokens = nested("binary_expression", [*tokens, operator, operand])
        return tokens

    def tokenize_key(self, node: Node) -> Iterable[str | Node]:
        """Return a quoted property key without its quotes."""
        return node.named_children

    def tokenize_number(self, node: Node) -> Iterable[str]:
        text = source_text(node.text).lower().replace("_", "")
        return [repr(float(text)).removesuffix(".0") if DECIMAL_PATTERN.fullmatch(text) else text]

    def tokenize_regex_flags(self, node: Node) -> Iterable[str]:
        return sorted(source_text(node.text))

    def tokenize_jsx_attribute(self, node: Node) -> Iterable[str]:
        content = source_text(node.text)[1:-1]
        return ['"' + content.replace("&quot;", '"').replace("&apos;", "'")]

    def tokenize_jsx_element(self, node: Node) -> Iterable[str | Node]:
        """Return an element's tokens, with its text as rendered, independent of line wrapping."""
        source, offset = node.text or b"", node.start_byte
        items: list[str | Node] = []
        text, position = "", 0
        for child in node.named_children:
            if child.type in JSX_TEXT_TYPES:
                continue
            start, end = child.start_byte - offset, child.end_byte - offset
            text += OUTER_LINE_BREAK_PATTERN.sub("", source_text(source[position:start]))
            position = end
            if JSX_SPACE_PATTERN.fullmatch(source, start, end):
                text += " "
            else:
                items += ['"' + WHITESPACE_PATTERN.sub(" ", text), child] if text else [child]
                text = ""
        return nested(node.type, items)


def _get_operator(node: Node) -> str:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return operator.type if operator else ""
