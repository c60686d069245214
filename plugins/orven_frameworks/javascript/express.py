"""HTTP routes of Express, and of the routers that imitate it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from orven_core import (
    FactCollector,
    Framework,
    get_argument,
    get_arguments,
    get_children,
    get_field,
    get_parent,
)
from orven_frameworks.javascript.calls import (
    LANGUAGES,
    ROUTE_METHODS,
    evaluate_paths,
    find_method_calls,
)

if TYPE_CHECKING:
    from tree_sitter import Node

FUNCTION_TYPES = ("arrow_function", "function_expression")
ROUTER_FACTORY_PATTERN = re.compile(
    r"(?:new\s+)?(?:[\w$]+\.|require\([^)]*\)\.)?(?:\w*Router|express|[fF]astify|Hono)\b"
    r"|require\(.express"
)
ROUTER_NAME_PATTERN = re.compile(r"(?i)(?:.*\.)?(?:app|server|fastify|\w*router|\w*routes?)")
HANDLER_PARAMETERS_PATTERN = re.compile(r"\(\s*_?req(?:uest)?\b[^()]*,\s*_?res")
# Distinguishes a non-literal path from a middleware: either may be the first argument of `use`.
PREFIX_PATTERN = re.compile(r"/|(?i:prefix|path|base|url|version|root)\}|[A-Z\d_]{2}\}")


class Express(Framework):
    name = "express"
    languages = LANGUAGES
    markers = (
        "express",
        "Router",
        r"""\.(?:get|post|put|patch|delete|all|use|route)\(\s*["'`][/*]""",
    )

    def collect_facts(self, collector: FactCollector) -> None:
        _collect_routes(collector)
        _collect_mounts(collector)


def _collect_routes(collector: FactCollector) -> None:
    for verb, method in ROUTE_METHODS.items():
        for call, name in find_method_calls(collector, verb):
            arguments = get_arguments(call)
            router, rule = _resolve_router(collector, call)
            # With one argument `app.get` reads a setting; with an object, it is a client's request.
            if not router or len(arguments) < (1 if rule else 2) or arguments[-1].type == "object":
                continue
            for path in evaluate_paths(collector, rule or arguments[0]):
                if path[:1] in ("/", "*", "$", ""):
                    target = _resolve_target(collector, arguments[-1])
                    collector.add_route(method, "" if path == "/" else path, name, target, router)


def _collect_mounts(collector: FactCollector) -> None:
    for call, name in find_method_calls(collector, "use"):
        if (router := _resolve_router(collector, call)[0]) and (arguments := get_arguments(call)):
            for child, prefix in _iter_mounts(collector, arguments):
                if target := _resolve_target(collector, child):
                    collector.add_fact("mount", prefix, name, target, router)


def _resolve_router(collector: FactCollector, call: Node) -> tuple[str, Node | None]:
    """Return the router that starts the method chain of `call`, and any `.route()` path in it.

    The router is "" if the receiver does not appear to be one.
    """
    path, parameters = None, get_field(next(reversed(get_arguments(call)), None), "parameters")
    receiver = get_field(get_field(call, "function"), "object")
    while receiver and receiver.type == "call_expression":
        callee = get_field(receiver, "function")
        if collector.get_field_text(callee, "property") == "route":
            path = path or get_argument(receiver, 0)
        if ROUTER_FACTORY_PATTERN.match(collector.get_text(callee)) and not get_arguments(receiver):
            return _get_assigned_name(collector, receiver), path
        receiver = get_field(callee, "object")
    name = collector.get_dotted_name(receiver)
    is_router = (
        ROUTER_FACTORY_PATTERN.match(collector.get_text(collector.resolve_constant(receiver)))
        or ROUTER_NAME_PATTERN.fullmatch(name)
        or HANDLER_PARAMETERS_PATTERN.match(collector.get_text(parameters))
    )
    return name if is_router else "", path


def _get_assigned_name(collector: FactCollector, node: Node) -> str:
    """Return the variable that the method chain around `node` initializes, or `#default`."""
    while parent := get_parent(node, "member_expression", "call_expression"):
        node = parent
    declarator = get_parent(node, "variable_declarator")
    return collector.get_dotted_name(get_field(declarator, "name")) or "#default"


def _resolve_target(collector: FactCollector, node: Node) -> str:
    """Return the target in `auth(users.list)`, `users.list.bind(users)` or `require("./users")`."""
    while node.type == "call_expression":
        callee, arguments = get_field(node, "function"), get_arguments(node)
        if collector.get_text(callee) == "require" and arguments:
            return f"{collector.evaluate_string(arguments[0])}#default"
        if collector.get_field_text(callee, "property") in ("bind", "routes"):
            return collector.get_dotted_name(get_field(callee, "object"))
        inner = arguments[-1] if arguments else None
        if not inner or not (collector.get_dotted_name(inner) or inner.type in FUNCTION_TYPES):
            return collector.get_dotted_name(callee)
        node = inner
    receiver = get_field(node, "object")
    if receiver and collector.get_field_text(receiver, "function") == "require":
        module = _resolve_target(collector, receiver).removesuffix("default")
        return module + collector.get_field_text(node, "property")
    return collector.get_dotted_name(node)


def _iter_mounts(collector: FactCollector, arguments: list[Node]) -> Iterator[tuple[Node, str]]:
    """Yield each router that a call of `use` with `arguments` mounts, with its prefix."""
    first, last = arguments[0], arguments[-1]
    row_name = collector.get_field_text(first, "object")
    if row_name and first != last and row_name == collector.get_field_text(last, "object"):
        # `use(row.path, row.router)` in a loop: read the rows of the table in this file.
        path_key = collector.get_field_text(first, "property")
        for key in collector.find_names(path_key):
            pairs = get_children(get_parent(get_parent(key, "pair"), "object"))
            row = {collector.get_field_text(pair, "key"): pair for pair in pairs}
            if child := get_field(row.get(collector.get_field_text(last, "property")), "value"):
                yield child, collector.evaluate_string(get_field(row.get(path_key), "value"))
        return
    prefixes = evaluate_paths(collector, first)
    has_prefix = first != last and PREFIX_PATTERN.search("".join(prefixes))
    yield from product(arguments[1:], prefixes) if has_prefix else product(arguments, [""])
