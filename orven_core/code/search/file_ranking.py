"""Ranking files from the index, without reading them."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache, partial
from operator import itemgetter
from typing import NamedTuple

from orven_core.code.index import postings
from orven_core.code.index.postings import (
    COMPOUND_PREFIX,
    DIRECTORIES_FIELD,
    NAMES_FIELD,
    TEXT_FIELD,
    TITLE_FIELD,
)
from orven_core.code.index.unparsed_files import get_extension
from orven_core.code.roles import ROLE_WEIGHTS
from orven_core.code.search.bm25 import compute_length_norms
from orven_core.code.search.query import (
    MIN_PREFIX_LENGTH,
    QueryWord,
    SearchQuery,
    compute_idf_weights,
)
from orven_core.code.unread_files import SOURCE_EXTENSIONS
from orven_core.common.database import Database

TEXT_WEIGHT, NAMES_WEIGHT, TITLE_WEIGHT, DIRECTORY_WEIGHT = 8.0, 1.5, 6.0, 4.0
"""The most that a match in each field adds. docs/search.md says how they were tuned."""
DEFINITION_BONUS = 1.5
SIZE_WEIGHT, DEPTH_WEIGHT, ROLE_WEIGHT = 0.5, 1.0, 1.3
"""The coefficients of the natural logarithms in a file's prior, the score without any match."""
SMALL_FILE_WORDS = 100
ROLE_EXPONENT = 0.25
"""The score of a file's matches is multiplied by its role's weight to this power."""
BM25_TEXT_K1, BM25_NAMES_K1 = 4.0, 1.2

Frequencies = dict[str, dict[int, float]]
"""The frequency of a word, by field and file id."""


class FileRanking(NamedTuple):
    scores: dict[str, float]
    """By path, for the files that match the query."""
    word_weights: list[float]
    defining_paths: set[str]
    """The files that may define a symbol with the name that the query gives."""
    complete_paths: set[str]
    """The files whose text has all of the query's words."""


