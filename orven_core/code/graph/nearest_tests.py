"""Ranking of the tests that depend on a symbol, by how likely they are to be about it."""

import math
import posixpath
from collections import Counter
from collections.abc import Sequence

from orven_core.api.symbols import Symbol
from orven_core.code.graph.edges import RESOLVED, TraversedEdge
from orven_core.code.graph.traversal import MAX_LIKELY_CANDIDATES
from orven_core.code.index.tokenizer import extract_terms

MAX_NAMING_DEPTH = 3
"""The names of dependents up to this depth say what a symbol is used for."""


def rank_tests(
    symbol: Symbol, tests: Sequence[TraversedEdge], dependents: Sequence[TraversedEdge]
) -> list[TraversedEdge]:
    """Return `tests` with those that refer to `symbol` first, then those that are named after it.

    Depth alone is too coarse: in a library, most tests reach a helper through the same entry point.
    So a test also scores for each word that it shares with the names of the nearest `dependents`.
    """
    weights = dict.fromkeys(_extract_words(symbol.selector, symbol.path), 1.0)
    near = [item for item in dependents if item.depth <= MAX_NAMING_DEPTH]
    counts = Counter(item.depth for item in near)
    for edge, depth, _ in near:
        for word in _extract_words(edge.source, edge.path):
            weights[word] = weights.get(word, 0) + 1 / depth / counts[depth]
    words = [_extract_words(edge.caller, edge.path) for edge, _, _ in tests]
    frequencies = Counter(word for test_words in words for word in test_words)

    def get_sort_key(entry: tuple[TraversedEdge, set[str]]) -> tuple[bool, float, bool, int]:
        (edge, depth, _), test_words = entry
        is_direct = depth == 1 and edge.candidate_count <= MAX_LIKELY_CANDIDATES
        score = sum(
            weights[word] * math.log((len(tests) + 1) / frequencies[word])
            for word in sorted(test_words & weights.keys())
        )
        return not is_direct, -score, edge.basis != RESOLVED, depth

    return [test for test, _ in sorted(zip(tests, words, strict=True), key=get_sort_key)]


def _extract_words(selector: str, path: str) -> set[str]:
    """Return the stemmed words of the name in `selector`, and of the stem of its file `path`."""
    stem = posixpath.basename(path).partition(".")[0]
    return {*extract_terms(stem), *extract_terms(selector[len(path) + 1 :])}
