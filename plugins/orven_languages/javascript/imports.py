"""Resolution of JavaScript and TypeScript imports to files."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, proxy

from orven_core import Files, TreeSitterLanguage

SUFFIXES = ".ts .tsx .js .jsx .mts .mjs .cts .cjs .d.ts .vue .svelte".split()  # noqa: SIM905
SCRIPT_SUFFIX_PATTERN = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
BUILD_DIRECTORY_PATTERN = re.compile(r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:esm?|cjs|types)/)?")
JSON_COMMENT_PATTERN = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
TRAILING_COMMA_PATTERN = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])')
CONFIG_FILENAMES = ("tsconfig.json", "jsconfig.json")
# The usual aliases of bundlers and frameworks, whose configuration is code and cannot be read.
DEFAULT_ALIASES = {
    "@/*": ["src/*", "*"],
    "~/*": ["src/*", "*"],
    "$lib": ["src/lib"],
    "$lib/*": ["src/lib/*"],
}


class JsImports(TreeSitterLanguage):
    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self._resolvers: WeakKeyDictionary[Files, JsModuleResolver] = WeakKeyDictionary()

    def resolve_import(self, module: str, importer: str, files: Files) -> Sequence[str]:
        if files not in self._resolvers:
            self._resolvers[files] = JsModuleResolver(proxy(files))
        resolver = self._resolvers[files]
        bases = resolver.iter_base_paths(module.partition("?")[0], posixpath.dirname(importer))
        paths = (path for base in bases for path in resolver.iter_files(base))
        return [path] if (path := next(paths, None)) else []


class JsModuleResolver:
    """Module lookup in one snapshot of the files. Each configuration file is read once."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._json_cache: dict[str, dict[str, Any]] = {}

    def iter_base_paths(self, module: str, directory: str) -> Iterator[str]:
        """Yield the candidate paths, before suffixes, of `module` imported from `directory`."""
        if module.startswith("."):
            yield _join_path(directory, module)
            return
        for ancestor in _iter_ancestors(directory):
            for filename in CONFIG_FILENAMES:
                yield from self._apply_config(module, _join_path(ancestor, filename), set())
            if manifest := self._load_json(_join_path(ancestor, "package.json")):
                for aliases in (_get_object(manifest, "imports"), DEFAULT_ALIASES):
                    for target in _expand_aliases(aliases, module):
                        yield _join_path(ancestor, target)
        is_scoped = module.startswith("@")
        package = "/".join(module.split("/")[: 1 + is_scoped])
        if len(directories := self._package_directories.get(package, [])) == 1:
            yield from self._iter_entry_points(directories[0], "." + module.removeprefix(package))

    def iter_files(self, base: str, *, may_be_directory: bool = True) -> Iterator[str]:
        """Yield the existing files for `base`. TypeScript is imported by its compiled name."""
        stems = dict.fromkeys([base, SCRIPT_SUFFIX_PATTERN.sub("", base)])
        candidates = [base, *(stem + suffix for stem in stems for suffix in SUFFIXES)]
        yield from (path for path in candidates if path in self._files.paths())
        if may_be_directory:
            for entry_point in self._iter_entry_points(base, "."):
                yield from self.iter_files(entry_point, may_be_directory=False)

    def _load_json(self, path: str) -> dict[str, Any]:
        """Return the JSONC object in the file `path`, or `{}` if it is missing or malformed."""
        if path not in self._json_cache:
            text = (self._files.read(path) or b"").decode("utf-8-sig", "replace")
            text = TRAILING_COMMA_PATTERN.sub(r"\1", JSON_COMMENT_PATTERN.sub(r"\1", text))
            try:
                value = json.loads(text)
            except (ValueError, RecursionError):
                value = None
            self._json_cache[path] = value if isinstance(value, dict) else {}
        return self._json_cache[path]

    def _apply_config(self, module: str, config_path: str, visited: set[str]) -> Iterator[str]:
        """Yield the paths of `module` by `paths` and `baseUrl` of a config and its `references`."""
        if config_path in visited or not (config := self._load_json(config_path)):
            return
        visited.add(config_path)
        options = self._load_options(config_path, ())
        base_url = _join_path(*options["baseUrl"]) if "baseUrl" in options else None
        directory, aliases = options.get("paths") or ("", dict[str, Any]())
        for target in _expand_aliases(aliases, module):
            yield _join_path(base_url or directory, target)
        if base_url:
            yield _join_path(base_url, module)
        for reference in _collect_strings(config.get("references")):
            referenced_path = _join_path(posixpath.dirname(config_path), reference)
            if referenced_path.endswith(".json"):
                yield from self._apply_config(module, referenced_path, visited)

    def _load_options(self, path: str, extenders: tuple[str, ...]) -> dict[str, tuple[str, Any]]:
        """Return `baseUrl` and `paths`, each with the directory of the config that sets it.

        `extenders` are the configs that extend `path`, to detect a cycle.
        """
        directory, config = posixpath.dirname(path), self._load_json(path)
        options: dict[str, tuple[str, Any]] = {}
        for name in _collect_strings(config.get("extends")):
            parent = _join_path(directory, name).removesuffix(".json") + ".json"
            if parent not in (path, *extenders):
                options |= self._load_options(parent, (path, *extenders))
        compiler_options = _get_object(config, "compilerOptions")
        for key, expected_type in (("baseUrl", str), ("paths", dict)):
            if isinstance(compiler_options.get(key), expected_type):
                options[key] = directory, compiler_options[key]
        return options

    def _iter_entry_points(self, directory: str, subpath: str) -> Iterator[str]:
        """Yield the candidate paths of a package's `subpath`, sources before build outputs.

        `subpath` is `./name`, or `.` for the package in `directory` itself.
        """
        manifest = self._load_json(_join_path(directory, "package.json"))
        targets = list(_expand_aliases(_get_object(manifest, "exports"), subpath))
        if subpath == ".":
            keys = ("source", "exports", "module", "main", "types")
            targets = targets or _collect_strings([manifest.get(key) for key in keys])
            subpath = "index"
        for target in (*targets, subpath):
            yield _join_path(directory, BUILD_DIRECTORY_PATTERN.sub("src/", target))
            yield _join_path(directory, target)
        if manifest:
            yield _join_path(directory, f"src/{subpath}")

    @cached_property
    def _package_directories(self) -> dict[str, list[str]]:
        """The directories of the packages in the repository, by package name."""
        directories: dict[str, list[str]] = {}
        for path in self._files.paths():
            if path.endswith("package.json") and posixpath.basename(path) == "package.json":
                name = str(self._load_json(path).get("name"))
                directories.setdefault(name, []).append(posixpath.dirname(path))
        return directories


def _expand_aliases(aliases: dict[str, Any], name: str) -> Iterator[str]:
    """Yield the targets of the `*` patterns in `aliases` that match `name`, most specific first."""
    for pattern in sorted(aliases, key=lambda pattern: ("*" in pattern, -pattern.find("*"))):
        prefix, star, suffix = pattern.partition("*")
        tail = name[len(prefix) :]
        if name == pattern or (star and name.startswith(prefix) and tail.endswith(suffix)):
            for target in _collect_strings(aliases[pattern]):
                yield target.replace("*", tail.removesuffix(suffix))


def _collect_strings(value: object) -> list[str]:
    """Return all the strings nested in the JSON `value`, in order."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _collect_strings(item)]
    return [value] if isinstance(value, str) else []


def _get_object(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _iter_ancestors(directory: str) -> Iterator[str]:
    """Yield `directory` and then each of its ancestors."""
    yield directory
    while directory:
        yield (directory := posixpath.dirname(directory))


def _join_path(directory: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(directory, path))
