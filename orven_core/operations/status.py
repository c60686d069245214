"""A summary of a project's index, claims, frames and plugins."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from orven_core.code.index.credential_files import has_credential_name
from orven_core.code.symbols import CREDENTIAL_REASON
from orven_core.code.unread_files import UnreadFile, list_unread_files
from orven_core.operations.theory.claims import count_statuses, get_available_summaries
from orven_core.plugins.catalog import PluginInfo
from orven_core.project.project import Project
from orven_core.theory.model.claim import count_causes


class ProjectStatus(NamedTuple):
    root: str
    files: int
    symbols: int
    languages: dict[str, int]
    """The file count by language, the highest first."""
    skipped: list[UnreadFile]
    """The files and directories that are not indexed, or only in part."""
    claims: dict[str, int]
    stale_causes: dict[str, int]
    frames: int
    frame_tokens: int
    swap_entries: int
    tokens_saved: int
    prediction_hit_rate: float | None
    broken_plugins: list[PluginInfo]


class PluginList(NamedTuple):
    plugins: list[PluginInfo]


def get_status(project: Project) -> ProjectStatus:
    codebase, frame_store = project.open_codebase(), project.services.frame_store
    index = project.services.parse_cache.index
    # A data file that defines nothing is not counted as source.
    is_sparse, all_rows = index.file_types.is_sparse, codebase.get_rows().values()
    rows = [row for row in all_rows if row.symbol_count or not is_sparse(row.path)]
    indexed_rows = [row for row in rows if not row.skip_reason]
    languages = Counter(row.parser_version.split()[0] for row in indexed_rows)
    other_paths = chain.from_iterable(codebase.get_paths_without_language().values())
    credential_paths = filter(has_credential_name, other_paths)
    credential_files = [UnreadFile(path, CREDENTIAL_REASON) for path in credential_paths]
    frames, totals = frame_store.list_frames(), frame_store.get_totals()
    summaries = get_available_summaries(project, codebase)
    return ProjectStatus(
        root=str(project.root),
        files=len(indexed_rows),
        symbols=sum(row.symbol_count for row in indexed_rows),
        languages=dict(languages.most_common()),
        skipped=sorted(list_unread_files(codebase) + credential_files),
        claims=count_statuses(summaries),
        stale_causes=count_causes(summaries),
        frames=len(frames),
        frame_tokens=sum(frame.tokens for frame in frames),
        swap_entries=len(project.services.swap.list_entries()),
        tokens_saved=max(totals.saved_tokens, 0),
        prediction_hit_rate=totals.hits / totals.predictions if totals.predictions else None,
        broken_plugins=[plugin for plugin in project.plugins.list_plugins() if plugin.error],
    )


def list_plugins(project: Project) -> PluginList:
    return PluginList(project.plugins.list_plugins())
