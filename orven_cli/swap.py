"""`orven swap` and `orven reset`."""

from typing import Annotated

import typer

from orven_cli.command import Output, command, create_group
from orven_core.operations.context import swap, working_set
from orven_core.project.project import Project
from orven_core.render import paging as render

EntryId = Annotated[str, typer.Argument(metavar="ID", help="An entry id or note key, or a prefix.")]
DroppedId = Annotated[
    str, typer.Argument(metavar="ID", help="An entry id or its prefix, or a whole note key.")
]
Pattern = Annotated[str, typer.Option(metavar="PATTERN", help="Only the lines that match.")]

app = create_group(
    "Keep logs, traces and diffs out of an agent's context window.",
    {name: f"{__name__}:run_{name}" for name in ("add", "list", "show", "drop")},
)


@command
def run_add(
    project: Project,
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="By default, standard input.")] = "-",  # type: ignore[assignment]
) -> Output:
    """Store a text, and print its id, a digest and the symbols that it mentions."""
    text = swap.read_input(file)
    # A stream can be read only once, so only the step after reading it is retried.
    result = project.run(lambda project: swap.add_entry(project, text))
    return Output(result, render.format_added_entry)


@command
def run_list(project: Project) -> Output:
    """List the entries and notes, newest first."""
    return Output(swap.list_entries(project), render.format_entries)


@command
def run_show(project: Project, id_prefix: EntryId, grep: Pattern = "") -> Output:
    """Print an entry or a note."""
    result = swap.show_entry(project, id_prefix, grep)
    return Output(result, lambda result: result.text.removesuffix("\n"))


@command
def run_drop(project: Project, id_prefix: DroppedId) -> Output:
    """Delete an entry or a note."""
    return Output(swap.drop_entry(project, id_prefix), lambda entry: f"Deleted {entry.id}.")


def _reset_frames(project: Project) -> Output:
    """Release all frames and delete swap's temporary files. No note is lost."""
    return Output(working_set.reset_frames(project), render.format_reset)


run_reset = command(_reset_frames)
run_purge = command(_reset_frames, hidden=True)  # A hidden alias of `reset`.
