"""The local variables of a file, from the captures of semantics.scm. See docs/languages.md."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from orven_core.api.semantics import MarkedToken
from orven_core.treesitter.comments import is_comment
from orven_core.treesitter.syntax import Match, Node, Syntax

WORD_PATTERN = re.compile(r"\w+")
SCOPE_CAPTURES = ("scope", "function", "class")
BINDING_CAPTURES = ("binding", "binding.function", "binding.implicit")


class Variable:
    """A name that is bound at `offset`. It refers to an outer one within `hidden_range`."""

    __slots__ = ("hidden_range", "is_pinned", "offset", "scope_start")

    def __init__(self, offset: int, scope_start: int, hidden_range: range) -> None:
        self.offset, self.scope_start, self.hidden_range = offset, scope_start, hidden_range
        self.is_pinned = False
        """Whether its name has behaviour, so that it cannot be renamed."""


class LocalScope:
    """A node in which variables may be bound. `kind` is one of `SCOPE_CAPTURES`."""

    __slots__ = ("body_start", "end", "kind", "parent", "start", "variables")

    def __init__(self, kind: str, node: Node, body: Node | None) -> None:
        self.kind, (self.start, self.end) = kind, node.byte_range
        self.body_start = body.start_byte if body else self.start
        """A name that is bound before this offset is a parameter."""
        self.parent: LocalScope | None = None
        self.variables: dict[str, Variable] = {}


class LocalVariables:
    """Resolves names to variables. `settings` is the `[semantics]` table."""

    def __init__(
        self, syntax: Syntax, matches: Mapping[str, list[Match]], settings: Mapping[str, Any]
    ) -> None:
        self._syntax, self._matches = syntax, matches
        self._is_hoisted = settings.get("hoisted", False)
        self._scopes = _build_scopes(matches)
        self._scope_starts = [scope.start for scope in self._scopes]
        self._member_offsets = {node.start_byte for node in self._iter_nodes("member")}
        self._key_offsets = {node.start_byte for node in self._iter_nodes("key")}
        self._reference_offsets = {node.start_byte for node in self._iter_nodes("reference")}
        self._identifier_types = settings.get("identifiers", ("identifier",))
        self.names: set[str] = set()
        """The names of all variables, and of the members that look like one."""
        self._bind_variables()
        self._pin_variables()
        self.names.update(map(syntax.text, self._iter_nodes("member")))

    def mark_node(self, node: Node, text: str) -> str:
        """Return the token for the leaf `node` with `text`, marked as `mark_name` does."""
        offset = node.start_byte
        is_name = node.type in self._identifier_types or offset in self._reference_offsets
        return self.mark_name(text, offset) if is_name or offset in self._member_offsets else text

    def mark_name(self, name: str, offset: int) -> str:
        """Return the token for `name` at `offset`, marked if it is a variable or a member."""
        if offset in self._member_offsets:
            return MarkedToken.create(name, "member")
        if offset in self._key_offsets or not (variable := self.resolve_name(name, offset)):
            return name
        token = MarkedToken.create(name, "variable")
        token.scope_start = variable.scope_start
        token.declaration = None if variable.is_pinned else variable.offset
        return token

    def resolve_name(self, name: str, offset: int) -> Variable | None:
        scope = self.find_scope(offset)
        while scope:
            if (variable := scope.variables.get(name)) and (
                offset == variable.offset
                or (
                    offset >= (scope.body_start if self._is_hoisted else variable.offset)
                    and offset not in variable.hidden_range
                )
            ):
                return variable
            scope = scope.parent
        return None

    def find_scope(self, offset: int, kinds: Sequence[str] = SCOPE_CAPTURES) -> LocalScope | None:
        """Return the innermost scope of one of `kinds` that contains `offset`."""
        index = bisect_right(self._scope_starts, offset)
        scope = self._scopes[index - 1] if index else None
        while scope and (scope.end <= offset or scope.kind not in kinds):
            scope = scope.parent
        return scope

    def is_in_function_body(self, offset: int) -> bool:
        scope = self.find_scope(offset, ("function", "class"))
        return scope is not None and scope.kind == "function" and offset >= scope.body_start

    def _bind_variables(self) -> None:
        declarations = sorted(
            (*match["pattern"][0].byte_range, *match["initializer"][0].byte_range)
            for match in self._matches["initializer"]
        )
        bindings = sorted(
            (node.start_byte, capture, self._syntax.text(node))
            for capture in BINDING_CAPTURES
            for node in self._iter_nodes(capture)
        )
        for offset, capture, name in bindings:
            kinds = ("function", "class") if capture == "binding.function" else SCOPE_CAPTURES
            scope = self.find_scope(offset, kinds)
            if not scope or name in scope.variables or name == "_":
                continue
            if capture == "binding.implicit" and self.resolve_name(name, offset):
                continue
            index = bisect_right(declarations, (offset + 1,))
            is_initialized = index and offset < declarations[index - 1][1]
            hidden_range = range(*declarations[index - 1][2:]) if is_initialized else range(0)
            variable = scope.variables[name] = Variable(offset, scope.start, hidden_range)
            variable.is_pinned = offset < scope.body_start
            self.names.add(name)

    def _pin_variables(self) -> None:
        """Pin each variable whose name has behaviour, and drop the bindings that are not local."""
        for scope in self._scopes:
            if scope.kind == "class":
                names, scope.variables = scope.variables, {}
                _pin_names(scope, names)
        for node in self._iter_nodes("nonlocal"):
            if enclosing_scope := self.find_scope(node.start_byte):
                enclosing_scope.variables.pop(self._syntax.text(node), None)
        for node in (*self._iter_nodes("pinned"), *self._iter_nodes("nonlocal")):
            enclosing_scope = self.find_scope(node.start_byte)
            if enclosing_scope and node.start_byte < enclosing_scope.body_start:
                enclosing_scope = enclosing_scope.parent  # A function's name is bound outside it.
            if enclosing_scope:
                _pin_names(enclosing_scope, set(self._iter_words(node)))
        for node in self._iter_nodes("dynamic"):
            _pin_names(self.find_scope(node.start_byte), self.names)

    def _iter_nodes(self, capture: str) -> Iterator[Node]:
        return (node for match in self._matches[capture] for node in match[capture])

    def _iter_words(self, node: Node) -> Iterator[str]:
        """Yield the words in `node`, except in comments."""
        stack = [node]
        while stack:
            if not is_comment(node := stack.pop()):
                if node.child_count and "string" not in node.type and "heredoc" not in node.type:
                    stack += node.children
                else:
                    text = self._syntax.text(node)
                    yield from (text, *WORD_PATTERN.findall(text))


def _build_scopes(matches: Mapping[str, list[Match]]) -> list[LocalScope]:
    """Return the scopes in source order. A function and its body are one scope."""
    body_ids = {match["body"][0].id for match in matches["function"] if "body" in match}
    scopes_by_node = {
        node: LocalScope(kind, node, match["body"][0] if "body" in match else None)
        for kind in SCOPE_CAPTURES
        for match in matches[kind]
        if (node := match[kind][0]).id not in body_ids
    }
    nodes = sorted(scopes_by_node, key=lambda node: (node.start_byte, -node.descendant_count))
    scopes = [scopes_by_node[node] for node in nodes]
    parent = None
    for scope in scopes:
        while parent and parent.end < scope.end:
            parent = parent.parent
        scope.parent, parent = parent, scope
    return scopes


def _pin_names(scope: LocalScope | None, names: Iterable[str]) -> None:
    """Pin the variables that have one of `names` in `scope` and in the scopes around it."""
    while scope:
        for name in scope.variables.keys() & names:
            scope.variables[name].is_pinned = True
        scope = scope.parent
