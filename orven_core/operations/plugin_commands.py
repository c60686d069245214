"""Loading and running the commands that plugins add, for both front ends."""

import inspect
import typing
from contextlib import suppress
from pathlib import Path
from typing import Any

from orven_core.api.commands import Command
from orven_core.api.errors import NotFoundError, OrvenError, wrap_os_error
from orven_core.api.workspace import Workspace
from orven_core.common.config import Config, load_config
from orven_core.common.paths import ProjectPaths
from orven_core.git.project_root import find_root
from orven_core.git.sparse_checkout import read_omitted_file
from orven_core.plugins.manager import PluginManager


def load_project_plugins(explicit_root: str | Path | None = None) -> PluginManager:
    """Return the project's plugins. The command itself reports an invalid root or settings."""
    root, config = Path.cwd(), Config()
    with suppress(OrvenError):
        root = find_root(explicit_root)
        config = load_config(root, read_omitted_file)
    return PluginManager(ProjectPaths(root), config)


def get_command_parameters(command: Command) -> list[inspect.Parameter]:
    """Return the parameters of `command.arguments`, with their annotations evaluated."""
    hints = typing.get_type_hints(command.arguments, include_extras=True)
    parameters = inspect.signature(command.arguments).parameters.values()
    return [parameter.replace(annotation=hints[parameter.name]) for parameter in parameters]


def run_command(
    plugins: PluginManager, name: str, workspace: Workspace, arguments: dict[str, Any]
) -> tuple[Any, str, bool]:
    """Run the command `name`. Return its result, the result's text, and whether it failed.

    An unexpected exception is reported as a failure of the plugin.
    """
    command: Command | None = plugins.load_descriptor("command", name)
    if command is None:
        raise NotFoundError(plugins.describe_missing("command", name), "Run `orven plugins`.")
    with plugins.guard_descriptor("command", name):
        try:
            result = command.function(workspace, command.arguments(**arguments))
        except OSError as error:
            raise wrap_os_error(error) from error
        return result, command.render(result), command.failed(result)
