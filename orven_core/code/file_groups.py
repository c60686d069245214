"""File groups: a directory `DIR/`, a glob or the whole project `.`, as the subject of a claim."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from orven_core.api.languages import Definition
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.common.paths import normalize_path

GROUP_KINDS = ("directory", "glob")
WHOLE_PROJECT = "."
GROUP_PATTERN = re.compile(r"\.\Z|.*/\Z|[^#]*[*?]")


def is_group(selector: str) -> bool:
    """Return whether `selector` has the form of a file group."""
    return bool(GROUP_PATTERN.match(selector))


def covers_path(selector: str, path: str) -> bool:
    """Return whether `selector` is a file group that has the file `path`, which need not exist."""
    return is_group(selector) and _compile_group(selector)(path)


def find_group(codebase: Codebase, text: str) -> Symbol | None:
    """Return the group that a user's `text` names, or None if it has no file."""
    selector = normalize_path(codebase.root, text) or WHOLE_PROJECT
    if text.endswith(("/", "\\")) or not is_group(selector):
        selector += "/" * (selector != WHOLE_PROJECT)
    return build_group_symbol(selector) if any(iter_group_paths(codebase, selector)) else None


def build_group_symbol(selector: str) -> Symbol:
    kind = "glob" if _is_glob(selector) else "directory"
    return Symbol.from_parts(selector, [Definition("", kind, 0, 0, 1, 1, selector)])


def iter_group_paths(codebase: Codebase, selector: str) -> Iterator[str]:
    """Yield the files of the group `selector`, and read each only when it is reached."""
    # Git still lists a file whose deletion is not staged.
    paths = filter(_compile_group(selector), codebase.snapshot.list_paths())
    return (path for path in paths if codebase.snapshot.get_content_id(path) is not None)


def list_group_paths(codebase: Codebase, selector: str) -> list[str]:
    """Return the sorted paths of the files of the group `selector`."""
    codebase.prefetch_files(filter(_compile_group(selector), codebase.snapshot.list_paths()))
    return sorted(iter_group_paths(codebase, selector))


def list_group_files(codebase: Codebase, selector: str) -> list[Symbol]:
    files = map(codebase.get_file, list_group_paths(codebase, selector))
    return [file.file_symbol for file in files if file]


def hash_group(codebase: Codebase, selector: str) -> str:
    """Return a hash that changes when a file of the group is edited, added or deleted."""
    paths, get_content_id = list_group_paths(codebase, selector), codebase.snapshot.get_content_id
    listing = "".join(f"{path}\0{get_content_id(path)}" for path in paths)
    return hashlib.sha256(listing.encode(errors="replace")).hexdigest()[:24]


def _is_glob(selector: str) -> bool:
    # Brackets alone make no glob, since web frameworks use them in directory names.
    return "*" in selector or "?" in selector


@lru_cache
def _compile_group(selector: str) -> Callable[[str], bool]:
    """Return a predicate for the paths in a group. A glob has the syntax of `.gitignore`."""
    if not _is_glob(selector):
        prefix = "" if selector == WHOLE_PROJECT else selector
        return lambda path: path.startswith(prefix)
    from pathspec import GitIgnoreSpec  # noqa: PLC0415

    try:
        return GitIgnoreSpec.from_lines([selector, selector.replace("[", r"\[")]).match_file
    except ValueError:  # Git too matches nothing with a malformed pattern.
        return lambda _: False
