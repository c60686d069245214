"""Batching of long work, which bounds the memory and the time of each step."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import TypeVar

from orven_core.api.selector import Selector

T = TypeVar("T")

BATCH_SIZE = 1000
FILES_PER_BATCH = 100


def iter_batches(items: Sequence[T], size: int | None = None) -> Iterator[list[T]]:
    size = size or BATCH_SIZE
    return (list(items[start : start + size]) for start in range(0, len(items), size))


def group_by_file(items: Iterable[T], get_selector: Callable[[T], str]) -> Iterator[Sequence[T]]:
    """Yield batches of `items` that each cover few files, so that no file is loaded twice."""

    def get_path(item: T) -> str:
        return Selector.parse(get_selector(item)).path

    groups = (list(group) for _, group in groupby(sorted(items, key=get_path), get_path))
    while chunk := [item for group in islice(groups, FILES_PER_BATCH) for item in group]:
        yield from iter_batches(chunk)
