"""The tools for the page table, bodies, frames and swap."""

from collections.abc import Sequence
from typing import Annotated

from orven_core.operations.context import page_table, paging, swap, working_set
from orven_core.project.project import Project
from orven_core.render import paging as render
from orven_core.render.page_table import TEXT_METRICS, format_page_table_items
from orven_mcp.pages import PagedText
from orven_mcp.tool import tool


@tool(read_only=True)
def orven_get_page_table(
    project: Project,
    path: Annotated[str, "Directory or file"] = "",
    budget: Annotated[int, "Tokens; 0 is no limit"] = page_table.DEFAULT_BUDGET,
) -> PagedText:
    """Outline unfamiliar code: the most used symbols by file and directory."""
    table = page_table.build_page_table(project, path, budget, TEXT_METRICS)
    return PagedText(format_page_table_items(table), divisible=True)


@tool(read_only=True)
def orven_page_in(
    project: Project,
    symbols: Annotated[Sequence[str], "Selectors"],
    have: Annotated[Sequence[str], "@versions you hold, to get only changes"] = (),
) -> PagedText:
    """Read symbols, files or line ranges, with their claims, callers and callees."""
    result = paging.load_pages(project, symbols, have)

    def record_delivery(indices: Sequence[int]) -> list[str]:
        pages = (result.pages[index] for index in indices)
        bodies = [page.body for page in pages if isinstance(page, paging.PagedBody)]
        hints = paging.record_delivery(project, result.codebase, bodies)
        return render.format_navigation_hints(hints)

    return PagedText(list(map(render.format_paged_body, result.pages)), record_delivery)


@tool(read_only=True)
def orven_inspect_swap(
    project: Project,
    id: Annotated[str, "A note's key or swap id"] = "",
    grep: Annotated[str, "Regex for lines"] = "",
) -> list[str]:
    """After compaction, get your working set and notes back. With an id, read a note or a log
    from `orven swap add`."""
    if not id:
        return render.format_overview(working_set.get_overview(project))
    return [swap.show_entry(project, id, grep).text or "No lines."]


@tool(paged=False)
def orven_free_frame(
    project: Project, frames: Annotated[Sequence[str], "Selectors or note keys; none: all"] = ()
) -> list[str]:
    """Drop bodies or notes from your working set. Notes stay in swap."""
    return [render.format_released_frames(working_set.free_frames(project, frames))]


@tool(paged=False)
def orven_write_scratch(project: Project, key: str, text: str) -> list[str]:
    """Save a plan or finding that must survive compaction. Overwrites key; not committed."""
    return [render.format_written_note(working_set.write_note(project, key, text))]


TOOLS = [
    orven_get_page_table,
    orven_page_in,
    orven_inspect_swap,
    orven_free_frame,
    orven_write_scratch,
]
