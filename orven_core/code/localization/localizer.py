"""Ranks files from the index, then the symbols of the best files. See docs/task-context.md."""

import heapq
import math
from collections import Counter
from collections.abc import Mapping, Sequence

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.localization.commits import CommitIndex
from orven_core.code.localization.file_signals import FileCorpus
from orven_core.code.localization.scoring import sum_signals
from orven_core.code.localization.symbol_signals import (
    Candidate,
    build_candidates,
    compute_symbol_signals,
)
from orven_core.code.localization.task import TaskText
from orven_core.code.symbols import SourceFile
from orven_core.common.cache import LastValueCache, PerFileCache

FILE_WEIGHTS = {
    "text": 1,
    "title": 2,
    "path": 1,
    "directory": 2.5,
    "definitions": 1,
    "stack": 1,
    "mention": 2,
    "similar commits": 2,
    "activity": 0.5,
    "source": 2,
}
SYMBOL_WEIGHTS = {
    "body": 2.5,
    "title body": 2,
    "name": 1,
    "title name": 1,
    "owner": 1.5,
    "qualified name": 1,
    "identifiers": 1,
    "quotation": 1.5,
    "stack": 1,
    "length": 1,
    "callable": 3.5,
}
BEST_SYMBOL_WEIGHT = 0.8
"""The share of its best symbol's score that is added to a file's."""
FILE_SCORE_WEIGHT = 0.5
"""The share of its file's score that is added to a symbol's."""
SYMBOL_COUNT_WEIGHT = -0.3
"""Applied to the logarithm of a file's number of symbols, among which its score is divided."""
EXCLUDED_ROLES = ("test", "document", "vendored")
"""Tests repeat the words of a task, but are reached from the code that they test."""
READ_FILE_COUNT = 25
LEADING_SYMBOL_COUNT = 10
LEADING_FILE_COUNT = 8
MAX_CACHED_CHARACTERS = 3_000_000


class Localizer:
    """Ranks symbols for tasks, and caches what it derives from the index, the history and files."""

    def __init__(self) -> None:
        self._corpus = LastValueCache[FileCorpus]()
        self._commits = LastValueCache[CommitIndex]()
        self._candidates = PerFileCache(MAX_CACHED_CHARACTERS, _count_characters)

    def rank_symbols(self, codebase: Codebase, task: TaskText, limit: int) -> list[Symbol]:
        """Return the `limit` symbols that `task` is most likely to change, the likeliest first."""
        codebase.get_rows()  # The generation is that of a current index.
        corpus = self._corpus.get(
            codebase.index_generation, lambda: FileCorpus(codebase, EXCLUDED_ROLES)
        )
        commits = self._commits.get(codebase.lineage.commit, lambda: CommitIndex(codebase))
        file_scores = sum_signals(corpus.compute_signals(task, commits), FILE_WEIGHTS)
        paths = heapq.nlargest(READ_FILE_COUNT, sorted(file_scores), key=file_scores.__getitem__)
        files = filter(None, map(codebase.get_file, paths))
        candidates = [entry for file in files for entry in self._get_candidates(codebase, file)]
        signals = compute_symbol_signals(task, candidates, corpus.path_matcher)
        scores = sum_signals(signals, SYMBOL_WEIGHTS)
        symbols = [candidate.symbol for candidate in candidates]
        return _order_symbols(symbols, scores, file_scores)[:limit]

    def _get_candidates(self, codebase: Codebase, file: SourceFile) -> Sequence[Candidate]:
        return self._candidates.get(
            file.path, file.content_id, lambda: build_candidates(*codebase.read_source(file.path))
        )


def _order_symbols(
    symbols: Sequence[Symbol], scores: Mapping[int, float], file_scores: Mapping[str, float]
) -> list[Symbol]:
    """Return the best `symbols` by file, then one from each other good file, then the rest."""
    by_score = sorted(scores, key=lambda index: (-scores[index], index))
    best_indexes = {symbols[index].path: index for index in reversed(by_score)}
    totals = {
        path: file_scores[path] + BEST_SYMBOL_WEIGHT * scores[index]
        for path, index in best_indexes.items()
    }
    offsets = {
        path: FILE_SCORE_WEIGHT * totals[path] + SYMBOL_COUNT_WEIGHT * math.log(count)
        for path, count in Counter(symbol.path for symbol in symbols).items()
    }
    ranked = sorted(by_score, key=lambda index: -scores[index] - offsets[symbols[index].path])
    representatives = [best_indexes[path] for path in sorted(totals, key=lambda key: -totals[key])]
    leading = list(dict.fromkeys([*representatives[:1], *ranked]))[:LEADING_SYMBOL_COUNT]
    indexes = dict.fromkeys([*leading, *representatives[:LEADING_FILE_COUNT], *ranked])
    return [symbols[index] for index in indexes]


def _count_characters(candidates: Sequence[Candidate]) -> int:
    return sum(candidate.text_length for candidate in candidates)
