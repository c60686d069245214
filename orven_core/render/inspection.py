"""The result of `orven plugins inspect` as text."""

import json
from collections.abc import Iterator
from itertools import groupby

from orven_core.operations.inspection import Capture, Inspection, TreeNode
from orven_core.render.text import to_single_line
from orven_core.treesitter.tokens import NODE_END, NODE_START, SELF_NAME

MAX_TEXT_LENGTH = 50
TOKEN_MARKERS = str.maketrans({NODE_START: "(", NODE_END: ")", SELF_NAME: "<self>"})


def format_inspection(result: Inspection, section_name: str | None = None) -> str:
    """Return the section `section_name` of `result`, or all sections."""
    sections = {
        "tree": map(_format_node, result.tree),
        "captures": _iter_match_lines(result.captures),
        "definitions": (
            f"{part.line}-{part.end_line}: {part.kind} {part.name}" for part in result.definitions
        ),
        "references": _iter_reference_lines(result),
        "facts": (
            f"{fact.line}: {fact.kind} {fact.name!r} target={fact.target!r} owner={fact.owner!r}"
            for fact in result.facts
        ),
        "tokens": (
            f"{name}: {' '.join(map(_format_token, tokens))}" for name, tokens in result.tokens
        ),
    }
    frameworks = ", ".join(result.frameworks) or "none"
    lines = [f"{result.path}: language {result.language}; frameworks: {frameworks}"]
    lines += (f"error: {error}" for error in result.errors)
    for name, section in sections.items():
        if section_name in (name, None):
            lines += ["", f"{name}:", *(f"  {line}" for line in section)]
    return "\n".join(lines)


def _format_node(node: TreeNode) -> str:
    """Return `node` as a query would name it, with its line and the text of a leaf."""
    field = f"{node.field}: " if node.field else ""
    name = f"({node.type})" if node.is_named else json.dumps(node.type)
    text = f" {_quote_text(node.text)}" if node.is_named and node.text else ""
    return f"{node.line:>4} {'  ' * node.depth}{field}{name}{text}"


def _iter_match_lines(captures: list[Capture]) -> Iterator[str]:
    for (query, _), group in groupby(captures, lambda capture: (capture.query, capture.match)):
        items = list(group)
        texts = ", ".join(f"@{item.name} {_quote_text(item.text)}" for item in items)
        yield f"{items[0].line}: {query}: {texts}"


def _iter_reference_lines(result: Inspection) -> Iterator[str]:
    for item in result.imports:
        yield f"{item.line}: import {item.module} name={item.name!r} alias={item.alias!r}"
    yield from (f"{item.line}: {item.kind} {item.target}" for item in result.references)
    yield from (f"binding {item.name} = {item.value}" for item in result.bindings)


def _format_token(token: str) -> str:
    is_marker = token.startswith((NODE_START, NODE_END, SELF_NAME))
    return token.translate(TOKEN_MARKERS) if is_marker else repr(str(token))


def _quote_text(text: str) -> str:
    return repr(to_single_line(text, MAX_TEXT_LENGTH))
