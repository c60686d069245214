"""SQLite databases that are caches. A corrupt or outdated one is deleted and rebuilt."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from orven_core.api.version import __version__
from orven_core.common.mounts import is_network_path, supports_locks
from orven_core.common.paths import ProjectPaths

BUSY_TIMEOUT_SECONDS = 60
TEMPORARY_CACHE_KILOBYTES = 64_000
"""The page cache of a temporary database. SQLite spills the excess to a temporary file."""
LOCK_ERROR_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
READ_ERROR_CODES = (sqlite3.SQLITE_IOERR_READ, sqlite3.SQLITE_IOERR_SHORT_READ)
TEMP_STORE_MEMORY = 2


class Database:
    """A cache database, opened on first use. If its file is unusable, it is a temporary one.

    With `in_memory`, it uses no file at all.
    """

    def __init__(
        self,
        paths: ProjectPaths,
        name: str,
        schema: str,
        page_bytes: int = 4096,
        *,
        in_memory: bool = False,
    ) -> None:
        self._in_memory = in_memory
        self._paths = paths
        self._schema = schema
        self._page_bytes = page_bytes
        self.path = paths.local_directory / f"{name}.db"
        self._connection: sqlite3.Connection | None = None
        self._inode = self._open_count = 0

    @property
    def connection(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = self._open_connection()
            self._inode = _get_inode(self.path)
            self._open_count += 1
        return self._connection

    def execute(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        return self.connection.execute(statement, parameters)

    @contextmanager
    def open_transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def get_generation(self) -> tuple[int, int]:
        """Return a value that changes when another connection writes or the file is reopened."""
        data_version: int = self.execute("PRAGMA data_version").fetchone()[0]
        return self._open_count, data_version

    def close_if_replaced(self) -> None:
        if self._connection is not None and _get_inode(self.path) != self._inode:
            self.close()

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def discard(self) -> bool:
        """Close the database and delete its files. Return whether the main file is gone.

        Windows does not delete a file that another process has open.
        """
        self.close()
        for suffix in ("-wal", "-shm", "-journal", ""):
            with suppress(OSError):
                Path(f"{self.path}{suffix}").unlink()
        return not os.path.lexists(self.path)

    def _open_connection(self) -> sqlite3.Connection:
        can_use_file = (
            not self._in_memory and supports_locks(self.path) and self._paths.is_writable()
        )
        if can_use_file and (connection := self._open_file()):
            return connection
        connection, _ = self._connect(":memory:" if self._in_memory else "", 1)
        connection.execute(f"PRAGMA cache_size = -{TEMPORARY_CACHE_KILOBYTES}")
        return connection

    def _open_file(self) -> sqlite3.Connection | None:
        """Return a connection to `path`, or None if an unusable file there cannot be replaced."""
        if (self.path.is_symlink() or _is_truncated(self.path)) and not self.discard():
            return None
        directory = self._paths.local_directory
        # WAL needs memory that all processes share, which processes on different hosts do not.
        journal_mode = "DELETE" if is_network_path(directory) else "WAL"
        # The directory's inode ties the cache to this checkout, so a committed one is not trusted.
        identity = f"{__version__} {_get_inode(directory)} {journal_mode} {self._schema}"
        version = zlib.crc32(identity.encode()) >> 1 or 1
        for _ in range(2):
            connection, stored_version = self._connect(str(self.path), version, journal_mode)
            if stored_version == version:
                return connection
            connection.close()
            self.discard()
        return None

    def _connect(
        self, name: str, version: int, journal_mode: str = "DELETE"
    ) -> tuple[sqlite3.Connection, int]:
        """Return a connection and the file's version. A new file gets `version`."""
        connection = connect_database(name)
        try:
            connection.execute("PRAGMA synchronous = OFF")
            return connection, self._ensure_schema(connection, version, journal_mode)
        except BaseException:
            connection.close()
            raise

    def _ensure_schema(
        self, connection: sqlite3.Connection, version: int, journal_mode: str
    ) -> int:
        """Create the schema unless the file has one, and return the file's version."""
        deadline = time.monotonic() + BUSY_TIMEOUT_SECONDS
        while not (stored_version := _read_user_version(connection)):
            try:
                connection.executescript(
                    f"PRAGMA page_size = {self._page_bytes};"
                    f"PRAGMA journal_mode = {journal_mode}; BEGIN IMMEDIATE;"
                    f"{self._schema}; PRAGMA user_version = {version}; COMMIT"
                )
            except sqlite3.OperationalError as error:
                # Another process may be creating it, and a change of journal mode does not wait.
                connection.rollback()
                is_created = _read_user_version(connection)
                if not is_created and (not _is_lock_error(error) or time.monotonic() > deadline):
                    raise
                time.sleep(0.005)
        return stored_version


