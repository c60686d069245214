"""Accessors for the calls that declare routes in JavaScript."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from orven_core import (
    HTTP_METHODS,
    FactCollector,
    get_children,
    get_field,
    get_parent,
)

if TYPE_CHECKING:
    from tree_sitter import Node

LANGUAGES = ("javascript", "typescript", "tsx", "vue", "svelte")
ROUTE_METHODS = {verb: verb.upper() for verb in HTTP_METHODS} | {"all": "ANY"}


def find_method_calls(collector: FactCollector, name: str) -> Iterator[tuple[Node, Node]]:
    """Yield each call of a method called `name`, with the node of the name."""
    for node in collector.find_names(name):
        member = get_parent(node, "member_expression")
        call = get_parent(member, "call_expression")
        if call and get_field(call, "function") == member and get_field(member, "property") == node:
            yield call, node


def evaluate_paths(collector: FactCollector, node: Node | None) -> list[str]:
    """Return the paths in `node`: a string, a regular expression or an array of them."""
    items = get_children(node) if node and node.type == "array" else [node]
    get_text, evaluate = collector.get_text, collector.evaluate_string
    return [get_text(item) if item and item.type == "regex" else evaluate(item) for item in items]
