"""The source files of any snapshot that were skipped or do not parse, and the words in them."""

import re

from orven_core.api.queries import UnreadFile
from orven_core.code.codebase import Codebase
from orven_core.code.symbols import CREDENTIAL_REASON, normalize_source
from orven_core.code.unread_files import find_unread_files

WORD_PATTERN = re.compile(r"\w+")


def list_unread_sources(codebase: Codebase) -> list[UnreadFile]:
    """Return the files and directories whose code the graph lacks."""
    paths = codebase.list_source_paths()
    if not codebase.is_working_tree:
        reasons = ((path, find_unread_reason(codebase, path)) for path in sorted(paths))
        return [UnreadFile(path, reason) for path, reason in reasons if reason]
    skips = codebase.get_discovery_skips()
    return [
        UnreadFile(path, reason)
        for path, reason in find_unread_files(codebase, include_data=False)
        if path in paths or path in skips
    ]


def list_broken_frameworks(codebase: Codebase) -> list[UnreadFile]:
    """Return the project's root if a framework did not load, since its files are then unknown."""
    reason = codebase.plugins.describe_broken("framework")
    return [UnreadFile(".", reason)] if reason else []


def find_unread_reason(codebase: Codebase, path: str) -> str | None:
    """Return why the source file `path` was not fully parsed, unless it has data or credentials."""
    row = codebase.get_rows().get(path)
    if row and row.content_id == codebase.snapshot.get_content_id(path):
        skip_reason, parse_error = row.skip_reason, row.parse_error
    elif file := codebase.get_file(path):
        skip_reason, parse_error = file.skip_reason, "it does not parse" if file.broken else None
    else:
        return None
    if skip_reason and not parse_error:
        language = codebase.get_language(path)
        if skip_reason == CREDENTIAL_REASON or (language and language.sparse):
            return None
    return skip_reason or parse_error


def read_words(codebase: Codebase, path: str) -> set[str] | None:
    """Return the words in the file `path`, or None if it cannot be read."""
    source = codebase.snapshot.read(path) if codebase.snapshot.get_content_id(path) else None
    if source is None:
        return None
    return split_words(normalize_source(source).replace(b"\0", b"").decode(errors="replace"))


def split_words(text: str) -> set[str]:
    return set(WORD_PATTERN.findall(text))
