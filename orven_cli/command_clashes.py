"""Reporting the commands of plugins that a built-in command hides."""

from orven_cli import app, theory
from orven_core.plugins.manager import PluginManager


def record_command_clashes(plugins: PluginManager) -> None:
    """Record a failure for each plugin whose command cannot be run under its name."""
    for name in list(plugins.list_descriptors("command")):
        if (built_in_name := _find_built_in_name(name)) is None:
            continue
        if (descriptor := plugins.load_descriptor("command", name)) and descriptor.cli:
            cause = f"command {name!r} clashes with the built-in `orven {built_in_name}`; rename it"
            plugins.record_failure("command", name, cause)


def _find_built_in_name(name: str) -> str | None:
    first_word, _, subcommand = name.partition(" ")
    if first_word == theory.GROUP_NAME and subcommand:
        return name if subcommand in theory.COMMANDS else None
    return first_word if first_word in app.COMMANDS else None
