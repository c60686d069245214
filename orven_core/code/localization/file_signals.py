"""The signals that rank files, which come from the index without reading any file."""

import math
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping

from orven_core.code.codebase import Codebase
from orven_core.code.index import postings
from orven_core.code.index.postings import NAMES_FIELD, TEXT_FIELD
from orven_core.code.index.tokenizer import make_name_key
from orven_core.code.localization.commits import CommitIndex
from orven_core.code.localization.path_matching import PathMatcher
from orven_core.code.localization.scoring import Postings, score_bm25
from orven_core.code.localization.task import TaskText
from orven_core.code.search.bm25 import compute_length_norms

Signals = dict[str, dict[str, float]]
"""By the name of a signal, its value for each path."""

TEXT_K1 = 4.0
"""Higher than usual: in a whole file, each further occurrence of a term is still evidence."""


class FileCorpus:
    """The parsed files of one generation of the index, except those with `excluded_roles`."""

    def __init__(self, codebase: Codebase, excluded_roles: Iterable[str]) -> None:
        self._database = codebase.index_tables.database
        rows, excluded_roles = codebase.get_rows(), set(excluded_roles)
        query = "SELECT id, path, length FROM files JOIN documents ON file = id"
        entries = [
            entry
            for entry in self._database.execute(query).fetchall()
            if entry[1] in rows and rows[entry[1]].role not in excluded_roles
        ]
        self._paths: dict[int, str] = {file_id: path for file_id, path, _ in entries}
        self._text_norms = compute_length_norms({path: count for _, path, count in entries})
        self._path_norms = compute_length_norms(
            {path: path.count("/") + 1 for _, path, _ in entries}
        )
        self.roles = {path: rows[path].role for path in self._paths.values()}
        self.path_matcher = PathMatcher(self.roles)

    def compute_signals(self, task: TaskText, commits: CommitIndex) -> Signals:
        texts, path_words = self._load_postings(task.terms)
        terms, title_terms = (
            _boost_repeated_terms(query, texts) for query in (task.terms, task.title_terms)
        )
        text = score_bm25(texts, self._text_norms, terms, TEXT_K1)
        title = score_bm25(texts, self._text_norms, title_terms)
        activity = commits.score_activity(self.roles)
        return {
            "text": text,
            "title": title,
            "path": score_bm25(path_words, self._path_norms, task.terms),
            "directory": _score_directories(text, title),
            "definitions": self._score_definitions(task.title_identifiers),
            "stack": self._score_frames(task),
            "mention": self._score_mentions(task),
            "similar commits": commits.score_similar_changes(task.title_terms, self.roles),
            "activity": {path: activity.get(path, 0) for path in text},
            "source": {path: 1 for path in text if self.roles[path] == "source"},
        }

    def _load_postings(self, terms: Iterable[str]) -> tuple[Postings[str], Postings[str]]:
        """Return the postings of `terms` in the files' texts, and in their paths."""
        texts: dict[str, dict[str, int]] = defaultdict(dict)
        path_words: dict[str, dict[str, int]] = defaultdict(dict)
        for term in terms:
            for posting in postings.load_postings(self._database.connection, term, as_prefix=False):
                if posting.field != NAMES_FIELD:
                    paths = filter(None, map(self._paths.get, posting.file_ids))
                    counts = (texts if posting.field == TEXT_FIELD else path_words)[term]
                    counts.update(dict.fromkeys(paths, posting.frequency))
        return texts, path_words

    def _score_definitions(self, identifiers: Iterable[str]) -> dict[str, float]:
        """Score the files that define `identifiers`. One that many files define counts little."""
        shares: dict[str, float] = defaultdict(float)
        for key in sorted(set(map(make_name_key, identifiers))):
            file_ids = postings.find_files_with_key(self._database.connection, key)
            file_ids &= self._paths.keys()
            for file_id in file_ids:
                shares[self._paths[file_id]] += 1 / len(file_ids)
        return {path: math.log1p(share) for path, share in shares.items()}

    def _score_frames(self, task: TaskText) -> dict[str, float]:
        matches = (self.path_matcher.find_files(frame.path) for frame in task.frames)
        paths = dict.fromkeys(paths[0] for paths in matches if len(paths) == 1)
        return {path: 1 / depth for depth, path in enumerate(paths, 1)}

    def _score_mentions(self, task: TaskText) -> dict[str, float]:
        matches = sorted(map(self.path_matcher.find_files, task.paths), key=len, reverse=True)
        return {path: 1 / len(paths) for paths in matches for path in paths}


def _boost_repeated_terms(query: Mapping[str, float], texts: Postings[str]) -> dict[str, float]:
    """Return `query` with each weight scaled by the term's mean frequency in `texts`."""
    return {
        term: weight * math.log1p(sum(counts.values()) / len(counts))
        for term, weight in query.items()
        if (counts := texts.get(term))
    }


def _score_directories(text: Mapping[str, float], title: Mapping[str, float]) -> dict[str, float]:
    """Give each file the score of the best match in its directory."""
    directories = {path: posixpath.dirname(path) for path in text}
    best_scores: dict[str, float] = defaultdict(float)
    for path, directory in directories.items():
        best_scores[directory] = max(best_scores[directory], (text[path] + title.get(path, 0)) / 2)
    return {path: best_scores[directory] for path, directory in directories.items()}
