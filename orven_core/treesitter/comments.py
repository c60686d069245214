"""Comment lookup, and extraction of a definition's doc comment."""

import re
from codecs import BOM_UTF8
from typing import NamedTuple

from orven_core.treesitter.syntax import Node, Syntax

MAX_DOC_LENGTH = 600
MAX_COMMENT_COUNT = 300
MAX_SCAN_BYTES = 2000
"""Bounds the cost of reading a signature or doc comment in a long definition or line."""
COMMENT_MARKER_PATTERN = re.compile(
    r"^[ \t]*(?:/\*+[!<]?(?!/)|//+[!<]?|#+|\*+(?!/)|--+)|(?<!\*)\*+/\s*$|(?<![-=*])[-=*]{4,}",
    re.MULTILINE,
)
CODE_LINE_PATTERN = re.compile(rb"[ \t]*[\w)\]}]")


class DocComment(NamedTuple):
    start: int
    """The offset of its first comment, or that of the definition if there is none."""
    text: str
    """Without the comment markers."""


def is_comment(node: Node) -> bool:
    return "comment" in node.type


def extract_doc_comment(syntax: Syntax, start: int) -> DocComment:
    """Return the whole-line comments directly above the offset `start`."""
    source = syntax.source
    texts: list[str] = []
    while len(texts) < MAX_COMMENT_COUNT and (comment := find_comment_before(syntax, start)):
        end = comment.start_byte + len(source[comment.start_byte : comment.end_byte].rstrip())
        text = syntax.text(comment)
        if source.count(b"\n", end, start) > 1 or text.startswith(("#!", "//!")):
            break
        texts.append(text[:MAX_SCAN_BYTES])
        start = comment.start_byte
    return DocComment(start, COMMENT_MARKER_PATTERN.sub("", "\n".join(reversed(texts))))


def find_comment_before(syntax: Syntax, offset: int) -> Node | None:
    """Return the comment that directly precedes `offset`, unless it follows code on its line.

    The lookup is by position, because grammars attach such a comment to many kinds of node.
    """
    source = syntax.source
    end = skip_whitespace_backward(source, offset)
    line_start = source.rfind(b"\n", max(0, end - MAX_SCAN_BYTES), end) + 1
    is_code_line = line_start and CODE_LINE_PATTERN.match(source, line_start, end)
    if not end or (is_code_line and source[end - 1] not in b"/#>"):
        return None  # The text rules out most cases, and is much faster to check than the tree.
    node = syntax.root.named_descendant_for_byte_range(end - 1, end)
    if node is None or not is_comment(node):
        return None
    while not node.is_extra and (parent := node.parent) and is_comment(parent):
        node = parent
    code_end = skip_whitespace_backward(source, node.start_byte)
    starts_file = source[:4][:code_end] in (b"", BOM_UTF8)
    return node if starts_file or b"\n" in source[code_end : node.start_byte] else None


def skip_whitespace_backward(source: bytes, offset: int) -> int:
    """Return the start of the whitespace that ends at `offset`."""
    while offset and source[offset - 1] in b" \t\r\n":
        offset -= 1
    return offset


def normalize_doc(text: str, markup_pattern: str | None) -> str:
    """Return `text` as one truncated line, without the matches of `markup_pattern`."""
    text = text[:MAX_SCAN_BYTES]
    text = re.sub(markup_pattern, "", text) if markup_pattern else text
    return " ".join(text.split())[:MAX_DOC_LENGTH]
