"""The page table of the project, a directory or a file."""

from typing import NamedTuple

from orven_core.api.errors import NotFoundError
from orven_core.code.codebase import Codebase
from orven_core.code.unread_files import UnreadFile, find_unread_files, format_incomplete_notice
from orven_core.common.paths import normalize_path
from orven_core.common.token_count import BYTES_PER_TOKEN
from orven_core.context import page_table
from orven_core.context.directory_summary import DirectorySummary
from orven_core.context.page_table import PageTable, TableFile, TableMetrics
from orven_core.context.ranking import ImportanceRanking
from orven_core.project.project import Project

DEFAULT_BUDGET = 1750
"""In tokens. With its closing lines, such a table fits on one page of the server."""


class PageTableResult(NamedTuple):
    """The fields of a `PageTable`, and the files in its scope that were not fully read."""

    files: list[TableFile]
    folded: list[DirectorySummary]
    omitted: int
    incomplete: list[UnreadFile]


def build_page_table(
    project: Project, path: str, budget: int, metrics: TableMetrics
) -> PageTableResult:
    """Return the table of `path` in at most `budget` tokens, by `metrics`. 0 means no limit."""
    codebase, scope = project.open_codebase(), normalize_path(project.root, path)
    paths, unread = _list_files(codebase, scope)
    notice_bytes = sum(len(line.encode()) + 1 for line in format_incomplete_notice(unread))
    max_bytes = budget and max(budget * BYTES_PER_TOKEN - notice_bytes, 1)
    return PageTableResult(
        *_build_table(project, codebase, paths, scope, max_bytes, metrics), unread
    )


def _build_table(
    project: Project,
    codebase: Codebase,
    paths: list[str],
    scope: str,
    max_bytes: int,
    metrics: TableMetrics,
) -> PageTable:
    files = filter(None, map(codebase.get_file, paths))
    if table := page_table.build_complete_table(files, scope, max_bytes, metrics):
        return table
    paths = [path for path in paths if path in codebase.list_source_paths()]
    ranking_cache = project.services.importance_ranking
    ranking = ranking_cache.get(codebase.index_generation, lambda: ImportanceRanking(codebase))
    return page_table.build_abridged_table(codebase, paths, scope, max_bytes, metrics, ranking)


def _list_files(codebase: Codebase, scope: str) -> tuple[list[str], list[UnreadFile]]:
    """Return the paths in `scope` that have symbols, and the files that were not fully read."""
    # Checking a single file is much faster than checking the whole tree.
    if scope and (file := codebase.get_file(scope)):
        if file.skip_reason:
            message = f"{scope} is skipped: {file.skip_reason}"
            raise NotFoundError(message, "`orven status` lists such files.")
        unread = (
            find_unread_files(codebase, scope=scope) if file.broken or not file.language else []
        )
        return [scope] if file.definitions else [], unread
    unread = find_unread_files(codebase, scope=scope, include_data=False)
    prefix = f"{scope}/" if scope else ""
    listed_paths = codebase.snapshot.list_paths()
    if scope and not unread and not any(path.startswith(prefix) for path in listed_paths):
        message = f"path {scope[:200]!r} is not in this project, or is ignored"
        raise NotFoundError(message, "Give a path relative to the root, or omit it.")
    rows = codebase.get_rows().values()
    paths = sorted(row.path for row in rows if row.symbol_count and row.path.startswith(prefix))
    return paths, unread
