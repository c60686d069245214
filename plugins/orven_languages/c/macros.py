"""Masking of the macros that the grammar would parse as types and names.

A macro cannot be expanded without its header file. But a declaration has one type and one name, so
any other word before its body or `;` is a macro.

In this module `code` is the source with comments, literals and directives masked. A `Word` is a
match of `WORD_PATTERN` in it: a qualified name, with any parenthesized arguments.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from orven_core import blank
from orven_languages import preprocessor
from orven_languages.preprocessor import DIRECTIVE_PATTERN, FILLER

Word = re.Match[bytes]

ARGUMENTS = rb"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\))*+\)"
ANGLE_BRACKETS = rb"<(?:[^<>;]|<(?:[^<>;]|<(?:[^<>;]|<(?:[^<>;]|<[^<>;]*+>)*+>)*+>)*+>)*+>"
NAME = rb"~?[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+(?:\s*+" + ANGLE_BRACKETS + rb")?"
ACCESS_LABEL = rb"\b(?:public|protected|private|signals|Q_SIGNALS)(?: \w+)?\s*:(?!:)"
WORD_PATTERN = re.compile(
    rb'(?:[\s*&"]|\[\[[^\]]*+\]\])*+(?P<all>(?P<name>(?:::)?%b(?:\s*+::\s*+%b)*+)' % (NAME, NAME)
    + rb"(?P<arguments>\s*+(?!\(\s*[*&^])%b)?)" % ARGUMENTS
)
MACRO_NAME_PATTERN = re.compile(rb"_*[A-Z][A-Z0-9_]+|__\w+|_[A-Z]\w+|[A-Z]\w*_[A-Z][A-Z0-9_]+")
MACRO_STATEMENTS_PATTERN = re.compile(
    rb"[;{},:]\s*+((?:[A-Z][A-Z0-9_]++%b[ \t\r\f]*+\n\s*+)+)(?=[\w}])" % ARGUMENTS
)
CALLING_CONVENTION_PATTERN = re.compile(rb"\(\s*+([A-Z_]\w++)\s*+(?=\*\s*\w+\s*\)\s*\()")
# The grammar fails on macros and expressions among template parameters, which define no symbol.
TEMPLATE_PARAMETERS_PATTERN = re.compile(rb"\btemplate\s*+(%b)" % ANGLE_BRACKETS)
EMPTY_DEFAULT_PATTERN = re.compile(rb"=\s*+(\{\})\s*+[,)]")
EMPTY_DEFINE_PATTERN = re.compile(rb"\s*\w+(\([^)]*\))?[\s\\]*")
DELIMITER_PATTERN = re.compile(rb"[;{}]|" + ACCESS_LABEL)
UNSPLICED_LINE_END_PATTERN = re.compile(rb"[^\\\r\n](?=\r?\n)")
BLANK_LINE_PATTERN = re.compile(rb"\n[ \t\r]*\n")
BRACE_PATTERN = re.compile(rb"[{}]")
LEADING_KEYWORD_PATTERN = re.compile(rb"(?:template|using|namespace|static_assert|return)\b")
QUALIFIERS = frozenset(
    b"""const consteval constexpr constinit explicit extern final friend inline mutable noexcept
    override register restrict static thread_local throw typedef typename virtual volatile
    alignas _Atomic _Noreturn _Thread_local""".split()
)
BASIC_TYPES = frozenset(b"auto bool char double float int long short signed unsigned void".split())
TAG_KEYWORDS = (b"class", b"struct", b"union", b"enum", b"namespace")


class Mask(NamedTuple):
    """A byte range to blank, and the text to write at its start."""

    start: int
    end: int
    replacement: bytes = b""


def mask_macros(source: bytes) -> bytes:
    """Return `source` in a form that the grammar can parse, with the same offsets and lines."""
    output, code = bytearray(source), bytearray(preprocessor.mask_comments_and_literals(source))
    if source.startswith(BOM_UTF8):
        code[:3] = FILLER * 3
    for start, end in _remove_overlaps(preprocessor.find_skipped_ranges(bytes(code))):
        output[start:end] = blank(source[start:end])
        code[start:end] = output[start:end].replace(b" ", FILLER)
    code_with_directives = bytes(code)
    for directive in DIRECTIVE_PATTERN.finditer(code_with_directives):
        start, end = directive.span("all")
        code[start:end] = FILLER * (end - start)
        if directive["keyword"] == b"define":
            output[start:end] = _normalize_define(source[start:end], directive)
    for match in EMPTY_DEFAULT_PATTERN.finditer(bytes(code)):
        output[match.start(1) : match.end(1)] = code[match.start(1) : match.end(1)] = b"0 "
    for start, end, replacement in _iter_masks(bytes(code), code_with_directives):
        output[start:end] = blank(source[start:end])
        output[start : start + len(replacement)] = replacement
    return bytes(output)


def _remove_overlaps(ranges: Iterator[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Yield sorted, disjoint ranges that cover the same bytes as `ranges`."""
    previous_end = 0
    for start, end in sorted(ranges):
        if end > previous_end:
            yield max(start, previous_end), end
            previous_end = end


