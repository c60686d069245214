"""Plugin commands as tools. One that cannot be built is omitted; `orven plugins` says why."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from orven_core.api.commands import Command
from orven_core.api.errors import OrvenError
from orven_core.operations import plugin_commands
from orven_core.operations.workspace import ProjectWorkspace
from orven_core.project.project import Project
from orven_mcp.tool import Tool, tool


def iter_plugin_tools(root: Path | None, requested_name: str | None = None) -> Iterator[Tool]:
    """Yield all plugin tools, or only `requested_name`, for which no other plugin is loaded."""
    plugins = plugin_commands.load_project_plugins(root)
    for name, descriptor in plugins.list_descriptors("command").items():
        tool_name = "_".join(["orven", *name.split()])
        command = requested_name in (None, tool_name) and plugins.load_descriptor("command", name)
        if command and command.tool:
            with suppress(OrvenError), plugins.guard_descriptor("command", name):
                yield _build_tool(tool_name, command)._replace(open_world=not descriptor.built_in)


def _build_tool(tool_name: str, command: Command) -> Tool:
    def run_tool(project: Project, /, **arguments: Any) -> list[str]:
        workspace = ProjectWorkspace(project)
        _, text, _ = plugin_commands.run_command(
            project.plugins, command.name, workspace, arguments
        )
        return text.split("\n")

    project_parameter = inspect.Parameter("_project", inspect.Parameter.POSITIONAL_ONLY)
    parameters = [project_parameter, *plugin_commands.get_command_parameters(command)]
    run_tool.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_tool.__name__, run_tool.__doc__ = tool_name, inspect.getdoc(command.arguments)
    return tool()(run_tool)
