"""The files and directories that string literals name."""

import posixpath
import re
from collections.abc import Iterator

from orven_core.code.dependencies.layout import Layout, iter_ancestors, join_path

# Each kind of quote is scanned alone, so that an apostrophe in a comment hides no literal.
LITERAL_PATTERNS = [rf"{quote}((?:\\.|[^{quote}\\\n])*){quote}" for quote in "\"'`"]
MAX_PATH_LENGTH = 260
PLACEHOLDER_PATTERN = r"[$#]?\{[^{}]*\}|\$\w+|%[-\d.]*[a-z]|<\w+>|\\\([^()]*\)"


def find_literals(text: str) -> set[str]:
    """Return the string literals in `text`, and the words of those that are command lines."""
    literals = {match for pattern in LITERAL_PATTERNS for match in re.findall(pattern, text)}
    words = {word for literal in literals for word in literal.split() if re.search("[./]", word)}
    return {literal for literal in literals | words if len(literal) <= MAX_PATH_LENGTH}


def normalize_literal(literal: str) -> str:
    """Return `literal` as a relative path, with `*` for each part that is computed."""
    path = re.sub(r"\\+", "/", re.sub(PLACEHOLDER_PATTERN, "*", literal))
    return re.sub(r"^(?:\*?/)+", "", path)


def find_named_files(layout: Layout, directory: str, path: str) -> set[str]:
    """Return the files that the relative `path` may name in code that is in `directory`."""
    suffix = re.sub(r"^(?:\.\.?/)+", "", posixpath.normpath(path))
    if not (candidates := layout.find_by_suffix(suffix)):
        return set()
    files = set(_iter_locations(directory, path)).intersection(candidates)
    if "." in suffix or "/" in suffix:  # The code may join it to a directory that it computes.
        for ancestor in iter_ancestors(directory):
            prefix = posixpath.join(ancestor, "")
            if nearest := [file for file in candidates if file.startswith(prefix)]:
                return files.union(nearest)
    return files


def iter_named_globs(layout: Layout, directory: str, path: str) -> Iterator[tuple[str, str]]:
    """Yield each directory that `path` may name from `directory`, with a pattern for its files."""
    prefix, wildcard, _ = path.partition("*")
    parent = posixpath.dirname(prefix) if wildcard else path
    if not parent.strip("./"):
        if re.fullmatch(r"[\w*./-]*\*[\w*-]*\.\w+", path):
            yield directory, posixpath.basename(path)
        return
    ancestors = set(iter_ancestors(directory))
    for location in _iter_locations(directory, parent):
        if layout.is_directory(location) and location not in ancestors:
            yield location, "**/*"


def _iter_locations(directory: str, path: str) -> Iterator[str]:
    """Yield `path` from each directory that may be the working directory or a computed base."""
    return (join_path(ancestor, path) for ancestor in iter_ancestors(directory))
