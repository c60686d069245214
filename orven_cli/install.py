"""`orven init`, `orven setup`, `orven doctor` and `orven remove`."""

import sys
from typing import Annotated

import typer

from orven_cli import terminal
from orven_cli.command import Output, command
from orven_cli.command_clashes import record_command_clashes
from orven_cli.status import print_dashboard
from orven_core.api.errors import OrvenError
from orven_core.operations.clients import install
from orven_core.operations.clients.doctor import diagnose_installation
from orven_core.project.project import Project
from orven_core.render.install import (
    format_diagnosis,
    format_purge_plan,
    format_removal,
    format_setup,
)
from orven_core.render.status import format_status


@command
def run_init(project: Project) -> Output:
    """Index the project, create its theory store, and register the MCP server. Safe to repeat."""
    result = install.initialize_project(project)
    for note in result.notes:
        terminal.print_note(note)
    return Output(result.status, format_status, print_styled=print_dashboard)


@command
def run_setup(
    project: Project,
    clients: Annotated[
        list[str],
        typer.Argument(metavar="CLIENT...", help="claude, cursor, codex, vscode, gemini or all."),
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the changes.")] = False,
) -> Output:
    """Configure coding clients with the server, instructions, hooks, skills and subagents."""
    result = install.configure_clients(project, clients, dry_run=dry_run)
    for note in result.notes:
        terminal.print_note(note)
    return Output(result, format_setup)


def _run_remove(
    project: Project,
    purge_theory: Annotated[
        bool,
        typer.Option("--purge-theory", help="Also delete all claims, notes, swap and config.json."),
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Purge without a confirmation.")] = False,
) -> Output:
    """Remove Orven's client entries and caches. Claims, notes, tasks and settings are kept."""

    def confirm_purge(plan: install.PurgePlan) -> None:
        summary = format_purge_plan(plan)
        if not (yes or (sys.stdin.isatty() and terminal.ask_confirmation(f"{summary}\nDelete?"))):
            hint = "Nothing was changed. Check the list, then add --yes."
            raise OrvenError("confirmation-required", summary, hint)

    result = install.remove_installation(project, confirm_purge if purge_theory else None)
    for note in result.notes:
        terminal.print_note(note)
    return Output(result, format_removal)


def _run_doctor(project: Project) -> Output:
    """Check the installation, plugins, index, git rules and clients, and suggest fixes."""
    record_command_clashes(project.plugins)
    diagnosis = diagnose_installation(project)
    return Output(diagnosis, format_diagnosis, failed=bool(diagnosis.problems))


run_remove = command(_run_remove, lenient=True)
run_uninstall = command(_run_remove, hidden=True, lenient=True)
run_doctor = command(_run_doctor, lenient=True)


@command
def run_hook(project: Project, event: Annotated[str, typer.Argument(metavar="EVENT")]) -> None:
    """Handle a client's hook, read as JSON from standard input. Always exits with 0."""
    # This only provides the help text: `main` runs a hook without loading typer.
