"""`orven theory suggest`."""

from typing import Annotated

from typer import Option

from orven_cli.command import Output, command
from orven_core.operations.review.suggest import suggest_subjects
from orven_core.project.project import Project
from orven_core.render.review import format_suggestions


@command
def run_suggest(
    project: Project, limit: Annotated[int, Option(min=0, help="Symbols to list; 0 for all.")] = 10
) -> Output:
    """List much-used, often-changed symbols that have no claim, with the tests that reach them."""
    return Output(suggest_subjects(project, limit), format_suggestions)
