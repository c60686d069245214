"""Fingerprint tokens for C and C++, from a lexer instead of the syntax tree.

The tree omits macros and some `#if` branches, and is approximate around them. The lexical tokens
omit nothing, and formatting has no meaning beyond them.
"""

import re
from codecs import BOM_UTF8
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from itertools import groupby

from orven_core import Definition
from orven_languages.preprocessor import COMMENT, LITERAL

# `>>` is two tokens, since a formatter may join or separate the brackets that close templates.
TOKEN_PATTERN = re.compile(
    rb"(?P<skipped>%b|[ \t\f\v\r]+|\\[ \t]*(?:\n|\Z))" % COMMENT
    + rb"|(?P<literal>(?:u8|[uUL])?(?:%b))" % LITERAL
    + rb"|(?P<sortable>#[ \t]*include[ \t]*[<\"][^>\"\n]*[>\"]|using\s+[\w:]+(?:\s+[\w:]+)*\s*;)"
    + rb"|\.?\d(?:[eEpP][+-]|'?\w|\.)*|[\w$\x80-\xff]+"
    + rb"|\.\.\.|->|::|##|\+\+|--|<<=?|&&|\|\||[-+*/%&|^<=!]=|.",
    re.DOTALL,
)
LINE_SPLICE_PATTERN = re.compile(rb"\\\r?\n")
# A numeric escape that the first character of the next string would extend: "\x1" "2".
EXTENDED_ESCAPE_PATTERN = re.compile(rb'\\(?:x[0-9a-fA-F]*|[0-7]{1,2})"[0-9a-fA-F]$')
NAME_PLACEHOLDER = "\x1a"
SORTABLE_PREFIXES = ("#include", "using ")

NameMarker = Callable[[str, int], str]


def tokenize_definition(source: bytes, definition: Definition, mark_name: NameMarker) -> list[str]:
    """Return the tokens of `definition`, with each run of `#include` and `using` lines sorted."""
    text = source[definition.start : definition.end].removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    lexemes = (raw.decode("utf-8", "surrogateescape") for raw in _merge_tokens(_scan_text(text)))
    tokens: list[str] = []
    for is_sortable, group in groupby(lexemes, lambda token: token.startswith(SORTABLE_PREFIXES)):
        tokens += (sorted if is_sortable else list)(group)
    return _mask_name(_mark_variables(tokens, source, definition, mark_name), definition)


def _mark_variables(
    tokens: list[str], source: bytes, definition: Definition, mark_name: NameMarker
) -> list[str]:
    """Return `tokens` with each name replaced by the result of `mark_name` for its offset."""
    names: defaultdict[str, deque[str]] = defaultdict(deque)
    previous = b""
    for match in TOKEN_PATTERN.finditer(source, definition.start, definition.end):
        if not match.lastgroup:
            if (name := match[0].decode("utf-8", "surrogateescape")).isidentifier():
                is_member = previous in (b".", b"->", b"::")
                names[name].append(name if is_member else mark_name(name, match.start()))
            previous = previous if match[0] == b"\n" else match[0]
    return [names[token].popleft() if names.get(token) else token for token in tokens]


def _scan_text(text: bytes) -> Iterator[bytes]:
    """Yield the tokens of `text`.

    Whitespace is dropped, except for the newline that ends a directive and the space that tells
    `#define F (x)` from `#define F(x)`.
    """
    in_directive, previous_tokens = False, [b"", b"", b""]
    for match in TOKEN_PATTERN.finditer(text):
        token = match[0]
        if match["skipped"] or (token == b"\n" and not in_directive):
            continue
        if match["sortable"]:
            token = re.sub(rb"\s+", b" " if token.startswith(b"using") else b"", token)
            token = token.replace(b" ;", b";").replace(b" ::", b"::").replace(b":: ", b"::")
        elif match["literal"] and b'R"' not in token[:4]:
            token = LINE_SPLICE_PATTERN.sub(b"", token)
        elif token == b"(" and previous_tokens[:2] == [b"#", b"define"]:
            token = b" (" if text[match.start() - 1] in b" \t\n/" else token
        in_directive = token == b"#" or (in_directive and token != b"\n")
        previous_tokens = [*previous_tokens[1:], token]
        yield token


def _merge_tokens(tokens: Iterator[bytes]) -> list[bytes]:
    """Return `tokens` with adjacent strings joined, and no trailing comma or final newline."""
    merged = [b""]
    for token in tokens:
        previous = merged[-1]
        prefix = token[: token.find(b'"') + 1]
        is_string = prefix in (b'"', b'L"', b'u"', b'U"', b'u8"')
        junction = previous[-40:] + token[len(prefix) :][:1]
        are_adjacent_strings = is_string and previous.startswith(prefix)
        if are_adjacent_strings and not EXTENDED_ESCAPE_PATTERN.search(junction):
            merged[-1] = previous[:-1] + token[len(prefix) :]
        elif token == b"}" and previous == b",":
            merged[-1] = token
        else:
            merged.append(token)
    return merged[1:-1] if merged[-1] == b"\n" else merged[1:]


def _mask_name(tokens: list[str], definition: Definition) -> list[str]:
    """Replace the declared name of `definition` and its self-references with a placeholder."""
    name = definition.name.rpartition(".")[2]
    indexes = [index for index, token in enumerate(tokens) if token == name]
    if definition.kind in ("function", "method", "declaration"):
        indexes = [index for index in indexes if tokens[index + 1 : index + 2] == ["("]] or indexes
    for index in indexes:
        if index == indexes[0] or tokens[index - 1] not in (".", "->", "::"):
            tokens[index] = NAME_PLACEHOLDER
    owner = definition.name.split(".")[-2:-1]
    if owner and indexes and tokens[indexes[0] - 2 : indexes[0]] == [*owner, "::"]:
        tokens[indexes[0] - 2] = NAME_PLACEHOLDER
    return tokens
