"""Finding a text regardless of its escaping, line wrapping and letter case."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

import regex
from ahocorasick_rs import AhoCorasick, BytesAhoCorasick

MIN_DISTINCTIVE_LENGTH = 12
"""A shorter text occurs by chance inside longer words, in names and in keys."""
MAX_ESCAPE_DEPTH = 4
MAX_ESCAPE_LENGTH = 64
CHUNK_LENGTH = 1 << 20
"""A longer text is searched in chunks, since normalizing it takes many times its size."""
WORD_END_PATTERN = re.compile(r"\s|\Z")
HEX_ESCAPE_PATTERN = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\U000[0-9a-fA-F]{5}")
WHITESPACE_ESCAPE_PATTERN = re.compile(r"\\[nrtf]")
BACKSLASHES_PATTERN = re.compile(r"\\\\+")
UNSPACED_SCRIPTS = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar")
"""No space marks the end of a word in these scripts, so a word may end at any character."""
UNSPACED_CLASS = "".join(rf"\p{{scx={script}}}" for script in UNSPACED_SCRIPTS)
WORD_CHARACTER = rf"(?![{UNSPACED_CLASS}])[\p{{L}}\p{{M}}\p{{N}}]"
INSIDE_WORD_PATTERN = regex.compile(rf"(?<={WORD_CHARACTER}){WORD_CHARACTER}")


class TextMatcher:
    """A search for `texts` anywhere, and for `phrases` as whole words.

    The `short_texts` count only as whole words in prose.
    """

    def __init__(
        self, texts: Iterable[str], short_texts: Iterable[str] = (), phrases: Iterable[str] = ()
    ) -> None:
        self._texts = _compile_forms(texts := set(texts))
        self._phrases = _compile_forms(phrases := set(phrases))
        self._words = _compile_forms(phrases.union(short_texts))
        texts |= phrases
        self._overlap = CHUNK_LENGTH // 16 + MAX_ESCAPE_LENGTH * max(map(len, texts), default=0)
        stored = {form for text in texts for form in (text, json.dumps(text)[1:-1])}
        self._bytes = BytesAhoCorasick([form.encode(errors="replace").lower() for form in stored])

    def matches_text(self, text: str) -> bool:
        """Return whether `text` contains one of `texts` or `phrases`."""
        return self._search_forms(text, self._phrases)

    def matches_prose(self, text: str) -> bool:
        """Return whether `text` contains one of `texts`, `phrases` or `short_texts`."""
        return self._search_forms(text, self._words)

    def matches_bytes(self, content: bytes) -> bool:
        """Search only for the forms that Orven itself stores, which is fast in a large file."""
        return bool(self._bytes.find_matches_as_indexes(content.lower()))

    def _search_forms(self, text: str, words: AhoCorasick | None) -> bool:
        return any(
            (self._texts and self._texts.find_matches_as_indexes(form))
            or (words and _contains_words(form, words))
            for form in self._iter_forms(text)
        )

    def _iter_forms(self, text: str) -> Iterator[str]:
        """Split `text` between words into overlapping chunks, and yield the forms of each."""
        start = 0
        while start < len(text):
            end = _find_word_end(text, start + CHUNK_LENGTH)
            yield from _get_forms(text[start : _find_word_end(text, end + self._overlap)])
            start = end


def extract_prose(record: Mapping[str, Any]) -> list[str]:
    """Return the free text of `record`.

    In a plugin's `data`, a single word is taken for a name or an id, unless its key is `text`.
    """
    data = record.get("data")
    values = [record.get(key) for key in ("statement", "summary", "text")]
    values.append(data.get("text") if isinstance(data, dict) else None)
    values += (text for text in iter_strings(data) if len(text.split()) > 1)
    return list(dict.fromkeys(iter_strings(values)))


def extract_labels(record: Mapping[str, Any]) -> list[str]:
    """Return the other strings that the author of `record` typed, which many records may share."""
    values = [record.get(key) for key in ("source", "conditions", "data")]
    return list(iter_strings([*values, *record.get("tests", ())]))


def iter_strings(value: object) -> Iterator[str]:
    """Yield every string in the JSON `value`, except the keys of objects."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iter_strings(item)


def normalize_text(text: str) -> str:
    """Return `text` case-folded, with single spaces between its words."""
    return " ".join(text.casefold().split())


def is_distinctive(text: str) -> bool:
    return len(normalize_text(text)) >= MIN_DISTINCTIVE_LENGTH


def _compile_forms(texts: Iterable[str]) -> AhoCorasick | None:
    forms = {form for text in texts for form in _get_forms(text)}
    return AhoCorasick(forms) if forms else None


def _contains_words(text: str, words: AhoCorasick) -> bool:
    """Return whether a match of `words` in `text` neither starts nor ends inside a word."""
    return any(
        not INSIDE_WORD_PATTERN.match(text, start) and not INSIDE_WORD_PATTERN.match(text, end)
        for _, start, end in words.find_matches_as_indexes(text, overlapping=True)
    )


def _find_word_end(text: str, index: int) -> int:
    return next(WORD_END_PATTERN.finditer(text, index)).start()


def _get_forms(text: str) -> set[str]:
    """Return `text` normalized: as it is, and without each layer of escapes.

    The escapes are those of JSON, HTML, Markdown and URLs.
    """
    forms = {text}
    for _ in range(MAX_ESCAPE_DEPTH):
        unescaped = unquote(html.unescape(_decode_backslashes(text) if "\\" in text else text))
        if unescaped == text:
            break
        forms.add(text := unescaped)
    return {normalize_text(form).encode(errors="replace").decode() for form in forms} - {""}


def _decode_backslashes(text: str) -> str:
    text = HEX_ESCAPE_PATTERN.sub(_decode_hex_escapes, BACKSLASHES_PATTERN.sub(r"\\", text))
    return WHITESPACE_ESCAPE_PATTERN.sub(" ", text).replace("\\", "")


def _decode_hex_escapes(match: re.Match[str]) -> str:
    if match[0].startswith("\\U"):
        return chr(int(match[0].removeprefix("\\U"), 16))
    code_units = (digits.zfill(4) for digits in re.findall("[0-9a-fA-F]+", match[0]))
    return bytes.fromhex("".join(code_units)).decode("utf-16-be", "replace")
