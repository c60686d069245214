"""The search pipeline: rank the files, then the symbols in the best of them."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from operator import attrgetter, itemgetter
from typing import NamedTuple

import attrs

from orven_core.api.queries import UnreadFile
from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.index.tokenizer import make_name_key
from orven_core.code.roles import ROLE_WEIGHTS
from orven_core.code.search.data_files import is_cheap_to_scan, iter_data_matches
from orven_core.code.search.file_ranking import Corpus, FileRanking
from orven_core.code.search.phrases import Phrase, find_best_line
from orven_core.code.search.query import EXACT_MATCH, FOLDED_MATCH, NO_MATCH, SearchQuery
from orven_core.code.search.symbol_ranking import (
    SECONDARY_KINDS,
    Passage,
    SymbolMatch,
    build_passages,
    rank_passages,
)
from orven_core.code.symbols import SourceFile, decode_text, get_short_name
from orven_core.common.cache import LastValueCache, PerFileCache

EXTRA_FILE_COUNT = 2
"""The files that are read beyond the limit, since a good symbol can raise a file's rank."""
SAME_FILE_PENALTY = 5.0
"""Subtracted for a file's second symbol, since one result is enough to find the file."""
HINT_WEIGHT = 8.0
"""The bonus for a hint of relevance 1. Relevance is squared, so a weak hint adds little."""
MAX_CACHED_CHARACTERS = 24_000_000
PASSAGE_OVERHEAD = 500
MAX_PHRASE_FILES = 150
"""The best files with all of the query's words that are read to find it as a phrase."""
PHRASE_TIER, DEFAULT_TIER, DATA_TIER = (0,), (1,), (2,)
"""The tiers of the symbols that a query names are negative."""

PathFilter = Callable[[str], object]


class Entry(NamedTuple):
    """A result, preceded by its sort key."""

    tier: tuple[float, ...]
    negated_score: float
    selector: str
    symbol: Symbol


class SearchResults(NamedTuple):
    results: list[Symbol]
    more: bool
    """Whether a higher limit would return more results."""
    incomplete: Sequence[UnreadFile] = ()
    """The files that were not fully read, and whose text matches the query."""


class Searcher:
    """Runs queries, and caches the corpus and the passages between them."""

    def __init__(self) -> None:
        self._corpus = LastValueCache[Corpus]()
        self._passages = PerFileCache(MAX_CACHED_CHARACTERS, _estimate_size)

    def search_symbols(
        self,
        codebase: Codebase,
        query: SearchQuery,
        is_in_scope: PathFilter,
        hints: Mapping[str, float],
        limit: int,
    ) -> SearchResults:
        """Return the best `limit` symbols for `query` in the files whose path `is_in_scope`.

        `hints` has, by selector, the relevance to `query` of a text about that symbol.
        """
        rows, documents = codebase.get_rows(), codebase.get_document_rows()

        def is_searched(path: str) -> object:
            return (path in rows or path in documents) and is_in_scope(path)

        bonuses, database = _compute_bonuses(hints, is_searched), codebase.index_tables.database
        corpus = self._corpus.get(codebase.index_generation, lambda: Corpus(database, documents))
        ranking = corpus.rank_files(query, bonuses.keys())
        estimates = {
            path: score + max(bonuses[path].values()) if path in bonuses else score
            for path, score in ranking.scores.items()
            if is_searched(path)
        }
        ranked_paths = sorted(estimates, key=lambda path: (-estimates[path], path))
        candidates = [path for path in ranked_paths if path in ranking.defining_paths]
        shortlist = set(islice(_iter_defining_paths(codebase, query, candidates), limit + 1))
        if len(shortlist) <= limit:
            shortlist.update(ranked_paths[: limit + EXTRA_FILE_COUNT])
        entries = [
            entry
            for file in filter(None, map(codebase.get_file, shortlist))
            for entry in self._rank_symbols(
                codebase, file, query, ranking, bonuses.get(file.path, {}), limit + 1
            )
        ]
        complete_paths = [path for path in ranked_paths if path in ranking.complete_paths]
        entries += _find_phrase(codebase, query, complete_paths, estimates, limit + 1)
        data_paths = list(filter(is_in_scope, codebase.list_data_paths()))
        is_found = bool(complete_paths or candidates) and not query.is_quoted
        if not is_found or is_cheap_to_scan(codebase, data_paths):
            entries += _search_data_files(codebase, query, data_paths, limit + 1)
        best_entries: dict[str, Symbol] = {}
        for entry in sorted(entries, key=lambda entry: entry[:-1]):
            best_entries.setdefault(entry.selector, entry.symbol)
        return SearchResults(list(best_entries.values())[:limit], more=len(best_entries) > limit)

    def _rank_symbols(
        self,
        codebase: Codebase,
        file: SourceFile,
        query: SearchQuery,
        ranking: FileRanking,
        bonuses: Mapping[str, float],
        limit: int,
    ) -> Iterator[Entry]:
        passages = self._get_passages(codebase, file)
        matches = rank_passages(file.path, passages, query, ranking.word_weights, bonuses, limit)
        # The file itself is a result if it has a hint, or if the match is outside its symbols.
        if "" in bonuses or (query.words and not matches):
            symbol = file.file_symbol
            if not file.language:
                text = decode_text(codebase.read_source(file.path)[1])
                symbol = _get_symbol_at(file, find_best_line(text, query)[0])
            matches.append(SymbolMatch(NO_MATCH, bonuses.get("", 0), symbol))
            matches.sort(key=lambda match: (-match.exactness, -match.score))
        for rank, (exactness, score, symbol) in enumerate(matches):
            total = ranking.scores[file.path] + score - SAME_FILE_PENALTY * math.sqrt(rank)
            tier = _get_tier(query, exactness, file.role, symbol.kind)
            yield Entry(tier, -total, symbol.selector, symbol)

    def _get_passages(self, codebase: Codebase, file: SourceFile) -> list[Passage]:
        return self._passages.get(
            file.path, file.content_id, lambda: build_passages(*codebase.read_source(file.path))
        )


