"""Lookup of a test's definition in the project, so that a pass can be bound to its code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from orven_core.api.reports import TestResult
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity.streaming import open_source
from orven_core.code.symbols import normalize_source
from orven_core.theory.evidence.suffix_trie import TITLE_SEPARATOR_PATTERN, NameParts

_PATH_END_PATTERN = re.compile(r"::|#| [>\u203a] | |$")
_WORD_PATTERN = re.compile(r"\w+")
CASE_SUFFIX_PATTERN = re.compile(r"(?<=\w)(\[| ?\(| with ).*", re.DOTALL)
_TEST_PATTERN = re.compile(r"test|spec|e2e|\.cy\.", re.IGNORECASE)
_STRING_PATTERN = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\\n]){1,300})\1""")
_PLACEHOLDER_PATTERN = re.compile(r"[$#]\{.*?\}|\$[\w.]+|%[a-z#]")
_MAX_TITLE_WORDS = 60
_MAX_SCANNED_BYTES = 10_000_000


class TestLocator:
    """Finds the symbol of a test, or its file if the test is only a title in a call.

    An ambiguous name gives every candidate, so a claim may go stale early, but never late.
    """

    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self._paths = codebase.snapshot.list_paths()
        self._candidates_by_name: dict[str, _CandidateIndex] = {}
        self._strings_by_path: dict[str, set[str]] = {}

    def locate_test(self, name: str, tests: Iterable[TestResult] = ()) -> list[Symbol]:
        """Return the definitions of the `tests` that `name` matches, else those of `name` alone."""
        path, local_name = self.split_test_name(name.strip().removeprefix("./"))
        if path and not local_name:
            return self._get_file_symbols([path])
        named_paths = (path,) if path else ()
        queries = {
            (tuple(test.aliases), named_paths or self.resolve_path(test.file))
            for test in tests
            if test.aliases
        }
        symbols = {
            symbol.selector: symbol
            for aliases, paths in queries or {(_guess_aliases(local_name), named_paths)}
            for symbol in self._find_symbols(aliases, paths)
        }
        return [symbols[selector] for selector in sorted(symbols)]

    def split_test_name(self, name: str) -> tuple[str, str]:
        """Return the project path that `name` starts with, or "", and the remainder of `name`."""
        for match in _PATH_END_PATTERN.finditer(name):
            if (path := name[: match.start()].replace("\\", "/")) in self._paths:
                return path, name[match.end() :]
        return "", name

    def find_candidate_paths(self, name: str) -> set[str]:
        """Return the files that may declare a test or a group called `name`."""
        if path := self.split_test_name(name)[0]:
            return {path}
        templates = self._paths_by_template.items() if " " in name else ()
        paths = {path for text, paths in templates if text in name for path in paths}
        return paths.union(symbol.path for symbol in self.locate_test(name))

    def is_different_file(self, prefix: NameParts, path: str) -> bool:
        """Return whether `path`, below the last directories of `prefix`, is also a project file."""
        return any("/".join((*prefix[start:], path)) in self._paths for start in range(len(prefix)))

    def is_class(self, name: str) -> bool:
        """Return whether the last word of `name` is the name of a class."""
        words = _WORD_PATTERN.findall(name)
        symbols = self.codebase.find_symbols_named(words[-1]) if words else []
        return any(symbol.kind == "class" for symbol in symbols)

    def _find_symbols(self, aliases: Sequence[NameParts], paths: Sequence[str]) -> list[Symbol]:
        if not paths:
            symbols = self._find_by_name(aliases)
            if symbols and all(_TEST_PATTERN.search(symbol.selector) for symbol in symbols):
                return symbols
            return symbols + self._get_file_symbols(self._find_paths_by_title(aliases[0]))
        symbols = [symbol for alias in aliases for symbol in self._find_in_files(alias, paths)]
        names = {symbol.short_name for symbol in symbols}
        # A name that is also a string in the file may be a title, so the whole file counts.
        if symbols and all(names.isdisjoint(self._get_strings(path)) for path in paths):
            return symbols
        inherited_tests = [
            symbol
            for symbol in self._find_by_name(aliases)
            if not symbols and symbol.kind == "method" and _TEST_PATTERN.search(symbol.name)
        ]
        return self._get_file_symbols(paths) + inherited_tests

    def _get_file_symbols(self, paths: Iterable[str]) -> list[Symbol]:
        return [file.file_symbol for path in paths if (file := self.codebase.get_file(path))]

    def _find_in_files(self, alias: NameParts, paths: Sequence[str]) -> list[Symbol]:
        """Return the symbols in `paths` named by a suffix of `alias`, else by its last part."""
        names = [".".join(alias[start:]) for start in range(len(alias))]
        tables = [file.symbols for path in paths if (file := self.codebase.get_file(path))]
        if exact_matches := [table[name] for table in tables for name in names if name in table]:
            return exact_matches
        suffix = f".{alias[-1]}"
        return [table[name] for table in tables for name in table if name.endswith(suffix)]

    def _find_by_name(self, aliases: Sequence[NameParts]) -> list[Symbol]:
        """Return the best matches for `aliases` in the whole project."""
        indexes = self._candidates_by_name
        for name in {alias[-1] for alias in aliases}.difference(indexes):
            indexes[name] = _CandidateIndex(self.codebase.find_symbols_named(name))
        return [symbol for alias in aliases for symbol in indexes[alias[-1]].find_closest(alias)]

    def _find_paths_by_title(self, alias: NameParts) -> list[str]:
        """Return the test files whose strings cover most of `alias`, which may be templated."""
        words = " ".join(alias).split()[-_MAX_TITLE_WORDS:]
        covered_words: dict[str, set[int]] = defaultdict(set)
        for end in range(1, len(words) + 1):
            for start in range(end):
                for path in self._paths_by_string.get(" ".join(words[start:end]), ()):
                    covered_words[path].update(range(start, end))
        scores = {
            path: len(indexes)
            for path, indexes in covered_words.items()
            if " " in alias[-1] or len(words) - 1 in indexes  # A one-word title must be covered.
        }
        best_score = max(scores.values(), default=0)
        return [path for path, score in scores.items() if score == best_score]

    def _get_strings(self, path: str) -> set[str]:
        """Return the string literals in the file `path`."""
        if path not in self._strings_by_path:
            text = ""
            if self.codebase.get_file(path):
                with open_source(self.codebase, path) as stream:
                    text = normalize_source(stream.read(_MAX_SCANNED_BYTES)).decode(
                        errors="replace"
                    )
            literals = _STRING_PATTERN.findall(text)
            self._strings_by_path[path] = {body.replace("\\", "") for _, body in literals}
        return self._strings_by_path[path]

    def resolve_path(self, reported_path: str) -> tuple[str, ...]:
        """Return the project files that a path from another machine or directory may denote."""
        parts = reported_path.replace("\\", "/").split("/")
        for start in range(len(parts)):
            if (suffix := "/".join(parts[start:])) in self._paths:
                return (suffix,)
        candidates = self._paths_by_file_name.get(parts[-1], ()) if reported_path else ()
        return tuple(path for path in candidates if path.endswith("/" + "/".join(parts)))

    @cached_property
    def _paths_by_file_name(self) -> Mapping[str, list[str]]:
        paths = defaultdict(list)
        for path in self._paths:
            paths[path.rpartition("/")[2]].append(path)
        return paths

    @cached_property
    def _paths_by_template(self) -> Mapping[str, list[str]]:
        """By the longest literal part of each string that has placeholders, its test files."""
        paths: dict[str, list[str]] = defaultdict(list)
        for string, string_paths in self._paths_by_string.items():
            if len(pieces := _PLACEHOLDER_PATTERN.split(string)) > 1:
                paths[max(pieces, key=len)] += string_paths
        return {text: paths[text] for text in paths if _WORD_PATTERN.search(text)}

    @cached_property
    def _paths_by_string(self) -> Mapping[str, list[str]]:
        paths = defaultdict(list)
        for path in filter(_TEST_PATTERN.search, self.codebase.list_source_paths()):
            for literal in self._get_strings(path):
                paths[literal].append(path)
        return paths


