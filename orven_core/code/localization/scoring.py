"""BM25, and the weighted sum of signals. A signal maps candidates to values from 0 to about 1."""

from collections import defaultdict
from collections.abc import Mapping

from orven_core.code.search.bm25 import K, compute_idf

Postings = Mapping[str, Mapping[K, int]]
"""By term, its number of occurrences in each document that has it."""

BM25_K1 = 1.2


def score_bm25(
    postings: Postings[K], norms: Mapping[K, float], query: Mapping[str, float], k1: float = BM25_K1
) -> dict[K, float]:
    """Return the scores of the documents for the weighted terms of `query`. The best is 1."""
    scores: dict[K, float] = defaultdict(float)
    for term, weight in query.items():
        counts = postings.get(term, {})
        term_weight = weight * compute_idf(len(counts), len(norms))
        for key, count in counts.items():
            scores[key] += term_weight * count / (count + k1 * norms[key])
    return scale_to_unit(scores)


def scale_to_unit(scores: Mapping[K, float]) -> dict[K, float]:
    maximum = max(scores.values(), default=0) or 1
    return {key: score / maximum for key, score in scores.items()}


def sum_signals(
    signals: Mapping[str, Mapping[K, float]], weights: Mapping[str, float]
) -> dict[K, float]:
    totals: dict[K, float] = defaultdict(float)
    for name, weight in weights.items():
        for key, value in signals[name].items():
            totals[key] += weight * value
    return totals
