"""Extraction of links from references.scm and facts.scm. docs/graph.md lists the captures."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from orven_core.api.links import (
    DEFAULT_EXPORT,
    RETURN_BINDING,
    Binding,
    Fact,
    Import,
    Links,
    Reference,
    Scope,
)
from orven_core.treesitter.expressions import ExpressionReader
from orven_core.treesitter.syntax import Match, Node, Syntax

QUOTES = "\"'<>`"
BINDING_PREFIXES = {"field": ".", "binding.again": "=", "binding.outer": "^"}
LAST_NAME_PATTERN = re.compile(r"([\w$]*)(?:[/.]v\d+)?$")  # Skips a major version suffix.
new_tuple = tuple.__new__  # Twice as fast as a named tuple's constructor.


def extract_links(syntax: Syntax, settings: Mapping[str, Any]) -> Links:
    """Return all links except facts and modules. `settings` is the `[references]` table."""
    collector = ReferenceCollector(syntax.source, settings)
    imports: list[Import] = []
    scopes: list[Scope] = []
    exports: list[str] = []
    deferred_ranges: list[range] = []
    for match in collector.consume_matches(syntax.matches["references"]):
        if "import.module" in match:
            imports.append(_read_import(syntax, match, settings.get("module_alias", "last")))
        elif nodes := match.get("scope") or match.get("scope.detached"):
            scopes.append(Scope(nodes[0].start_byte, nodes[0].end_byte, "scope" not in match))
        elif "deferred" in match:
            deferred_ranges.append(range(*match["deferred"][0].byte_range))
        if "export" in match:
            exports += map(syntax.text, match["export"])
    for index, import_ in enumerate(imports if deferred_ranges else ()):
        if any(import_.at in byte_range for byte_range in deferred_ranges):
            imports[index] = import_._replace(deferred=True)
    bindings = list(collector.bindings.values())
    # Most uses are of names that can only be local variables, and are not worth storing.
    local_names = {binding.name for binding in bindings}
    local_names -= {import_.alias or import_.name for import_ in imports}
    definitions = syntax.matches["definitions"]
    local_names -= {syntax.text(match["name"][0]) for match in definitions if "name" in match}
    references = collector.build_references(local_names | {"?", "!", *settings.get("ignored", ())})
    return Links(references, imports, bindings, (), scopes, exports, (), collector.attribute_uses)


def extract_facts(syntax: Syntax) -> list[Fact]:
    """Return one fact for each `@fact.KIND` capture."""
    return [
        Fact(
            capture.removeprefix("fact."),
            syntax.text(node).strip("\"'`"),
            syntax.text(match["target"][0]) if "target" in match else "",
            node.start_byte,
            node.start_point[0] + 1,
        )
        for match in syntax.matches["facts"]
        for capture, (node, *_) in match.items()
        if capture.startswith("fact.")
    ]


class ReferenceCollector(ExpressionReader):
    """Collects references and bindings.

    Its loops dominate a cold index, so they check the chain cache inline and avoid method calls.
    """

    def __init__(self, source: bytes, settings: Mapping[str, Any]) -> None:
        super().__init__(source, settings)
        self._references_by_end: dict[int, Reference] = {}
        self._use_nodes: list[Node] = []
        self.bindings: dict[tuple[str, int], Binding] = {}
        self.attribute_uses: list[Reference] = []

    def consume_matches(self, matches: list[Match]) -> Iterator[Match]:
        """Record the references and bindings in `matches`. Yield the exports and all others."""
        source, get_chain, references = self._source, self._chain_cache.get, self._references_by_end
        for match in matches:
            if "use" in match and len(match) == 1:
                self._use_nodes += match["use"]
            elif "call" in match or "base" in match or "use" in match:
                kind = "call" if "call" in match else "base" if "base" in match else "use"
                node = match[kind][0]
                start, end = node.byte_range
                target = get_chain(source[start:end]) or self.read_expression(node)
                if "receiver" in match:
                    target = f"{self.read_expression(match['receiver'][0])}.{target}"
                elif end in references or target == "?":
                    continue
                line = node.end_point[0] + 1
                references[end] = new_tuple(Reference, (kind, target, end - 1, line))
            elif not self._record_binding(match) or "export" in match:
                yield match

    def build_references(self, ignored_targets: set[str]) -> list[Reference]:
        """Return the calls and bases, and the uses that are not part of one or of a longer use.

        Uses of the dotted `ignored_targets` are added to `attribute_uses` instead.
        """
        source, get_chain, references = self._source, self._chain_cache.get, self._references_by_end
        previous_start = -1
        for node in self._use_nodes:
            start, end = node.byte_range
            if start != previous_start and end not in references:
                target = get_chain(source[start:end]) or self.read_expression(node)
                if target not in ignored_targets:
                    line = node.end_point[0] + 1
                    references[end] = new_tuple(Reference, ("use", target, end - 1, line))
                elif "." in target:
                    self._record_attribute_use(node, target)
            previous_start = start
        return list(references.values())

    def _record_attribute_use(self, node: Node, target: str) -> None:
        fields = "use", target, node.end_byte - 1, node.end_point[0] + 1
        self.attribute_uses.append(new_tuple(Reference, fields))

    def _record_binding(self, match: Match) -> bool:
        """Record the binding in `match`, and return whether it has one."""
        if nodes := match.get("binding"):
            start, end = nodes[0].byte_range
            name = self._chain_cache.get(self._source[start:end]) or self.read_expression(nodes[0])
            if "." in name:
                self._record_attribute_use(nodes[0], name)
        elif capture := next(filter(match.__contains__, BINDING_PREFIXES), None):
            node = match[capture][0]
            start, name = node.start_byte, BINDING_PREFIXES[capture] + self.read_expression(node)
        elif nodes := match.get("returns") or match.get("default"):
            start, name = (
                nodes[0].start_byte,
                RETURN_BINDING if "returns" in match else DEFAULT_EXPORT,
            )
        else:
            return False
        # If several patterns match one name, a type takes precedence, and then a known value.
        key = name, start
        if "type" in match:
            self.bindings[key] = new_tuple(Binding, (name, self.read_type(match["type"][0]), start))
            return True
        value, offset = self._read_value(match, start) if "value" in match else ("?", start)
        if key not in self.bindings or self.bindings[key].value == "?":
            self.bindings[key] = new_tuple(Binding, (name, value, offset))
        return True

    def _read_value(self, match: Match, name_start: int) -> tuple[str, int]:
        """Return the bound value and the offset after which it applies.

        That is the end of the value, so that in `x = x.next()` the call sees the earlier `x`.
        """
        node = match["value"][0]
        value = self.read_expression(node)
        if value in "?!":
            return "?" if "member" in match else value, name_start
        if value[-1] != ")":
            self._use_nodes.append(node)
        if "member" in match:
            value += "." + self.read_expression(match["member"][0])
        return value, node.end_byte - 1


def _read_import(syntax: Syntax, match: Match, module_alias: str) -> Import:
    """Return the import in `match`. `module_alias` selects the name that a bare import binds."""
    module_nodes = match["import.module"]
    module_text = syntax.source[module_nodes[0].start_byte : module_nodes[-1].end_byte]
    module = module_text.decode("utf-8", "replace").strip(QUOTES)
    node = match.get("import.name", module_nodes)[0]
    name = syntax.text(node).strip(QUOTES) if "import.name" in match else ""
    alias = syntax.text(match["import.alias"][0]) if "import.alias" in match else ""
    if "import.all" in match:
        name = "*"
    elif "import.default" in match:
        name, alias = DEFAULT_EXPORT, syntax.text(match["import.default"][0])
    elif not name and not alias:
        aliases = {"whole": module, "last": LAST_NAME_PATTERN.findall(module)[0]}
        alias = aliases.get(module_alias, "")
    return Import(module, name, alias, node.start_byte, node.start_point[0] + 1)
