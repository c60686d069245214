"""Grammar-specific reference patterns, and the conversion of CommonJS to imports and exports."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from orven_core import Parse, Syntax, TreeSitterLanguage

if TYPE_CHECKING:
    from tree_sitter import Node

    Match = dict[str, list[Node]]

DECLARATION_SUFFIXES = (".d.ts", ".d.mts", ".d.cts")
BINDING_TYPES = ("variable_declarator", "assignment_expression", "pair")


class JsReferences(TreeSitterLanguage):
    def query_text(self, name: str) -> str:
        extra_names = self.settings["references"]["also"] if name == "references" else []
        return "".join(map(super().query_text, [name, *extra_names]))

    def syntax(self, source: bytes) -> Syntax:
        syntax = super().syntax(source)
        matches = syntax.matches["references"]
        for match in [match for match in matches if "loaded" in match or "exported" in match]:
            matches += (_convert_require if "loaded" in match else _convert_export)(syntax, match)
        return syntax

    def parse(self, path: str, source: bytes) -> Parse:
        result = super().parse(path, source)
        if not path.endswith(DECLARATION_SUFFIXES):
            return result
        # A declaration file is never executed, so it loads none of its imports.
        imports = [item._replace(deferred=True) for item in result.links.imports]
        return result._replace(links=result.links._replace(imports=imports))


def _convert_require(syntax: Syntax, match: Match) -> Iterator[Match]:
    """Yield an import match for each name that the `require` or `import` call in `match` binds."""
    captures = {"import.module": match["import.module"]}
    parent = match["loaded"][0].parent
    while parent and parent.type in ("await_expression", "parenthesized_expression"):
        parent = parent.parent
    if parent and parent.type == "member_expression":
        captures["import.name"] = parent.children_by_field_name("property")
        parent = parent.parent
    if parent is None or parent.type not in BINDING_TYPES:
        return
    target = parent.named_children[0]
    if syntax.text(target) == "module.exports":
        yield captures | {"import.all": [target]}
    elif target.type == "object_pattern" and "import.name" not in captures:
        for key, value in _iter_entries(target):
            yield captures | {"import.name": [key], "import.alias": [value]}
    elif target.type in ("identifier", "property_identifier"):
        yield captures | {"import.alias": [target]}
    elif syntax.text(target).startswith(("exports.", "module.exports.")):
        yield captures | {"import.alias": target.children_by_field_name("property")}


def _convert_export(syntax: Syntax, match: Match) -> Iterator[Match]:
    """Yield the bindings or the default export that an assignment to `exports` creates."""
    (target,), (value,) = match["exported"], match["value"]
    names = target.children_by_field_name("property")
    if syntax.text(target) != "module.exports":
        entries = [(names[0], value)]
    elif value.type == "object":
        entries = list(_iter_entries(value))
    else:
        has_body = value.child_by_field_name("body")
        default = (value.children_by_field_name("name") or names) if has_body else [value]
        yield {"default": names, "value": default}
        return
    for key, entry_value in entries:
        if syntax.text(key) != syntax.text(entry_value):
            yield {"binding": [key], "value": [entry_value]}


def _iter_entries(node: Node) -> Iterator[tuple[Node, Node]]:
    """Yield the keys and values of the object literal or destructuring pattern `node`."""
    for entry in node.named_children:
        if entry.type.startswith("shorthand"):
            yield entry, entry
        elif entry.type in ("pair", "pair_pattern"):
            yield entry.named_children[0], entry.named_children[-1]
