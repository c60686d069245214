"""Notes and other texts stored outside an agent's context window. They are user data, not a cache.

An entry is one file in a data directory's `swap/`.
"""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orven_core.api.errors import AmbiguousError, InvalidArgumentError, NotFoundError, OrvenError
from orven_core.common.paths import SWAP_NAME, ProjectPaths
from orven_core.context import swap_files
from orven_core.context.swap_files import (
    SwapEntry,
    hash_file,
    is_regular_file,
    read_header,
    read_text,
)

MAX_KEY_LENGTH = 200
TEMPORARY_FILE_TTL_SECONDS = 3600
TEMPORARY_FILE_GLOB = f".{'[0-9a-f]' * 16}.tmp"
"""The names that `write_atomically` uses."""


class WrittenEntry(NamedTuple):
    entry: SwapEntry
    renamed_entry: SwapEntry | None = None
    """Another writer's entry that had the same id."""
    replaced_entry: SwapEntry | None = None
    """The writer's own entry that had the same id and a different text."""


class Swap:
    def __init__(self, paths: ProjectPaths) -> None:
        self._paths = self._write_paths = paths

    def set_note_root(self, root: Path) -> None:
        """Write to the swap of the checkout `root`, and read it in addition to this one."""
        self._write_paths = self._paths if root == self._paths.root else ProjectPaths(root)

    def add_text(self, text: str, principal: str) -> WrittenEntry:
        return self._store_entry(swap_files.hash_text(text)[:12], "text", text, principal)

    def write_note(self, key: str, text: str, session_id: str) -> WrittenEntry:
        if not key.strip() or len(key) > MAX_KEY_LENGTH or not key.isprintable():
            message = f"key must be one line of 1 to {MAX_KEY_LENGTH} characters, got {key[:40]!r}"
            raise InvalidArgumentError(message, "Use a short name, such as plan.")
        return self._store_entry(key, "note", text, session_id)

    def list_entries(self) -> list[SwapEntry]:
        """Return all entries, the newest first."""
        return sorted(self._read_headers(), key=lambda entry: (-entry.written, entry.id))

    def read_note(self, key: str) -> tuple[SwapEntry, str] | None:
        self.move_local_entries()
        return self._read_newest(key)

    def read_entry(self, id_prefix: str) -> tuple[SwapEntry, str]:
        entry, path = self._resolve_prefix(id_prefix)
        return entry, read_text(path)

    def remove_entry(self, id_prefix: str, authorize: Callable[[SwapEntry], None]) -> SwapEntry:
        """Delete an entry unless `authorize` raises. Only a hash may be abbreviated, not a key."""
        entry, path = self._resolve_prefix(id_prefix)
        if entry.id != id_prefix and (entry.kind != "text" or "~" in entry.id):
            message = f"{id_prefix!r} is not in swap; it is only a prefix of {entry.id!r}"
            raise NotFoundError(message, "Give the whole key to delete that entry.")
        authorize(entry)
        path.unlink()
        return entry

    def find_matching_entries(self, is_match: Callable[[str], bool]) -> dict[str, SwapEntry]:
        """Return by file hash the entries and temporary files whose id and text `is_match`."""
        entries = {}
        for path in self._list_files():
            entry = read_header(path)
            if is_match(f"{entry.id}\n{read_text(path)}"):
                entries[hash_file(path)] = entry
        return entries

    def erase_files(self, file_hashes: Collection[str]) -> list[str]:
        """Delete the files that still have one of `file_hashes`, and return their entry ids."""
        paths = self._list_files() if file_hashes else []
        entries = {path: read_header(path) for path in paths if hash_file(path) in file_hashes}
        for path in entries:
            path.unlink()
        return [entry.id for entry in entries.values()]

    def delete_temporary_files(self) -> int:
        """Delete the files left by interrupted writes, and return the number of bytes freed."""
        freed_bytes = 0
        for path in (path for path in self._list_files() if path.match(TEMPORARY_FILE_GLOB)):
            if (stat := path.lstat()).st_mtime < time.time() - TEMPORARY_FILE_TTL_SECONDS:
                freed_bytes += stat.st_size
                path.unlink()
        return freed_bytes

    def move_local_entries(self) -> None:
        """Move each worktree's entries to the common directory, if both are writable."""
        paths = self._write_paths
        target = paths.common_directory / SWAP_NAME
        for source in paths.list_data_directories(SWAP_NAME, all_worktrees=True):
            with suppress(OSError, OrvenError):
                if source != target and paths.ensure_data_directory(SWAP_NAME) == target:
                    with swap_files.lock_directory(target), swap_files.lock_directory(source):
                        swap_files.move_entries(source, target)

    def _resolve_prefix(self, prefix: str) -> tuple[SwapEntry, Path]:
        """Return the entry whose id is `prefix`, or else the only one whose id starts with it."""
        paths = self._read_headers()
        matches = [entry for entry in paths if entry.id == prefix][:1]
        matches = matches or [entry for entry in paths if prefix and entry.id.startswith(prefix)]
        if len(matches) == 1:
            return matches[0], paths[matches[0]]
        problem = "matches several entries" if matches else "is not in swap"
        message = f"{prefix[:MAX_KEY_LENGTH]!r} {problem}"
        if paths:
            message += f"; ids: {', '.join(entry.id for entry in (matches or list(paths))[:8])}"
        hint = "List the entries with `orven swap list`, or orven_inspect_swap without an id."
        raise (AmbiguousError if matches else NotFoundError)(message, hint)

    def _read_headers(self) -> dict[SwapEntry, Path]:
        """Return the newest entry of each id. Several directories can have one."""
        paths = {}
        for path in self._list_files():
            with suppress(FileNotFoundError):
                if path.suffix == ".txt":
                    paths[read_header(path)] = path
        newest = {entry.id: entry for entry in sorted(paths, key=lambda entry: entry.written)}
        return {entry: path for entry, path in paths.items() if newest[entry.id] == entry}

    def _read_newest(self, entry_id: str) -> tuple[SwapEntry, str] | None:
        name = swap_files.get_file_name(entry_id)
        paths = (directory / name for directory in self._list_directories())
        entries = {read_header(path): path for path in paths if is_regular_file(path)}
        entry = max(entries, key=lambda entry: entry.written, default=None)
        return (entry, read_text(entries[entry])) if entry else None

    def _list_files(self) -> list[Path]:
        self.move_local_entries()
        paths = (path for directory in self._list_directories() for path in directory.glob("*"))
        return sorted(filter(is_regular_file, paths))

    def _list_directories(self) -> set[Path]:
        return {
            directory
            for paths in {self._write_paths, self._paths}
            for directory in paths.list_data_directories(SWAP_NAME, all_worktrees=True)
        }

    def _store_entry(self, entry_id: str, kind: str, text: str, writer: str) -> WrittenEntry:
        """Write `entry_id`. A different text of another writer is renamed, not overwritten."""
        swap_files.encode_text(text)  # Reject an oversized text before another entry is renamed.
        self.move_local_entries()
        directory = self._write_paths.ensure_data_directory(SWAP_NAME)
        with swap_files.lock_directory(directory):
            renamed_entry = replaced_entry = None
            if existing := self._read_newest(entry_id):
                old_entry, old_text = existing
                if old_text == text:
                    writer = swap_files.merge_writers(old_entry, writer)
                elif old_entry.session == writer:
                    replaced_entry = old_entry
                else:
                    renamed_entry = swap_files.copy_to_unused_id(directory, entry_id, *existing)
            entry = swap_files.create_entry(entry_id, kind, text, writer)
            swap_files.write_entry(directory, entry, text)
            return WrittenEntry(entry, renamed_entry, replaced_entry)
