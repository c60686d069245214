"""Comparison of reported results with the tests that the source declares."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from orven_core.api.reports import Outcome, TestResult
from orven_core.api.runners import DeclaredTest
from orven_core.theory.evidence.reports import get_claim_outcome, select_worst_outcome
from orven_core.theory.evidence.suffix_trie import NameParts
from orven_core.theory.evidence.test_locator import TestLocator

_WORD_PATTERN = re.compile(r"\w+")


def evaluate_results(
    locator: TestLocator,
    results: Sequence[TestResult],
    declared: Sequence[DeclaredTest],
    unloaded: Collection[DeclaredTest],
    shows_retries: bool,
) -> tuple[Outcome, str]:
    """Return the outcome of a name, and the reason if only the source rules out a pass.

    The name means the `declared` tests and matches `results`. `unloaded` are those of its tests
    that are in a scope which failed.
    """
    reported_outcome = select_worst_outcome(map(get_claim_outcome, results)) if results else "skip"
    if reported_outcome == "fail":
        return "fail", ""
    passed_results = [result for result in results if result.outcome == "pass"]
    pass_counts = Counter(_iter_declarations(locator, passed_results, [*{*declared, *unloaded}]))
    if any(test.marker != "skip" and not pass_counts[test] for test in unloaded):
        return "fail", ""
    for test in pass_counts:
        if test.marker == "expected-failure":
            return "fail", f"{_describe_test(test)} is expected to fail"
    if reported_outcome == "skip":
        return "skip", ""
    for test in declared:
        if problem := _find_problem(test, pass_counts[test], shows_retries):
            return "skip", f"{_describe_test(test)} {problem}"
    return "pass", ""


def is_in_failed_scope(
    locator: TestLocator, test: DeclaredTest, failed_scopes: Collection[NameParts]
) -> bool:
    """Return whether one of the `RunInfo.failed_scope` values `failed_scopes` contains `test`."""
    directories = _split_words(test.path.split("/")[:-1])
    qualifier = _split_words(test.qualifier)
    prefixes = [_split_words(test.parts[:depth]) for depth in range(len(test.parts) + 1)]
    for root, *groups in failed_scopes:
        words = _split_words([root])
        if _split_words(groups) not in prefixes:
            continue
        if paths := locator.resolve_path(root):
            if test.path in paths:
                return True
        elif _starts_with(directories, words) or any(
            _ends_with(qualifier + prefix, words) for prefix in prefixes[:-1]
        ):
            return True
    return False


def _find_problem(test: DeclaredTest, pass_count: int, shows_retries: bool) -> str:
    """Return why `pass_count` reported passes do not show that `test` passed, or ""."""
    if test.marker == "skip" and (pass_count or test.case_count):
        return "is skipped or not written yet"
    if pass_count < test.case_count:
        return "ran only in part" if pass_count else "did not run"
    if pass_count and test.may_retry and not shows_retries:
        return "may be retried, which this format does not show. Use the runner's JSON report"
    return ""


def _iter_declarations(
    locator: TestLocator, results: Sequence[TestResult], declared: Sequence[DeclaredTest]
) -> Iterator[DeclaredTest]:
    """Yield for each of `results` those of `declared` whose name is most similar.

    A result that names no case stands for all the cases of its test, so it repeats the test.
    """
    tests_by_last_word, computed_tests = defaultdict(list), []
    for test in declared:
        if test.patterns:
            computed_tests.append(test)
        else:
            tests_by_last_word[_split_words(test.parts)[-1:]].append(test)
    for result in results:
        paths, scores = locator.resolve_path(result.file), dict[DeclaredTest, tuple[int, int]]()
        for alias in result.aliases or [(result.id,)]:
            words = _split_words(alias)
            for test in (*tests_by_last_word[words[-1:]], *computed_tests):
                if (not paths or test.path in paths) and (
                    score := _score_alias(test, alias, words)
                ):
                    scores[test] = max(score, scores.get(test, score))
        best_score = max(scores.values(), default=None)
        last_words = _split_words(next(iter(result.aliases), [result.id]))[-1:]
        for test in (test for test, score in scores.items() if score == best_score):
            is_whole = last_words == _split_words(test.parts)[-1:]
            yield from [test] * (max(test.case_count, 1) if is_whole else 1)


def _score_alias(test: DeclaredTest, alias: NameParts, words: NameParts) -> tuple[int, int] | None:
    """Return how well `alias`, which has `words`, names `test`; None if it cannot.

    Words are compared because formats split a name at different separators.
    """
    if test.patterns:
        return (0, 0) if re.search(" ".join(test.patterns) + "$", " ".join(alias)) else None
    if not _ends_with(words, _split_words(test.parts[-1:])):
        return None
    names = (test.parts[-1:], test.parts, (*test.qualifier, *test.parts))
    suffixes = (suffix for suffix in map(_split_words, names) if _ends_with(words, suffix))
    shared_words = set(words).intersection(_split_words((test.path, *test.parts)))
    return max(map(len, suffixes)), len(shared_words)


def _describe_test(test: DeclaredTest) -> str:
    return " > ".join((test.path, *test.parts))


def _split_words(parts: Sequence[str]) -> NameParts:
    return tuple(_WORD_PATTERN.findall(" ".join(parts)))


def _starts_with(words: NameParts, prefix: NameParts) -> bool:
    return words[: len(prefix)] == prefix


def _ends_with(words: NameParts, suffix: NameParts) -> bool:
    return words[len(words) - len(suffix) :] == suffix