def _normalize_define(text: bytes, directive: re.Match[bytes]) -> bytes:
    """Return the `#define` in `text`, rewritten to avoid two faults of the grammars.

    They end a macro's value at a comment, and take the next line for the value of an empty macro.
    """
    length = len(directive["all"].rstrip(b" \t\r\n\\" + FILLER))
    define = UNSPLICED_LINE_END_PATTERN.sub(rb"\\", text[:length].replace(b"/", b" "))
    trailer = text[length:]
    if not EMPTY_DEFINE_PATTERN.fullmatch(directive["operands"]):
        return define + _to_block_comment(trailer)
    return define + blank(trailer).replace(b" ", b"_", 1) if define.endswith(b")") else blank(text)


def _to_block_comment(text: bytes) -> bytes:
    """Return the comments in `text` as one `/* */`, since `//` would parse as the macro's value."""
    start, end = text.find(b"/"), len(text.rstrip())
    if start < 0 or end - start < len(b"/**/") or b"\n" in text[end - 2 : end] + text[: start + 2]:
        return blank(text)
    return blank(text[:start]) + b"/*" + blank(text[start + 2 : end - 2]) + b"*/" + text[end:]


def _iter_masks(code: bytes, code_with_directives: bytes) -> Iterator[Mask]:
    """Yield masks for declaration heads, and for directives and macros in bodies."""
    start = 0
    while delimiter := DELIMITER_PATTERN.search(code, start):
        end = delimiter.start()
        words = _scan_words(code, start, end)
        # Before a blank line there is a macro without `;`, or incomplete code.
        gaps = (BLANK_LINE_PATTERN.search(code, word.start(), word.start("all")) for word in words)
        head_index = max((index for index, gap in enumerate(gaps) if gap), default=0)
        yield from map(_mask_word, words[:head_index])
        words = words[head_index:]
        yield from _mask_head(code, words, delimiter[0], end)
        for match in CALLING_CONVENTION_PATTERN.finditer(code, start, end):
            yield Mask(*match.span(1))
        for match in TEMPLATE_PARAMETERS_PATTERN.finditer(code, start, end):
            yield Mask(match.start(1) + 1, match.end() - 1)
        start = delimiter.end()
        if delimiter[0] == b"{" and not _is_scope_head(code, words, end):
            body_start, start = end, _find_block_end(code, start)
            for match in DIRECTIVE_PATTERN.finditer(code_with_directives, body_start, start):
                yield Mask(*match.span())
            for match in MACRO_STATEMENTS_PATTERN.finditer(code, body_start, start):
                yield Mask(*match.span(1))
    yield from map(_mask_word, _scan_words(code, start, len(code), only_macros=True))


def _scan_words(code: bytes, start: int, end: int, only_macros: bool = False) -> list[Word]:
    """Return the words from `start` to the first `=`, `:`, `,` or `[`, or to `end`."""
    words = []
    while (word := WORD_PATTERN.match(code, start, end)) and (not only_macros or _is_macro(word)):
        words.append(word)
        start = word.end()
    return words


def _is_scope_head(code: bytes, words: list[Word], end: int) -> bool:
    """Return whether the block that `words` open at the offset `end` contains declarations."""
    names = [word["name"] for word in words]
    if not words or b"enum" in names or b"=" in code[words[-1].end() : end]:
        return False
    if names[-1] == b"extern":
        return True
    return any(name in TAG_KEYWORDS for name in names) and not words[-1]["arguments"]


def _find_block_end(code: bytes, start: int) -> int:
    """Return the offset after the `}` that closes the block whose content begins at `start`."""
    depth = 1
    for brace in BRACE_PATTERN.finditer(code, start):
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            return brace.end()
    return len(code)


