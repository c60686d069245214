"""The hooks of fingerprint.scm, which normalize formatter changes that captures cannot express."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from orven_core import Definition, TreeSitterLanguage, get_children, nested, source_text

if TYPE_CHECKING:
    from tree_sitter import Node

STRING_START_PATTERN = re.compile(rb"""(\w*)("{3}|'{3}|["'`])""")
BYTE_ESCAPES = r"""[\n\\'"abfnrtv]|[0-3][0-7]{2}|[0-7]{1,2}(?![0-7])|x[0-9a-fA-F]{2}"""
BYTES_ESCAPE_PATTERN = re.compile(rf"\\(?:{BYTE_ESCAPES})")
STR_ESCAPE_PATTERN = re.compile(rf"\\(?:{BYTE_ESCAPES}|u\w{{4}}|U\w{{8}}|N\{{[\w -]+\}})")
DOCSTRING_PREFIXES = ("", "r", "u", "ur")
DOCSTRING_OWNER_TYPES = ("class_definition", "function_definition")
STAR_TOKEN = "unpack *"
HIGHER_PRECEDENCE_TYPES = ("attribute", "binary_operator", "call", "subscript")
"""The expressions that bind more tightly than `*`."""
HIGHER_PRECEDENCE_TOKENS = {nested(node_type, ())[0] for node_type in HIGHER_PRECEDENCE_TYPES}


class PythonTokens(TreeSitterLanguage):
    def tokens(
        self, path: str, source: bytes, definitions: Sequence[Definition]
    ) -> list[list[str]]:
        token_lists = super().tokens(path, source, definitions)
        return [_hoist_stars(tokens) if STAR_TOKEN in tokens else tokens for tokens in token_lists]

    def tokenize_star(self, node: Node) -> Iterable[str]:
        return [STAR_TOKEN]

    def tokenize_tuple(self, node: Node) -> Iterable[str | Node]:
        """Return the same tokens for a tuple with or without parentheses."""
        items = get_children(node)
        is_group = len(items) == 1 and not any(child.type == "," for child in node.children)
        if is_group or (items and _is_entire_with_clause(node)):
            return items
        return nested("tuple", items)

    def tokenize_bare_tuple(self, node: Node) -> Iterable[str | Node]:
        """Return the tokens of `node`, with its comma-separated children grouped as a tuple."""
        children = [child for child in node.children if not child.is_extra]
        commas = [index for index, child in enumerate(children) if child.type == ","]
        start, end = commas[0] - 1, commas[-1] + 1
        if end < len(children) and children[end].is_named and children[end].type != "if_clause":
            end += 1
        items = [*children[:start], *nested("tuple", children[start:end]), *children[end:]]
        return items if node.type == "type_parameter" else nested(node.type, items)

    def tokenize_union(self, node: Node) -> Iterable[str | Node]:
        """Return `A | B | C` in an annotation as left-associative, as it is in an expression."""
        operands, stack = [], [node]
        while stack:
            node = stack.pop()
            if node.type == "type" or any(child.type == "|" for child in node.children):
                stack += reversed(get_children(node))
            else:
                operands.append(node)
        tokens: list[str | Node] = [operands[0]]
        for operand in operands[1:]:
            tokens = nested("binary_operator", [*tokens, "|", operand])
        return tokens

    def tokenize_number(self, node: Node) -> Iterable[str]:
        text = source_text(node.text).lower().replace("_", "")
        if node.type == "float":
            return [repr(float(text.rstrip("j"))) + "j" * text.endswith("j")]
        return [text]

    def tokenize_string(self, node: Node) -> Iterable[str | Node]:
        """Return the value of a string, independent of quotes, escapes and concatenation."""
        if node.has_error:
            return [source_text(node.text)]
        literals = get_children(node) if node.type == "concatenated_string" else [node]
        parts = [part for literal in literals for part in _split_literal(literal) if part != ""]
        parent = node.parent
        is_statement = parent is not None and parent.type in ("block", "module")
        prefix, _ = _parse_string_start(literals[0].text or b"")
        may_be_docstring = is_statement and prefix in DOCSTRING_PREFIXES
        if may_be_docstring and all(isinstance(part, str) for part in parts):
            # Black indents any string that starts a block as if it were a docstring.
            return [] if _is_docstring(node) else nested("prose", "".join(map(str, parts)).split())
        tokens: list[str | Node] = []
        for is_text, group in groupby(parts, lambda part: isinstance(part, str)):
            items = list(group)
            tokens += ['"' + "".join(map(str, items))] if is_text else items
        return nested(prefix.strip("fru") + "string", tokens)


def _hoist_stars(tokens: list[str]) -> list[str]:
    """Move each `*` before its whole operand: the grammar sometimes parses `*a.b` as `(*a).b`."""
    for index in [index for index, token in enumerate(tokens) if token == STAR_TOKEN]:
        while index and tokens[index - 1] in HIGHER_PRECEDENCE_TOKENS:
            index -= 1
            tokens[index : index + 2] = STAR_TOKEN, tokens[index]
    return tokens


def _is_entire_with_clause(node: Node) -> bool:
    """Return whether `node` is as in `with (a,):`, which enters `a` but is parsed as a tuple."""
    clause = node.parent and node.parent.parent
    return clause is not None and clause.type == "with_clause" and clause.range == node.range


def _is_docstring(node: Node) -> bool:
    previous = node.prev_named_sibling
    while previous and previous.is_extra:
        previous = previous.prev_named_sibling
    owner = node.parent and node.parent.parent
    return previous is None and (owner is None or owner.type in DOCSTRING_OWNER_TYPES)


def _parse_string_start(literal: bytes) -> tuple[str, int]:
    """Return the lowercase prefix of `literal`, and the length of its opening quote."""
    match = STRING_START_PATTERN.match(literal)
    return (match[1].decode().lower(), len(match[2])) if match else ("", 0)


def _split_literal(node: Node) -> Iterator[str | Node]:
    """Yield the decoded text and the replacement fields of the string literal `node`, in order."""
    literal, offset = node.text or b"", node.start_byte
    prefix, quote_length = _parse_string_start(literal)
    position = len(prefix) + quote_length
    for field in node.named_children:
        if field.type == "interpolation":
            start, end = field.start_byte - offset, field.end_byte - offset
            yield _decode_content(literal[position:start], prefix)
            if any(child.type == "=" for child in field.children):
                yield source_text(literal[start:end])  # `{x = }` prints its source text.
            yield field
            position = end
    yield _decode_content(literal[position : len(literal) - quote_length], prefix)


def _decode_content(content: bytes, prefix: str) -> str:
    """Return the value of `content` in a literal with the string `prefix`."""
    text = source_text(content)
    if "f" in prefix or "t" in prefix:
        text = text.replace("{{", "{").replace("}}", "}")
    if "r" in prefix:
        return text
    return (BYTES_ESCAPE_PATTERN if "b" in prefix else STR_ESCAPE_PATTERN).sub(_decode_escape, text)


def _decode_escape(escape: re.Match[str]) -> str:
    return codecs.decode(escape[0].encode(), "unicode_escape", "backslashreplace")
