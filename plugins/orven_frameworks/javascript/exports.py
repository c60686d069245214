"""The entry points that a module declares by its exports: Next.js routes and Lambda handlers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from orven_core import (
    HTTP_METHODS,
    FactCollector,
    Framework,
    get_children,
    get_field,
)
from orven_frameworks.javascript.calls import (
    LANGUAGES,
)

if TYPE_CHECKING:
    from tree_sitter import Node

NEXT_FILE_PATTERN = re.compile(r"(?:^|/)(?:app/((?:.+/)?)(route|page)|pages/(.+))\.[jt]sx?$")
HANDLER_NAMES = ("handler", "lambdaHandler")


class LambdaHandlers(Framework):
    name = "lambda"
    languages = LANGUAGES
    markers = (r"handler\b", "lambdaHandler")

    def collect_facts(self, collector: FactCollector) -> None:
        for name, node in dict(_iter_exports(collector)).items():
            if name in HANDLER_NAMES:
                collector.add_fact("handler", name, node, f"#{name}")


class NextJs(Framework):
    name = "nextjs"
    languages = LANGUAGES
    files = ("app/*route.*", "app/*page.*", "pages/*")

    def collect_facts(self, collector: FactCollector) -> None:
        _collect_next_routes(collector, dict(_iter_exports(collector)))


def _iter_exports(collector: FactCollector) -> Iterator[tuple[str, Node]]:
    """Yield each name that the module exports, with the node that exports it."""
    for statement in get_children(collector.root):
        if statement.type == "export_statement":
            if any(child.type == "default" for child in statement.children):
                yield "default", statement
                continue
            declaration = get_field(statement, "declaration")
            clauses = (child for child in statement.children if child.type == "export_clause")
            specifiers = get_children(next(clauses, None))
            for item in [*specifiers, declaration, *get_children(declaration)]:
                if binding := get_field(item, "alias") or get_field(item, "name"):
                    for name in map(collector.get_text, get_children(binding) or [binding]):
                        yield name, statement
        elif statement.type == "expression_statement" and (children := get_children(statement)):
            assignment = children[0]
            target = collector.get_dotted_name(get_field(assignment, "left"))
            target = target.removeprefix("module.")
            if target.startswith("exports."):
                yield target.removeprefix("exports."), statement
            elif target == "exports":
                for entry in get_children(get_field(assignment, "right")):
                    key = get_field(entry, "key") or get_field(entry, "name") or entry
                    yield collector.get_text(key), entry


def _collect_next_routes(collector: FactCollector, exports: dict[str, Node]) -> None:
    """Collect the routes that Next.js derives from the file's path and its `exports`."""
    if not (match := NEXT_FILE_PATTERN.search(collector.path)):
        return
    directory, stem, page = match.groups()
    # The project's own directory may also be called `app`.
    segments = (page or directory.rpartition("src/app/")[2]).split("/")
    if any(segment.startswith("_") for segment in (segments[:1] if page else segments)):
        return
    if page and segments[0] != "api" and not _is_next_page(collector.source, page):
        return
    # Route groups and parallel route slots are not part of the URL.
    path = "/" + "/".join(name for name in segments if not re.fullmatch(r"\(.*\)|@.*|", name))
    path = (path.removesuffix("/index") or "/") if page else path
    methods_by_export = {verb.upper(): verb.upper() for verb in HTTP_METHODS}
    if stem != "route":
        methods_by_export = {"default": "ANY" if page and segments[0] == "api" else "GET"}
    for name, method in methods_by_export.items():
        if name in exports:
            collector.add_route(method, path, exports[name], f"#{name}")


def _is_next_page(source: bytes, page: str) -> bool:
    """Return whether the file `page` under `pages/` belongs to Next.js.

    Other applications have a `pages` directory too, but name its files after their components.
    """
    if re.search(rb"""["']next[/"']|get(?:ServerSide|Static)Props""", source):
        return True
    static_path = re.sub(r"\[.*?\]", "", page)
    is_url_path = static_path == static_path.lower() and "." not in static_path
    has_jsx = b"/>" in source or b"</" in source
    return has_jsx and is_url_path and b"react-router" not in source
