"""A compact encoding of lists of indexes, in which most indexes follow their predecessor."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, count
from operator import ne

IndexRanges = list[int | list[int]]
"""Each item is an index, or the first and the last of consecutive indexes."""


def encode_indexes(indexes: Sequence[int]) -> IndexRanges:
    is_gap = map(ne, indexes[1:], map((1).__add__, indexes))
    starts = [0, *compress(count(1), is_gap)] if indexes else []
    return [
        indexes[start] if end - start == 1 else [indexes[start], indexes[end - 1]]
        for start, end in zip(starts, [*starts[1:], len(indexes)], strict=False)
    ]


def iter_ranges(items: IndexRanges) -> Iterator[range]:
    """Yield the range of each of `items`. Raise `ValueError` for a list that is not a pair."""
    for item in items:
        first, last = (item, item) if isinstance(item, int) else item
        yield range(first, last + 1)


def decode_indexes(items: IndexRanges) -> Iterable[int]:
    return chain.from_iterable(iter_ranges(items))
