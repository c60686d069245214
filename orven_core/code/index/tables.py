"""The index's SQL tables, and the queries across files."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

from orven_core.code.index import file_list, postings, serialization
from orven_core.code.index.file_parser import IndexUpdate, PackedParse
from orven_core.common.database import DatabasePool

# A symbol's id is its file's id followed by its position there, so a file's symbols are a range.
POSITION_BITS = 20
SCHEMA = f"""
-- Parses have format {serialization.FORMAT_VERSION}.
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp INTEGER, content_id TEXT,
    parser_version TEXT, role TEXT, symbol_count INTEGER, skip_reason TEXT, has_facts INTEGER,
    parse_error TEXT, parse_key TEXT);
CREATE TABLE parses (file INTEGER PRIMARY KEY, outline BLOB, links BLOB);
CREATE TABLE old_parses (id INTEGER PRIMARY KEY, path TEXT, content_id TEXT, parser_version TEXT,
    role TEXT, skip_reason TEXT, outline BLOB, links BLOB);
CREATE TABLE symbols (id INTEGER PRIMARY KEY, name TEXT, kind TEXT, depth INTEGER);
CREATE INDEX symbols_by_name ON symbols (name);
CREATE TABLE mentions (name TEXT, file INTEGER, PRIMARY KEY (name, file)) WITHOUT ROWID;
{postings.SCHEMA}
{file_list.SCHEMA}
"""
FILES_WITH_PARSES = "files JOIN parses ON file = id"
SYMBOLS_WITH_FILES = f"symbols JOIN files ON files.id = symbols.id >> {POSITION_BITS}"
REVALIDATE_ROW = """UPDATE files SET stamp = :stamp, parser_version = :parser_version
    WHERE (path, content_id, parse_key) = (:path, :content_id, :parse_key)"""
MAX_OLD_PARSES = 200
"""Replaced parses are retained, since a request in another process may still need one."""


class FileRow(NamedTuple):
    """A row of the table `files`, without its id."""

    path: str
    stamp: int
    content_id: str
    parser_version: str
    """Identifies the language, its frameworks and the settings that the parse is valid for."""
    role: str
    symbol_count: int
    skip_reason: str | None
    has_facts: bool
    parse_error: str | None
    parse_key: str
    """Unlike `parser_version`, it ignores the frameworks that do not apply to the file."""


FILE_COLUMNS = ", ".join(FileRow._fields)


class StoredBlob(NamedTuple):
    """The packed outline or links of a file."""

    data: bytes
    role: str
    skip_reason: str | None


class IndexTables:
    def __init__(self, databases: DatabasePool) -> None:
        self.database = databases.get_database("index", SCHEMA)

    def load_rows(self) -> dict[str, FileRow]:
        rows = self._fetch_all(f"SELECT {FILE_COLUMNS} FROM files")
        return {row[0]: FileRow._make(row) for row in rows}

    def load_row(self, path: str) -> FileRow | None:
        rows = self._fetch_all(f"SELECT {FILE_COLUMNS} FROM files WHERE path = ?", path)
        return FileRow._make(rows[0]) if rows else None

    def load_blob(self, column: str, path: str, content_id: str, version: str) -> StoredBlob | None:
        """Return the `column` of one content of `path`, as parsed by the parser `version`."""
        select = f"SELECT {column}, role, skip_reason FROM"
        where = "WHERE (path, content_id, parser_version) = (?, ?, ?)"
        query = f"{select} {FILES_WITH_PARSES} {where} UNION ALL {select} old_parses {where}"
        rows = self._fetch_all(f"{query} LIMIT 1", *(path, content_id, version) * 2)
        return StoredBlob._make(rows[0]) if rows else None

    def find_files_defining(self, name: str) -> list[str]:
        query = f"SELECT DISTINCT path FROM {SYMBOLS_WITH_FILES} WHERE name = ?"
        return sorted(path for (path,) in self._fetch_all(query, name))

    def find_files_mentioning(self, name: str) -> list[str]:
        query = "SELECT path FROM mentions JOIN files ON id = file WHERE name = ?"
        return sorted(path for (path,) in self._fetch_all(query, name))

    def list_symbol_names(self) -> list[str]:
        return [name for (name,) in self._fetch_all("SELECT DISTINCT name FROM symbols")]

    def iter_top_level_names(self) -> Iterator[tuple[str, str]]:
        """Yield the path and the name of each symbol that has no parent."""
        return self.database.execute(f"SELECT path, name FROM {SYMBOLS_WITH_FILES} WHERE depth = 0")

    def count_mentions(self) -> dict[str, float]:
        """Return by name the number of files that mention it, divided by its number of symbols."""
        file_counts = self._fetch_all("SELECT name, count(*) FROM mentions GROUP BY name")
        divisors = dict(self._fetch_all("SELECT name, count(*) FROM symbols GROUP BY name"))
        return {name: count / divisors[name] for name, count in file_counts if name in divisors}

    def store_changes(self, changes: Iterable[tuple[IndexUpdate, FileRow | None]]) -> None:
        """Write each update with its file's new row, which is None for a deleted file."""
        with self.database.open_transaction() as connection:
            for update, row in changes:
                if row is None:
                    _delete_file(connection, update.path)
                elif update.parse is None:
                    connection.execute(REVALIDATE_ROW, row._asdict())
                else:
                    _archive_parse(connection, row.path)
                    _delete_file(connection, row.path)
                    _insert_file(connection, row, update.parse)
            cutoff = f"(SELECT max(id) FROM old_parses) - {MAX_OLD_PARSES}"
            connection.execute(f"DELETE FROM old_parses WHERE id <= {cutoff}")

    def _fetch_all(self, query: str, *parameters: object) -> list[Any]:
        return self.database.execute(query, *parameters).fetchall()


