"""What a server keeps in memory of the comparisons of dependency sets with the working tree."""

from typing import NamedTuple

from orven_core.common.cache import LastValueCache, WeightedLRUCache

MAX_CACHED_STAMPS = 200_000

TableChanges = dict[str, int]
"""By changed file or directory, a bit mask of the positions of the sets that it differs from."""


class TableComparison(NamedTuple):
    """The `changes` that hold while the list of files and the `stamps`, by path, are unchanged."""

    listing_checksum: int
    stamps: dict[str, int]
    changes: TableChanges


class ComparisonCache:
    def __init__(self) -> None:
        self.tables = WeightedLRUCache[TableComparison | None](
            MAX_CACHED_STAMPS, lambda table: 1 + len(table.stamps if table else ())
        )
        self.listing_checksum = LastValueCache[int]()
