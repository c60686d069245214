"""Resolution of imported modules to files, as configured by a language's `[imports]` table."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from orven_core.api.languages import Files


def find_declared_modules(source: bytes, settings: Mapping[str, Any]) -> list[str]:
    """Return the modules that `source` declares itself a part of."""
    pattern = settings.get("declaration")
    return [] if pattern is None else sorted(set(_find_matches(pattern, source)))


class ModuleResolver:
    """Resolves modules within one list of `paths`. Each index is built on first use."""

    def __init__(
        self, paths: Collection[str], file_patterns: Sequence[str], settings: Mapping[str, Any]
    ) -> None:
        self.paths, self._file_patterns, self._settings = paths, file_patterns, settings
        self._separator: str = settings.get("separator", "/")
        self._packages: WeakKeyDictionary[Files, dict[str, list[str]]] = WeakKeyDictionary()

    def resolve_module(self, module: str, importer: str, files: Files) -> list[str]:
        """Return the paths that `module` refers to in the file `importer`."""
        declaring_paths = files.declaring(module) if "declaration" in self._settings else ()
        if paths := list(filter(self._is_language_file, declaring_paths)):
            return paths
        if "manifest" in self._settings:
            locations = self._iter_package_locations(module, files)
            return next(filter(None, (self._find_under(*location) for location in locations)), [])
        stem = module.replace(self._separator, "/")
        directory_parts = importer.split("/")[:-1]
        for depth in range(len(directory_parts), -1, -1):
            if paths := self._find_under("/".join(directory_parts[:depth]), stem):
                return paths
        return self._find_nearest(stem, importer) if self._settings.get("anywhere") else []

    def _is_language_file(self, path: str) -> bool:
        return any(fnmatchcase(posixpath.basename(path), glob) for glob in self._file_patterns)

    def _find_under(self, directory: str, stem: str) -> list[str]:
        """Return the files in `directory` for the first `paths` template that `stem` satisfies."""
        for template in self._settings.get("paths", ()):
            path = posixpath.normpath(posixpath.join(directory, template.format(stem or ".")))
            if path in self.paths:
                return [path]
            if "*" in template:
                parent, glob = posixpath.split(path)
                excluded_glob = self._settings.get("exclude", "")
                names = self._names_by_directory.get(parent, [])
                names = [name for name in names if fnmatchcase(name, glob)]
                if names := [name for name in names if not fnmatchcase(name, excluded_glob)]:
                    return [posixpath.join(parent, name) for name in names]
        return []

    def _find_nearest(self, stem: str, importer: str) -> list[str]:
        """Return the paths that end like a template and share most of the path of `importer`."""
        paths_by_overlap = defaultdict(list)
        for template in self._settings.get("paths", ()):
            suffix = "/" + template.format(stem)
            for path in self._paths_by_name.get(posixpath.basename(suffix), ()):
                if path.endswith(suffix):
                    paths_by_overlap[len(posixpath.commonpath([path, importer]))].append(path)
        return paths_by_overlap[max(paths_by_overlap)] if paths_by_overlap else []

    def _iter_package_locations(self, module: str, files: Files) -> Iterator[tuple[str, str]]:
        """Yield the directory of each package that may contain `module`, and its path there."""
        if files not in self._packages:
            self._packages[files] = self._read_manifests(files)
        parts = module.split(self._separator)
        for length in range(len(parts), 0, -1):
            package = _normalize_package_name(self._separator.join(parts[:length]))
            for directory in self._packages[files].get(package, ()):
                yield directory, "/".join(parts[length:])

    def _read_manifests(self, files: Files) -> dict[str, list[str]]:
        """Return the directories that have a manifest, by the package name that it declares."""
        manifest, directories = self._settings["manifest"], defaultdict(list)
        for path in self._paths_by_name.get(manifest["file"], ()):
            for name in _find_matches(manifest["name"], files.read(path) or b"")[:1]:
                directories[_normalize_package_name(name)].append(posixpath.dirname(path))
        return directories

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in sorted(self.paths):
            paths[path.rpartition("/")[2]].append(path)
        return paths

    @cached_property
    def _names_by_directory(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for path in sorted(self.paths):
            directory, _, name = path.rpartition("/")
            names[directory].append(name)
        return names


def _find_matches(pattern: str, source: bytes) -> list[str]:
    return re.findall(pattern, source.decode("utf-8-sig", "replace"), re.MULTILINE)


def _normalize_package_name(package: str) -> str:
    """Replace `-`, which a manifest may use, with the `_` that code must use."""
    return package.replace("-", "_")
