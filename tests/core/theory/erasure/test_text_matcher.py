"""Searching for forgotten text."""

import pytest

from orven_core.theory.erasure import text_matcher


def test_matcher_searches_across_chunk_boundaries(monkeypatch):
    monkeypatch.setattr(text_matcher, "CHUNK_LENGTH", 32)
    matcher = text_matcher.TextMatcher(["the vault code is plum"], ["key"])
    for padding in range(70):
        assert matcher.matches_text("a " * padding + "The Vault\n code &#105;s plum" + " b" * 900)
        assert not matcher.matches_prose("a" * padding + " monkeys" * 300)


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("ann", "Ask Ann's manager.", True),
        ("ann", "ann_smith", True),
        ("ann", "the scanner", False),
        ("ann", "Anné", False),
        ("rene", "Rene\u0301e", False),
        ("anna schmidt", "Johanna Schmidt", False),
        ("@acme.org", "ann@acme.org", True),
        ("山田太郎", "顧客の山田太郎さんは", True),
        ("ann", "顧客のAnnさんは", True),
    ],
)
def test_phrase_matches_only_whole_words(phrase, text, expected):
    assert text_matcher.TextMatcher((), phrases=[phrase]).matches_text(text) is expected
