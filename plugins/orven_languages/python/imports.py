"""Resolution of Python imports to files."""

import posixpath
import re
import sys
from ast import literal_eval
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from orven_core import Files, Import, Parse, TreeSitterLanguage

INIT_SUFFIX = "/__init__.py"
PACKAGE_SUFFIXES = (INIT_SUFFIX, "/__init__.pyi")
MODULE_SUFFIXES = (INIT_SUFFIX, ".py", "/__init__.pyi", ".pyi")
DYNAMIC_IMPORT_PATTERN = re.compile(rb"""[\w.]+\(\s*(?:name\s*=\s*)?["']([\w.]+)["']\s*[,)]""")


class PythonImports(TreeSitterLanguage):
    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self._package_roots: WeakKeyDictionary[Files, dict[str, list[str]]] = WeakKeyDictionary()

    def parse(self, path: str, source: bytes) -> Parse:
        """Parse `source`. A literal `__all__` that is never modified determines the exports."""
        result = _add_dynamic_imports(super().parse(path, source), source)
        assignment = next((item for item in result.definitions if item.name == "__all__"), None)
        if not assignment or source.count(b"__all__") > 1:
            return result
        value = source[assignment.start : assignment.end].partition(b"=")[2]
        try:
            names = [name for name in literal_eval(value.decode()) if isinstance(name, str)]
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            return result
        return result._replace(links=result.links._replace(exports=["__all__", *names]))

    def resolve_import(self, module: str, importer: str, files: Files) -> Sequence[str]:
        paths, name = files.paths(), module.lstrip(".")
        stem = name.replace(".", "/")
        if level := len(module) - len(name):
            return _find_module(paths, posixpath.join(importer, *[".."] * level), stem)
        for root in _iter_search_path(importer, paths):
            if matches := _find_module(paths, root, stem):
                return matches
        if (package := name.partition(".")[0]) in sys.stdlib_module_names:
            return []
        # Assume that a package elsewhere in the repository is installed, if the match is unique.
        if files not in self._package_roots:
            self._package_roots[files] = _find_package_roots(paths)
        roots = self._package_roots[files].get(package, ())
        matches = [path for root in roots for path in _find_module(paths, root, stem)]
        return matches if len(matches) == 1 else []


def _add_dynamic_imports(result: Parse, source: bytes) -> Parse:
    """Return `result` with an import for each call that loads a module by a literal name."""
    imports = [
        Import(match[1].decode(), "", "", call.at, call.line, deferred=True)
        for call in result.links.references
        if call.target.endswith(("import_module", "__import__"))
        if (match := DYNAMIC_IMPORT_PATTERN.match(source, call.at))
    ]
    return result._replace(links=result.links._replace(imports=[*result.links.imports, *imports]))


def _find_module(paths: Collection[str], root: str, stem: str) -> list[str]:
    """Return the file of the module `stem` under `root`, as a list of at most one path."""
    base = posixpath.normpath(posixpath.join(root, stem))
    suffixes = MODULE_SUFFIXES if stem else PACKAGE_SUFFIXES
    candidates = ((base + suffix).removeprefix("./") for suffix in suffixes)
    return [path for path in candidates if path in paths][:1]


def _iter_search_path(importer: str, paths: Collection[str]) -> Iterator[str]:
    """Yield the ancestors of `importer` that are not packages, nearest first, with their `src`."""
    directory = importer
    while directory:
        directory = posixpath.dirname(directory)
        if not directory or directory + INIT_SUFFIX not in paths:
            yield directory
            yield posixpath.join(directory, "src")


def _find_package_roots(paths: Collection[str]) -> dict[str, list[str]]:
    """Map the name of each top-level package to the directories that contain such a package."""
    packages = {path.removesuffix(INIT_SUFFIX) for path in paths if path.endswith(INIT_SUFFIX)}
    roots = defaultdict(list)
    for package in sorted(packages):
        root, _, name = package.rpartition("/")
        if root not in packages:
            roots[name].append(root)
    return roots
