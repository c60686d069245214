"""The read keys that the changes between two states of the code invalidate."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from orven_core.api.links import DEFAULT_EXPORT, Links
from orven_core.code.codebase import Codebase
from orven_core.code.index.serialization import (
    collect_mentioned_names,
    unpack_links,
    unpack_outline,
)
from orven_core.code.queries import recording
from orven_core.code.queries.named_changes import FileParse, remove_named_changes
from orven_core.code.queries.parse_diff import compare_sites, summarize_parse
from orven_core.code.queries.unread import find_unread_reason, read_words
from orven_core.code.symbols import get_short_name

Manifest = Mapping[str, str | None]
"""For every listed path, its content id; `UNTRACKED` for a file that no query can have read."""

UNTRACKED = "-"
MAX_CHANGED_FILES = 300
"""With more, nearly every result is invalid, and finding the others costs more than it saves."""


class Changes(NamedTuple):
    changed_keys: set[str]
    moved_keys: set[str]
    """The keys of sites that differ only in their lines."""
    new_lines: dict[str, dict[int, int]]
    """By path, the new line for the old line of each such site."""


def find_changes(codebase: Codebase, old: Manifest, new: Manifest) -> Changes | None:
    """Return the read keys that differ between `old` and `new`; None if any may."""
    paths = {path for path, _ in old.items() ^ new.items()}
    if len(paths) > MAX_CHANGED_FILES:
        return None
    changes = Changes(keys := {recording.ALL_FILES}, set(), {})
    for path in paths:
        keys.add(recording.CONTENT_PREFIX + path)
        if (path in old) != (path in new):
            keys |= {recording.FILE_LIST, recording.EXISTENCE_PREFIX + path}
        if path not in codebase.list_source_paths() or not (file := codebase.get_file(path)):
            keys.add(recording.STRUCTURE_PREFIX + path)
            continue
        if find_unread_reason(codebase, path):
            if (words := read_words(codebase, path)) is None:
                return None
            keys.update([recording.UNREAD_FILES], (recording.NAME_PREFIX + word for word in words))
        links = codebase.get_links(path)
        if links.facts:
            keys.add(recording.FILES_WITH_FACTS)
        old_parse = _load_parse(codebase, path, old.get(path) or "")
        _add_parse_changes(changes, codebase, path, old_parse, (file.definitions, links))
    return changes


def _add_parse_changes(
    changes: Changes, codebase: Codebase, path: str, old: FileParse | None, new: FileParse
) -> None:
    """Add the differences of two parses of `path` to `changes`. `old` is None if it is unknown."""

    def is_mentioned(name: str) -> bool:
        is_implicit = name in (DEFAULT_EXPORT, PurePosixPath(path).stem)  # An import may mean it.
        return is_implicit or bool(codebase.find_files_mentioning(name))

    new_names = _collect_names(new) - _collect_names(old or ((), Links()))
    changes.changed_keys.update(recording.NAME_PREFIX + name for name, _ in new_names)
    summaries = []
    # Whether a file has any import decides `FileScopes.is_isolated`.
    if old and bool(old[1].imports) == bool(new[1].imports):
        parses, named_keys = remove_named_changes(path, old, new)
        changes.changed_keys.update(named_keys)
        summaries = [summarize_parse(*parse, is_mentioned) for parse in parses]
    if summaries and summaries[0].structure == summaries[1].structure:
        changed_names, moved_names, changes.new_lines[path] = compare_sites(*summaries)
        changes.changed_keys.update(recording.make_site_key(path, name) for name in changed_names)
        changes.moved_keys.update(recording.make_site_key(path, name) for name in moved_names)
    else:
        changes.changed_keys.add(recording.STRUCTURE_PREFIX + path)


def _collect_names(parse: FileParse) -> set[tuple[str, bool]]:
    """Return each name that `parse` defines, with True, and that it mentions, with False."""
    definitions, links = parse
    defined = {(get_short_name(part.name), True) for part in definitions}
    return defined | {(name, False) for name in collect_mentioned_names(links)}


def _load_parse(codebase: Codebase, path: str, content_id: str) -> FileParse | None:
    """Return the parse of an earlier content of `path`, if the index still has it."""
    key = path, content_id, codebase.get_parser_version(path)
    outline, links = (codebase.index_tables.load_blob(name, *key) for name in ("outline", "links"))
    if outline and links:
        return unpack_outline(outline.data).definitions, unpack_links(links.data)
    return None
