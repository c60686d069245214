"""Sketches: short values from which the similarity of two texts can be estimated.

The features of a text are hashed into bins, and each bin stores one byte of its minimum hash. The
fraction of equal bins estimates the fraction of shared features (one-permutation MinHash).
"""

import re
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

CODE_BIN_COUNT, PROSE_BIN_COUNT = 96, 24
WORD_PATTERN = re.compile(r"\w+")
SUBWORD_PATTERN = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+")
SUBWORD_OR_PUNCTUATION_PATTERN = re.compile(rf"{SUBWORD_PATTERN.pattern}|[^\w\s]")


def split_subwords(text: str) -> list[str]:
    """Split `parseURL_v2` into `parse`, `url`, `v` and `2`, so that it resembles `parse_url`."""
    return [subword.lower() for subword in SUBWORD_PATTERN.findall(text)]


def compute_code_sketch(text: str) -> str:
    """Return a sketch of the subwords of `text` and of its bigrams, which reflect their order."""
    tokens = SUBWORD_OR_PUNCTUATION_PATTERN.findall(text)
    bigrams = map(" ".join, set(pairwise(tokens)))
    return _compute_sketch([*filter(str.isalnum, set(tokens)), *bigrams], CODE_BIN_COUNT)


def compute_prose_sketch(text: str) -> str:
    return _compute_sketch(set(split_subwords(text)), PROSE_BIN_COUNT) if text else ""


def estimate_similarity(left_sketch: str, right_sketch: str) -> float:
    """Return a value from 0, for no shared feature, to 1."""
    (left, size), (right, right_size) = _decode_sketch(left_sketch), _decode_sketch(right_sketch)
    empty_count = (left | right).to_bytes(max(size, right_size)).count(0)
    if size != right_size or empty_count == size:
        return 0
    return ((left ^ right).to_bytes(size).count(0) - empty_count) / (size - empty_count)


def _compute_sketch(features: Iterable[str], bin_count: int) -> str:
    bins = bytearray(bin_count)
    encoded_features = "\n".join(features).encode("utf-8", "surrogatepass").splitlines()
    for feature_hash in sorted(map(crc32, encoded_features), reverse=True):
        bins[feature_hash % bin_count] = feature_hash // bin_count % 255 + 1
    return b2a_base64(bins, newline=False).decode()


@lru_cache(maxsize=1 << 12)
def _decode_sketch(sketch: str) -> tuple[int, int]:
    """Return the bins of `sketch` as one integer, and their count."""
    bins = a2b_base64(sketch)
    return int.from_bytes(bins), len(bins)
