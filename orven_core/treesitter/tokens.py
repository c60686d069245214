"""Normalized tokens of definitions, guided by fingerprint.scm. docs/identity.md lists its captures.

Unless a capture says otherwise, the tokens include every node's type and nesting, and all text
except comments and the whitespace between nodes. A node's capture names are its *roles*.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from orven_core.api.languages import Definition
from orven_core.api.semantics import MarkedToken
from orven_core.treesitter.names import find_name_nodes
from orven_core.treesitter.syntax import Syntax

if TYPE_CHECKING:
    from tree_sitter import Node, Query

    from orven_core.treesitter.semantics import Semantics

# Control characters, so that source text cannot be mistaken for structure.
NODE_START, NODE_END, SELF_NAME = "\x02", "\x03", "\x01"
STRING_PATTERN = re.compile(r"""([^"'`]*)("{3}|'{3}|["'`])(.*)\2""", re.DOTALL)
ESCAPE_PATTERN = re.compile(r"""\\(["'])|(\\.)""", re.DOTALL)
UNTERMINATED_ESCAPE_PATTERN = re.compile(r"\\(?:x[0-9a-fA-F]*|[0-7]{1,2})$")
WHITESPACE_PATTERN = re.compile(rb"(?:\s|\\\r?\n)*")
MASKED_TOKEN_PATTERN = re.compile(r"""\w+|[^\s,;"'()]""")
NO_ROLES: frozenset[str] = frozenset()
MARKED_ROLE = "_marked"
"""The role of a node that semantics.scm captured. No capture of fingerprint.scm can have it."""


class TokenHooks(Protocol):
    """What the tokenizer needs of a language, besides the methods that `@call.METHOD` names."""

    settings: dict[str, Any]

    def context(self, node: Node) -> Sequence[str]: ...


class NameToken(MarkedToken):
    """A token that equals the name of a definition, and may refer to it."""

    roles: frozenset[str]


def nested(kind: str, items: Iterable[str | Node]) -> list[str | Node]:
    """Return the tokens of a node of type `kind` with the children `items`, for a `@call` hook."""
    return [NODE_START + kind, *items, NODE_END]


def source_text(text: bytes | None) -> str:
    """Return `text` as a token for a `@call` hook: decoded losslessly, with LF line endings."""
    return (text or b"").decode("utf-8", "surrogateescape").replace("\r\n", "\n")


class Tokenizer:
    """Tokenizes `definitions`, which are of one file and must not be empty."""

    def __init__(
        self,
        language: TokenHooks,
        semantics: Semantics,
        query: Query,
        definitions: Sequence[Definition],
    ) -> None:
        self._language, self._definitions = language, definitions
        syntax, self._variables = semantics.syntax, semantics.variables
        self._source, self._root = syntax.source, syntax.root
        self._masked_source = syntax.masked_source
        self._settings = language.settings.get("definitions", {})
        self._roles = _collect_roles(syntax, query, definitions, self._settings.get("unwrap", {}))
        self._token_roles = semantics.collect_node_roles()
        self._annotated_ids = semantics.collect_annotated_ids()
        for node_id in self._annotated_ids.union(self._token_roles):
            self._roles[node_id] = _add_role(self._roles.get(node_id, NO_ROLES), MARKED_ROLE)
        self._end = len(syntax.source)
        """The end of the current definition. A node may extend past it."""
        self._cache: dict[int, list[str]] = {}
        """The tokens of the definitions that are done, by node id."""
        self._decode = cache(source_text)

    def build_tokens(self) -> list[list[str]]:
        """Return the tokens of each definition, in the given order."""
        # Smallest first, so that a definition reuses the tokens of those nested in it.
        ordered = sorted(self._definitions, key=lambda part: part.end - part.start)
        tokens = {definition: self._tokenize_definition(definition) for definition in ordered}
        return [tokens[definition] for definition in self._definitions]

    def _tokenize_definition(self, definition: Definition) -> list[str]:
        self._end = definition.end
        if not definition.name and not definition.start:  # It stands for the whole file.
            return self._flatten_items(self._list_children(self._root, NO_ROLES))
        nodes = self._find_nodes(definition.start, definition.end)
        tokens = self._flatten_items(nodes)
        if len(nodes) == 1 and nodes[0].end_byte <= self._end:
            self._cache[nodes[0].id] = tokens.copy()
        for index in _find_self_references(tokens, definition):
            tokens[index] = MarkedToken.create(SELF_NAME, getattr(tokens[index], "role", ""))
        return [*self._language.context(nodes[0]), *tokens] if nodes else tokens

    def _find_nodes(self, start: int, end: int) -> list[Node]:
        """Return the nodes of a definition, without enclosing nodes that have the same extent."""
        node = self._root.descendant_for_byte_range(start, end) or self._root
        wrappers, attached = (self._settings.get(key, ()) for key in ("wrappers", "attached"))
        while node.parent and node.parent.type in wrappers and node.parent.start_byte >= start:
            node = node.parent
        if node.child_count and (
            node == self._root
            or node.children[0].type in attached
            or (node.children[-1].start_byte >= end and not node.children[-1].is_extra)
        ):
            return [subtree for child in node.children for subtree in _find_subtrees(child, start)]
        return _find_subtrees(node, start) if node.child_count else [node]

    def _flatten_items(self, items: Sequence[Node | str]) -> list[str]:
        """Return the tokens of `items`, each of which is a node or already a token."""
        tokens: list[str] = []
        stack = list(reversed(items))
        source, end, get_roles, token_cache = self._source, self._end, self._roles.get, self._cache
        variable_names = self._variables.names
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                tokens.append(node)
            elif (start := node.start_byte) >= end:
                continue
            elif (node_id := node.id) in token_cache and node.end_byte <= end:
                tokens += token_cache[node_id]
            elif roles := get_roles(node_id):
                if MARKED_ROLE in roles:
                    tokens += self._mark_tokens(node, roles)
                elif "ignore" not in roles:
                    stack += reversed(self._apply_roles(node, roles))
            elif node.is_extra and "comment" in node.type:
                continue
            elif node.child_count:
                tokens.append(NODE_START + node.type)
                stack.append(NODE_END)
                stack += reversed(self._list_children(node, NO_ROLES))
            elif text := source[start : node.end_byte]:
                token = self._decode(text)
                tokens.append(
                    self._variables.mark_node(node, token) if token in variable_names else token
                )
        return tokens

    def _mark_tokens(self, node: Node, roles: frozenset[str]) -> list[str]:
        """Return the tokens of `node`, with the role that semantics.scm gives them."""
        self._roles[node.id] = roles - {MARKED_ROLE}
        tokens = self._flatten_items([node])
        self._roles[node.id] = roles
        is_nested = tokens[:1] == [NODE_START + node.type]
        role = self._token_roles.get(node.id)
        for index in range(len(tokens)) if role else (0, -1) if is_nested else ():
            if not isinstance(token := tokens[index], NameToken):
                token = tokens[index] = MarkedToken(token)
            token.role = role or "annotation"
        return tokens

    def _list_children(self, node: Node, roles: frozenset[str]) -> list[Node | str]:
        """Return the children of `node` and the text between them, where grammars hide tokens."""
        is_bare = "bare" in roles
        if is_bare and not self._masked_source:
            return list(node.children)
        node_type = node.type
        keeps_whitespace = "spaced" in roles or "string" in node_type or "heredoc" in node_type
        items: list[Node | str] = []
        source, position = self._source, node.start_byte
        for child in node.children:
            if position < (start := child.start_byte) <= self._end:
                gap = source[position:start]
                if keeps_whitespace or not (gap.isspace() or WHITESPACE_PATTERN.fullmatch(gap)):
                    items += self._tokenize_gap(position, gap, is_bare)
            items.append(child)
            position = child.end_byte
        if position < node.end_byte:
            gap = source[position : min(node.end_byte, self._end)]
            if gap and (keeps_whitespace or not WHITESPACE_PATTERN.fullmatch(gap)):
                items += self._tokenize_gap(position, gap, is_bare)
        return items

    def _tokenize_gap(self, start: int, gap: bytes, is_bare: bool) -> list[str]:
        """Return the tokens of the text `gap` at `start`. Masked syntax may be reformatted."""
        if self._masked_source and not self._masked_source.startswith(gap, start):
            return MASKED_TOKEN_PATTERN.findall(source_text(gap))
        return [] if is_bare else [source_text(gap)]

    def _apply_roles(self, node: Node, roles: frozenset[str]) -> Sequence[Node | str]:
        """Return the items that replace `node`, which the query captured as `roles`."""
        if hook_name := _get_role_argument(roles, "call."):
            return list(getattr(self._language, hook_name)(node))
        if "join" in roles and (joined := self._join_strings(node)):
            return [joined]
        if (token := self._build_single_token(node, roles)) is not None:
            return [token] if token else []
        items = self._list_children(node, roles)
        if "unwrap" in roles:
            items = [item for item in items if isinstance(item, str) or item.is_named]
        if "sorted" in roles:
            groups = sorted(self._flatten_items([item]) for item in items)
            items = [token for group in groups for token in group]
        if "unwrap" in roles or "inline" in roles:
            return items
        return nested(_get_role_argument(roles, "as.") or node.type, items)

    def _build_single_token(self, node: Node, roles: frozenset[str]) -> str | None:
        """Return the one token for `node`, or None if its children are to be tokenized."""
        if node.child_count and roles.isdisjoint(("string", "text", "lower", "words", "self.name")):
            return None
        text = self._variables.mark_node(node, self._get_text(node))
        if any(role.startswith("self.") for role in roles):
            token = NameToken(text)
            token.__dict__.update(getattr(text, "__dict__", {}))
            token.roles = roles
            return token
        if "string" in roles and (literal := _parse_string_literal(text)):
            return '"'.join(literal)
        if "words" in roles:
            text = " ".join(text.split())
        return _get_role_argument(roles, "as.") or (text.lower() if "lower" in roles else text)

    def _join_strings(self, node: Node) -> str | None:
        """Return the string literals in `node` as one token, or None if they cannot be joined."""
        literals: list[tuple[str, str]] = []
        stack = [node]
        while stack:
            node = stack.pop()
            roles = self._roles.get(node.id, NO_ROLES)
            if "string" in roles and (literal := _parse_string_literal(self._get_text(node))):
                literals.append(literal)
            elif "join" in roles or "unwrap" in roles:
                stack += (child for child in reversed(node.named_children) if not child.is_extra)
            else:
                return None
        prefixes, contents = {prefix for prefix, _ in literals}, [text for _, text in literals]
        if len(prefixes) != 1 or any(map(UNTERMINATED_ESCAPE_PATTERN.search, contents[:-1])):
            return None
        return prefixes.pop() + '"' + "".join(contents)

    def _get_text(self, node: Node) -> str:
        return source_text(self._source[node.start_byte : min(node.end_byte, self._end)])


def _collect_roles(
    syntax: Syntax, query: Query, definitions: Sequence[Definition], unwrap: dict[str, str]
) -> dict[int, frozenset[str]]:
    """Return the roles by node id. A data table may have a million nodes, so sets are shared."""
    from tree_sitter import QueryCursor  # noqa: PLC0415

    cursor = QueryCursor(query)
    start = min(definition.start for definition in definitions)
    cursor.set_byte_range(start, max(definition.end for definition in definitions))
    captures = cursor.captures(syntax.root)
    named_matches = (match for match in syntax.matches["definitions"] if "name" in match)
    captures["self.name"] = [find_name_nodes(match, unwrap)[-1] for match in named_matches]
    names = {name.encode() for part in definitions for name in part.name.split(".")[-2:]}
    source = syntax.source
    roles: dict[int, frozenset[str]] = {}
    for capture, nodes in captures.items():
        if capture.startswith("self."):
            nodes = [node for node in nodes if source[node.start_byte : node.end_byte] in names]
        for node in () if capture.startswith("_") else nodes:
            roles[node.id] = _add_role(roles.get(node.id, NO_ROLES), capture)
    return roles


@cache
def _add_role(roles: frozenset[str], role: str) -> frozenset[str]:
    roles |= {role}
    return roles - {"ignore", "unwrap"} if "keep" in roles else roles


@cache
def _get_role_argument(roles: frozenset[str], prefix: str) -> str:
    """Return what follows `prefix` in a role, such as `NAME` in `as.NAME`, or an empty string."""
    return max((role[len(prefix) :] for role in roles if role.startswith(prefix)), default="")


def _find_self_references(tokens: list[str], definition: Definition) -> list[int]:
    """Return the indexes of the `tokens` that name `definition` itself or the type that owns it."""
    *owners, name = definition.name.split(".")
    name_tokens = [(index, token) for index, token in enumerate(tokens) if type(token) is NameToken]
    uses = [(index, token.roles) for index, token in name_tokens if token == name]
    indexes = [index for index, roles in uses if "self.name" in roles][:1]
    if not any("self.shadow" in roles for index, roles in uses if index not in indexes):
        role = "self.method" if definition.kind == "method" else "self.function"
        indexes += [index for index, roles in uses if role in roles]
    owner_uses = ((index, token.roles) for index, token in name_tokens if token in owners[-1:])
    return indexes + [index for index, roles in owner_uses if "self.owner" in roles]


def _find_subtrees(node: Node, start: int) -> list[Node]:
    """Return the largest subtrees of `node` that begin at or after the offset `start`."""
    if node.start_byte >= start:
        return [node]
    children = (child for child in node.children if child.end_byte > start)
    return [subtree for child in children for subtree in _find_subtrees(child, start)]


def _parse_string_literal(text: str) -> tuple[str, str] | None:
    """Return the prefix and content of the literal `text`, with its quotes unescaped."""
    match = STRING_PATTERN.fullmatch(text)
    return (match[1], ESCAPE_PATTERN.sub(r"\1\2", match[3])) if match else None
