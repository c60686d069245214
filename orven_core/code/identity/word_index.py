"""Inverted indexes from word hashes to files or symbols, which select candidates cheaply."""

import re
from abc import ABC, abstractmethod
from array import array
from base64 import b64decode, b64encode
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from zlib import crc32

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity.name_context import hash_word
from orven_core.code.snapshots import compute_content_id
from orven_core.common.cache import CacheNamespace, WeightedLRUCache

SHARD_COUNT = 64
MAX_CACHED_WORDS = 8000
MAX_INDEXED_BYTES = 2_000_000
WORD_HASH_PATTERN = re.compile("[0-9a-f]{6}")
PUNCTUATION_TO_SPACES = bytes(
    byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else 32 for byte in range(256)
)

SYMBOL_WORDS = CacheNamespace[dict[str, str]]("symbol-words")
"""For one version of a file, the space-separated word hashes of each symbol, by its name."""
FILE_WORDS = CacheNamespace[str]("file-words")
SHARDS = CacheNamespace[tuple[str, str, str]]("word-table")
"""A digest of the files of a shard, and the two arrays of `_load_shard` in Base64."""


class WordIndex(ABC):
    """Maps each word hash to a bitset of the items that contain the word."""

    _items: list[str]

    @abstractmethod
    def _get_bitset(self, word_hash: str) -> int: ...

    def count_items(self, word_hash: str) -> int:
        return self._get_bitset(word_hash).bit_count()

    def find_items(self, word_hashes: Sequence[str], quorum: int, limit: int) -> list[str] | None:
        """Return the items with at least `quorum` of `word_hashes`, or None if over `limit`."""
        with_at_least = [-1] + [0] * quorum
        for bitset in map(self._get_bitset, word_hashes):
            for count in range(quorum, 0, -1):
                with_at_least[count] |= with_at_least[count - 1] & bitset
        bitset, items = with_at_least[quorum], []
        if bitset.bit_count() > limit:
            return None
        while bitset:
            items.append(self._items[bitset.bit_length() - 1])
            bitset ^= 1 << bitset.bit_length() - 1
        return items


class SymbolWordIndex(WordIndex):
    """An index whose items are the names of the symbols in one file."""

    def __init__(self, codebase: Codebase, path: str) -> None:
        key = f"{codebase.snapshot.get_content_id(path)} {codebase.get_parser_version(path)} {path}"
        if (hashes_by_name := codebase.disk_cache.get(SYMBOL_WORDS, key)) is None:
            file, source = codebase.read_source(path)
            hashes_by_name = {
                name: " ".join(hash_words(join_parts(symbol, source)))
                for name, symbol in file.symbols.items()
            }
            codebase.disk_cache.put(SYMBOL_WORDS, key, hashes_by_name)
        self._items = list(hashes_by_name)
        self._bitsets: defaultdict[str, int] = defaultdict(int)
        for index, word_hashes in enumerate(hashes_by_name.values()):
            bit = 1 << index
            for word_hash in word_hashes.split():
                self._bitsets[word_hash] |= bit

    def _get_bitset(self, word_hash: str) -> int:
        return self._bitsets.get(word_hash, 0)


class FileWordIndex(WordIndex):
    """An index whose items are paths. It is cached in shards, so an edit rebuilds one shard."""

    def __init__(self, codebase: Codebase, name: str, paths: Iterable[str]) -> None:
        paths_by_shard = defaultdict(list)
        for path in sorted(paths):
            paths_by_shard[crc32(path.encode(errors="replace")) % SHARD_COUNT].append(path)
        self._items, self._shards = [], []
        for shard_number, shard_paths in paths_by_shard.items():
            hash_values, file_indexes = _load_shard(codebase, f"{name} {shard_number}", shard_paths)
            self._shards.append((len(self._items), hash_values, file_indexes))
            self._items += shard_paths
        self._bitsets = WeightedLRUCache[int](MAX_CACHED_WORDS)

    def _get_bitset(self, word_hash: str) -> int:
        return self._bitsets.get(word_hash, lambda: self._build_bitset(word_hash))

    def _build_bitset(self, word_hash: str) -> int:
        bitset = bytearray(len(self._items) // 8 + 1)
        hash_value = int(word_hash, 16) if WORD_HASH_PATTERN.fullmatch(word_hash) else -1
        for offset, hash_values, file_indexes in self._shards:
            start = bisect_left(hash_values, hash_value)
            for index in file_indexes[start : bisect_left(hash_values, hash_value + 1, start)]:
                bitset[(offset + index) >> 3] |= 1 << ((offset + index) & 7)
        return int.from_bytes(bitset, "little")


def hash_words(text: bytes) -> set[str]:
    words = text.translate(PUNCTUATION_TO_SPACES).decode("utf-8", "replace").split()
    return set(map(hash_word, set(words)))


def join_parts(symbol: Symbol, source: bytes) -> bytes:
    return b" ".join(source[part.start : part.end] for part in symbol.parts)


def _load_file_hashes(codebase: Codebase, path: str) -> list[int]:
    key = str(codebase.snapshot.get_content_id(path))
    if (word_hashes := codebase.disk_cache.get(FILE_WORDS, key)) is None:
        from orven_core.code.identity.streaming import open_source  # noqa: PLC0415

        with open_source(codebase, path) as stream:
            word_hashes = " ".join(hash_words(stream.read(MAX_INDEXED_BYTES)))
        codebase.disk_cache.put(FILE_WORDS, key, word_hashes)
    return [int(word_hash, 16) for word_hash in word_hashes.split()]


def _load_shard(codebase: Codebase, key: str, paths: list[str]) -> tuple[Sequence[int], ...]:
    """Return two parallel arrays: the sorted word hashes in `paths`, and their files' indexes."""
    content_ids = " ".join(codebase.snapshot.get_content_id(path) or "" for path in paths)
    digest = compute_content_id(content_ids.encode())
    entry = codebase.disk_cache.get(SHARDS, key)
    if not entry or entry[0] != digest:
        pairs = sorted(
            hash_value << 32 | index
            for index, path in enumerate(paths)
            for hash_value in _load_file_hashes(codebase, path)
        )
        columns = [pair >> 32 for pair in pairs], [pair & 0xFFFFFFFF for pair in pairs]
        hash_values, file_indexes = (b64encode(array("I", column)).decode() for column in columns)
        codebase.disk_cache.put(SHARDS, key, entry := (digest, hash_values, file_indexes))
    return tuple(array("I", b64decode(column)) for column in entry[1:])
