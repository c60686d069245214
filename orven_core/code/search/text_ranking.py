"""Ranking short texts that must not be stored in the index."""

import heapq
from collections.abc import Sequence

from orven_core.code.index.tokenizer import count_terms, fold_text
from orven_core.code.search.query import (
    ABBREVIATION_STRENGTH,
    SearchQuery,
    compute_idf_weights,
    sum_weighted,
)

SHORTLIST_SIZE = 500
UNVERIFIED_STRENGTH = 0.25
TYPICAL_TERM_COUNT = 30
MAX_LENGTH_PENALTY = 0.1


def score_texts(query_text: str, texts: Sequence[str]) -> list[float]:
    """Return the fraction of the query that each of `texts` contains, from 0 to nearly 1.

    Substring tests select a shortlist, which is scored term by term. The others get a low estimate.
    """
    query, numbered_texts = SearchQuery(query_text), list(enumerate(map(fold_text, texts)))
    # For each word, maps the index of each text with `min_prefix` to whether it also has `root`.
    hits_by_word = [
        {index: word.root in text for index, text in numbered_texts if word.min_prefix in text}
        for word in query.words
    ]
    weights = compute_idf_weights([max(1, sum(hits.values())) for hits in hits_by_word], len(texts))
    estimates, scores = [0.0] * len(texts), [0.0] * len(texts)
    for weight, hits in zip(weights, hits_by_word, strict=True):
        for index, has_root in hits.items():
            estimates[index] += weight if has_root else weight * ABBREVIATION_STRENGTH
            scores[index] += weight * UNVERIFIED_STRENGTH * has_root
    indexes = set[int]().union(*map(list, hits_by_word))
    for index in heapq.nlargest(SHORTLIST_SIZE, indexes, key=estimates.__getitem__):
        scores[index] = _score_text(query, weights, texts[index])
    return scores


def _score_text(query: SearchQuery, weights: list[float], text: str) -> float:
    terms, coverage = count_terms(text.encode(errors="replace")), [0.0] * len(weights)
    for term in terms:
        for word_index, strength in query.match_term(term):
            coverage[word_index] = max(coverage[word_index], strength)
    relative_length = len(terms) / (len(terms) + TYPICAL_TERM_COUNT)
    return sum_weighted(coverage, weights) * (1 - MAX_LENGTH_PENALTY * relative_length)
