"""The files that were rendered from the theory: THEORY.md and the HTML reports."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from orven_core.common.filesystem import is_real_path, write_atomically
from orven_core.common.paths import SHARED_STORE, ProjectPaths
from orven_core.theory.model.ids import abbreviate_id
from orven_core.theory.model.records import hash_json
from orven_core.theory.storage.locations import to_store_path

DOCUMENT_PATH = f"{SHARED_STORE}/THEORY.md"
REGISTRY_NAME = "pages.json"
GENERATED_MARKER = "<!-- Written by orven theory render. -->"
GENERATED_PATTERN = re.compile(rf"(?i)\ufeff?(<!doctype html>\s*)?{re.escape(GENERATED_MARKER)}")
WITHDRAWAL_NOTICE = (
    f"{GENERATED_MARKER}\nThis page showed records that are now forgotten. Render it again.\n"
)
ID_PATTERN = re.compile("[0-9a-f]{10,}")


def register_file(paths: ProjectPaths, file: Path) -> str:
    """Register `file` and return its listed path. Call it under the write lock, before writing."""
    path = to_store_path(paths.root, file.resolve())
    content = json.dumps(sorted({path, *list_registered_files(paths)})).encode()
    write_atomically(paths.ensure_local_directory() / REGISTRY_NAME, content, durable=True)
    return path


def list_registered_files(paths: ProjectPaths) -> list[str]:
    """Return the registered paths: relative to the root if they are below it, else absolute."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        return list(map(str, json.loads((paths.local_directory / REGISTRY_NAME).read_bytes())))
    return []


def is_generated(text: str) -> bool:
    """Return whether `text` starts as Orven's pages do. No other page is ever replaced."""
    return bool(GENERATED_PATTERN.match(text))


def format_footer(forgotten_ids: Collection[str]) -> str:
    """Return the last line of a file, which shows that it was rendered without `forgotten_ids`."""
    return f"\n<!-- Forgotten: {hash_json(sorted(forgotten_ids))} -->\n" if forgotten_ids else ""


def read_rendered_files(paths: ProjectPaths) -> dict[str, str]:
    """Return by path the text of each rendered file that exists and was not overwritten."""
    texts = {}
    for path in (DOCUMENT_PATH, *list_registered_files(paths)):
        file = paths.root / path
        with suppress(OSError, ValueError):
            if file.is_file() and is_real_path(file):
                text = file.read_text("utf-8", "replace")
                if path == DOCUMENT_PATH or is_generated(text):
                    texts[path] = text
    return texts


def compile_id_filter(record_ids: Iterable[str]) -> Callable[[str], bool]:
    """Return a predicate for whether a text contains any of `record_ids`, even abbreviated."""
    short_ids = set(map(abbreviate_id, record_ids))
    return lambda text: not short_ids.isdisjoint(map(abbreviate_id, ID_PATTERN.findall(text)))


def withdraw_files(paths: ProjectPaths, is_affected: Callable[[str], bool]) -> list[str]:
    """Replace each rendered file whose text `is_affected` with a notice, and return their paths."""
    withdrawn_paths = []
    for path, text in read_rendered_files(paths).items():
        if text != WITHDRAWAL_NOTICE and is_affected(text):
            write_atomically(paths.root / path, WITHDRAWAL_NOTICE.encode(), durable=True)
            withdrawn_paths.append(path)
    return withdrawn_paths
