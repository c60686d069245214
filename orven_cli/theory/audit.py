"""`orven theory check` and `set-aside`."""

from typing import Annotated

from typer import Argument

from orven_cli.command import Output, command
from orven_cli.theory.options import build_output
from orven_core.operations.theory import check as operations
from orven_core.project.project import Project
from orven_core.render import theory as render


@command
def run_check(project: Project) -> Output:
    """Audit the store's files. Exits with 1 if there are problems."""
    result = operations.check_store(project)
    return Output(result, render.format_audit, failed=bool(result.problems))


@command
def run_set_aside(
    project: Project, files: Annotated[list[str], Argument(help="Paths or ids from `check`.")]
) -> Output:
    """Ignore store files that are damaged or missing. Nothing is deleted."""
    return build_output(operations.set_files_aside(project, files), render.format_set_aside)
