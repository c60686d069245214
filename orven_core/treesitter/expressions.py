"""Conversion of syntax nodes to the expressions that `Reference` and `Binding` hold."""

import re
from collections.abc import Mapping
from typing import Any

from orven_core.treesitter.syntax import Node

MAX_CHAIN_DEPTH = 12
CHAIN_PATTERN = re.compile(r"[\w$@#]+(?:(?:\.|::|->|\\|[?&]\.)[\w$#]+)*[?!]?")
HYPHENATED_PATTERN = re.compile(r"\w[\w-]*(?:::[\w-]+)*")
MEMBER_OPERATOR_PATTERN = re.compile(r"::|->|\\|[?&]\.")
TYPE_TOKEN_PATTERN = re.compile(r"(?:[^\W\d]|\$)[\w$]*(?:(?:\.|::|\\)[\w$]+)*|\[\]|=>|[][<>({,]")
LIFETIME_PATTERN = re.compile(r"'\w+(?![\w.\['])")


class ExpressionReader:
    """Converts the nodes of one file, as configured by the `[references]` table.

    In an expression, `!` is a value of a built-in type and `?` is an unknown value.
    """

    def __init__(self, source: bytes, settings: Mapping[str, Any]) -> None:
        self._source = source
        self._member_fields: Mapping[str, list[str | int]] = settings.get("members", {})
        self._call_fields: Mapping[str, list[str | int]] = settings.get("calls", {})
        self._inner_fields: Mapping[str, str | int] = settings.get("through", {})
        """For a node that stands for one child, such as parentheses, the field of that child."""
        self._literal_types = frozenset(settings.get("literals", ()))
        self._type_unions = settings.get("type_unions", ())
        self._type_wrappers = (*settings.get("type_wrappers", ()), *self._type_unions)
        self._ignored_type_names = settings.get("type_noise", ())
        self._chain_cache: dict[bytes, str] = {}
        """The expressions that are only chains of names, by their source text."""

    def read_expression(self, node: Node | None, depth: int = 0) -> str:
        """Return the expression for `node`, such as `cart.items().first`."""
        if node is None or depth > MAX_CHAIN_DEPTH:
            return "?"
        node_type = node.type
        if node_type in self._literal_types:
            return "!"
        if node_type in self._call_fields:
            return self._read_member(node, self._call_fields[node_type], depth) + "()"
        if node_type in self._inner_fields:
            return self.read_expression(_get_child(node, self._inner_fields[node_type]), depth + 1)
        text = self._source[node.start_byte : node.end_byte]
        if chain := self._chain_cache.get(text):
            return chain
        chain = text.decode("utf-8", "replace").lstrip("\\:")
        if chain.replace(".", "_").isidentifier() and ".." not in chain:  # The fast path.
            self._chain_cache[text] = chain
            return chain
        is_atom = node.child_count < 2  # Otherwise a hyphen is a minus sign.
        if CHAIN_PATTERN.fullmatch(chain) or (is_atom and HYPHENATED_PATTERN.fullmatch(chain)):
            self._chain_cache[text] = chain = MEMBER_OPERATOR_PATTERN.sub(".", chain)
            return chain
        fields = self._member_fields.get(node_type)
        return "?" if fields is None else self._read_member(node, fields, depth)

    def read_type(self, node: Node) -> str:
        """Return the expression for an instance of the type annotation `node`.

        Type arguments are dropped, except that a wrapper type is replaced by its first argument
        and a union by all of them.
        """
        text = self._source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        alternatives: list[str] = []
        last_name = ""
        wrappers: list[str] = []  # For each open bracket, its wrapper type; "" skips the content.
        for token in TYPE_TOKEN_PATTERN.findall(LIFETIME_PATTERN.sub("", text)):
            if token in ("[", "<"):
                wrappers.append(last_name if last_name in self._type_wrappers else "")
            elif token in ("]", ">"):
                del wrappers[-1:]
            elif token == ",":
                if wrappers and wrappers[-1] not in self._type_unions:
                    wrappers[-1] = ""
            elif not all(wrappers):
                continue
            elif token in ("(", "{", "=>", "[]"):
                return "!" if token == "[]" else "?"
            else:
                name = MEMBER_OPERATOR_PATTERN.sub(".", token)
                last_name = name.rpartition(".")[2]
                if not (last_name in self._type_wrappers or last_name in self._ignored_type_names):
                    alternatives.append(name + "()")
        return "|".join(alternatives) or "?"

    def _read_member(self, node: Node, fields: list[str | int], depth: int) -> str:
        """Return `receiver.name` from the children in `fields`. The receiver may be absent."""
        name = self.read_expression(_get_child(node, fields[-1]), depth + 1)
        receiver = len(fields) > 1 and _get_child(node, fields[0])
        return f"{self.read_expression(receiver, depth + 1)}.{name}" if receiver else name


def _get_child(node: Node, field: str | int) -> Node | None:
    """Return a child by field name, or by index among the named children that are not extras."""
    if isinstance(field, str):
        return node.child_by_field_name(field)
    children = [child for child in node.named_children if not child.is_extra]
    return children[field] if -len(children) <= field < len(children) else None
