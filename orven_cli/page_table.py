"""`orven map`."""

from typing import Annotated

import typer

from orven_cli.command import Output, command
from orven_core.operations.context.page_table import DEFAULT_BUDGET, build_page_table
from orven_core.project.project import Project
from orven_core.render.page_table import TEXT_METRICS, format_page_table


@command
def run_map(
    project: Project,
    path: Annotated[str, typer.Argument(help="The directory or file to list.")] = "",
    budget: Annotated[
        int, typer.Option(min=0, metavar="N", help="Estimated tokens; 0 is no limit.")
    ] = DEFAULT_BUDGET,
) -> Output:
    """Print the page table: the most important symbols, and the rest by directory."""
    return Output(build_page_table(project, path, budget, TEXT_METRICS), format_page_table)
