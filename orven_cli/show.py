"""`orven show`."""

from typing import Annotated

import typer

from orven_cli.command import Output, command
from orven_core.operations.context.bodies import show_symbols
from orven_core.project.project import Project
from orven_core.render.bodies import format_bodies


@command
def run_show(
    project: Project,
    selectors: Annotated[
        list[str],
        typer.Argument(help="path#Qualified.name, a unique name, path:line, path:10-40 or a path."),
    ],
) -> Output:
    """Print the bodies of symbols, with their claims."""
    return Output(show_symbols(project, selectors), format_bodies)
