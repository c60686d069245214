"""The routes, entry point and configuration keys of a NestJS application."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from orven_core import (
    FactCollector,
    Framework,
    get_argument,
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

NEST_METHODS = {verb.title(): method for verb, method in ROUTE_METHODS.items()} | {"Sse": "GET"}
NEST_APPLICATION = "@nest"
CONFIG_SERVICE_PATTERN = re.compile(r"(?i).*config(service)?")


class NestJs(Framework):
    name = "nestjs"
    languages = LANGUAGES
    markers = ("@nestjs/", "NestFactory")

    def collect_facts(self, collector: FactCollector) -> None:
        _collect_routes(collector)
        _collect_config_service_reads(collector)
        for definition in collector.definitions if b"NestFactory" in collector.source else ():
            if definition.name == "bootstrap" and definition.kind == "function":
                collector.add_entry_point("main", definition)


def _collect_routes(collector: FactCollector) -> None:
    controllers = []
    for decorator, rule in _find_decorators(collector, "Controller"):
        if rule and rule.type == "object":
            pairs = get_children(rule)
            matches = (pair for pair in pairs if collector.get_field_text(pair, "key") == "path")
            rule = get_field(next(matches, None), "value")
        if decorator.parent:
            controllers.append((*decorator.parent.byte_range, evaluate_paths(collector, rule)))
    for verb, method in NEST_METHODS.items():
        for decorator, rule in _find_decorators(collector, verb):
            offset = decorator.start_byte
            prefix_lists = (paths for start, end, paths in controllers if start < offset < end)
            for prefix, suffix in product(next(prefix_lists, []), evaluate_paths(collector, rule)):
                path = "/".join(filter(None, (prefix.strip("/"), suffix.strip("/"))))
                collector.add_route(method, path, decorator, owner=NEST_APPLICATION)
    for call, name in find_method_calls(collector, "setGlobalPrefix"):
        if argument := get_argument(call, 0):
            prefix = collector.evaluate_string(argument)
            collector.add_fact("prefix", prefix, name, owner=NEST_APPLICATION)


def _find_decorators(collector: FactCollector, name: str) -> Iterator[tuple[Node, Node | None]]:
    """Yield each decorator that calls `name`, with its first argument."""
    for node in collector.find_names(name):
        call = get_parent(node, "call_expression")
        if decorator := get_parent(call, "decorator"):
            yield decorator, get_argument(call, 0)


def _collect_config_service_reads(collector: FactCollector) -> None:
    """Collect the keys read from NestJS's ConfigService, which falls back to the environment."""
    for method in ("get", "getOrThrow"):
        for name in collector.find_names(method):
            member = get_parent(name, "member_expression")
            if CONFIG_SERVICE_PATTERN.fullmatch(collector.get_field_text(member, "object")):
                key = get_argument(get_parent(member, "call_expression"), 0)
                if collector.evaluate_string(key).isupper():
                    collector.add_env_variable("env-read", key)