def _mask_head(code: bytes, words: list[Word], delimiter: bytes, end: int) -> Iterator[Mask]:
    """Yield masks for the macros among `words`, which precede `delimiter` at the offset `end`."""
    keywords = [i for i, word in enumerate(words) if LEADING_KEYWORD_PATTERN.match(word["name"])]
    if keywords:
        yield from map(_mask_word, filter(_is_macro, words[: keywords[-1]]))
        if not words[keywords[-1]]["name"].startswith(b"template"):
            return
        words = words[keywords[-1] + 1 :]
    has_type = all(word["name"] != b"explicit" for word in words)
    words = [word for word in words if word["name"] not in QUALIFIERS]
    tags = [i for i, word in enumerate(words) if word["name"] in TAG_KEYWORDS]
    if delimiter not in (b";", b"{"):
        yield from map(_mask_word, filter(_is_macro, words))
    elif tags and delimiter == b"{" and not words[-1]["arguments"]:
        type_name = ([word for word in words[tags[-1] + 1 :] if not _is_macro(word)] or words)[-1]
        yield from (_mask_word(word) for word in words if _is_macro(word) and word != type_name)
    elif words and all(word["arguments"] and _is_macro(word) for word in words):
        yield from _mask_macro_calls(code, words, delimiter, end)
    elif len(words := [word for word in words if word["name"] not in TAG_KEYWORDS]) > 1:
        yield from _mask_declaration(code, words, has_type)


def _mask_macro_calls(code: bytes, calls: list[Word], delimiter: bytes, end: int) -> Iterator[Mask]:
    """Yield masks for a head of only macro calls. The last may expand to a function's head."""
    yield from map(_mask_word, calls[:-1])
    last_call = calls[-1]
    if delimiter == b"{" and not code[last_call.end() : end].strip():
        start, end = code.index(b"(", last_call.start("arguments")) + 1, last_call.end() - 1
        if arguments := code[start:end].lstrip():
            yield Mask(end - len(arguments), end, b"_")


def _mask_declaration(code: bytes, words: list[Word], has_type: bool) -> Iterator[Mask]:
    """Yield masks that leave the declared name and, if `has_type`, one type before it."""
    name_index = _find_name_index(words)
    yield from map(_mask_word, filter(_is_macro, words[name_index + 1 :]))
    specifiers = words[:name_index]
    is_destructor = b"~" in words[name_index]["name"]
    type_words = _guess_type_words(specifiers) if has_type and not is_destructor else []
    yield from (_mask_word(word) for word in specifiers if word not in type_words)
    macro_calls = (word for word in type_words if word["arguments"] and _is_macro(word))
    yield from (Mask(*word.span("all"), b"_") for word in macro_calls)
    type_index = start_index = words.index(type_words[0]) if type_words else name_index
    while start_index and _is_attached(code, words[start_index - 1], words[start_index]):
        start_index -= 1
    if start_index == type_index:
        return
    # The definition must start at its first macro, so replace that with a token that parses.
    if len(words[start_index]["name"]) >= len(b"const"):
        yield Mask(*words[start_index].span("all"), b"const")
    elif type_words:
        yield Mask(words[start_index].start("all"), type_words[-1].end(), b"_")


def _guess_type_words(words: list[Word]) -> list[Word]:
    """Return the likely type: a final run such as `unsigned int`, or the last non-macro word."""
    non_macros = [word for word in words if not _is_macro(word)]
    basic_types = list(takewhile(lambda word: word["name"] in BASIC_TYPES, reversed(non_macros)))
    non_calls = [word for word in words if not word["arguments"]]
    return basic_types[::-1] or (non_macros or non_calls or words)[-1:]


def _is_attached(code: bytes, word: Word, next_word: Word) -> bool:
    """Return whether `word` is on the line of `next_word`, or is a macro on the line above."""
    return code.count(b"\n", word.end(), next_word.start("all")) <= _is_macro(word)


def _find_name_index(words: list[Word]) -> int:
    """Return the index of the word that is most likely the declared name."""
    non_macros = [i for i, word in enumerate(words) if not _is_macro(word)]
    for index in non_macros:
        name = words[index]["name"]
        if (words[index]["arguments"] and name != b"decltype") or name.endswith(b"operator"):
            return index
    if non_macros and non_macros[-1] > 0:
        name = words[non_macros[-1]]["name"]
        if name[:1].islower() and name not in BASIC_TYPES and not name.endswith(b"_t"):
            return non_macros[-1]
    candidates = range(non_macros[-1] + 1 if non_macros else 1, len(words))
    return next((index for index in candidates if words[index]["arguments"]), len(words) - 1)


def _is_macro(word: Word) -> bool:
    name = word["name"]
    if name.startswith(b"__") and not name.endswith(b"__") and word["arguments"]:
        return name == b"__declspec"
    return bool(MACRO_NAME_PATTERN.fullmatch(name))


def _mask_word(word: Word) -> Mask:
    return Mask(*word.span("all"))
