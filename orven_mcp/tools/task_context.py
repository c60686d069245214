"""The tool `orven_get_context`."""

from collections.abc import Sequence
from typing import Annotated

from orven_core.operations.context import paging
from orven_core.project.project import Project
from orven_mcp.pages import PagedText
from orven_mcp.tool import tool


@tool(read_only=True)
def orven_get_context(
    project: Project, task: str, budget: Annotated[int | None, "Tokens"] = None
) -> PagedText:
    """Start a task here, with its whole text or issue: the likeliest symbols to change, their
    bodies, claims, callers and tests.
    """
    from orven_core.operations.code import task_context  # noqa: PLC0415
    from orven_core.render.task_context import format_context_items  # noqa: PLC0415

    budget = task_context.DEFAULT_BUDGET if budget is None else budget
    context = task_context.get_task_context(project, task, budget)
    items = format_context_items(context)

    def record_delivery(indices: Sequence[int]) -> list[str]:
        numbered_bodies = enumerate(context.bodies, len(items) - len(context.bodies))
        bodies = [body for index, body in numbered_bodies if index in indices]
        paging.record_delivery(project, context.codebase, bodies)
        return []

    return PagedText(items, record_delivery)


TOOLS = [orven_get_context]
