"""One parsed file, and the facts and references that a framework finds in it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from orven_core.api.languages import Definition, Language
from orven_core.api.links import LOCAL_ROUTER_PREFIX, Fact, Import, Reference
from orven_core.api.nodes import get_argument, get_children, get_field, get_parent

if TYPE_CHECKING:
    from tree_sitter import Node

HTTP_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
DOTTED_NAME_PATTERN = re.compile(r"(?!\d)[\w$.]+")
SIMPLE_STRING_PATTERN = re.compile(rb"""r?["']([^"']*)["']|`([^`$]*)`|:(\w+)""")
ENV_VARIABLE_PATTERN = re.compile(r"[\w.-]+")
STRING_DELIMITER_TYPES = ("string_start", "string_end")
MAX_EVALUATION_DEPTH = 8
GROUPED_KINDS = ("route", "mount", "remount")


class FactCollector:
    """One parsed file, with methods that inspect it and that add facts and references to it.

    `source` is the file's bytes, `root` the root node of its syntax tree, and `definitions` and
    `imports` are what its `language` found. Do not change them: all frameworks share them.
    """

    def __init__(
        self,
        language: Language,
        path: str,
        source: bytes,
        root: Node | None,
        definitions: Sequence[Definition],
        imports: Sequence[Import] = (),
    ) -> None:
        self.language = language
        self.path = path
        self.source = source
        self.definitions = definitions
        self.imports = imports
        self.facts: list[Fact] = []
        self.references: list[Reference] = []
        self._root = root
        self._group_ranges: dict[str, range] = {}
        """By the name of its router, the bytes of each route group."""

    @property
    def root(self) -> Node:
        """The root node of the syntax tree. Only a `TreeSitterLanguage` has one."""
        if self._root is None:
            raise TypeError(f"the language {self.language.name} has no syntax tree")
        return self._root

    def get_sorted_facts(self) -> list[Fact]:
        """Return the facts in source order, without duplicates, each in its route group."""
        facts = map(self._assign_group, self.facts)
        return self.facts and sorted(dict.fromkeys(facts), key=attrgetter("at"))

    def _assign_group(self, fact: Fact) -> Fact:
        """Return `fact` with the innermost route group around it as its owner, if it has none."""
        if fact.owner or fact.kind not in GROUPED_KINDS:
            return fact
        own_size = len(self._group_ranges.get(fact.target, ()))  # A group is not its own parent.
        groups = [
            (len(byte_range), router)
            for router, byte_range in self._group_ranges.items()
            if fact.at in byte_range and len(byte_range) > own_size
        ]
        return fact._replace(owner=min(groups)[1]) if groups else fact

    def add_fact(self, kind: str, name: str, node: Node, target: str = "", owner: str = "") -> None:
        """Add a `Fact` that is declared at `node`."""
        self.facts.append(Fact(kind, name, target, node.start_byte, node.start_point[0] + 1, owner))

    def add_route(
        self, method: str, path: str, node: Node, target: str = "", owner: str = ""
    ) -> None:
        """Add a route that is declared at `node`. Its `path` is relative to its router `owner`."""
        self.add_fact("route", f"{method.upper()} {path}", node, target, owner)

    def add_route_group(self, prefix: str, node: Node, owner: str = "") -> None:
        """Prepend `prefix` to the routes, mounts and groups inside `node` that name no owner."""
        router = f"{LOCAL_ROUTER_PREFIX}{node.start_byte}-{node.end_byte}"
        self._group_ranges[router] = range(*node.byte_range)
        self.add_fact("mount", prefix, node, router, owner)

    def add_entry_point(self, kind: str, definition: Definition) -> None:
        """Add `definition` as an entry point of `kind`: `script`, `main` or `handler`."""
        name = definition.name
        self.facts.append(Fact(kind, name, f"#{name}", definition.start, definition.line))

    def add_reference(self, kind: str, target: str, node: Node) -> None:
        """Add a `call`, `base` or `use` of the expression `target` by the code around `node`."""
        self.references.append(Reference(kind, target, node.end_byte - 1, node.end_point[0] + 1))

    def add_env_variable(self, kind: str, node: Node | None, follow_calls: bool = True) -> None:
        """Add a fact for the environment variable that the expression `node` names.

        With `follow_calls`, if `node` is the first parameter of a wrapper function, add a fact for
        each call of that function.
        """
        if node and ENV_VARIABLE_PATTERN.fullmatch(name := self.evaluate_string(node)):
            self.add_fact(kind, name, node)
        elif node and follow_calls and node.type == "identifier":
            for callee in self.find_names(self._find_wrapper_name(node)):
                self.add_env_variable(kind, get_argument(callee.parent, 0), follow_calls=False)

    def _find_wrapper_name(self, identifier: Node) -> str:
        """Return the enclosing function's name if `identifier` is its first parameter, or ""."""
        offset = identifier.start_byte
        scopes = [scope for scope in self.definitions if scope.start <= offset < scope.end]
        parameter = re.search(r"\(([\w$]+)", scopes[-1].signature) if scopes else None
        return scopes[-1].name if parameter and parameter[1] == self.get_text(identifier) else ""

    def find_names(self, name: str, offset: int = 0, suffix: str = "") -> Iterator[Node]:
        """Yield each node from `offset` on whose text is `name` and is followed by `suffix`."""
        needle, end = (name + suffix).encode(), offset
        while name and (start := self.source.find(needle, end)) >= 0:
            end = start + len(needle) - len(suffix)
            node = self.root.descendant_for_byte_range(start, end)
            if node and node.start_byte == start and node.end_byte == end:
                yield node

    def get_text(self, node: Node | None) -> str:
        """Return the source of `node`, or "" for None."""
        if not node:
            return ""
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def get_field_text(self, node: Node | None, name: str) -> str:
        """Return the text of the field `name` of `node`, or "" if there is none."""
        return self.get_text(get_field(node, name))

    def get_dotted_name(self, node: Node | None) -> str:
        """Return the text of `node` if it has the form `a.b.c`, or ""."""
        text = "".join(self.get_text(node).split())
        return text if DOTTED_NAME_PATTERN.fullmatch(text) else ""

    def evaluate_string(self, node: Node | None, depth: int = MAX_EVALUATION_DEPTH) -> str:
        """Return the value of the string expression `node`, with `${x}` for an unknown part `x`.

        Concatenations and constants of this file are followed through at most `depth` levels.
        """
        if not node:
            return ""
        if literal := SIMPLE_STRING_PATTERN.fullmatch(self.source, node.start_byte, node.end_byte):
            return literal[literal.lastindex or 0].decode("utf-8", "replace")
        if node.type in ("string_content", "string_fragment", "escape_sequence"):
            return self.get_text(node)
        if node.type in ("string", "template_string", "concatenated_string") or (
            depth and self.get_field_text(node, "operator") == "+"
        ):
            parts = (part for part in get_children(node) if part.type not in STRING_DELIMITER_TYPES)
            return "".join(self.evaluate_string(part, max(depth - 1, 0)) for part in parts)
        if node.type in ("interpolation", "template_substitution") and get_children(node):
            return self.evaluate_string(get_children(node)[0], depth)
        value = self.resolve_constant(node) if depth else None
        if value and "string" in value.type:
            return self.evaluate_string(value, depth // 2)
        return "${" + (self.get_dotted_name(node) or "…") + "}"

    def resolve_constant(self, node: Node | None) -> Node | None:
        """Return the value of the top-level name `node`, if it is assigned exactly once."""
        name = self.get_text(node) if node and node.type == "identifier" else None
        matches = [definition for definition in self.definitions if definition.name == name]
        if len(matches) != 1:
            return None
        start = self.source.find(matches[0].name.encode(), matches[0].start)
        target = self.root.descendant_for_byte_range(start, start + 1)
        assignment = get_parent(target, "assignment", "variable_declarator")
        return get_field(assignment, "right") or get_field(assignment, "value")
