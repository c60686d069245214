"""Splitting of code and prose into words, and stemming of words into search terms."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import Stemmer

STEMMER_VERSION: str = Stemmer.version()
MAX_KEY_LENGTH = 256
# Lengths are bounded, since encoded data can be one very long word.
ASCII_WORD_PATTERN = re.compile(
    r"[A-Z]?[a-z]{1,64}|[A-Z]{2,64}s(?![a-z])|[A-Z]{1,64}(?![a-z])|[0-9]{1,64}"
)
CLASSIFIED_WORD_PATTERN = re.compile(rf"{ASCII_WORD_PATTERN.pattern}|\*+")
"""Matches a word in the output of `_classify_character`."""
PUNCTUATION_TO_SPACE = bytes(
    byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)
)

_stem_words: Callable[[list[str]], list[str]] = Stemmer.Stemmer("english", 0).stemWords


def split_words(text: str) -> list[str]:
    """Return the lowercase words of `text`, split at punctuation, digits and changes of case."""
    if text.isascii():
        return " ".join(ASCII_WORD_PATTERN.findall(text)).lower().split()
    text = unicodedata.normalize("NFKC", text)
    words = []
    for match in CLASSIFIED_WORD_PATTERN.finditer("".join(map(_classify_character, text))):
        word = text[match.start() : match.end()].casefold()
        # A script without case may have no spaces between words, so it is split into bigrams.
        words += [word[i : i + 2] for i in range(len(word))] if "*" in match[0] else [word]
    return words


def fold_text(text: str) -> str:
    """Return `text` normalized so that the words from `split_words` are substrings of it."""
    return unicodedata.normalize("NFKC", text).casefold()


def stem_word(word: str) -> str:
    return _stem_words([word])[0]


def make_name_key(name: str) -> str:
    """Return a key that is equal for `load_file`, `LoadFile` and `load-file`."""
    text = fold_text(name).replace("_", "")
    return (text if text.isalnum() else "".join(filter(str.isalnum, text)))[:MAX_KEY_LENGTH]


@lru_cache(1 << 14)
def find_compound_words(name: str) -> Sequence[str]:
    """Return the term for each pair of adjacent words in `name`, concatenated."""
    return tuple(_stem_words(list(map("".join, pairwise(split_words(name))))))


@lru_cache(1 << 16)
def extract_terms(name: str) -> Sequence[str]:
    return tuple(_stem_words(split_words(name)))


def count_terms(text: bytes) -> dict[str, int]:
    """Return the number of occurrences of each term in `text`."""
    # Every byte of a project passes through here, so the loop sees only distinct chunks.
    chunks = text.translate(PUNCTUATION_TO_SPACE).decode(errors="replace").split()
    counts: dict[str, int] = {}
    for chunk, chunk_count in Counter(chunks).items():
        for term in extract_terms(chunk):
            counts[term] = counts.get(term, 0) + chunk_count
    return counts


@lru_cache(1 << 13)
def _classify_character(character: str) -> str:
    """Return an ASCII character of the same class, or `*` for a letter that has no case."""
    if character.isascii():
        return character if character.isalnum() else " "
    category = unicodedata.category(character)
    default = "*" if category[0] in "LM" else " "
    return {"Lu": "A", "Lt": "A", "Ll": "a", "Nd": "0"}.get(category, default)
