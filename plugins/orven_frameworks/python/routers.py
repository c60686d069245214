"""HTTP routes of Flask and FastAPI, and the routers that add prefixes to them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from orven_core import (
    HTTP_METHODS,
    Definition,
    FactCollector,
    Framework,
    get_argument,
    get_children,
    get_parent,
)
from orven_frameworks.python.calls import find_calls, get_assigned_name, split_callee, unwrap_view
from orven_frameworks.python.files import get_header, iter_decorated_definitions

if TYPE_CHECKING:
    from tree_sitter import Node

DECORATOR_NAMES = "|".join((*HTTP_METHODS, "route", "api_route", "websocket"))
DECORATOR = rf"@[\w.]+\.({DECORATOR_NAMES})\("
DECORATOR_PATTERN = re.compile(DECORATOR.encode())
# `lueprint` matches both `Blueprint` and `blueprint`.
ROUTER_KEYWORDS = (b"fastapi", b"flask", b"starlette", b"_router", b"lueprint")
VIEW_POSITIONS = {"add_url_rule": 2, "add_api_route": 1, "add_route": 1, "add_resource": 0}
"""The methods that register a route, and the position of the view among their arguments."""


class FlaskAndFastApi(Framework):
    """One framework for both, since a file of routes often imports only the project's router."""

    name = "flask-fastapi"
    languages = ("python",)
    markers = (
        rf"{DECORATOR}(?<!mock\.patch\()",
        *(
            rf"\.{name}\("
            for name in ("include_router", "register_blueprint", "mount", *VIEW_POSITIONS)
        ),
        r"APIRouter\(",
        r"Blueprint\(",
    )

    def collect_facts(self, collector: FactCollector) -> None:
        for definition in iter_decorated_definitions(collector):
            _collect_decorator_routes(collector, definition)
        if any(map(get_header(collector).__contains__, ROUTER_KEYWORDS)):
            _collect_router_calls(collector)


def _collect_decorator_routes(collector: FactCollector, definition: Definition) -> None:
    """Collect the routes that decorators such as `@app.get("/")` declare for `definition`."""
    for match in DECORATOR_PATTERN.finditer(collector.source, definition.start, definition.body):
        callee = collector.root.descendant_for_byte_range(match.start() + 1, match.end(1))
        call = get_parent(callee, "attribute", "call")
        if not call or not (rule := get_argument(call, 0, "rule", "path")):
            continue
        router, verb = split_callee(collector, call)
        # `mock.patch("a.b")` has the same form, but its argument does not start with a slash.
        path = collector.evaluate_string(rule)
        if path[:1] in ("/", "") or verb.endswith("route") or (path[0] == "$" and verb != "patch"):
            _add_routes(collector, call, verb, path, f"#{definition.name}", router)


def _add_routes(
    collector: FactCollector, call: Node, verb: str, path: str, target: str, router: str
) -> None:
    """Add a route for each method in the `methods` argument of `call`, or else for `verb`."""
    if argument := get_argument(call, None, "methods"):
        items = get_children(collector.resolve_constant(argument) or argument)
        methods = list(filter(str.isalpha, map(collector.evaluate_string, items))) or ["any"]
    else:
        methods = [verb if verb in (*HTTP_METHODS, "websocket", "any") else "get"]
    for method in methods:
        collector.add_route(method, path, call, target, router)


def _collect_router_calls(collector: FactCollector) -> None:
    """Collect the prefixes, mounts and routes that Flask and FastAPI code declares in calls."""
    for call in find_calls(collector, "APIRouter", "Blueprint"):
        if prefix := get_argument(call, None, "prefix", "url_prefix"):
            router = get_assigned_name(collector, call)
            collector.add_fact("prefix", collector.evaluate_string(prefix), call, owner=router)
    for call in find_calls(collector, "include_router", "register_blueprint"):
        router, function = split_callee(collector, call)
        prefix = get_argument(call, None, "prefix", "url_prefix")
        # Flask's prefix replaces the blueprint's prefix, and FastAPI's is prepended to it.
        kind = "remount" if prefix and function == "register_blueprint" else "mount"
        child = collector.get_dotted_name(get_argument(call, 0, "router", "blueprint"))
        collector.add_fact(kind, collector.evaluate_string(prefix), call, child or "?", router)
    for call in find_calls(collector, "mount"):
        if child := collector.get_dotted_name(get_argument(call, 1, "app")):
            path = collector.evaluate_string(get_argument(call, 0, "path"))
            collector.add_fact("mount", path, call, child, split_callee(collector, call)[0])
    for call in find_calls(collector, *VIEW_POSITIONS):
        router, function = split_callee(collector, call)
        is_resource = function == "add_resource"
        rule = get_argument(call, int(is_resource), "rule", "path")
        view = get_argument(call, VIEW_POSITIONS.get(function, 1), "view_func")
        if rule and (view := view or get_argument(call, None, "endpoint")):
            verb = "any" if is_resource or ".as_view" in collector.get_text(view) else "get"
            path = collector.evaluate_string(rule)
            _add_routes(collector, call, verb, path, unwrap_view(collector, view), router)
