"""The tests that a name means according to the source, which the runner plugins read."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from orven_core.api.runners import DeclaredTest, Selection, TestBody, TestRunner, TestSource
from orven_core.api.symbols import Symbol
from orven_core.theory.evidence.suffix_trie import TITLE_SEPARATOR_PATTERN, NameParts, SuffixTrie
from orven_core.theory.evidence.test_locator import CASE_SUFFIX_PATTERN, TestLocator

_MAX_SOURCE_BYTES = 10_000_000


class _TestFile(NamedTuple):
    runner: TestRunner
    source: TestSource
    tests: list[DeclaredTest]
    trie: SuffixTrie[Selection]


class DeclaredTests:
    """The tests that the files of a codebase declare. Each file is read on first use."""

    def __init__(self, locator: TestLocator) -> None:
        self.locator = locator
        self._codebase = locator.codebase
        self._files: dict[str, _TestFile | None] = {}

    def select_tests(self, name: str, symbols: Iterable[Symbol] = ()) -> list[Selection]:
        """Return the file, else the tests, else the groups called `name`.

        `symbols` are definitions that a report has attributed to `name`.
        """
        name = name.strip().removeprefix("./")
        path, local_name = self.locator.split_test_name(name)
        files = self._load_candidate_files(name, symbols)
        if path and not local_name:
            return [Selection(file.tests, 0) for file in files]
        return _select_by_name(files, local_name)

    def find_enclosing_tests(self, name: str) -> list[DeclaredTest]:
        """Return the tests of which `name` is a case or a subtest."""
        name = name.strip().removeprefix("./")
        files = self._load_candidate_files(name)
        local_name = self.locator.split_test_name(name)[1]
        title = TITLE_SEPARATOR_PATTERN.sub(" ", local_name)
        tests = [test for file in files for test in file.tests if _matches_title(test, title)]
        base_name = CASE_SUFFIX_PATTERN.sub("", local_name)
        while base_name and not tests:
            selections = _select_by_name(files, base_name)
            tests = [test for selection in selections for test in selection.tests]
            base_name = base_name.rpartition(" > " if " > " in base_name else "/")[0]
        return tests

    def inspect_bodies(
        self, name: str, symbols: Iterable[Symbol] = ()
    ) -> dict[NameParts, TestBody]:
        """Return the body of each test that `name` means, by its path and its parts."""
        selections = self.select_tests(name, symbols)
        tests = [test for selection in selections for test in selection.tests]
        bodies = {}
        for test in tests or self.find_enclosing_tests(name):
            if file := self._files[test.path]:
                with self._codebase.plugins.guard_descriptor("runner", file.runner.name):
                    bodies[test.path, *test.parts] = file.runner.inspect_body(test, file.source)
        return bodies

    def find_runner(self, path: str) -> TestRunner | None:
        """Return the first runner that recognises the file `path`."""
        for runner in self._runners:
            with self._codebase.plugins.guard_descriptor("runner", runner.name):
                if runner.recognises(path, self._codebase.snapshot.read):
                    return runner
        return None

    def _load_candidate_files(self, name: str, symbols: Iterable[Symbol] = ()) -> list[_TestFile]:
        paths = self.locator.find_candidate_paths(name).union(symbol.path for symbol in symbols)
        for path in paths.difference(self._files):
            self._files[path] = self._load_file(path)
        return [file for path in sorted(paths) if (file := self._files[path]) and file.tests]

    def _load_file(self, path: str) -> _TestFile | None:
        codebase = self._codebase
        runner, language = self.find_runner(path), codebase.get_language(path)
        file = codebase.get_file(path)
        if not (runner and language and file) or file.file_symbol.parts[0].end > _MAX_SOURCE_BYTES:
            return None
        source = TestSource(path, codebase.read_source(path)[1], language, file.definitions)
        with codebase.plugins.guard_descriptor("runner", runner.name):
            tests = list(runner.list_tests(source, codebase.snapshot.read))
        tests_by_parts = defaultdict(list)
        for test in tests:
            for depth in range(1, len(test.parts) + 1):
                tests_by_parts[test.parts[:depth]].append(test)
        selections = [Selection(group, len(parts)) for parts, group in tests_by_parts.items()]
        entries = (
            (alias, selection) for selection in selections for alias in _iter_aliases(selection)
        )
        return _TestFile(runner, source, tests, SuffixTrie(entries))

    @cached_property
    def _runners(self) -> list[TestRunner]:
        return self._codebase.plugins.load_descriptors("runner")


def _iter_aliases(selection: Selection) -> Iterator[NameParts]:
    """Yield the parts of `selection` after its qualifier, its path and its path's stem."""
    yield *selection.tests[0].qualifier, *selection.parts
    for path in (selection.path, posixpath.splitext(selection.path)[0]):
        yield *path.split("/"), *selection.parts


def _select_by_name(files: Sequence[_TestFile], name: str) -> list[Selection]:
    selections = {
        (selection.path, selection.parts): selection
        for file in files
        for _, selection in file.trie.iter_matches(name)
    }.values()
    return [selection for selection in selections if not selection.is_group] or list(selections)


def _matches_title(test: DeclaredTest, title: str) -> bool:
    """Return whether the computed title of `test`, after any of its groups, can be `title`."""
    patterns = (" ".join(test.patterns[start:]) for start in range(len(test.patterns)))
    return any(re.fullmatch(pattern, title) for pattern in patterns)
