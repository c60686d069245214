"""Splitting text into words, and scoring texts against a query."""

import pytest

from orven_core.code.index.tokenizer import split_words
from orven_core.code.search.text_ranking import score_texts

TEXTS = ["Refunds are retried.", "Nothing here.", "retry_count is small", "auth comes first"]


def test_relevance_grows_with_matched_share_of_query():
    two_word_score, no_word_score, one_word_score, _ = score_texts(
        "how is a refund retried?", TEXTS
    )
    assert 1 > two_word_score > one_word_score > no_word_score == 0


def test_relevance_matches_abbreviation():
    assert score_texts("authentication", TEXTS)[3] > 0


def test_relevance_ranks_best_text_among_many_partial_matches():
    scores = score_texts("refund retry", ["Retry it."] * 2000 + TEXTS)
    assert scores[2000] == max(scores)
    assert min(scores[:2000]) > scores[2001] == 0


def test_relevance_is_zero_for_query_without_words():
    assert score_texts("?", TEXTS) == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("parseHTTPHeader_v2", "parse http header v 2"),
        ("listURLs MAX_SIZE", "list urls max size"),
        ("ÉtatCivil * naïve", "état civil naïve"),
        ("注文を", "注文 文を を"),
    ],
)
def test_tokenizer_splits_identifiers_into_lowercase_words(text, expected):
    assert split_words(text) == expected.split()
