"""The calls that declare tests and groups of tests in Jest, Vitest, Mocha and `node:test`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from orven_core import Syntax, TreeSitterLanguage
from orven_languages.javascript.definitions import FUNCTION_TYPES

if TYPE_CHECKING:
    from tree_sitter import Node

CALLEE_PATTERN = re.compile(
    rb"(?:(?P<group>[fx]?describe|suite|x?context)|[fx]?it|x?test|specify)(?![\w$])"
)
FACTORY_MODIFIERS = {"each", "for", "skipIf", "runIf"}
"""A call of one of these returns the function that takes the title."""
MODIFIERS = {"only", "skip", "todo", "fails", "failing", "concurrent", "sequential", "shuffle"}
MODIFIERS |= FACTORY_MODIFIERS


class JsTitledTests(TreeSitterLanguage):
    def syntax(self, source: bytes) -> Syntax:
        syntax = super().syntax(source)
        for match in syntax.matches["references"]:
            callee = match["call"][0] if "call" in match else None
            if callee and (function := CALLEE_PATTERN.match(source, callee.start_byte)):
                capture = "test.group" if function["group"] else "test"
                if test_match := _match_test_call(syntax, callee, capture):
                    syntax.matches["definitions"].append(test_match)
        return syntax


def _match_test_call(syntax: Syntax, callee: Node, capture: str) -> dict[str, list[Node]]:
    """Return the standard captures for the call of `callee`, or none if it declares no test."""
    call, keywords = callee.parent, _list_callee_names(callee)
    modifiers = list(map(syntax.text, keywords[1:]))
    if not (call and call.type == "call_expression" and MODIFIERS.issuperset(modifiers)):
        return {}
    is_factory = callee.type == "member_expression" and FACTORY_MODIFIERS & {*modifiers[-1:]}
    children = (node for item in call.children_by_field_name("arguments") for node in item.children)
    arguments = [node for node in children if node.is_named and node.type != "comment"]
    if is_factory or not keywords or not arguments:
        return {}
    match = {capture: [call], "test.title": arguments[:1], "test.keyword": keywords}
    if callback := next((node for node in arguments[1:] if node.type in FUNCTION_TYPES), None):
        match["test.body"] = callback.children_by_field_name("body")
    return match


def _list_callee_names(callee: Node) -> list[Node]:
    """Return the names in `callee`: `test` and `each` for `test.each(rows)`."""
    names: list[Node] = []
    node: Node | None = callee
    while node and node.type != "identifier":
        names += node.children_by_field_name("property")
        node = node.child_by_field_name("object") or node.child_by_field_name("function")
    return [node, *reversed(names)] if node else []
