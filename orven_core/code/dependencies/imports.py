"""The code that a file's imports load, or may load if they are not resolved."""

import posixpath
import re
from collections.abc import Iterator

from orven_core.api.dependencies import DependencyRules
from orven_core.api.errors import OrvenError
from orven_core.api.languages import Language
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.families import get_family_name
from orven_core.code.dependencies.layout import (
    EXCLUSION_SEPARATOR,
    RECURSIVE_PREFIX,
    Layout,
    escape_name,
    iter_ancestors,
)
from orven_core.code.dependencies.nodes import (
    Node,
    NodeFactory,
    create_code_nodes,
    find_groups,
)
from orven_core.code.graph.graph import Graph


class ImportFollower:
    """Creates the nodes for imported modules."""

    def __init__(self, codebase: Codebase, layout: Layout, nodes: NodeFactory) -> None:
        self._graph, self._layout, self._nodes = Graph(codebase), layout, nodes

    def iter_imports(
        self, path: str, language: Language, rules: DependencyRules, text: str
    ) -> Iterator[Node]:
        try:
            for module, name, paths in {item[:3] for item in self._graph.resolve_imports(path)}:
                # An import of a package does not load the tests that declare the same package.
                yield from create_code_nodes(self._nodes.omit_tests(paths) if paths[1:] else paths)
                if not paths and not (rules.external and re.match(rules.external, module)):
                    yield from _iter_module_listings("", module, language)
                    yield from self._iter_unresolved_import(path, language, rules, module)
                elif len(paths) == 1 and self._is_missing_submodule(paths[0], name, language):
                    yield from _iter_module_listings(posixpath.dirname(paths[0]), name, language)
                if len(paths) == 1:
                    yield from _iter_shadow_listings(paths[0], module)
            separator = language.scoping.separator
            for name in find_groups(rules.modules, text):
                for module in _iter_prefixes(name, separator):
                    paths = self._graph.resolve_module(module, path)
                    yield from create_code_nodes(self._nodes.omit_tests(paths))
        except OrvenError:  # The language failed, and the failure is reported.
            yield Node("family", "", language, "test")

    def _is_missing_submodule(self, path: str, name: str, language: Language) -> bool:
        """Return whether the imported `name` may be a module, since the file `path` lacks it."""
        is_submodule_name = language.scoping.separator and name.isidentifier()
        return (
            bool(is_submodule_name) and name not in path and name not in self._nodes.read_text(path)
        )

    def _iter_unresolved_import(
        self, path: str, language: Language, rules: DependencyRules, module: str
    ) -> Iterator[Node]:
        """Yield the code that `module` may name through a search path or an alias."""
        if not rules.declaration:
            yield from create_code_nodes(self.find_modules(language, module))
            return
        package = "/".join(module.split("/")[: 1 + module.startswith("@")])
        pattern = rules.declaration.replace("{}", re.escape(package))
        manifests = (
            manifest
            for directory in iter_ancestors(posixpath.dirname(path))
            for manifest in self._layout.list_files(directory, rules.manifests)
        )
        if module.startswith(".") or not any(
            re.search(pattern, self._nodes.read_text(manifest)) for manifest in manifests
        ):
            yield Node("family", "", language, "test")
            yield from self._nodes.iter_named_paths(
                posixpath.dirname(path), [module.partition("/")[2]]
            )

    def find_modules(self, language: Language, module: str) -> list[str]:
        """Return the files in the family of `language` whose path ends like `module`."""
        as_path = module.replace(language.scoping.separator or "/", "/")
        paths = [
            path
            for suffix in {re.sub(r"^[*./]*/", "", name) for name in (module, as_path)}
            for path in self._layout.find_by_suffix(suffix) + self._layout.find_by_stem(suffix)
        ]
        family = self._nodes.get_family(get_family_name(language)).languages if paths else {}
        return self._nodes.omit_tests(filter(family.__contains__, paths))


def _iter_module_listings(directory: str, module: str, language: Language) -> Iterator[Node]:
    """Yield listings that change when a file or a package for `module` appears in `directory`."""
    last_segment = module.replace(language.scoping.separator or "/", "/").rpartition("/")[2]
    if stem := escape_name(posixpath.splitext(last_segment)[0]):
        for pattern in (f"{stem}.*", f"{stem}/*"):
            yield Node("listing", directory, None, RECURSIVE_PREFIX + pattern)


def _iter_shadow_listings(path: str, module: str) -> Iterator[Node]:
    """If `module` names the directory of `path`, list the files that would take precedence."""
    parent, name = posixpath.split(posixpath.dirname(path))
    if name and module.endswith(f"/{name}"):
        stem = escape_name(name)
        yield Node("listing", parent, None, f"{stem}.*{EXCLUSION_SEPARATOR}{stem}.*.*")


def _iter_prefixes(name: str, separator: str) -> Iterator[str]:
    """Yield the qualified `name`, and then each of its qualifiers."""
    while name:
        yield name
        name = name.rpartition(separator)[0] if separator else ""
