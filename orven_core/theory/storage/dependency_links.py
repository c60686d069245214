"""The rows with which the cache indexes the dependency sets of one file. See `schema`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from orven_core.code.dependencies.sets import DependencySet, hash_entries, serialize_entries
from orven_core.theory.storage.index_ranges import decode_indexes, encode_indexes
from orven_core.theory.storage.schema import to_compact_json

MAX_LISTED_PATHS = 64
"""A larger dependency set is one input of the status cache, and not one for each file."""


def iter_links(record: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Yield the links for the sets of `record`. A malformed set is omitted, as if it were lost."""
    entries = record["dependency_entries"]
    texts = list(map(_serialize_entry, entries))
    keys = [next(iter(entry), "") for entry in entries]
    positions_by_entry: list[list[int]] = [[] for _ in entries]
    for position, (set_id, ranges) in enumerate(record.get("dependency_sets", {}).items()):
        indexes = list(decode_indexes(ranges))
        set_texts = list(map(texts.__getitem__, indexes))
        if all(set_texts) and hash_entries(set_texts) == set_id:
            paths = list(map(keys.__getitem__, indexes[: MAX_LISTED_PATHS + 1]))
            is_small = len(paths) <= MAX_LISTED_PATHS and not any(map(_is_directory, paths))
            yield "defines", set_id, to_compact_json([position, paths if is_small else None])
            for index in indexes:
                positions_by_entry[index].append(position)
    variants, content_ids = defaultdict(list), dict[str, str]()
    for key, entry, positions in zip(keys, entries, positions_by_entry, strict=True):
        if positions:
            variants[key].append([entry[key], encode_indexes(positions)])
            content_id = "" if _is_directory(key) else entry[key]["content"] or ""
            content_ids[key] = content_id if content_ids.get(key) in (None, content_id) else "?"
    yield from (("depends", key, to_compact_json(items)) for key, items in variants.items())
    yield "contents", "", to_compact_json(content_ids)


def _is_directory(key: str) -> bool:
    return key.endswith("/")


def _serialize_entry(entry: dict[str, Any]) -> str:
    """Return the text that a set's id hashes for `entry`; empty if `entry` is malformed."""
    try:
        (text,) = serialize_entries(DependencySet.from_json(entry))
    except ValueError:
        return ""
    return text