class Corpus:
    """The searchable files of one generation of the index. No language parses `document_paths`."""

    def __init__(self, database: Database, document_paths: Container[str]) -> None:
        self._database = database
        self._paths: dict[int, str] = {}
        self._roles_and_priors: dict[int, tuple[str, float]] = {}
        self._document_ids: set[int] = set()
        """Excluded from the statistics, so that documents do not change the order of code."""
        text_lengths, names_lengths = {}, {}
        sql = "SELECT id, path, role, length, names FROM files JOIN documents ON file = id"
        for file_id, path, role, text_length, names_length in database.execute(sql).fetchall():
            self._paths[file_id] = path
            if path in document_paths:
                self._document_ids.add(file_id)
                if role == "source" and get_extension(path) not in SOURCE_EXTENSIONS:
                    role = "document"
            self._roles_and_priors[file_id] = role, _compute_prior(path, text_length)
            text_lengths[file_id], names_lengths[file_id] = text_length, names_length
        self._ids_by_path = {path: file_id for file_id, path in self._paths.items()}
        compute_norms = partial(compute_length_norms, excluded_keys=self._document_ids)
        self._bm25_fields = (
            (TEXT_FIELD, TEXT_WEIGHT, BM25_TEXT_K1, compute_norms(text_lengths)),
            (NAMES_FIELD, NAMES_WEIGHT, BM25_NAMES_K1, compute_norms(names_lengths)),
        )

    def rank_files(self, query: SearchQuery, extra_paths: Iterable[str]) -> FileRanking:
        """Score the files that match `query`, and `extra_paths` whether they match or not."""
        frequencies = list(map(self._load_frequencies, query.words))
        ids_by_word = [set[int]().union(*fields.values()) for fields in frequencies]
        counts = [len(ids - self._document_ids) or min(1, len(ids)) for ids in ids_by_word]
        weights = compute_idf_weights(counts, len(self._paths) - len(self._document_ids))
        scores = self._score_words(query, frequencies, weights)
        find_by_key = partial(postings.find_files_with_key, self._database.connection)
        # The last part of a qualified name may be defined in many files, so all words must occur.
        field_keys = [postings.FIELD_KEY_PREFIX + key for key in query.name_keys if query.is_name]
        defining_ids = set[int]().union(*map(find_by_key, [*query.name_keys, *field_keys]))
        defining_ids = defining_ids.intersection(*ids_by_word) | find_by_key(query.key)
        for file_id in defining_ids or self._find_partial_names(query):
            scores[file_id] += DEFINITION_BONUS
        for file_ids in map(find_by_key, sorted(query.identifier_keys - query.name_keys)):
            for file_id in file_ids:
                scores[file_id] += DEFINITION_BONUS / math.sqrt(len(file_ids))
        extra_ids = {self._ids_by_path[path] for path in self._ids_by_path.keys() & extra_paths}
        totals, role_adjustments = {}, _compute_role_adjustments(query)
        # A file that another process has just indexed is skipped until the next call.
        for file_id in (scores.keys() | extra_ids) & self._paths.keys():
            role, prior = self._roles_and_priors[file_id]
            factor, offset = role_adjustments[role]
            totals[self._paths[file_id]] = scores[file_id] * factor + prior + offset
        defining_paths = {self._paths[file_id] for file_id in defining_ids & self._paths.keys()}
        complete_ids = set(self._paths).intersection(*(item[TEXT_FIELD] for item in frequencies))
        complete_paths = set(map(self._paths.__getitem__, complete_ids))
        return FileRanking(totals, weights, defining_paths, complete_paths)

    def _load_frequencies(self, word: QueryWord) -> Frequencies:
        """Return the frequencies of `word`, taking in each file the form that scores highest."""
        matches = []
        for form in (word.term, COMPOUND_PREFIX + word.term, *word.compounds, *word.abbreviations):
            longer = form == word.term and word.allows_prefix_match
            for posting in postings.load_postings(
                self._database.connection, form, as_prefix=longer
            ):
                if posting.field != TEXT_FIELD or form not in word.abbreviations:
                    matches.append((posting.frequency * word.get_strength(posting.term), posting))
        fields: Frequencies = {
            field: {} for field in (TEXT_FIELD, NAMES_FIELD, TITLE_FIELD, DIRECTORIES_FIELD)
        }
        for frequency, posting in sorted(matches, key=itemgetter(0)):
            fields[posting.field].update(dict.fromkeys(posting.file_ids, frequency))
        return fields

    def _score_words(
        self, query: SearchQuery, frequencies: list[Frequencies], weights: list[float]
    ) -> defaultdict[int, float]:
        """Return the scores by file id, from the `frequencies` and `weights` of the query words."""
        scores: defaultdict[int, float] = defaultdict(float)
        for fields, weight in zip(frequencies, weights, strict=True):
            for field, boost, k1, norms in self._bm25_fields:
                for file_id, count in fields[field].items():
                    scores[file_id] += boost * weight * count / (count + k1 * norms.get(file_id, 1))
            for file_id in fields[DIRECTORIES_FIELD].keys() - fields[TITLE_FIELD].keys():
                scores[file_id] += (
                    DIRECTORY_WEIGHT * weight * min(1, fields[DIRECTORIES_FIELD][file_id])
                )
        score_title = cache(lambda title: query.score_name(title, weights))
        title_ids = {file_id for fields in frequencies for file_id in fields[TITLE_FIELD]}
        for file_id in title_ids & self._paths.keys():
            title = postings.get_file_title(self._paths[file_id])
            scores[file_id] += TITLE_WEIGHT * score_title(title)
        return scores

    def _find_partial_names(self, query: SearchQuery) -> set[int]:
        """Return the files with a symbol name that starts with `query`, or else contains it."""
        if not query.is_name or len(query.key.encode()) < MIN_PREFIX_LENGTH:
            return set()
        find_ids = partial(postings.find_files_with_key_part, self._database.connection, query.key)
        return find_ids(as_substring=False) or find_ids(as_substring=True)


def _compute_prior(path: str, word_count: int) -> float:
    """Return the query-independent score: a large file near the root is more often relevant."""
    size_score = SIZE_WEIGHT * math.log(SMALL_FILE_WORDS + word_count)
    return size_score - DEPTH_WEIGHT * math.log(1 + path.count("/"))


def _compute_role_adjustments(query: SearchQuery) -> dict[str, tuple[float, float]]:
    """Return the factor and the offset that each role applies to a file's score.

    A test repeats the names of the code that it tests, so its matches must not count in full.
    """
    requested_roles = {word.removesuffix("s") for word in query.raw_words}
    return {
        role: (1, ROLE_WEIGHT / 2 * math.log(weight))
        if role in requested_roles
        else (weight**ROLE_EXPONENT, ROLE_WEIGHT * math.log(weight))
        for role, weight in ROLE_WEIGHTS.items()
    }
