"""Per-directory totals for the files that a page table omits."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple


class DirectorySummary(NamedTuple):
    path: str
    """A directory, ending in `/`, or a single file."""
    files: int
    symbols: int


class _Totals:
    file_count = symbol_count = 0
    weight = 0.0

    def to_summary(self, path: str) -> DirectorySummary:
        return DirectorySummary(path or "./", self.file_count, self.symbol_count)


def summarize_directories(
    files: Mapping[str, tuple[int, float]],
    scope: str,
    max_bytes: int,
    measure_summary: Callable[[DirectorySummary], int],
) -> list[DirectorySummary]:
    """Return summaries of `files`, which maps paths to symbol count and weight, in `max_bytes`.

    Starting with one for `scope`, the file or directory with the highest weight is repeatedly
    split off from its parent's summary.
    """
    root = f"{scope}/" if scope else ""
    totals: dict[str, _Totals] = defaultdict(_Totals)
    children: dict[str, set[str]] = defaultdict(set)
    for path, (symbol_count, weight) in files.items():
        while True:
            totals[path].file_count += 1
            totals[path].symbol_count += symbol_count
            totals[path].weight += weight
            if len(path) <= len(root):
                break
            children[parent := _get_parent(path)].add(path)
            path = parent
    remaining_bytes = max_bytes - measure_summary(totals[root].to_summary(root))
    if not files or remaining_bytes < 0:
        return []
    listed_paths = [root]
    queue = sorted((-totals[path].weight, path) for path in children[root])
    while queue:
        _, path = heapq.heappop(queue)
        parent = _get_parent(path)
        if totals[parent].file_count == totals[path].file_count:  # It replaces its parent's line.
            remaining_bytes -= len(path) - len(parent)
        else:
            remaining_bytes -= measure_summary(totals[path].to_summary(path))
        if remaining_bytes < 0:
            break
        totals[parent].file_count -= totals[path].file_count
        totals[parent].symbol_count -= totals[path].symbol_count
        listed_paths.append(path)
        for child in children[path]:
            # The weight is halved at each level, so that shallow directories are listed first.
            depth = child.count("/", len(root), -1)
            heapq.heappush(queue, (-totals[child].weight / 2**depth, child))
    summaries = (totals[path].to_summary(path) for path in sorted(listed_paths))
    return [summary for summary in summaries if summary.files]


def _get_parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]
