"""Extraction of a definition's signature. Comments and decorators are *trivia*, and left out."""

import re
from collections.abc import Collection, Iterator

from orven_core.treesitter.comments import MAX_SCAN_BYTES, is_comment
from orven_core.treesitter.syntax import Node

MAX_SIGNATURE_LENGTH = 240
TRIVIA_HINT_PATTERN = re.compile(rb"[@#]|\[(?:[A-Z]|\w+:)|/[*/]|\(\*|--")
"""Text without a match has no trivia, so its nodes need not be visited."""


def extract_signature(source: bytes, node: Node, body_start: int, attached: Collection[str]) -> str:
    """Return the text of `node` before `body_start` (0 if it has no body) on one line.

    `attached` lists the node types that count as decorators.
    """
    start, header_end = node.start_byte, body_start or node.end_byte
    if header_end - start > MAX_SCAN_BYTES:  # The decorators alone may exceed the limit.
        children = (child for child in node.children if not _is_trivia(child, attached))
        start = next(children, node).start_byte
    header = source[start : min(header_end, start + MAX_SCAN_BYTES)].rstrip()
    if TRIVIA_HINT_PATTERN.search(header):
        end, pieces = start + len(header), []
        for trivia in _iter_trivia(source, node, end, attached):
            pieces.append(source[start : trivia.start_byte])
            start = max(start, trivia.end_byte)
        end = end if start < end else min(header_end, start + MAX_SCAN_BYTES)
        header = b" ".join([*pieces, source[start:end]])
    header = header.replace(b"\\\r\n", b" ").replace(b"\\\n", b" ")
    text = " ".join(header.decode("utf-8", "replace").split())
    text = text.replace("( ", "(").replace(" ,", ",").replace(", )", ")").replace(" )", ")")
    text = text.rstrip(" :;{=\\")
    return text if len(text) <= MAX_SIGNATURE_LENGTH else text[: MAX_SIGNATURE_LENGTH - 1] + "…"


def _iter_trivia(source: bytes, node: Node, end: int, attached: Collection[str]) -> Iterator[Node]:
    """Yield the trivia in `node` that start before `end`, in source order."""
    cursor = node.walk()
    while (node := cursor.node or node).start_byte < end:
        if _is_trivia(node, attached):
            yield node
        elif (
            TRIVIA_HINT_PATTERN.search(source, node.start_byte, min(end, node.end_byte))
            and cursor.goto_first_child()
        ):
            continue
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return


def _is_trivia(node: Node, attached: Collection[str]) -> bool:
    return node.type in attached or node.type == "decorator" or is_comment(node)
