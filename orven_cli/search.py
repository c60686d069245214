"""The command `orven search`."""

from typing import Annotated

import typer

from orven_cli.command import Output, command
from orven_core.operations.code.search import DEFAULT_LIMIT, search_symbols
from orven_core.project.project import Project
from orven_core.render.search import format_results


@command
def run_search(
    project: Project,
    query: Annotated[list[str], typer.Argument(help="A name, a part of one, or a question.")],
    limit: Annotated[
        int, typer.Option(metavar="N", help="The maximum number of symbols to list.")
    ] = DEFAULT_LIMIT,
    scope: Annotated[
        str | None, typer.Option(metavar="GLOB", help="Search only this directory, file or glob.")
    ] = None,
) -> Output:
    """Find symbols by name or by what they do, the best first."""
    return Output(search_symbols(project, " ".join(query), scope, limit), format_results)
