"""The query-driven `Framework`. docs/frameworks.md describes a framework's directory."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from orven_core.api.fact_collector import HTTP_METHODS, FactCollector
from orven_core.api.frameworks import Framework
from orven_core.api.links import REFERENCE_KINDS
from orven_core.treesitter.expressions import MEMBER_OPERATOR_PATTERN, ExpressionReader
from orven_core.treesitter.language import TreeSitterLanguage
from orven_core.treesitter.queries import compile_query, read_query_file
from orven_core.treesitter.settings import load_toml
from orven_core.treesitter.syntax import Match, Node, match_with_timeout

if TYPE_CHECKING:
    import tree_sitter

FRAMEWORK_FILE = "framework.toml"
PREFIX_KINDS = ("prefix", "mount", "remount")
WORD_PATTERN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
NAME_DELIMITERS = "\"'`:"


class TreeSitterFramework(Framework):
    """A framework defined by a directory with `framework.toml` and query files."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.settings = settings = load_toml(directory / FRAMEWORK_FILE)
        self.name, self.languages = settings.get("name", ""), settings.get("languages", ())
        self.markers, self.files = settings.get("markers", ()), settings.get("files", ())
        self._queries: dict[str, tree_sitter.Query] = {}

    def collect_facts(self, collector: FactCollector) -> None:
        """Add what the queries capture. Override it to add what a query cannot express."""
        language = collector.language
        if not isinstance(language, TreeSitterLanguage):
            raise TypeError(f"the language {language.name} has no syntax tree to query")
        query = self.load_query(language)
        reader = ExpressionReader(collector.source, language.settings.get("references", {}))
        for index, match in match_with_timeout(query, collector.root):
            _MatchReader(collector, reader, match, query.pattern_settings(index)).add_captures()

    def load_query(self, language: TreeSitterLanguage) -> tree_sitter.Query:
        """Return `framework.scm` and the file named after `language` as one compiled query."""
        if language.name not in self._queries:
            paths = (self.directory / f"{stem}.scm" for stem in ("framework", language.name))
            files = list(filter(Path.is_file, paths))
            text = "".join(map(read_query_file, files))
            self._queries[language.name] = compile_query(language.grammar, text, files)
        return self._queries[language.name]


class _MatchReader:
    """Converts one match. `properties` are the values that its pattern sets with `#set!`."""

    def __init__(
        self,
        collector: FactCollector,
        reader: ExpressionReader,
        match: Match,
        properties: Mapping[str, str | None],
    ) -> None:
        self._collector, self._reader = collector, reader
        self._match, self._properties = match, properties

    def add_captures(self) -> None:
        collector, target, owner = self._collector, *map(self._read_value, ("target", "owner"))
        paths = list(map(collector.evaluate_string, self._match.get("path", ())))
        paths = paths or [self._properties.get("path") or ""]
        for capture, nodes in self._match.items():
            for node in nodes:
                if capture == "route":
                    for path in paths:
                        collector.add_route(self._read_method(), path, node, target, owner)
                elif capture == "route.group":
                    for path in paths:
                        collector.add_route_group(path, node, owner)
                elif capture.startswith("fact."):
                    kind = capture.removeprefix("fact.")
                    collector.add_fact(kind, self._read_fact_name(kind, node), node, target, owner)
                elif capture in REFERENCE_KINDS:
                    names = self._read_value("receiver"), self._read_expression(node)
                    collector.add_reference(capture, ".".join(filter(None, names)), node)

    def _read_fact_name(self, kind: str, node: Node) -> str:
        if "name" in self._properties:
            return self._properties["name"] or ""
        if kind in PREFIX_KINDS:
            return self._collector.evaluate_string(node)
        return self._collector.get_text(node).strip(NAME_DELIMITERS)

    def _read_method(self) -> str:
        """Return the `method` property, or the HTTP method among the words of `@method`."""
        text = " ".join(map(self._collector.get_text, self._match.get("method", ())))
        methods = (word for word in WORD_PATTERN.findall(text) if word.lower() in HTTP_METHODS)
        return self._properties.get("method") or next(methods, "ANY")

    def _read_value(self, name: str) -> str:
        """Return the expression that the capture `name` marks, or else the property `name`."""
        nodes = self._match.get(name)
        return self._read_expression(nodes[0]) if nodes else self._properties.get(name) or ""

    def _read_expression(self, node: Node) -> str:
        """Return the expression `node`, or the one that it contains if it is a string."""
        text = self._collector.get_text(node)
        if (content := text.strip(NAME_DELIMITERS)) != text:
            return MEMBER_OPERATOR_PATTERN.sub(".", content)
        return self._reader.read_expression(node)
