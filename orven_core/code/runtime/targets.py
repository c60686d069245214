"""Resolution of a fact's target to symbols. docs/runtime.md lists the forms of a target."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from posixpath import commonpath, dirname
from typing import NamedTuple, Protocol

from orven_core.api.links import Fact
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.symbols import get_short_name

UNCERTAIN_PREFIX = "?"
ANY_MODULE = "*"


class SymbolResolver(Protocol):
    """The part of `Graph` that is needed to resolve targets."""

    def resolve_expression(self, path: str, expression: str, offset: int) -> Sequence[Symbol]: ...

    def resolve_export(self, path: str, name: str) -> Sequence[Symbol]: ...

    def resolve_module(self, module: str, importer_path: str) -> Sequence[str]: ...


class ResourceLink(NamedTuple):
    source: Symbol
    target: Symbol
    line: int
    is_certain: bool
    """False if only the name matches."""


class TargetResolver:
    """Resolves the facts of one `codebase`."""

    def __init__(self, codebase: Codebase, resolver: SymbolResolver) -> None:
        self.codebase = codebase
        self._resolver = resolver
        self._module_paths: dict[tuple[str, str], Sequence[str]] = {}

    def iter_facts(self, *kinds: str) -> Iterator[tuple[str, Fact]]:
        """Yield each fact of one of the `kinds` in the project, with the path of its file."""
        for path in sorted(self.codebase.list_paths_with_facts()):
            facts = self.codebase.get_links(path).facts
            yield from ((path, fact) for fact in facts if fact.kind in kinds)

    def iter_links(self, path: str) -> Iterator[ResourceLink]:
        """Yield the links from the resources in the file `path` to other resources and to code."""
        for fact in self.codebase.get_links(path).facts:
            if fact.kind == "link" and (targets := self.resolve_target(path, fact.target, fact.at)):
                source = self.find_enclosing_symbol(path, fact.at)
                is_certain = _is_certain(fact, path, targets)
                for target in targets:
                    if target.selector != source.selector:
                        yield ResourceLink(source, target, fact.line, is_certain)

    def find_enclosing_symbol(self, path: str, offset: int) -> Symbol:
        """Return the innermost symbol that contains `offset`, or else the file."""
        file = self.codebase.get_file(path)
        assert file, "a file with facts exists"
        parts = (part for part in reversed(file.definitions) if part.start <= offset < part.end)
        innermost = next(parts, None)
        return file.symbols[innermost.name] if innermost else file.file_symbol

    def resolve_target(self, path: str, target: str, offset: int) -> Sequence[Symbol]:
        """Return the symbols that `target` names, for a fact at `offset` in the file `path`."""
        if not target:
            return [self.find_enclosing_symbol(path, offset)]
        if "#" not in target:
            return self._resolver.resolve_expression(path, target, offset)
        module, _, name = target.removeprefix(UNCERTAIN_PREFIX).partition("#")
        if module == ANY_MODULE:
            return self._find_nearest_symbols(path, name)
        paths = self._get_module_paths(module, path) if module else [path]
        files = [file for file in map(self.codebase.get_file, paths) if file and file.language]
        if not name:
            return [file.file_symbol for file in files]
        if symbols := [file.symbols[name] for file in files if name in file.symbols]:
            return symbols
        importer = self.codebase.get_file(path)
        if len(files) != 1 or not importer:
            return []
        if exports := self._resolver.resolve_export(files[0].path, name):
            return exports
        # A handler that cannot be resolved is still known to be in this file.
        return [files[0].file_symbol] if files[0].language != importer.language else []

    def _get_module_paths(self, module: str, importer_path: str) -> Sequence[str]:
        if (key := (module, importer_path)) not in self._module_paths:
            self._module_paths[key] = self._resolver.resolve_module(module, importer_path)
        return self._module_paths[key]

    def _find_nearest_symbols(self, path: str, name: str) -> list[Symbol]:
        """Return the symbols with the qualified `name` that share the longest prefix of `path`."""
        symbols_by_depth: dict[int, list[Symbol]] = {}
        for symbol in self.codebase.find_symbols_named(get_short_name(name)):
            if symbol.name == name:
                depth = len(PurePosixPath(commonpath([symbol.path, path])).parts)
                symbols_by_depth.setdefault(depth, []).append(symbol)
        return symbols_by_depth[max(symbols_by_depth)] if symbols_by_depth else []


def _is_certain(fact: Fact, path: str, targets: Sequence[Symbol]) -> bool:
    if fact.target.startswith(UNCERTAIN_PREFIX):
        return False
    directories = {dirname(target.path) for target in targets}
    if fact.target.startswith(f"{ANY_MODULE}#"):
        return len(targets) == 1 and directories == {dirname(path)}
    return len(directories) == 1
