"""`orven plugins`, and its commands `new` and `inspect`."""

from functools import partial
from typing import Annotated, Literal

import typer

from orven_cli.command import Output, command, create_group
from orven_cli.command_clashes import record_command_clashes
from orven_core.operations import status
from orven_core.operations.inspection import inspect_file
from orven_core.operations.scaffold import create_plugin_package
from orven_core.project.project import Project
from orven_core.render.inspection import format_inspection
from orven_core.render.scaffold import format_plugin_package
from orven_core.render.status import format_plugins


@command
def list_plugins(project: Project) -> Output:
    """List the plugins, with what each provides, its distribution and any error."""
    record_command_clashes(project.plugins)
    return Output(status.list_plugins(project), format_plugins)


@command
def create_plugin(
    project: Project,
    name: Annotated[str, typer.Argument(help="Lower-case letters, digits and hyphens.")],
    kind: Annotated[
        Literal["language", "framework", "ingester", "checker", "eviction", "command"],
        typer.Option(),
    ],
) -> Output:
    """Create the package orven-plugin-NAME/ in the working directory."""
    return Output(create_plugin_package(name, kind), format_plugin_package)


@command
def inspect_plugins(
    project: Project,
    file: Annotated[str, typer.Argument(help="A file of the project.")],
    section: Annotated[
        Literal["tree", "captures", "definitions", "references", "facts", "tokens"] | None,
        typer.Option(help="Print only this part of the text."),
    ] = None,
) -> Output:
    """Print a file's syntax tree, captures, definitions, references, facts and tokens."""
    return Output(inspect_file(project, file), partial(format_inspection, section_name=section))


COMMANDS = {"new": f"{__name__}:create_plugin", "inspect": f"{__name__}:inspect_plugins"}
app = create_group(
    "List the plugins, create one, or inspect a parse.", COMMANDS, default=list_plugins
)
