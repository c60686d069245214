"""The tool `orven_search`."""

from typing import Annotated, Literal

from orven_core.operations.code.search import DEFAULT_LIMIT, search_symbols
from orven_core.project.project import Project
from orven_core.render.search import format_result_items
from orven_mcp.pages import PagedText
from orven_mcp.tool import tool


@tool(read_only=True)
def orven_search(
    project: Project,
    query: str,
    mode: Literal["ranked", "text", "regex"] = "ranked",
    scope: Annotated[str, "Path or glob"] = "",
    context: Annotated[int, "Lines around a match"] = 0,
    limit: int | None = None,
) -> PagedText:
    """Replaces grep. ranked (default): symbols for a name, phrase or question. text, regex (PCRE):
    every matching line.
    """
    if mode == "ranked":
        limit = DEFAULT_LIMIT if limit is None else limit
        return PagedText(format_result_items(search_symbols(project, query, scope, limit)))
    from orven_core.code.search.line_pattern import LinePattern  # noqa: PLC0415
    from orven_core.operations.code.grep import DEFAULT_LINE_LIMIT, grep_files  # noqa: PLC0415
    from orven_core.render.grep import format_match_items  # noqa: PLC0415

    pattern = LinePattern(query, is_literal=mode == "text")
    limit = DEFAULT_LINE_LIMIT if limit is None else limit
    results = grep_files(project, pattern, scope, context, limit)
    return PagedText(format_match_items(results), divisible=True)


TOOLS = [orven_search]
