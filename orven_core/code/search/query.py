"""A parsed search query, and how well a term or a name matches it."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from operator import mul
from os.path import commonprefix
from typing import NamedTuple

from orven_core.code.index import tokenizer
from orven_core.code.search.bm25 import compute_idf
from orven_core.code.symbols import get_short_name

MAX_QUERY_LENGTH = 2000
MAX_WORDS = 32
MAX_COMPOUNDS = 4
MIN_PREFIX_LENGTH = 3
MAX_ABBREVIATION_LENGTH = 6
ABBREVIATION_STRENGTH = 0.5
PREFIX_STRENGTH = 0.3
NO_MATCH, FOLDED_MATCH, EXACT_MATCH = range(3)
"""The results of `SearchQuery.match_name`. A folded match ignores case and underscores."""
STOP_WORDS = frozenset(
    tokenizer.split_words(
        "a about an and are as at be been between by can could did do does during for from has"
        " have how i in into is it its like of on onto or our should so such than that the their"
        " them there these they this those through to using via was we were what when where"
        " whether which who why will with within would"
    )
)
QUOTED_PATTERN = re.compile(r"""(?s)(["'`])(?:(?!\1).)+\1""")
WORD_PATTERN = re.compile(r"\w+")


class QueryWord(NamedTuple):
    """One word of a query, with the index terms that match it."""

    term: str
    compounds: tuple[str, ...]
    """The word joined with an adjacent one: `threadpool` for `thread`."""
    abbreviations: tuple[str, ...]
    """Prefixes of the word: `auth` for `authentication`."""
    root: str
    """The common prefix of the word's inflections."""
    min_prefix: str
    """The substring that every text contains if it has the word in any form."""

    @property
    def allows_prefix_match(self) -> bool:
        return len(self.term.encode()) >= MIN_PREFIX_LENGTH

    def get_strength(self, term: str) -> float:
        """Return how strongly `term` matches this word, from 0 to 1."""
        if term == self.term or term in self.compounds:
            return 1
        if term in self.abbreviations:
            return ABBREVIATION_STRENGTH
        return PREFIX_STRENGTH if term.startswith(self.term) and self.allows_prefix_match else 0


class SearchQuery:
    """A search query. There is no query syntax, so any `text` is valid."""

    def __init__(self, text: str) -> None:
        self.text = text[:MAX_QUERY_LENGTH].encode(errors="replace").decode().strip()
        self.is_quoted = bool(QUOTED_PATTERN.fullmatch(self.text))
        self.key = tokenizer.make_name_key(self.text)
        self.is_name = len(self.text.split()) == 1
        self._identifiers: list[str] = WORD_PATTERN.findall(self.text)
        self.names = {self.text, *(self._identifiers[-1:] if self.is_name else ())}
        """The short names of the symbols that the query may denote."""
        self.name_keys = set(map(tokenizer.make_name_key, self.names))
        code_identifiers = filter(is_code_identifier, self._identifiers[:MAX_WORDS])
        self.identifier_keys = set(map(tokenizer.make_name_key, code_identifiers))
        """The keys of the identifiers that a sentence mentions."""
        self.raw_words = tokenizer.split_words(self.text)
        keywords = [word for word in self.raw_words if word not in STOP_WORDS] or self.raw_words
        distinct_words = list({tokenizer.stem_word(word): word for word in keywords}.values())
        self.words = [_expand_word(word, self.raw_words) for word in distinct_words[:MAX_WORDS]]
        self._term_matches: dict[str, list[tuple[int, float]]] = {}
        forms = ((word.term, *word.compounds, *word.abbreviations) for word in self.words)
        self._prefixes = tuple(chain.from_iterable(forms))

    def match_text(self, text: str, *, require_all: bool) -> bool:
        """Return whether `text` has any of `words`, or with `require_all` each of them."""
        folded_text = tokenizer.fold_text(text)
        matches = (word.root in folded_text for word in self.words)
        return self.text in text or bool(self.words and (all if require_all else any)(matches))

    def match_term(self, term: str) -> list[tuple[int, float]]:
        """Return the index of each of `words` that `term` matches, with the strength."""
        if not term.startswith(self._prefixes):
            return []
        if term not in self._term_matches:
            strengths = enumerate(word.get_strength(term) for word in self.words)
            self._term_matches[term] = [(index, value) for index, value in strengths if value]
        return self._term_matches[term]

    def score_name(self, name: str, weights: Sequence[float]) -> float:
        """Return a score from 0 to 1, which is 1 if `name` has all of `words` and no other.

        `weights` has the weight of each of `words`.
        """
        name_terms = tokenizer.extract_terms(name)
        name_coverage, query_coverage = [0.0] * len(name_terms), [0.0] * len(weights)
        for width, terms in ((1, name_terms), (2, tokenizer.find_compound_words(name))):
            for start, term in enumerate(terms):
                for word_index, strength in self.match_term(term):
                    query_coverage[word_index] = max(query_coverage[word_index], strength)
                    for term_index in range(start, start + width):
                        name_coverage[term_index] = max(name_coverage[term_index], strength)
        precision = sum(name_coverage) / max(1, len(name_coverage))
        return precision * math.sqrt(sum_weighted(query_coverage, weights))

    def match_name(self, path: str, name: str) -> int:
        """Return how exactly the query, possibly qualified, names the symbol `name` in `path`."""
        short_name = get_short_name(name)
        key = tokenizer.make_name_key(short_name)
        if self.is_name and key != self.key:
            qualifiers = set(map(tokenizer.fold_text, self._identifiers[:-1]))
            owners = tokenizer.fold_text(f"{path} {name.removesuffix(short_name)}")
            if key not in self.name_keys or qualifiers.difference(WORD_PATTERN.findall(owners)):
                return NO_MATCH
        elif short_name not in self.names and not (self.is_name and key):
            return NO_MATCH
        return EXACT_MATCH if short_name in self.names else FOLDED_MATCH


def compute_idf_weights(document_counts: Sequence[int], total_count: int) -> list[float]:
    """Return weights that sum to 1, for words that occur in `document_counts` of all documents."""
    total_count = max([total_count, *document_counts])
    weights = [count and math.sqrt(compute_idf(count, total_count)) for count in document_counts]
    weight_sum = sum(weights) or 1
    return [weight / weight_sum for weight in weights]


def sum_weighted(values: Iterable[float], weights: Iterable[float]) -> float:
    return sum(map(mul, weights, values), 0.0)


def is_code_identifier(identifier: str) -> bool:
    return identifier[0].isupper() or len(tokenizer.split_words(identifier)) > 1


def _expand_word(word: str, query_words: list[str]) -> QueryWord:
    term = tokenizer.stem_word(word)
    joined_pairs = ("".join(pair) for pair in pairwise(query_words) if word in pair)
    compounds = tuple(sorted(set(map(tokenizer.stem_word, joined_pairs)))[:MAX_COMPOUNDS])
    lengths = range(MIN_PREFIX_LENGTH, min(len(word), MAX_ABBREVIATION_LENGTH + 1))
    prefixes = {word[:length] for length in lengths if word.isalpha()} - STOP_WORDS - {term}
    root = commonprefix([word, term]) or word  # noqa: RUF071
    root = root.removesuffix("i") if len(root) > MIN_PREFIX_LENGTH else root
    min_prefix = min(root, *prefixes, word, key=len)
    return QueryWord(term, compounds, tuple(sorted(prefixes)), root, min_prefix)
