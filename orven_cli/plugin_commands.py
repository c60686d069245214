"""Plugins' commands as typer commands. A plugin is loaded when one is run or listed."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any, get_args, get_origin

import typer

from orven_cli import terminal
from orven_cli.command import Output, command, create_group
from orven_core.api.commands import Command
from orven_core.api.errors import OrvenError
from orven_core.operations import plugin_commands
from orven_core.operations.workspace import ProjectWorkspace
from orven_core.project.project import Project


class PluginCommands(Mapping[str, typer.Typer]):
    """The commands by the first word of their names. One that cannot be built is omitted."""

    def __init__(self, root: str | None) -> None:
        self._plugins = plugin_commands.load_project_plugins(root)

    def __getitem__(self, first_word: str) -> typer.Typer:
        commands = list(self._build_commands(first_word))
        subcommands = {descriptor.name.partition(" ")[2]: app for descriptor, app in commands}
        if not subcommands:
            raise KeyError(first_word)
        if list(subcommands) == [""]:
            return subcommands[""]
        summary = max(descriptor.group_help for descriptor, _ in commands)
        default = subcommands.pop("", None)
        return create_group(
            summary, {}, load_extra_commands=lambda root: subcommands, default=default
        )

    def __iter__(self) -> Iterator[str]:
        first_words = (name.partition(" ")[0] for name in self._plugins.list_descriptors("command"))
        return (word for word in dict.fromkeys(first_words) if word in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def build_subcommands(self, group_name: str) -> dict[str, typer.Typer]:
        """Return by name the commands that plugins add to the built-in group `group_name`."""
        commands = self._build_commands(group_name)
        return {name: app for item, app in commands if (name := item.name.partition(" ")[2])}

    def _build_commands(self, first_word: str) -> Iterator[tuple[Command, typer.Typer]]:
        for name in self._plugins.list_descriptors("command"):
            if name.partition(" ")[0] != first_word:
                continue
            if (descriptor := self._plugins.load_descriptor("command", name)) and descriptor.cli:
                with suppress(OrvenError), self._plugins.guard_descriptor("command", name):
                    app = _build_command(descriptor)
                    typer.main.get_command(app)  # Raises for a field that typer does not support.
                    yield descriptor, app


def _build_command(descriptor: Command) -> typer.Typer:
    def run_plugin(project: Project, /, **arguments: Any) -> Output:
        workspace = ProjectWorkspace(
            project, tell=_print_message, confirm=terminal.ask_confirmation
        )
        result, text, failed = plugin_commands.run_command(
            project.plugins, descriptor.name, workspace, arguments
        )
        return Output(result, lambda _: text, failed)

    project_parameter = inspect.Parameter("_project", inspect.Parameter.POSITIONAL_ONLY)
    fields = plugin_commands.get_command_parameters(descriptor)
    parameters = [project_parameter, *map(_to_typer_parameter, fields)]
    run_plugin.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_plugin.__doc__ = inspect.getdoc(descriptor.arguments)
    return command(run_plugin)


def _to_typer_parameter(parameter: inspect.Parameter) -> inspect.Parameter:
    """Annotate `parameter` as an option if it is keyword-only, otherwise as an argument."""
    value_type, help_text = parameter.annotation, None
    if get_origin(value_type) is Annotated:
        value_type, help_text = get_args(value_type)[:2]
    if parameter.kind is parameter.KEYWORD_ONLY:
        metadata = typer.Option(f"--{parameter.name.replace('_', '-')}", help=help_text)
    else:
        metadata = typer.Argument(help=help_text)
    return parameter.replace(annotation=Annotated[value_type, metadata])


def _print_message(text: str) -> None:
    terminal.print_text(text, sys.stderr)
