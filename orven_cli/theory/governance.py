"""`orven theory trace`, `export` and `forget`."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from orven_cli import terminal
from orven_cli.command import Invocation, Output, command
from orven_cli.theory.options import Text, Texts, build_output, reject_usage_if
from orven_core.api.errors import OrvenError
from orven_core.operations.governance.export import export_records
from orven_core.project.project import Project
from orven_core.render import governance as render

if TYPE_CHECKING:
    from orven_core.operations.governance.forget import Receipt


@command
def run_trace(project: Project, id: Annotated[str, Argument(metavar="ID")]) -> Output:
    """Show the ancestors, descendants and history of a claim or evidence record."""
    from orven_core.operations.governance.trace import trace_record  # noqa: PLC0415

    return Output(trace_record(project, id), render.format_trace)


@command
def run_export(
    project: Project,
    invocation: Invocation,
    format: Annotated[Literal["jsonl", "markdown"], Option(help="The output format.")] = "jsonl",
    scope: Annotated[Text, Option(metavar="GLOB", help="Only records on these files.")] = None,
    author: Annotated[Text, Option(metavar="PRINCIPAL", help="Only this author's records.")] = None,
    kind: Annotated[Text, Option(help="Only this kind of claim or evidence.")] = None,
    local: Annotated[bool, Option("--local", help="Include local records.")] = False,
) -> None:
    """Write claims, evidence and notes to standard output."""
    message = "--json cannot be combined with --format markdown"
    reject_usage_if(invocation.json and format == "markdown", message, "theory export")
    records = export_records(project, scope=scope, author=author, kind=kind, local=local)
    format_json = render.format_json_object if invocation.json else render.format_json_lines
    for line in (render.format_export_markdown if format == "markdown" else format_json)(records):
        print(line, file=invocation.stdout)


@command
def run_forget(
    project: Project,
    ids: Annotated[Texts, Argument(metavar="[ID]...")] = None,
    matching: Annotated[
        Text, Option(metavar="TEXT", help="Erase the records, notes and swap entries with TEXT.")
    ] = None,
    author: Annotated[Text, Option(metavar="PRINCIPAL", help="Erase an author's records.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would be erased.")] = False,
    yes: Annotated[
        bool, Option("--yes", help="Skip the confirmation of --matching and --author.")
    ] = False,
) -> Output:
    """Erase records and all that derive from them. Exits with 1 if their text remains."""
    from orven_core.render import forget  # noqa: PLC0415

    erase = partial(forget.forget_and_render, project, ids or (), matching=matching, author=author)

    def confirm_selection() -> "Receipt":
        project.request.require_writable()
        preview = erase(dry_run=True)
        _require_confirmation(forget.format_selection(preview))
        return preview

    is_confirmed = ids or dry_run or yes
    confirmed = None if is_confirmed else project.request.effects.run_once(confirm_selection)
    receipt = erase(dry_run=dry_run, confirmed=confirmed)
    return build_output(receipt, forget.format_receipt, failed=not (dry_run or receipt.verified))


def _require_confirmation(selection_text: str) -> None:
    """Raise unless the user agrees, on a terminal, to erase what `selection_text` lists."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        message = f"--matching and --author require a confirmation. {selection_text}"
        raise OrvenError("confirmation-required", message, "Check the list, then add --yes.")
    terminal.print_text(selection_text, sys.stderr)
    if not terminal.ask_confirmation("Erase them? This cannot be undone."):
        raise OrvenError("aborted", "the erasure was not confirmed", "Nothing was erased.")
