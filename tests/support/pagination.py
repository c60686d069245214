"""Following the cursors of a paginated tool response."""

import re
from collections.abc import Callable

MAX_PAGE_COUNT = 100
CURSOR_LINE_PATTERN = re.compile(r"\n\[more: .*cursor=(\S+)\]")


def fetch_all_pages(
    call_tool: Callable[..., str], tool_name: str, **arguments: object
) -> tuple[list[str], list[str]]:
    """Call `tool_name` until no cursor follows. Return the pages' texts and the cursors."""
    pages: list[str] = []
    cursors: list[str] = []
    response = call_tool(tool_name, **arguments)
    while cursor_line := CURSOR_LINE_PATTERN.search(response):
        pages.append(response[: cursor_line.start()])
        cursors.append(cursor_line[1])
        assert len(pages) < MAX_PAGE_COUNT, f"{tool_name} returns over {MAX_PAGE_COUNT} pages"
        response = call_tool(tool_name, **arguments, cursor=cursors[-1])
    return [*pages, response], cursors
