"""Markdown, whose symbols are sections.

It is parsed with markdown-it: the tree-sitter grammar aborts the process on deeply nested quotes.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from orven_core import Definition, Parse, TreeSitterLanguage

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

FRONT_MATTER_PATTERN = re.compile(r"(?m)(---|\+\+\+)[ \t]*\n(?!\s*\n)(?:.*\n)*?\1[ \t]*$")
CUSTOM_ID_PATTERN = re.compile(r"\{:? ?#[^{}]*\}\s*$")
COMMENT_PATTERN = re.compile(r"<!--(?:(?!-->).)*-->\s*", re.DOTALL)
SEPARATORS_TO_UNDERSCORES = str.maketrans(".#", "__")
TOKENS_PER_HEADING = 3  # heading_open, inline and heading_close.
MAX_TITLE_LENGTH = 200
MAX_DOC_LENGTH = 600


class Heading(NamedTuple):
    level: int
    title: str
    row: int
    body_row: int
    doc: str


class Markdown(TreeSitterLanguage):
    def parse(self, path: str, source: bytes) -> Parse:
        lines = source.splitlines(keepends=True)
        offsets = [0, *accumulate(map(len, lines))]
        headings = list(_iter_headings(_split_front_matter(source)[1]))
        sections = []
        for heading, name, end_row in _iter_sections(headings, len(lines)):
            while not lines[end_row - 1].strip():
                end_row -= 1
            end = offsets[end_row - 1] + len(lines[end_row - 1].rstrip())
            signature = f"{'#' * heading.level} {heading.title}"
            extent = offsets[heading.row], end, heading.row + 1, end_row
            body = min(offsets[heading.body_row], end)
            sections.append(Definition(name, "section", *extent, signature, heading.doc, body))
        return Parse(sections)

    def tokens(
        self, path: str, source: bytes, definitions: Sequence[Definition]
    ) -> list[list[str]]:
        """Return the rendered content as tokens, ignoring markers, wrapping and link style."""
        front_matter, text = _split_front_matter(source)
        blocks = _get_parser().parse(text)
        rows = list(accumulate((block.map[0] if block.map else 0 for block in blocks), max))
        token_lists = []
        for definition in definitions:
            if definition.name:
                start = bisect_left(rows, definition.line - 1) + TOKENS_PER_HEADING
                end = bisect_left(rows, definition.end_line)
                token_lists.append(list(_tokenize_content(blocks[start:end])))
            else:
                token_lists.append([*front_matter.splitlines(), *_tokenize_content(blocks)])
        return token_lists


def _iter_headings(text: str) -> Iterator[Heading]:
    """Yield the top-level headings of `text`. One in a quote or a list starts no section."""
    link_definitions: dict[str, object] = {}
    blocks = _get_parser(parse_inline=False).parse(text, link_definitions)

    def render_text(inline: Token) -> str:
        spans = _get_parser().parseInline(inline.content, link_definitions)[0].children or ()
        text_spans = (span for span in spans if span.type not in ("html_inline", "image"))
        fragments = (" " if "break" in span.type else span.content for span in text_spans)
        return " ".join("".join(fragments).split())

    for index, block in enumerate(blocks):
        if block.type == "heading_open" and block.level == 0 and block.map:
            title = CUSTOM_ID_PATTERN.sub("", render_text(blocks[index + 1]))[:MAX_TITLE_LENGTH]
            title = "".join(filter(str.isprintable, title)).strip()
            body = blocks[index + TOKENS_PER_HEADING : index + TOKENS_PER_HEADING + 2]
            doc = body[1].content if body and body[0].type == "paragraph_open" else ""
            doc = " ".join(doc[:MAX_DOC_LENGTH].split())
            yield Heading(int(block.tag[1]), title, block.map[0], block.map[1], doc)


@cache
def _get_parser(*, parse_inline: bool = True) -> MarkdownIt:
    from markdown_it import MarkdownIt  # noqa: PLC0415

    parser = MarkdownIt("js-default", {"html": True})
    return parser if parse_inline else parser.disable("inline")


def _split_front_matter(source: bytes) -> tuple[str, str]:
    """Return the front matter, and the text with the front matter replaced by blank lines."""
    text = b"\n".join(source.splitlines()).decode("utf-8-sig", "backslashreplace")
    front_matter = match[0] if (match := FRONT_MATTER_PATTERN.match(text)) else ""
    return front_matter, "\n" * front_matter.count("\n") + text[len(front_matter) :] + "\n"


def _iter_sections(headings: list[Heading], row_count: int) -> Iterator[tuple[Heading, str, int]]:
    """Yield each heading that has a title, its qualified name, and the row after its section."""
    names: list[str] = []
    end_rows = [row_count] * len(headings)
    ancestors: list[int] = []
    for index, heading in enumerate(headings):
        while ancestors and headings[ancestors[-1]].level >= heading.level:
            end_rows[ancestors.pop()] = heading.row
        parent_name = names[ancestors[-1]] if ancestors else ""
        names.append(".".join(filter(None, (parent_name, _escape_title(heading.title)))))
        ancestors.append(index)
    return (section for section in zip(headings, names, end_rows, strict=True) if section[0].title)


def _escape_title(title: str) -> str:
    """Return `title` as one component of a selector, in which `.` and `#` are separators."""
    return (title.rstrip(". ") or title).translate(SEPARATORS_TO_UNDERSCORES)


def _tokenize_content(tokens: Sequence[Token]) -> Iterator[str]:
    """Yield the words and tags of markdown-it's `tokens`, skipping HTML comments."""
    text = ""
    for token in tokens:
        if token.type in ("text", "softbreak"):
            text += token.content if token.type == "text" else " "
        elif not (token.type.startswith("html") and COMMENT_PATTERN.fullmatch(token.content)):
            yield from text.split()
            text = ""
            yield from _tokenize_element(token)
    yield from text.split()


def _tokenize_element(token: Token) -> Iterator[str]:
    """Yield the tag, attributes and content of a `token` that is not plain text."""
    if token.type != "inline":
        yield f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"
        yield from (f"{key}={value}" for key, value in token.attrs.items())
    if token.children is not None:
        yield from _tokenize_content(token.children)
    elif token.content:
        yield from (token.info.strip(), *map(str.rstrip, token.content.split("\n")))
