"""Matching of the test names in claims to the results of a run."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from orven_core.api.overflow import iter_dict_batches
from orven_core.api.reports import Outcome, TestResult
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.theory.evidence.declared_tests import DeclaredTests
from orven_core.theory.evidence.source_checks import evaluate_results, is_in_failed_scope
from orven_core.theory.evidence.suffix_trie import NameParts, SuffixTrie
from orven_core.theory.evidence.test_locator import TestLocator
from orven_core.theory.evidence.unnamed_cases import iter_annotated_results

_ResultTrie = SuffixTrie[Sequence[TestResult]]


class TestMatch(NamedTuple):
    """The results that a test name matches, with their worst outcome and their definitions."""

    outcome: Outcome
    test_symbols: list[Symbol]
    tests: list[TestResult]
    reason: str = ""
    """Why there is no pass although the report shows one."""
    environment: str = ""


def match_tests(
    codebase: Codebase,
    names: Iterable[str],
    results: Mapping[str, TestResult],
    failed_scopes: Collection[NameParts] = (),
    shows_retries: bool = True,
) -> dict[str, TestMatch]:
    """Return the match for each of `names` that has `results`, or a test in `failed_scopes`.

    The outcomes account for what only the source of the tests shows.
    """
    locator, matches, names = TestLocator(codebase), {}, sorted(names)
    declared_tests = DeclaredTests(locator)
    all_results = chain(results.items(), iter_annotated_results(locator, results))
    tests_by_name = match_test_names(names, all_results, locator)
    tests_by_name |= _match_files(declared_tests, set(names).difference(tests_by_name), results)
    for name in names:
        tests = tests_by_name.get(name) or _find_flattened_group(declared_tests, name, results)
        if not tests and not failed_scopes:
            continue
        symbols = locator.locate_test(name, tests)
        selections = declared_tests.select_tests(name, symbols)
        declared = [test for selection in selections for test in selection.tests]
        if not declared:  # A name that picks one case asks for no other.
            enclosing_tests = declared_tests.find_enclosing_tests(name)
            declared = [test._replace(case_count=0) for test in enclosing_tests]
        failed = [test for test in declared if is_in_failed_scope(locator, test, failed_scopes)]
        if tests or failed:
            outcome, reason = evaluate_results(locator, tests, declared, failed, shows_retries)
            matches[name] = TestMatch(outcome, symbols, tests, reason)
    return matches


def _match_files(
    declared_tests: DeclaredTests, names: Iterable[str], results: Mapping[str, TestResult]
) -> dict[str, list[TestResult]]:
    """Return the results for those of `names` that are files, from a report that has no paths."""
    locator, file_names_by_test = declared_tests.locator, defaultdict(set)
    for name in names:
        if not locator.split_test_name(name.removeprefix("./"))[1]:
            for selection in declared_tests.select_tests(name):
                for test in selection.tests:
                    prefix = test.qualifier or (test.path,)
                    file_names_by_test[" > ".join((*prefix, *test.parts))].add(name)
    matches: dict[str, list[TestResult]] = defaultdict(list)
    for test_name, tests in match_test_names(file_names_by_test, results.items(), locator).items():
        for name in file_names_by_test[test_name]:
            matches[name] += tests
    return matches


def _find_flattened_group(
    declared_tests: DeclaredTests, name: str, results: Mapping[str, TestResult]
) -> list[TestResult]:
    """Return the tests in the group `name`, from a report that joins their titles into one."""
    groups = [group for group in declared_tests.select_tests(name) if group.is_group]
    prefixes = tuple(" ".join(group.parts) + " " for group in groups if group.parts)
    if not prefixes:
        return []
    paths, locator = {group.path for group in groups}, declared_tests.locator
    namesakes = declared_tests.select_tests(locator.split_test_name(name)[1])
    is_unambiguous = paths.issuperset(selection.path for selection in namesakes)
    return [
        test
        for _, test in results.items()
        if any(
            " ".join(alias[start:]).startswith(prefixes)
            for alias in test.aliases
            for start in range(len(alias))
        )
        if (paths.intersection(locator.resolve_path(test.file)) if test.file else is_unambiguous)
    ]


def match_test_names(
    names: Collection[str], results: Iterable[tuple[str, TestResult]], locator: TestLocator
) -> dict[str, list[TestResult]]:
    """Return the matching `results` by name. Only the matches and one batch are in memory."""
    matches: dict[str, list[TestResult]] = {}
    for batch in iter_dict_batches(results) if names else ():
        # Earlier matches compete again, since a closer match excludes a looser one.
        batch.update((test.id, test) for tests in matches.values() for test in tests)
        index = _ResultIndex(batch, locator)
        matches = {name: tests for name in names if (tests := index.find_tests(name))}
    return matches


class _ResultIndex:
    """The results of a run, indexed by every alias."""

    def __init__(self, results: Mapping[str, TestResult], locator: TestLocator) -> None:
        self._results = results
        self._locator = locator

    def find_tests(self, name: str) -> list[TestResult]:
        """Return the tests or parametrized cases called `name`, else those in the group `name`."""
        name = name.strip().removeprefix("./")
        path, local_name = self._locator.split_test_name(name)
        tests = self._search_trie(self._test_trie, name, path)
        if name in self._results:
            tests.append(self._results[name])
        if not tests and path and local_name:
            tests = self._find_by_partial_path(path, local_name)
        tests = tests or self._find_group_members(name, path, local_name)
        return list({test.id: test for test in tests}.values())

    def _find_by_partial_path(self, path: str, local_name: str) -> list[TestResult]:
        """Return the tests reported with a suffix of `path` or no path, if only it defines them."""
        entries = self._test_trie.iter_matches(local_name)
        tests = [test for prefix, group in entries if _can_denote(prefix, path) for test in group]
        symbols = self._locator.locate_test(local_name) if tests else []
        return tests if {symbol.path for symbol in symbols} == {path} else []

    def _find_group_members(self, name: str, path: str, local_name: str) -> list[TestResult]:
        """Return the tests in the file, class or titled group `name`."""
        tests = self._search_trie(self._group_trie, name, path)
        if path and not local_name:
            return tests or self._search_trie(self._group_trie, posixpath.splitext(path)[0], path)
        # The name of a deleted test must not match a module of the same name.
        if not tests or path or self._locator.is_class(name):
            return tests
        return [
            test
            for prefix, group in self._group_trie.iter_matches(name)
            for test in group
            if posixpath.basename(test.file.replace("\\", "/")) in prefix
        ]

    def _search_trie(self, trie: _ResultTrie, name: str, path: str) -> list[TestResult]:
        return [
            test
            for prefix, tests in trie.iter_matches(name)
            if not (path and self._locator.is_different_file(prefix, path))
            for test in tests
        ]

    @cached_property
    def _test_trie(self) -> _ResultTrie:
        tests = self._results.values()
        entries = ((alias, (test,)) for test in tests for alias in test.aliases or [(test.id,)])
        return SuffixTrie(entries)

    @cached_property
    def _group_trie(self) -> _ResultTrie:
        tests_by_group = defaultdict(list)
        for test in self._results.values():
            for alias in test.aliases:
                tests_by_group[alias[:-1]].append(test)
        return SuffixTrie(
            (group[:depth], tests)
            for group, tests in tests_by_group.items()
            for depth in range(1, len(group) + 1)
        )


def _can_denote(prefix: NameParts, path: str) -> bool:
    """Return whether the `prefix` of a reported test name can be the file `path` or its package."""
    if not prefix or prefix[-1:] == tuple(path.split("/")[-2:-1]):
        return True
    suffix = "/" + "/".join(prefix)
    return f"/{path}".endswith(suffix) or f"/{posixpath.splitext(path)[0]}".endswith(suffix)
