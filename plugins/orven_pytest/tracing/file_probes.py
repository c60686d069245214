"""Observes the searches for a file or a module, which raise no audit event."""

import os
import re
import sys
from collections.abc import Callable, Iterable

PATH_LIBRARY_PATTERN = re.compile(r"genericpath(>|\.py)$|[/\\]pathlib([/\\]\w+)?\.py$")
"""Matches the file names of the code behind `os.path.exists` and `Path.exists`."""
PATH_QUERY_NAMES = frozenset(("exists", "isfile", "getsize", "stat"))
"""The functions in those files that query the path in their first parameter."""


class MissingModuleFinder:
    """The last finder of `sys.meta_path`. It reports each file that would have been imported."""

    def __init__(self, on_missing_file: Callable[[str], None]) -> None:
        self._on_missing_file = on_missing_file
        sys.meta_path.append(self)

    def find_spec(self, name: str, path: Iterable[str] | None, target: object = None) -> None:
        for directory in sys.path if path is None else path:
            stem = os.path.join(str(directory), name.rpartition(".")[2])
            self._on_missing_file(f"{stem}.py")
            self._on_missing_file(os.path.join(stem, "__init__.py"))

    def close(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
