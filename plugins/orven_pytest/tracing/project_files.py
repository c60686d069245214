"""Maps the file names that a Python process uses to the project's paths."""

import os
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType

_INSTALLED_PATTERN = re.compile(r".*/(?:site|dist)-packages/(.+)")
_COMMAND_WORD_PATTERN = re.compile(r"[\w./\\:-]+")
_MAX_SCRIPT_BYTES = 4096


class ProjectFiles:
    """The `paths` below `root` that git does not ignore."""

    def __init__(self, root: str, paths: Iterable[str]) -> None:
        self._prefix = os.path.join(os.path.realpath(root), "")
        self.paths = frozenset(paths)
        self.find_file = cache(self._find_file)

    def get_absolute_path(self, path: str) -> str:
        return self._prefix + path

    def resolve_path(self, file: str) -> str | None:
        """Return the project's path for `file`, which may be absent or an installed copy."""
        real_path = os.path.join(os.path.realpath(file), "")
        if match := _INSTALLED_PATTERN.match(real_path.replace(os.sep, "/")):
            return self._paths_by_import_path.get(match[1].rstrip("/"))
        if os.path.normcase(real_path).startswith(os.path.normcase(self._prefix)):
            return real_path[len(self._prefix) : -1].replace(os.sep, "/")
        return None

    def _find_file(self, file: str) -> str:
        """Return the one of `paths` that `file` is, or ""."""
        path = self.resolve_path(file)
        return path if path in self.paths else ""

    def iter_packages(self, path: str) -> Iterator[str]:
        """Yield the `__init__.py` files that Python loads before the module `path`."""
        while path := posixpath.dirname(path):
            if f"{path}/__init__.py" in self.paths:
                yield f"{path}/__init__.py"

    def find_programs(self, arguments: Iterable[str], directory: str) -> set[str]:
        """Return the files that a command names: by path, as modules, or in a console script."""
        words = _COMMAND_WORD_PATTERN.findall(" ".join(arguments))
        scripts = (Path(sys.executable).parent / os.path.basename(word) for word in words[:1])
        for script in scripts:
            with suppress(OSError):
                if script.stat().st_size <= _MAX_SCRIPT_BYTES:
                    words += _COMMAND_WORD_PATTERN.findall(script.read_text("latin-1"))
        programs = {self._find_file(os.path.join(directory, word)) for word in words}
        for stem in (word.partition(":")[0].replace(".", "/") for word in words):
            candidates = (f"{stem}.py", f"{stem}/__init__.py", f"{stem}/__main__.py")
            programs.update(self._paths_by_import_path.get(name, "") for name in candidates)
        return programs - {""}

    @cached_property
    def names_by_directory(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for directory, _, name in (path.rpartition("/") for path in self.paths):
            names.setdefault(directory, []).append(name)
        return names

    @cached_property
    def _paths_by_import_path(self) -> dict[str, str]:
        """The paths, by the relative path that each has when it is installed. The shortest wins."""
        paths: dict[str, str] = {}
        for path in sorted(self.paths, key=lambda path: (len(path), path)):
            if packages := list(self.iter_packages(path)):
                paths.setdefault(path[packages[-1].rfind("/", 0, -len("/__init__.py")) + 1 :], path)
            elif posixpath.dirname(path) in ("", "src") or path.startswith("src/"):
                paths.setdefault(path.removeprefix("src/"), path)
        return paths


def get_module_file(module: object) -> str:
    """Return the file of `module`, or "" if it has none or is not a module."""
    if not issubclass(type(module), ModuleType):
        return ""
    # Bypass the module's own attribute access, which would load a lazy module.
    file = object.__getattribute__(module, "__dict__").get("__file__")
    return file if isinstance(file, str) else ""


def get_loaded_modules() -> set[tuple[str, str]]:
    """Return the name and file of each imported module outside the standard library."""
    return {
        (name, file)
        for name, module in sys.modules.copy().items()
        if name.partition(".")[0] not in sys.stdlib_module_names
        and (file := get_module_file(module))
    }
