"""Accessors for Python calls and assignments, used in fact extraction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from orven_core import FactCollector, get_argument, get_field, get_parent

if TYPE_CHECKING:
    from tree_sitter import Node


def expand_attribute(name: Node) -> Node:
    """Return the attribute access that ends in `name`, such as `os.environ`, or `name` itself."""
    attribute = get_parent(name, "attribute")
    return attribute if attribute and get_field(attribute, "attribute") == name else name


def get_call(function: Node | None) -> Node | None:
    """Return the call whose callee is `function`."""
    call = get_parent(function, "call")
    return call if get_field(call, "function") == function else None


def find_calls(collector: FactCollector, *names: str) -> Iterator[Node]:
    """Yield the calls of functions and methods that have one of `names`."""
    for name in names:
        callees = map(expand_attribute, collector.find_names(name, suffix="("))
        yield from filter(None, map(get_call, callees))


def split_callee(collector: FactCollector, call: Node | None) -> tuple[str, str]:
    """Return the receiver of `call` and the name of the function or method."""
    receiver, _, name = collector.get_dotted_name(get_field(call, "function")).rpartition(".")
    return receiver, name


def get_assigned_name(collector: FactCollector, value: Node | None) -> str:
    """Return the dotted name that `value` is assigned to, or ""."""
    assignment = get_parent(value, "assignment")
    is_assigned = get_field(assignment, "right") == value
    return collector.get_dotted_name(get_field(assignment, "left")) if is_assigned else ""


def unwrap_view(collector: FactCollector, node: Node) -> str:
    """Return the function or class name in an expression like `login_required(Page.as_view())`."""
    while node.type == "call":
        receiver, function = split_callee(collector, node)
        if function == "as_view":
            return receiver
        argument = get_argument(node, 0)
        if not argument or not (argument.type == "call" or collector.get_dotted_name(argument)):
            return collector.get_dotted_name(get_field(node, "function"))
        node = argument
    return collector.get_dotted_name(node)
