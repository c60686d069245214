"""Searching the files of a project's stores and caches for erased text."""

import json
import os
import sqlite3
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from orven_core.common.paths import ORVEN_DIRECTORY
from orven_core.theory.erasure.text_matcher import TextMatcher, extract_prose

CHUNK_BYTES = 1 << 22
OVERLAP_BYTES = 1 << 16
DATABASE_SUFFIXES = (".db", "-wal", "-shm", "-journal")


class FileScan(NamedTuple):
    matching_paths: list[str]
    unreadable_paths: list[str]
    file_count: int


def scan_files(
    root: Path,
    matcher: TextMatcher,
    excluded_directories: Collection[str],
    directories: Collection[str] = (ORVEN_DIRECTORY,),
) -> FileScan:
    """Search each file under `directories` once. Symbolic links are not followed."""
    matching_paths, unreadable_paths, file_count = [], [], 0
    stack = [directory for directory in directories if (root / directory).is_dir()]
    while stack:
        directory = stack.pop()
        for entry in list(os.scandir(root / directory)):
            path = f"{directory}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                if not os.access(entry, os.R_OK):
                    unreadable_paths.append(path)
                elif path not in excluded_directories:
                    stack.append(path)
            elif entry.is_file(follow_symlinks=False) and not path.endswith((".lock", "-shm")):
                try:
                    if contains_text(entry.path, matcher):
                        matching_paths.append(path)
                except FileNotFoundError:
                    continue
                except OSError:
                    unreadable_paths.append(path)
                file_count += 1
    return FileScan(sorted(matching_paths), sorted(unreadable_paths), file_count)


def contains_text(path: str, matcher: TextMatcher) -> bool:
    """Return whether the file `path`, a database or a text, contains a text of `matcher`."""
    if path.endswith(DATABASE_SUFFIXES):
        return _search_bytes(path, matcher) or _search_rows(Path(path), matcher)
    with open(path, "rb", buffering=0) as file:
        text = file.read().decode(errors="replace")
    if not matcher.matches_prose(text):
        return False
    # A short text counts only in a record's prose, not in its keys.
    with suppress(ValueError, AttributeError, RecursionError):
        if matcher.matches_prose("\0".join(extract_prose(json.loads(text)))):
            return True
    return matcher.matches_text(text)


def _search_bytes(path: str, matcher: TextMatcher) -> bool:
    """Search the raw file, which includes unused space and old journal entries."""
    with open(path, "rb") as file:
        tail = b""
        while chunk := file.read(CHUNK_BYTES):
            if matcher.matches_bytes(chunk) or matcher.matches_bytes(tail + chunk[:OVERLAP_BYTES]):
                return True
            tail = chunk[-OVERLAP_BYTES:]
    return False


def _search_rows(path: Path, matcher: TextMatcher) -> bool:
    """Search a database for values that are compressed, or that span several pages."""
    # The rows of the store's cache are copies of files that are searched themselves.
    if path.suffix != ".db" or path.stem == "theory":
        return False
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as connection:
            return any(map(matcher.matches_bytes, _iter_large_values(connection)))
    except sqlite3.DatabaseError:
        return True


def _iter_large_values(connection: sqlite3.Connection) -> Iterator[bytes]:
    """Yield every blob and long text in the database, decompressed if it is compressed."""
    columns_query = """SELECT printf('"%w"', tables.name), printf('"%w"', columns.name)
        FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
        WHERE tables.type = 'table' AND columns.type IN ('BLOB', 'TEXT', '')"""
    for table, column in connection.execute(columns_query).fetchall():
        query = f"""SELECT CAST({column} AS BLOB) FROM {table}
            WHERE typeof({column}) = 'blob' OR length({column}) > 100"""
        for (value,) in connection.execute(query):
            with suppress(zlib.error):
                value = zlib.decompress(value)
            yield value
