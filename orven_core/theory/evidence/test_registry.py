"""A cache of the tests reported on this machine, to detect partial runs and misspelled names."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from orven_core.api.reports import TestResult
from orven_core.code.codebase import Codebase
from orven_core.common.database import DatabasePool
from orven_core.theory.evidence.name_matching import TestMatch
from orven_core.theory.evidence.reports import ReportedRun

# Ids and aliases are stored as bytes, since a report's text need not be valid Unicode.
SCHEMA = """
CREATE TABLE tests (id BLOB PRIMARY KEY, aliases BLOB) WITHOUT ROWID;
CREATE TABLE reach (name TEXT PRIMARY KEY, version TEXT, cases INT, others INT) WITHOUT ROWID
"""
_PART_SEPARATOR, _ALIAS_SEPARATOR = "\x1f", "\x1e"
_CHUNK_LENGTH = 5


class CaseCount(NamedTuple):
    """How many results of a run a name matched and did not, with its test files at `version`."""

    version: str
    matched_count: int
    unmatched_count: int

    def is_partial_against(self, previous: "CaseCount") -> bool:
        """Return whether this run omitted cases that the `previous` run had.

        If it ran at least as many other tests, the cases were removed rather than deselected.
        """
        is_comparable = self.version == previous.version != ""
        is_full_run = self.unmatched_count >= max(previous.unmatched_count, 1)
        return is_comparable and self.matched_count < previous.matched_count and not is_full_run


class TestRegistry:
    """The ids and aliases of all reported tests, and the `CaseCount` of each matched name."""

    def __init__(self, databases: DatabasePool) -> None:
        self._database = databases.get_database("tests", SCHEMA)

    def register_run(
        self, codebase: Codebase, run: ReportedRun, matches: Mapping[str, TestMatch], complete: bool
    ) -> list[str]:
        """Store the tests of `run`, and return the names whose pass does not count.

        Those matched fewer cases than in an earlier run. A run known to be `complete` has none.
        """
        previous_counts = self.get_case_counts()
        count_rows, partial_passes = [], []
        for name, match in matches.items():
            paths = {symbol.path for symbol in match.test_symbols}
            content_ids = sorted({codebase.snapshot.get_content_id(path) or "" for path in paths})
            version = " ".join([*run.formats, *content_ids]) if content_ids else ""
            count = CaseCount(version, len(match.tests), run.counts.total() - len(match.tests))
            previous_count = None if complete else previous_counts.get(name)
            if not (previous_count and count.is_partial_against(previous_count)):
                count_rows.append((name, *count))
            elif match.outcome == "pass":
                partial_passes.append(name)
        test_rows = (_serialize_test(test) for _, test in run.results.items())
        with self._database.open_transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO tests VALUES (?, ?)", test_rows)
            connection.executemany("REPLACE INTO reach VALUES (?, ?, ?, ?)", count_rows)
        return partial_passes

    def get_case_counts(self) -> dict[str, CaseCount]:
        """Return the count for each of the claims' test names that a run has matched."""
        rows = self._database.execute("SELECT * FROM reach")
        return {name: CaseCount(*columns) for name, *columns in rows}

    def is_empty(self) -> bool:
        return self._database.execute("SELECT 1 FROM tests LIMIT 1").fetchone() is None

    def iter_test_ids(self) -> Iterator[str]:
        return (key.decode() for (key,) in self._database.execute("SELECT id FROM tests"))

    def iter_tests(self) -> Iterator[tuple[str, TestResult]]:
        """Yield each test with its id. Outcomes are not stored, so all are `skip`."""
        for key, packed_aliases in self._database.execute("SELECT * FROM tests"):
            alias_texts = filter(None, packed_aliases.decode().split(_ALIAS_SEPARATOR))
            aliases = [tuple(text.split(_PART_SEPARATOR)) for text in alias_texts]
            yield key.decode(), TestResult(key.decode(), "skip", aliases)


def find_similar_ids(name: str, test_ids: Iterable[str]) -> list[str]:
    """Return up to three of `test_ids` whose end is most similar to `name`."""
    name = name[-200:].lower()
    ends = range(len(name), 0, -_CHUNK_LENGTH)[:8]
    chunks = [name[max(end - _CHUNK_LENGTH, 0) : end] for end in ends]
    # Counting shared substrings is cheap, and eliminates most ids before the diff.
    candidates = heapq.nlargest(
        200, test_ids, lambda test_id: sum(map(test_id.lower().__contains__, chunks))
    )
    scores = {
        test_id: SequenceMatcher(None, name, test_id[-len(name) :].lower()).ratio()
        for test_id in candidates
    }
    threshold = max(0.6, max(scores.values(), default=0) - 0.1)
    best_ids = heapq.nlargest(3, scores, scores.__getitem__)
    return [test_id for test_id in best_ids if scores[test_id] > threshold]


def _serialize_test(test: TestResult) -> tuple[bytes, bytes]:
    aliases = _ALIAS_SEPARATOR.join(map(_PART_SEPARATOR.join, test.aliases))
    return test.id.encode(errors="replace"), aliases.encode(errors="replace")
