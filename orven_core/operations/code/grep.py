"""Finding every line that matches a string or a regular expression."""

from orven_core.api.errors import InvalidArgumentError, NotFoundError
from orven_core.api.queries import UnreadFile
from orven_core.code.globs import compile_scope_filter
from orven_core.code.index.file_discovery import SYMLINK_REASON, WORKTREE_REASON
from orven_core.code.search.grep import GrepResults, find_matching_lines
from orven_core.code.search.line_pattern import LinePattern
from orven_core.code.unread_files import filter_by_scope
from orven_core.project.project import Project

DEFAULT_LINE_LIMIT = 100
MAX_CONTEXT_LINES = 200


def grep_files(
    project: Project,
    pattern: LinePattern,
    scope: str | None = None,
    context: int = 0,
    limit: int = DEFAULT_LINE_LIMIT,
) -> GrepResults:
    """Return the first `limit` lines within `scope` that match `pattern`; all for 0."""
    if limit < 0:
        raise InvalidArgumentError(f"limit must be at least 0, got {limit}", "0 gives all.")
    if not 0 <= context <= MAX_CONTEXT_LINES:
        message = f"context must be from 0 to {MAX_CONTEXT_LINES}, got {context}"
        raise InvalidArgumentError(message, "Read a longer range as path:10-400.")
    codebase = project.open_codebase()
    paths = codebase.snapshot.list_paths()
    skips = [
        UnreadFile(path, reason)
        for path, reason in codebase.get_discovery_skips().items()
        if reason not in (SYMLINK_REASON, WORKTREE_REASON)
    ]
    if scope:
        paths = list(filter(compile_scope_filter(project.root, scope), paths))
        if not (skips := filter_by_scope(project.root, skips, scope)) and not paths:
            hint = "Pass a directory, a file or a glob. Ignored files are not searched."
            raise NotFoundError(f"no file of this project is in scope {scope[:200]!r}", hint)
    results = find_matching_lines(codebase, pattern, paths, context, limit)
    return results._replace(incomplete=[*results.incomplete, *skips])
