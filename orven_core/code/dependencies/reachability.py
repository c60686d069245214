"""The graph of what each file can load or read, by its imports and its `DependencyRules`."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from orven_core.api.dependencies import DependencyRules
from orven_core.api.languages import Language
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies import named_paths
from orven_core.code.dependencies.families import get_family_name
from orven_core.code.dependencies.imports import ImportFollower
from orven_core.code.dependencies.layout import (
    EXCLUSION_SEPARATOR,
    RECURSIVE_PREFIX,
    Layout,
    escape_name,
    matches_name,
    split_glob,
)
from orven_core.code.dependencies.nodes import (
    UNKNOWN_RULES,
    Node,
    NodeFactory,
    NodeKind,
    create_code_nodes,
    find_groups,
)
from orven_core.code.roles import get_file_role

UNLOADED_ROLES = ("test", "example", "document")
"""Only test code loads a file with one of these roles by a computed name."""


class ReachabilityGraph:
    """Expands each node once. Where a dependency is in doubt, it has the edge."""

    def __init__(self, codebase: Codebase, layout: Layout) -> None:
        self._codebase, self._layout = codebase, layout
        self._nodes = NodeFactory(codebase, layout)
        self._imports = ImportFollower(codebase, layout, self._nodes)
        self._successors: dict[Node, set[Node]] = {}

    def find_reachable(self, roots: Iterable[Node]) -> set[Node]:
        visited = set(roots)
        queue = list(visited)
        for node in queue:
            if node not in self._successors:
                self._successors[node] = set(self._iter_successors(node))
            queue += self._successors[node] - visited
            visited |= self._successors[node]
        return visited

    def list_code_paths(self) -> list[str]:
        return list(filter(self._nodes.get_rules, self._codebase.list_source_paths()))

    def _iter_successors(self, node: Node) -> Iterable[Node]:
        kind, path, language, detail = node
        if kind in ("code", "configuration"):
            return self._iter_file_successors(path, is_configuration=kind == "configuration")
        if kind == "unparsed":
            return self._iter_unparsed_successors(path)
        if language is None:
            return ()
        if kind == "family":
            return self._iter_family(language, path if detail == "test" else None)
        rules = language.dependency_rules or UNKNOWN_RULES
        if kind == "directory":
            return self._iter_directory_successors(path, language, rules)
        groups = find_groups(rules.setup, self._nodes.read_text(path))
        words = {word for group in groups for word in re.findall(r"[\w@./<>-]+", group)}
        return self._iter_setup_files(path, language, words)

    def _iter_file_successors(self, path: str, *, is_configuration: bool) -> Iterator[Node]:
        language, rules = self._codebase.get_language(path), self._nodes.get_rules(path)
        if language is None or rules is None:
            return
        yield Node("directory", directory := posixpath.dirname(path), language)
        if (file := self._codebase.get_file(path)) and file.skip_reason:  # Its imports are unknown.
            yield Node("family", "", language, "test")
            return
        text = self._nodes.read_text(path)
        yield from self._imports.iter_imports(path, language, rules, text)
        literals = named_paths.find_literals(text)
        literals -= {import_.module for import_ in self._codebase.get_links(path).imports}
        if is_configuration:
            yield from self._iter_setup_files(path, language, filter(_has_separator, literals))
            return
        literals.update(*map(str.split, find_groups(rules.resources, text)))
        yield from self._nodes.iter_named_paths(directory, literals)
        yield from self._iter_companions(path, rules)
        if rules.global_names:
            family = self._nodes.get_family(get_family_name(language))
            subtype_paths = self._nodes.omit_tests(family.iter_subtype_files(path))
            yield from create_code_nodes([*family.find_defining_files(text), *subtype_paths])
        is_test_code = get_file_role(path) == "test"
        if starts_process := is_test_code and _has_match(rules.process, text):
            yield Node("process")
        if starts_process or _has_match(rules.dynamic, text):
            yield Node("family", _get_top_directory(path), language, "test" * is_test_code)

    def _iter_unparsed_successors(self, path: str) -> Iterator[Node]:
        """Yield the files that have the extension of `path`, and those that it names."""
        if extension := posixpath.splitext(path)[1]:
            yield from self._nodes.iter_glob("", f"{RECURSIVE_PREFIX}*{extension}", "data")
        if get_file_role(path) == "test":
            words = filter(_has_separator, re.findall(r"[\w./-]+", self._nodes.read_text(path)))
            yield from self._nodes.iter_named_paths(posixpath.dirname(path), set(words))

    def _iter_setup_files(
        self, path: str, language: Language, words: Iterable[str]
    ) -> Iterator[Node]:
        """Yield the code and the other manifests that `words` of the configuration `path` name."""
        directory = posixpath.dirname(path)
        for word in map(named_paths.normalize_literal, words):
            files = named_paths.find_named_files(self._layout, directory, word)
            for file in files:
                if self._nodes.get_rules(file):
                    yield Node("code", file)
                elif posixpath.splitext(file)[1] == posixpath.splitext(path)[1]:
                    yield Node("manifest", file, language)
            # A directory is a search path or an alias, which loads nothing by itself.
            if not files and not any(named_paths.iter_named_globs(self._layout, directory, word)):
                yield from create_code_nodes(self._imports.find_modules(language, word))

    def _iter_companions(self, path: str, rules: DependencyRules) -> Iterator[Node]:
        directory, name = posixpath.split(path)
        escaped = escape_name(name)
        for name_pattern, templates in rules.companions.items():
            for template in templates if matches_name(name, [name_pattern]) else ():
                companion = template.format(name=escaped, stem=posixpath.splitext(escaped)[0])
                parent, pattern = split_glob(directory, companion)
                if self._layout.is_directory(parent) or self._nodes.is_test(path):
                    yield from self._nodes.iter_glob(parent, pattern)

    def _iter_directory_successors(
        self, directory: str, language: Language, rules: DependencyRules
    ) -> Iterator[Node]:
        if directory:
            yield Node("directory", posixpath.dirname(directory), language)
        elif rules.global_code:
            yield from create_code_nodes(
                self._nodes.get_family(get_family_name(language)).global_paths
            )
        globs_by_kind: dict[NodeKind | None, Iterable[str]] = {
            None: rules.implicit,
            "configuration": rules.configuration,
            "manifest": rules.manifests,
            "data": rules.lock_files,
        }
        for kind, globs in globs_by_kind.items():
            for relative_glob in globs:
                parent, pattern = split_glob(directory, relative_glob)
                # Listing every directory that could exist would make the set several times larger.
                if self._layout.is_directory(parent):
                    yield from self._nodes.iter_glob(parent, pattern, kind, language)

    def _iter_family(self, language: Language, test_directory: str | None) -> Iterator[Node]:
        """Yield all source code. For a test, add examples and the support in `test_directory`."""
        languages = self._nodes.get_family(get_family_name(language)).languages
        for path in self._nodes.omit_tests(languages):
            role, top_directory = get_file_role(path), _get_top_directory(path)
            is_support = test_directory in ("", top_directory) or role != "test"
            if role not in UNLOADED_ROLES or (test_directory is not None and is_support):
                yield Node("code", path)
                prefix = RECURSIVE_PREFIX if top_directory else ""
                tests = (languages[path].dependency_rules or UNKNOWN_RULES).tests
                for pattern in languages[path].files:
                    detail = EXCLUSION_SEPARATOR.join([prefix + pattern, *tests])
                    yield Node("listing", top_directory, None, detail)


def _get_top_directory(path: str) -> str:
    return posixpath.dirname(path).partition("/")[0]


def _has_match(pattern: str, text: str) -> bool:
    return bool(pattern and re.search(pattern, text, re.MULTILINE))


def _has_separator(literal: str) -> bool:
    return "/" in literal or "." in literal
