"""The nodes of the reachability graph, and their creation from paths and globs."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from orven_core.api.dependencies import DependencyRules
from orven_core.api.languages import Language
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies import named_paths
from orven_core.code.dependencies.families import Family, read_text
from orven_core.code.dependencies.layout import (
    RECURSIVE_PREFIX,
    Layout,
    matches_name,
)
from orven_core.code.roles import get_file_role
from orven_core.code.symbols import CALLABLE_KINDS

FIXTURE_PATH_PATTERN = r"(?i)(?:^|/)_*(?:test_?data|fixtures?|snapshots?|golden|resources)_*/"
UNKNOWN_RULES = DependencyRules(dynamic="^")
"""For a language that has no rules, any file may load any other."""

NodeKind = Literal[
    "code",
    "configuration",
    "manifest",
    "data",
    "listing",
    "directory",
    "family",
    "unparsed",
    "process",
]


class Node(NamedTuple):
    """Something that a run may depend on. By `kind`, it is:

    - `code`, `configuration`, `manifest` or `data`: the file `path`, read in that way.
    - `listing`: the names in the directory `path` that match the pattern `detail`.
    - `directory`: what applies to all code of `language` in the directory `path`.
    - `family`: all code that `language` can load, with the test support in the directory `path` if
      `detail` is `test`.
    - `unparsed`: all that the file `path` may load, if it is code that no plugin parses.
    - `process`: the fact that a test starts a process.
    """

    kind: NodeKind
    path: str = ""
    language: Language | None = None
    detail: str = ""


class NodeFactory:
    """Classifies the files of `codebase`, and creates the nodes for them."""

    def __init__(self, codebase: Codebase, layout: Layout) -> None:
        self._codebase, self._layout = codebase, layout
        self.get_family = cache(lambda name: Family(codebase, name))
        self.read_text = cache(lambda path: read_text(codebase, path))

    def get_rules(self, path: str) -> DependencyRules | None:
        """Return the rules for the file `path`, or None if it is not code."""
        if (language := self._codebase.get_language(path)) is None:
            return None
        if language.dependency_rules:
            return language.dependency_rules
        file = None if language.sparse else self._codebase.get_file(path)
        has_function = file and any(part.kind in CALLABLE_KINDS for part in file.definitions)
        is_code = has_function or (file and self._codebase.get_links(path).references)
        return UNKNOWN_RULES if is_code else None

    def iter_named_paths(self, directory: str, literals: Iterable[str]) -> Iterator[Node]:
        for path in filter(None, map(named_paths.normalize_literal, literals)):
            for file in named_paths.find_named_files(self._layout, directory, path):
                yield from self._iter_file_nodes(file)
            for parent, pattern in named_paths.iter_named_globs(self._layout, directory, path):
                is_nearby = "/" in path or parent.startswith(f"{directory}/")
                is_test_input = is_nearby and get_file_role(f"{parent}/") == "test"
                if is_test_input or re.search(FIXTURE_PATH_PATTERN, f"{parent}/"):
                    yield from self.iter_glob(parent, pattern)
                else:
                    yield from self._iter_named_directory(parent, pattern)

    def _iter_named_directory(self, directory: str, pattern: str) -> Iterable[Node]:
        """Return the data in `directory`. A word that names a package of code is rarely a path."""
        files = self._layout.list_files(directory, [pattern.removeprefix(RECURSIVE_PREFIX)])
        if any(map(self.get_rules, files)):
            return (Node("data", file) for file in files if not self.get_rules(file))
        return self.iter_glob(directory, pattern)

    def iter_glob(
        self,
        directory: str,
        pattern: str,
        kind: NodeKind | None = None,
        language: Language | None = None,
    ) -> Iterator[Node]:
        """Yield a listing and its files. Without `kind`, each is code or data as its path says."""
        yield Node("listing", directory, None, pattern)
        for path in self._layout.list_files(directory, [pattern]):
            if kind:
                yield Node(kind, path, language if kind == "manifest" else None)
            else:
                yield from self._iter_file_nodes(path)

    def _iter_file_nodes(self, path: str) -> Iterator[Node]:
        """Yield the file `path` as code or as data. Code among fixtures may be used as either."""
        if is_code := self.get_rules(path) is not None:
            yield Node("code", path)
        if not is_code or re.search(FIXTURE_PATH_PATTERN, path):
            yield Node("data", path)

    def omit_tests(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if not self.is_test(path)]

    def is_test(self, path: str) -> bool:
        language, name = self._codebase.get_language(path), posixpath.basename(path)
        rules = language.dependency_rules if language else None
        return matches_name(name, rules.tests if rules else ())


def create_code_nodes(paths: Iterable[str]) -> Iterator[Node]:
    return (Node("code", path) for path in paths)


def find_groups(pattern: str, text: str) -> set[str]:
    matches = re.finditer(pattern, text, re.MULTILINE) if pattern else ()
    return {group for match in matches for group in match.groups() if group}
