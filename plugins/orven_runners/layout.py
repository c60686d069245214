"""Lookup of the manifests above a test file, which tell its runner and where to start it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator

from orven_core import FileReader, Selection


def read_text(read: FileReader, path: str) -> str:
    """Return the text of the file `path`; empty if it does not exist."""
    return (read(path) or b"").decode(errors="replace")


def iter_directories(path: str) -> Iterator[str]:
    """Yield the directories above `path`, innermost first. The root is ""."""
    while path:
        yield (path := posixpath.dirname(path))


def find_directory(path: str, read: FileReader, *file_names: str) -> str | None:
    """Return the innermost directory above `path` that has one of `file_names`."""
    for directory in iter_directories(path):
        if any(read(posixpath.join(directory, name)) is not None for name in file_names):
            return directory
    return None


def group_by_directory(
    selections: Iterable[Selection], read: FileReader, *file_names: str
) -> dict[str, list[Selection]]:
    """Group `selections` by the nearest directory with one of `file_names`, else by the root."""
    groups = defaultdict(list)
    for selection in selections:
        groups[find_directory(selection.path, read, *file_names) or ""].append(selection)
    return groups


def format_path(path: str, directory: str) -> str:
    """Return `path` relative to `directory`, in a form that is not read as an option."""
    relative_path = path.removeprefix(f"{directory}/")
    return f"./{relative_path}" if relative_path.startswith(("-", "@")) else relative_path
