"""Project-wide facts about the files of languages that can use each other's code."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from orven_core.api.languages import Language
from orven_core.code.codebase import Codebase
from orven_core.code.symbols import get_short_name, normalize_source

WORD_PATTERN = r"\w+"
ENTRY_POINT_NAMES = frozenset({"main", "Main"})
"""Many programs of one project define these, and no other file calls them."""


class Family:
    """The files of the language family `name`."""

    def __init__(self, codebase: Codebase, name: str) -> None:
        self._codebase = codebase
        self.languages = {
            path: language
            for path in sorted(codebase.list_source_paths())
            if (language := codebase.get_language(path)) and get_family_name(language) == name
        }
        """The language of each file, by path."""

    def find_defining_files(self, text: str) -> set[str]:
        """Return the files whose stem, or one of whose top-level names, is a word in `text`."""
        words = set(re.findall(WORD_PATTERN, text)) - ENTRY_POINT_NAMES
        return {path for word in words for path in self._paths_by_name.get(word, ())}

    def iter_subtype_files(self, path: str) -> Iterator[str]:
        """Yield the files that extend a type of the file `path`. A container may inject them."""
        file = self._codebase.get_file(path)
        for name in file.symbols if file else ():
            yield from self._paths_by_supertype.get(get_short_name(name), ())

    @cached_property
    def global_paths(self) -> list[str]:
        """The files that match their language's `DependencyRules.global_code`."""
        return [
            path
            for path, language in self.languages.items()
            if (rules := language.dependency_rules)
            and rules.global_code
            and re.search(rules.global_code, read_text(self._codebase, path), re.MULTILINE)
        ]

    @cached_property
    def _paths_by_name(self) -> Mapping[str, set[str]]:
        paths = defaultdict(set)
        for file in filter(None, map(self._codebase.get_file, self.languages)):
            for name in (posixpath.basename(file.path), *file.symbols):
                paths[name.partition(".")[0]].add(file.path)
        return paths

    @cached_property
    def _paths_by_supertype(self) -> Mapping[str, set[str]]:
        paths = defaultdict(set)
        for path in self.languages:
            for reference in self._codebase.get_links(path).references:
                if reference.kind == "base":
                    paths[get_short_name(reference.target.removesuffix("()"))].add(path)
        return paths


def get_family_name(language: Language) -> str:
    return language.scoping.family or language.name


def read_text(codebase: Codebase, path: str) -> str:
    return normalize_source(codebase.snapshot.read(path) or b"").decode("utf-8-sig", "replace")
