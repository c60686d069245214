"""Columnar storage of a file's references: a query needs few of them, and tuples are large."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from orven_core.api.links import Reference


class ReferenceTable(Sequence[Reference]):
    """A sequence that builds each `Reference` on access, from one column for each field."""

    def __init__(self, *columns: Sequence[Any]) -> None:
        self._kinds, self._targets, offsets, lines = columns or ((),) * len(Reference._fields)
        self._offsets, self._lines = array("i", offsets), array("i", lines)

    def __len__(self) -> int:
        return len(self._kinds)

    def __getitem__(self, row: Any) -> Any:
        return Reference(self._kinds[row], self._targets[row], self._offsets[row], self._lines[row])

    def filter_by_kind(self, kind: str) -> list[Reference]:
        return [self[row] for row, row_kind in enumerate(self._kinds) if row_kind == kind]

    def filter_by_name(self, name: str) -> list[Reference]:
        """Return the references whose dotted target has the segment `name`."""
        rows = enumerate(self._targets)
        return [self[row] for row, target in rows if name in target and name in target.split(".")]

    def find_between(self, start: int, end: int) -> list[Reference]:
        """Return the references from the byte offset `start` up to `end`, in source order."""
        get_offset, rows = self._offsets.__getitem__, self._sorted_rows
        low, high = (bisect_left(rows, offset, key=get_offset) for offset in (start, end))
        return [self[row] for row in rows[low:high]]

    @cached_property
    def _sorted_rows(self) -> Sequence[int]:
        return array("i", sorted(range(len(self)), key=self._offsets.__getitem__))
