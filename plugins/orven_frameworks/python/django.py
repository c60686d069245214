"""HTTP routes of Django and its REST framework."""

from __future__ import annotations

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import TYPE_CHECKING

from orven_core import (
    FactCollector,
    Framework,
    get_argument,
    get_children,
    get_field,
    get_parent,
)
from orven_frameworks.python.calls import find_calls, split_callee, unwrap_view
from orven_frameworks.python.files import get_header

if TYPE_CHECKING:
    from tree_sitter import Node

URL_FUNCTIONS = ("path", "re_path", "url")
URL_LIST_TYPES = ("list", "tuple", "binary_operator", "list_splat", "parenthesized_expression")
ASSIGNMENT_TYPES = ("assignment", "augmented_assignment")
URLS_IMPORT = r"urls import (?:\([^)]*|.*)\b(?:re_path|path|url)\b"
URLS_IMPORT_PATTERN = re.compile(URLS_IMPORT.encode())


class Django(Framework):
    name = "django"
    languages = ("python",)
    markers = (URLS_IMPORT, "rest_framework")

    def collect_facts(self, collector: FactCollector) -> None:
        header = get_header(collector)
        if URLS_IMPORT_PATTERN.search(header) or b"rest_framework" in header:
            _collect_url_patterns(collector)


def _collect_url_patterns(collector: FactCollector) -> None:
    for call, view, path, owner in _iter_url_patterns(collector):
        included = get_argument(view, 0) if split_callee(collector, view)[1] == "include" else None
        if included and included.type == "tuple":
            included = next(iter(get_children(included)), None)
        if included and included.type == "string":
            module = collector.evaluate_string(included)
            collector.add_fact("mount", path, call, f"{module}#urlpatterns", owner)
        elif name := collector.get_dotted_name(included):
            # `name` is a list, a router's `urls`, or a module that defines `urlpatterns`.
            for child in (name.removesuffix(".urls"), f"{name}.urlpatterns"):
                collector.add_fact("mount", path, call, child, owner)
        elif not included and view.type not in URL_LIST_TYPES:
            collector.add_route("ANY", path, call, unwrap_view(collector, view), owner)
    if b"Router(" in collector.source:
        _collect_view_sets(collector)


def _iter_url_patterns(collector: FactCollector) -> Iterator[tuple[Node, Node, str, str]]:
    """Yield each URL pattern's call, its view, its path within its list, and the list's name."""
    scopes: list[tuple[int, str]] = []  # The end offset and path of each enclosing list or pattern.
    owner = ""
    for call in sorted(find_calls(collector, *URL_FUNCTIONS), key=attrgetter("start_byte")):
        if not (view := get_argument(call, 1, "view")):
            continue
        while scopes and scopes[-1][0] <= call.start_byte:
            scopes.pop()
        if not scopes:
            list_end, owner = _find_enclosing_list(collector, call)
            scopes.append((list_end, ""))
        path = scopes[-1][1] + _get_url_path(collector, call)
        scopes.append((call.end_byte, path))
        yield call, view, path, owner


def _find_enclosing_list(collector: FactCollector, call: Node) -> tuple[int, str]:
    """Return the end offset and the target name of the assignment that contains `call`."""
    node: Node | None = call
    while node := node.parent if node else None:
        if node.type in ASSIGNMENT_TYPES:
            return node.end_byte, collector.get_dotted_name(get_field(node, "left"))
    return call.end_byte, "urlpatterns"


def _get_url_path(collector: FactCollector, call: Node) -> str:
    """Return the route argument of `call`, without translation call or regex anchors."""
    route = get_argument(call, 0, "route")
    if split_callee(collector, route)[1] in ("_", "gettext_lazy"):
        route = get_argument(route, 0)
    return collector.evaluate_string(route).removeprefix("^").removesuffix("$")


def _collect_view_sets(collector: FactCollector) -> None:
    """Collect the routes and mounts of Django REST framework's routers."""
    for call in find_calls(collector, "register"):
        prefix, view = get_argument(call, 0, "prefix"), get_argument(call, 1, "viewset")
        if prefix and prefix.type == "string" and view:
            router, _ = split_callee(collector, call)
            route = f"ANY {collector.evaluate_string(prefix)}/"
            collector.add_fact("route", route, call, collector.get_dotted_name(view), router)
    for name in collector.find_names("urls"):
        urls = get_parent(name, "attribute")
        if assignment := get_parent(get_parent(urls, "binary_operator") or urls, *ASSIGNMENT_TYPES):
            router = collector.get_dotted_name(get_field(urls, "object"))
            owner = collector.get_dotted_name(get_field(assignment, "left"))
            collector.add_fact("mount", "", name, router, owner)
