"""Signals from a project's recent commits: those that resemble a task vote for their files."""

import math
import os
from collections import defaultdict
from collections.abc import Container, Mapping
from contextlib import suppress

from orven_core.api.errors import OrvenError
from orven_core.code.codebase import Codebase
from orven_core.code.localization.scoring import scale_to_unit, score_bm25
from orven_core.code.localization.task import count_keywords
from orven_core.code.search.bm25 import compute_length_norms
from orven_core.common.cache import CacheNamespace
from orven_core.git.history import describe_commits, list_recent_commits
from orven_core.git.repository import GitRepository

CommitEntry = tuple[list[str], list[str]]
"""The terms of a commit's subject line, and the paths that it changed."""

RECENT_COMMITS = CacheNamespace[dict[str, CommitEntry]]("commits")
MAX_COMMITS = 5000
MAX_PATHS_PER_COMMIT = 20
"""A larger commit is a reformatting or a move, which says nothing about its files."""
SIMILARITY_EXPONENT = 4
ACTIVITY_DECAY_COMMITS = 300


class CommitIndex:
    """The subject lines and the changed files of the latest commits of `codebase`."""

    def __init__(self, codebase: Codebase) -> None:
        entries = [entry for entry in _load_commits(codebase).values() if entry[1]]
        self._paths = [paths for _, paths in entries]
        self._postings: dict[str, dict[int, int]] = defaultdict(dict)
        for index, (terms, _) in enumerate(entries):
            for term in terms:
                self._postings[term][index] = 1
        self._norms = compute_length_norms({i: len(terms) for i, (terms, _) in enumerate(entries)})

    def score_similar_changes(
        self, query: Mapping[str, float], candidates: Container[str]
    ) -> dict[str, float]:
        """Score each of `candidates` by how much the commits that changed it resemble `query`."""
        similarities = score_bm25(self._postings, self._norms, query)
        weights = {index: score**SIMILARITY_EXPONENT for index, score in similarities.items()}
        votes = self._count_votes(weights, candidates)
        return scale_to_unit({path: math.sqrt(vote) for path, vote in votes.items()})

    def score_activity(self, candidates: Container[str]) -> dict[str, float]:
        """Score each of `candidates` by how often and how recently it changed."""
        weights = {index: math.exp(-index / ACTIVITY_DECAY_COMMITS) for index in self._norms}
        votes = self._count_votes(weights, candidates)
        return scale_to_unit({path: math.log1p(vote) for path, vote in votes.items()})

    def _count_votes(
        self, weights: Mapping[int, float], candidates: Container[str]
    ) -> dict[str, float]:
        """Divide the weight of each commit among the `candidates` that it changed."""
        votes: dict[str, float] = defaultdict(float)
        for index, weight in weights.items():
            paths = [path for path in self._paths[index] if path in candidates]
            for path in paths:
                votes[path] += weight / len(paths)
        return votes


def _load_commits(codebase: Codebase) -> dict[str, CommitEntry]:
    """Return the entries of the latest commits, the newest first. Only new ones are read."""
    head, entries = codebase.lineage.commit, {}
    cached = codebase.disk_cache.get(RECENT_COMMITS, "") or {}
    if head and head == next(iter(cached), None):
        return cached
    with suppress(OrvenError):  # A partial clone may lack the trees of old commits.
        repository = GitRepository(codebase.root)
        commit_ids = list_recent_commits(repository, head, MAX_COMMITS) if head else []
        new_ids = [commit_id for commit_id in commit_ids if commit_id not in cached]
        for commit_id, subject, paths in describe_commits(repository, new_ids):
            paths = paths if len(paths) <= MAX_PATHS_PER_COMMIT else []
            cached[commit_id] = list(count_keywords(os.fsencode(subject))), paths
        entries = {commit_id: cached[commit_id] for commit_id in commit_ids}
        codebase.disk_cache.put(RECENT_COMMITS, "", entries)
    return entries