def _guess_aliases(name: str) -> tuple[NameParts, ...]:
    """Return the readings of `name` without a report: as titles, or as a function and a case."""
    titles = tuple(TITLE_SEPARATOR_PATTERN.split(name))
    base_name = CASE_SUFFIX_PATTERN.sub("", name)
    if " " in base_name and not _TEST_PATTERN.search(base_name.rpartition(" ")[2]):
        return (titles,)
    without_subtest = re.sub(r"/[^.:]*$", "", base_name)
    functions = (tuple(_WORD_PATTERN.findall(text)) for text in (base_name, without_subtest))
    return (titles, *filter(None, functions))


class _CandidateIndex:
    """Symbols with the same short name, indexed by the words of their selectors."""

    def __init__(self, symbols: Sequence[Symbol]) -> None:
        self._symbols = symbols
        self._indexes_by_word: dict[str, set[int]] = defaultdict(set)
        for index, symbol in enumerate(symbols):
            for word in _WORD_PATTERN.findall(symbol.selector):
                self._indexes_by_word[word].add(index)

    def find_closest(self, alias: NameParts) -> Sequence[Symbol]:
        """Filter the symbols by each qualifier of `alias` that leaves any, innermost first."""
        indexes: set[int] = set()
        for word in reversed(_WORD_PATTERN.findall(" ".join(alias[:-1]))):
            word_indexes = self._indexes_by_word.get(word, indexes)
            indexes = (indexes & word_indexes or indexes) if indexes else word_indexes
        return [self._symbols[index] for index in indexes] or self._symbols