def _find_phrase(
    codebase: Codebase,
    query: SearchQuery,
    paths: list[str],
    file_scores: Mapping[str, float],
    limit: int,
) -> Iterator[Entry]:
    """Yield the symbols that have `query` as a phrase, in the first `limit` such of `paths`."""
    if query.is_name:
        return
    phrase, files = Phrase(query), codebase.iter_text_files(paths[:MAX_PHRASE_FILES])
    matches = ((file.path, list(islice(phrase.iter_lines(file.data), limit))) for file in files)
    for path, lines in islice(filter(itemgetter(1), matches), limit):
        if file := codebase.get_file(path):
            for rank, line in enumerate(lines):
                symbol = _get_symbol_at(file, line)
                total = file_scores[path] - SAME_FILE_PENALTY * math.sqrt(rank)
                yield Entry(PHRASE_TIER, -total, symbol.selector, symbol)


def _search_data_files(
    codebase: Codebase, query: SearchQuery, paths: list[str], limit: int
) -> Iterator[Entry]:
    matches = iter_data_matches(codebase, query, paths)
    for match in heapq.nlargest(limit, matches, key=attrgetter("is_phrase")):
        if file := codebase.get_file(match.path):
            tier = PHRASE_TIER if match.is_phrase else DATA_TIER
            yield Entry(tier, math.inf, file.path, _get_symbol_at(file, match.line))


def _get_symbol_at(file: SourceFile, line: int) -> Symbol:
    """Return the innermost symbol that contains `line`, or else the file from that line on."""
    return file.find_any_symbol_at_line(line) or attrs.evolve(file.file_symbol, line=line)


def _estimate_size(passages: list[Passage]) -> int:
    return PASSAGE_OVERHEAD * (1 + len(passages)) + sum(len(passage.text) for passage in passages)


def _compute_bonuses(
    hints: Mapping[str, float], is_searched: PathFilter
) -> dict[str, dict[str, float]]:
    """Return the bonus of each of `hints` in a searched file, by path and qualified name."""
    bonuses: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for selector, relevance in hints.items():
        for path, name in Selector.iter_splits(selector):
            if is_searched(path):
                bonuses[path][name] = HINT_WEIGHT * relevance**2
    return bonuses


def _iter_defining_paths(codebase: Codebase, query: SearchQuery, paths: list[str]) -> Iterator[str]:
    """Yield the `paths` that define a symbol which `query` names, in the order of their tiers."""
    rows = codebase.get_rows()
    exact_paths = set[str]().union(*map(codebase.index_tables.find_files_defining, query.names))

    def estimate_tier(path: str) -> tuple[float, ...]:
        exactness = EXACT_MATCH if path in exact_paths else FOLDED_MATCH
        return _get_tier(query, exactness, rows[path].role)

    for file in filter(None, map(codebase.get_file, sorted(paths, key=estimate_tier))):
        if any(
            make_name_key(get_short_name(part.name)) in query.name_keys
            and query.match_name(file.path, part.name)
            for part in (*file.definitions, *file.minor_definitions)
        ):
            yield file.path


def _get_tier(query: SearchQuery, exactness: int, role: str, kind: str = "") -> tuple[float, ...]:
    """Return the sort key that precedes the score.

    Symbols that `query` names come first: source before tests, and `SECONDARY_KINDS` last.
    """
    if exactness == NO_MATCH:
        return DEFAULT_TIER
    # A lowercase query may mean any case, so the role outranks an exact spelling.
    case_rank = FOLDED_MATCH if query.text.islower() else exactness
    return -case_rank, kind in SECONDARY_KINDS, -ROLE_WEIGHTS[role], -exactness
