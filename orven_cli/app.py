"""The table of commands, and the reporting of errors."""

import sys
from collections.abc import Mapping, Sequence

import typer

from orven_cli import terminal
from orven_cli.command import create_group
from orven_core.api.errors import OrvenError
from orven_core.common.debug import print_traceback

ERROR_EXIT_STATUS = 2
COMMANDS = {
    "init": "orven_cli.install:run_init",
    "status": "orven_cli.status:run_status",
    "map": "orven_cli.page_table:run_map",
    "show": "orven_cli.show:run_show",
    "context": "orven_cli.task_context:run_context",
    "search": "orven_cli.search:run_search",
    "grep": "orven_cli.grep:run_grep",
    "graph": "orven_cli.graph:app",
    "theory": "orven_cli.theory:app",
    "swap": "orven_cli.swap:app",
    "reset": "orven_cli.swap:run_reset",
    "purge": "orven_cli.swap:run_purge",
    "plugins": "orven_cli.plugins:app",
    "setup": "orven_cli.install:run_setup",
    "doctor": "orven_cli.install:run_doctor",
    "hook": "orven_cli.install:run_hook",
    "remove": "orven_cli.install:run_remove",
    "uninstall": "orven_cli.install:run_uninstall",
}


def _load_plugin_commands(root: str | None) -> Mapping[str, typer.Typer]:
    from orven_cli.plugin_commands import PluginCommands  # noqa: PLC0415

    return PluginCommands(root)


app = create_group(
    "A paged, always fresh view of your code, and claims about it that know when they are stale.",
    COMMANDS,
    load_extra_commands=_load_plugin_commands,
    add_completion=True,
)


def run_app(arguments: Sequence[str]) -> int:
    """Run the command in `arguments`, report any error, and return the exit status."""
    try:
        exit_status = typer.main.get_command(app).main(
            arguments or ["--help"], "orven", standalone_mode=False, windows_expand_args=False
        )
        return int(exit_status or 0)
    except OrvenError as cause:
        error = cause
    except typer.TyperException as cause:
        if not cause.format_message():  # A group without a subcommand has printed its help.
            return ERROR_EXIT_STATUS
        command_path = getattr(getattr(cause, "ctx", None), "command_path", "orven")
        error = OrvenError("usage", cause.format_message(), f"See `{command_path} --help`.")
    except OSError as cause:
        hint = "Check that the working directory still exists, and that the disk has free space."
        error = OrvenError("io-error", str(cause), hint)
    except typer.Abort:
        error = OrvenError("aborted", "the command was aborted", "Run it again.")
    print_traceback(error)
    if "--json" in arguments:
        terminal.print_json_error(error)
    else:
        terminal.print_error(error, sys.stderr)
    return ERROR_EXIT_STATUS
