"""Adding, reading and deleting swap entries such as logs, traces and diffs."""

import json
import os
from pathlib import Path
from typing import BinaryIO

import attrs

from orven_core.api.errors import OrvenError
from orven_core.code.index.credential_files import may_have_credentials
from orven_core.code.symbols import CREDENTIAL_REASON
from orven_core.context.swap_files import MAX_ENTRY_BYTES, SwapEntry, check_entry_size
from orven_core.context.swap_search import find_matching_lines, find_mentioned_symbols
from orven_core.project.project import Project
from orven_core.theory.model.authorization import require_human


@attrs.frozen
class AddedEntry:
    entry: SwapEntry = attrs.field(metadata={"json": "inline"})
    symbols: list[str]
    """The selectors of the symbols that the text mentions."""


@attrs.frozen
class EntryText:
    entry: SwapEntry = attrs.field(metadata={"json": "inline"})
    text: str
    """The whole text, or the matching lines with their numbers."""


@attrs.frozen
class EntryList:
    entries: list[SwapEntry]


def read_input(stream: BinaryIO) -> str:
    """Return the text of `stream`. Raise if it is binary, too large or a credential file."""
    check_entry_size(data := stream.read(MAX_ENTRY_BYTES + 1))
    name, encoding = str(getattr(stream, "name", "the input")), json.detect_encoding(data)
    text = data.decode(encoding, "backslashreplace")
    # A codec with a byte order in its name was inferred from NUL bytes, not from a byte-order mark.
    if "\0" in text or encoding.endswith(("-le", "-be")):
        message = f"{name} is binary, or not UTF-8"
        raise OrvenError("not-text", message, "Convert it to UTF-8 text first.")
    file = Path(name)
    if os.path.isfile(file) and may_have_credentials(file.resolve().as_posix(), text.encode()):
        message = f"{name} is not added to swap: {CREDENTIAL_REASON}"
        raise OrvenError("secret", message, "Add a copy without the credentials.")
    return text


def add_entry(project: Project, text: str) -> AddedEntry:
    entry = project.services.swap.add_text(text, project.request.principal).entry
    symbols = find_mentioned_symbols(project.open_codebase(), text)
    return AddedEntry(entry, [symbol.selector for symbol in symbols])


def list_entries(project: Project) -> EntryList:
    return EntryList(project.services.swap.list_entries())


def show_entry(project: Project, id_prefix: str, pattern: str = "") -> EntryText:
    entry, text = project.services.swap.read_entry(id_prefix)
    return EntryText(entry, "\n".join(find_matching_lines(text, pattern)) if pattern else text)


def drop_entry(project: Project, id_prefix: str) -> SwapEntry:
    def authorize(entry: SwapEntry) -> None:
        if entry.is_written_by_person():
            require_human(project.request.principal, f"delete what {entry.session} added")

    entry = project.services.swap.remove_entry(id_prefix, authorize)
    project.services.frame_store.release_in_all_sessions(entry.id)
    return entry