def _insert_file(connection: Connection, row: FileRow, parse: PackedParse) -> None:
    statement = f"INSERT INTO files ({FILE_COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?,?)"
    file_id = connection.execute(statement, row).lastrowid
    assert file_id is not None
    connection.execute("INSERT INTO parses VALUES (?,?,?)", (file_id, parse.outline, parse.links))
    symbols = enumerate(parse.symbols[: 1 << POSITION_BITS], file_id << POSITION_BITS)
    symbol_rows = [(symbol_id, *symbol) for symbol_id, symbol in symbols]
    connection.executemany("INSERT INTO symbols VALUES (?,?,?,?)", symbol_rows)
    connection.executemany(f"INSERT INTO mentions VALUES (?,{file_id})", zip(parse.mentioned_names))
    if parse.document:
        postings.insert_document(connection, file_id, parse.document)


def _archive_parse(connection: Connection, path: str) -> None:
    columns = "NULL, path, content_id, parser_version, role, skip_reason, outline, links"
    statement = f"INSERT INTO old_parses SELECT {columns} FROM {FILES_WITH_PARSES} WHERE path = ?"
    connection.execute(statement, (path,))


def _delete_file(connection: Connection, path: str) -> None:
    query = f"SELECT id, links FROM {FILES_WITH_PARSES} WHERE path = ?"
    for file_id, links in connection.execute(query, (path,)).fetchall():
        id_range = file_id << POSITION_BITS, (file_id + 1) << POSITION_BITS
        connection.execute("DELETE FROM symbols WHERE id >= ? AND id < ?", id_range)
        names = serialization.collect_mentioned_names(serialization.unpack_links(links))
        statement = f"DELETE FROM mentions WHERE name = ? AND file = {file_id}"
        connection.executemany(statement, zip(names))
        postings.delete_document(connection, file_id)
        connection.execute("DELETE FROM parses WHERE file = ?", (file_id,))
        connection.execute("DELETE FROM files WHERE id = ?", (file_id,))
