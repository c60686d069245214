"""Loading of `FileScopes` by path, module or defined name, with dependency tracking."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from orven_core.api.errors import OrvenError
from orven_core.code.codebase import Codebase
from orven_core.code.graph.cache import GraphCache
from orven_core.code.graph.file_scopes import FileScopes
from orven_core.code.index.serialization import make_module_key
from orven_core.code.symbols import get_short_name, normalize_source


class ScopeLoader:
    """Loads files into `cache` for one request.

    `paths`, `read` and `declaring` implement `Files`, in which a language resolves imports.
    """

    def __init__(self, codebase: Codebase, cache: GraphCache) -> None:
        self.codebase, self.cache = codebase, cache
        self._contents: dict[str, bytes | None] = {}

    def paths(self) -> Collection[str]:
        return self.codebase.snapshot.list_paths()

    def read(self, path: str) -> bytes | None:
        if path not in self.paths():
            return None
        if path not in self._contents:
            self.cache.config_content_ids[path] = self.codebase.snapshot.get_content_id(path)
            source = self.codebase.snapshot.read(path)
            self._contents[path] = source and normalize_source(source)
        return self._contents[path]

    def declaring(self, module: str) -> list[str]:
        if module not in self.cache.declaring_paths:
            self.cache.declaring_paths[module] = self._find_declaring_paths(module)
        return self.cache.declaring_paths[module]

    def load_scopes(self, path: str, *, add_to_cache: bool = True) -> FileScopes | None:
        """Return the scopes of the file `path`, or None if no language parses it."""
        if file := self.cache.files.get(path):
            return file
        codebase = self.codebase
        source, language = codebase.get_file(path), codebase.get_language(path)
        if source is None or language is None:
            return None

        def build_scopes() -> FileScopes:
            return FileScopes(source, codebase.get_links(path), language.scoping)

        shared_file = codebase.scope_cache.get(path, source.content_id, build_scopes)
        assert isinstance(shared_file, FileScopes)  # The index layer cannot import this type.
        file = shared_file.copy_unresolved()
        if add_to_cache:
            self.cache.add_file(file)
        return file

    def resolve_module(self, module: str, importer_path: str) -> tuple[str, ...]:
        """Return the paths of the project's files that `module` names in `importer_path`."""
        language = self.codebase.get_language(importer_path)
        if language is None:
            return ()
        with self.codebase.guard_language(language):
            paths = language.resolve_import(module, importer_path, self)
            return tuple(path for path in paths if path in self.paths())

    def get_module_paths(self, module: str, importer: FileScopes) -> tuple[str, ...]:
        """Return the memoized result of `resolve_module`, which is empty if the language fails."""
        if (key := ("module", module)) not in importer.memo:
            importer.memo[key] = ()
            with suppress(OrvenError):  # The failure is reported, and other edges remain valid.
                importer.memo[key] = self.resolve_module(module, importer.path)
        paths: tuple[str, ...] = importer.memo[key]
        return paths

    def load_module_files(self, module: str, importer: FileScopes, name: str) -> list[FileScopes]:
        """Return the files of `module` that may export `name`.

        A module of several files exports only the names that they define.
        """
        paths = self.get_module_paths(module, importer)
        if len(paths) > 1:
            self.cache.global_dependents.add(importer.path)
            paths = tuple(filter(set(self._find_candidate_paths(name)).__contains__, paths))
        return _record_dependencies(importer, filter(None, map(self.load_scopes, paths)))

    def load_defining_files(self, name: str, referrer: FileScopes) -> list[FileScopes]:
        """Return the files in the language family of `referrer` that define a qualified `name`."""
        self.cache.global_dependents.add(referrer.path)
        sources = filter(None, map(self.codebase.get_file, self._find_candidate_paths(name)))
        paths = (source.path for source in sources if name in source.symbols)
        files = filter(None, map(self.load_scopes, paths))
        same_family = (file for file in files if file.family == referrer.family)
        return _record_dependencies(referrer, same_family)

    def _find_candidate_paths(self, name: str) -> list[str]:
        """Return the paths of the files that may define `name`."""
        return self.codebase.find_files_defining(get_short_name(name))

    def _find_declaring_paths(self, module: str) -> list[str]:
        return self.codebase.find_files_mentioning(make_module_key(module))


class CachedScopeLoader(ScopeLoader):
    """Uses the file list as last indexed, and checks only the files that it reads."""

    def paths(self) -> Collection[str]:
        return self.codebase.get_cached_paths()

    def _find_candidate_paths(self, name: str) -> list[str]:
        return self.codebase.index_tables.find_files_defining(get_short_name(name))

    def _find_declaring_paths(self, module: str) -> list[str]:
        paths = self.codebase.index_tables.find_files_mentioning(make_module_key(module))
        return [path for path in paths if module in self.codebase.get_links(path).modules]


def _record_dependencies(dependent: FileScopes, files: Iterable[FileScopes]) -> list[FileScopes]:
    """Record that `dependent` depends on `files`, and return them."""
    files = list(files)
    for file in files:
        file.dependents.add(dependent.path)
    return files
