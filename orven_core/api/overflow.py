"""A mapping for data that may not fit in memory, such as the tests of a very large report."""

import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

V = TypeVar("V")

MAX_MEMORY_BYTES = 80_000_000
# An estimate of an entry's size. It assumes that the value repeats the key a few times.
ENTRY_BYTES, BYTES_PER_CHARACTER = 400, 4


class OverflowDict(Mapping[str, V]):
    """A mapping that spills to a temporary file as it grows. It does not keep insertion order."""

    def __init__(self) -> None:
        self._buffer: dict[str, V] = {}
        self._buffer_bytes = 0
        self._connection: sqlite3.Connection | None = None

    def __setitem__(self, key: str, value: V) -> None:
        """Set `key` to `value`, which must be picklable."""
        self._buffer[key] = value
        self._buffer_bytes += _estimate_entry_bytes(key)
        if self._buffer_bytes > MAX_MEMORY_BYTES:
            self._flush_buffer()

    def __getitem__(self, key: str) -> V:
        if key in self._buffer or not self._connection:
            return self._buffer[key]
        query = "SELECT value FROM entries WHERE key = ?"
        for (pickled_value,) in self._connection.execute(query, (_encode_key(key),)):
            value: V = pickle.loads(pickled_value)
            return value
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        if not self._connection:
            return iter(self._buffer)
        return (
            _decode_key(key) for (key,) in self._flush_buffer().execute("SELECT key FROM entries")
        )

    def __len__(self) -> int:
        if not self._connection:
            return len(self._buffer)
        return int(self._flush_buffer().execute("SELECT count(*) FROM entries").fetchone()[0])

    def items(self) -> Iterable[tuple[str, V]]:  # type: ignore[override]
        """Return the entries for a single pass. Unlike `dict.items`, the result is not a view."""
        if not self._connection:
            return self._buffer.items()
        rows = self._flush_buffer().execute("SELECT key, value FROM entries")
        return ((_decode_key(key), pickle.loads(value)) for key, value in rows)

    def _flush_buffer(self) -> sqlite3.Connection:
        if not self._connection:
            # With no name, SQLite creates a private file that does not outlive the process.
            self._connection = sqlite3.connect("", check_same_thread=False)
            weakref.finalize(self, self._connection.close)
            self._connection.execute(
                "CREATE TABLE entries (key BLOB PRIMARY KEY, value) WITHOUT ROWID"
            )
        rows = ((_encode_key(key), pickle.dumps(value)) for key, value in self._buffer.items())
        self._connection.executemany("REPLACE INTO entries VALUES (?, ?)", rows)
        self._buffer, self._buffer_bytes = {}, 0
        return self._connection


def iter_dict_batches(pairs: Iterable[tuple[str, V]]) -> Iterator[dict[str, V]]:
    """Yield `pairs` as dictionaries that each fit in memory."""
    batch: dict[str, V] = {}
    size = 0
    for key, value in pairs:
        batch[key] = value
        size += _estimate_entry_bytes(key)
        if size > MAX_MEMORY_BYTES:
            yield batch
            batch, size = {}, 0
    yield batch


def _estimate_entry_bytes(key: str) -> int:
    return ENTRY_BYTES + BYTES_PER_CHARACTER * len(key)


def _encode_key(key: str) -> bytes:
    return key.encode(errors="surrogatepass")


def _decode_key(key: bytes) -> str:
    return key.decode(errors="surrogatepass")
