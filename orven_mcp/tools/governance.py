"""The tool that erases records."""

from collections.abc import Sequence

from orven_core.project.project import Project
from orven_mcp.tool import tool


@tool(destructive=True)
def theory_forget(project: Project, ids: Sequence[str], dry_run: bool = False) -> object:
    """Irreversibly erase agents' private or unusable records, and all derived from them."""
    from orven_core.render.forget import forget_and_render  # noqa: PLC0415

    return forget_and_render(project, ids, dry_run=dry_run)


TOOLS = [theory_forget]
