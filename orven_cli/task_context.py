"""The command `orven context`."""

import sys
from typing import Annotated

import typer

from orven_cli.command import Output, command
from orven_core.code.symbols import decode_text
from orven_core.operations.code.task_context import DEFAULT_BUDGET, get_task_context
from orven_core.project.project import Project
from orven_core.render.task_context import format_context


@command
def run_context(
    project: Project,
    text: Annotated[
        list[str],
        typer.Argument(help="A task or an issue, its title first; `-` is standard input."),
    ],
    budget: Annotated[
        int, typer.Option(metavar="N", help="The size of the answer in tokens; 0 is no limit.")
    ] = DEFAULT_BUDGET,
) -> Output:
    """Find where to work on a task: symbols, bodies, claims, callers and tests."""
    task = " ".join(text)
    if task == "-":
        task = decode_text(project.request.effects.run_once(sys.stdin.buffer.read))
    return Output(get_task_context(project, task, budget), format_context)