class DatabasePool:
    """The cache databases of one project that are in use. See `Database` for `in_memory`."""

    def __init__(self, paths: ProjectPaths, *, in_memory: bool = False) -> None:
        self.paths = paths
        self.in_memory = in_memory
        self._databases: dict[str, Database] = {}

    def get_database(self, name: str, schema: str, page_bytes: int = 4096) -> Database:
        """Return the database `name`, which is opened on first use."""
        if name not in self._databases:
            self._databases[name] = Database(
                self.paths, name, schema, page_bytes, in_memory=self.in_memory
            )
        return self._databases[name]

    def discard_database(self, path: Path) -> None:
        """Delete the database at `path`, whether or not it is in use."""
        (self._databases.get(path.stem) or Database(self.paths, path.stem, "")).discard()

    def discard_all(self) -> None:
        for database in self._databases.values():
            database.discard()

    def close_all(self) -> None:
        for database in self._databases.values():
            database.close()

    def close_replaced(self) -> None:
        for database in self._databases.values():
            database.close_if_replaced()


def connect_database(name: str) -> sqlite3.Connection:
    """Return a connection in autocommit mode that has the SQL function `crc32(blob)`."""
    connection = sqlite3.connect(
        name, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.create_function("crc32", 1, zlib.crc32, deterministic=True)
    if name == ":memory:":
        connection.execute(f"PRAGMA temp_store = {TEMP_STORE_MEMORY}")
    return connection


def is_memory_only(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA temp_store").fetchone()[0] == TEMP_STORE_MEMORY)


def is_corruption(error: sqlite3.DatabaseError) -> bool:
    """Return whether `error` can result from damage, as even a missing table or bad JSON can."""
    is_syntax_error = _get_error_code(error) == sqlite3.SQLITE_ERROR and "syntax error" in str(
        error
    )
    return not (is_syntax_error or is_write_failure(error) or _is_lock_error(error))


def is_write_failure(error: sqlite3.DatabaseError) -> bool:
    """Return whether the file system refused a write, as for a full disk or an exceeded quota."""
    code = _get_error_code(error)
    return (
        code & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) and code not in READ_ERROR_CODES
    )


def compact_database(connection: sqlite3.Connection) -> bool:
    """Erase deleted rows from the file and its journal. Return False if a reader blocks that.

    `secure_delete` is not enough: splitting a page leaves copies of its rows in unused space.
    """
    connection.execute("VACUUM")
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def pack_json(value: object) -> bytes:
    return compress_blob(json.dumps(value, separators=(",", ":")).encode())


def unpack_json(blob: bytes) -> Any:
    return json.loads(decompress_blob(blob))


def compress_blob(data: bytes) -> bytes:
    """Return `data` compressed, with a checksum that lets `decompress_blob` detect corruption."""
    return zlib.compress(data, 1)


def decompress_blob(blob: bytes) -> bytes:
    try:
        return zlib.decompress(blob)
    except (zlib.error, TypeError) as error:
        raise sqlite3.DatabaseError(f"a cached value is corrupt: {error}") from error


def _is_lock_error(error: sqlite3.DatabaseError) -> bool:
    return _get_error_code(error) & 0xFF in LOCK_ERROR_CODES


def _get_error_code(error: sqlite3.DatabaseError) -> int:
    """Return SQLite's extended result code, or 0 for an error that SQLite did not raise."""
    return getattr(error, "sqlite_errorcode", 0)


def _read_user_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _is_truncated(path: Path) -> bool:
    """Return whether `path` was truncated while open, which blocks others from initializing it."""
    try:
        return Path(f"{path}-wal").exists() and not path.stat().st_size
    except OSError:
        return False


def _get_inode(path: Path) -> int:
    try:
        return path.stat().st_ino
    except OSError:
        return 0
