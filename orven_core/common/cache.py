"""Caches for values that depend only on their key, such as a content id and a version."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from orven_core.common.database import DatabasePool, pack_json, unpack_json

T = TypeVar("T")

SCHEMA = "CREATE TABLE memo (id INTEGER PRIMARY KEY, key TEXT UNIQUE, value BLOB)"
MAX_ROWS = 300_000
MAX_UNSAVED_ROWS = 500


class CacheNamespace(Generic[T]):
    """A kind of value in the `DiskCache`. `T` is its type after a round trip through JSON."""

    def __init__(self, name: str) -> None:
        self.name = name

    def qualify_key(self, key: str) -> str:
        return f"{self.name} {key}"


class DiskCache:
    """JSON values on disk. The oldest are evicted first."""

    def __init__(self, databases: DatabasePool) -> None:
        self._database = databases.get_database("memo", SCHEMA)
        self._unsaved: dict[str, bytes] = {}

    def get(self, namespace: CacheNamespace[T], key: str) -> T | None:
        key = namespace.qualify_key(key)
        row = [self._unsaved[key]] if key in self._unsaved else None
        row = row or self._database.execute("SELECT value FROM memo WHERE key = ?", key).fetchone()
        return unpack_json(row[0]) if row else None

    def has_key(self, namespace: CacheNamespace[T], key: str) -> bool:
        key, query = namespace.qualify_key(key), "SELECT 1 FROM memo WHERE key = ?"
        return key in self._unsaved or bool(self._database.execute(query, key).fetchone())

    def put(self, namespace: CacheNamespace[T], key: str, value: T) -> None:
        self._unsaved[namespace.qualify_key(key)] = pack_json(value)
        if len(self._unsaved) >= MAX_UNSAVED_ROWS:
            self.flush()

    def flush(self) -> None:
        """Save the buffered writes. Every operation ends with this."""
        unsaved, self._unsaved = self._unsaved, {}
        if unsaved:
            with self._database.open_transaction() as db:
                db.executemany("REPLACE INTO memo (key, value) VALUES (?,?)", unsaved.items())
                db.execute(f"DELETE FROM memo WHERE id < (SELECT max(id) FROM memo) - {MAX_ROWS}")


class LastValueCache(Generic[T]):
    """One value, which is computed again whenever the key changes."""

    def __init__(self) -> None:
        self._entry: tuple[object, T] | None = None

    def get(self, key: object, compute: Callable[[], T]) -> T:
        if self._entry is None or self._entry[0] != key:
            self._entry = key, compute()
        return self._entry[1]


class WeightedLRUCache(Generic[T]):
    """An in-memory LRU cache with a limit on total weight. The newest value is never evicted."""

    def __init__(self, max_weight: int, get_weight: Callable[[T], int] = lambda _: 1) -> None:
        self._free_weight = max_weight
        self._get_weight = get_weight
        self._values: OrderedDict[Hashable, T] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key in self._values:
            self._values.move_to_end(key)
            return self._values[key]
        value = compute()
        self.drop(key)
        self._free_weight -= self._get_weight(value)
        while self._free_weight < 0 and self._values:
            self.drop(next(iter(self._values)))
        self._values[key] = value
        return value

    def drop(self, key: Hashable) -> None:
        if key in self._values:
            self._free_weight += self._get_weight(self._values.pop(key))


class PerFileCache(Generic[T]):
    """An LRU cache of values derived from files. It keeps two versions of each file at most."""

    def __init__(self, max_weight: int, get_weight: Callable[[T], int]) -> None:
        self._values = WeightedLRUCache(max_weight, get_weight)
        self._recent_ids: dict[str, tuple[str, str]] = {}

    def get(self, path: str, content_id: str, compute: Callable[[], T]) -> T:
        older_id, newer_id = self._recent_ids.get(path, ("", ""))
        if content_id != newer_id:
            self._recent_ids[path] = newer_id, content_id
            if content_id != older_id:
                self._values.drop((path, older_id))
        return self._values.get((path, content_id), compute)
