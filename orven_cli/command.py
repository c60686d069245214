"""What all commands share: the options `-C` and `--json`, output, and lazy loading."""

import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import closing, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TextIO

import typer
from typer.core import TyperGroup

from orven_cli import terminal
from orven_core.git.project_root import find_root
from orven_core.project.project import open_project

if TYPE_CHECKING:
    from typer._click import Command, Context

ROOT_HELP = "The project root; by default, the nearest one at or above the working directory."
Root = Annotated[Path | None, typer.Option("-C", "--root", metavar="DIR", help=ROOT_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


class Output(NamedTuple):
    """A command's result, and the function that formats it as text."""

    value: Any
    render: Callable[[Any], str]
    failed: bool = False
    """Whether a check found problems, which sets the exit status to 1."""
    print_styled: Callable[[Any], None] | None = None
    """Prints the result on a terminal, instead of `render`."""


class Invocation:
    """The shared options of one command line, which may appear at any level of it."""

    def __init__(self) -> None:
        self.root: Path | None = None
        self.json = False
        self.stdout: TextIO = sys.stdout
        """During a command, `sys.stdout` is redirected, so that plugins cannot corrupt output."""


def command(
    function: Callable[..., Output | None], *, hidden: bool = False, lenient: bool = False
) -> typer.Typer:
    """Return a command that calls `function(project, ...)`. Typer parses the other parameters.

    A function that streams its output also takes `invocation: Invocation`, writes to its `stdout`
    and returns None. With `lenient`, the command runs even if the settings are invalid.
    """
    _, *declared_parameters = inspect.signature(function, eval_str=True).parameters.values()
    parameters = [parameter for parameter in declared_parameters if parameter.name != "invocation"]
    takes_invocation = len(parameters) < len(declared_parameters)

    def run_command(
        context: typer.Context, root: Root = None, json: Json = False, **arguments: Any
    ) -> None:
        invocation = _update_invocation(context, root, json)
        if takes_invocation:
            arguments["invocation"] = invocation
        with redirect_stdout(sys.stderr), terminal.open_progress_bar() as report_progress:
            root = find_root(invocation.root)
            project = open_project(root, lenient=lenient, report_progress=report_progress)
            with closing(project):
                output = project.run(lambda project: function(project, **arguments))
        if output:
            _print_output(output, invocation.json)
            raise typer.Exit(int(output.failed))

    *shared_parameters, _ = inspect.signature(run_command).parameters.values()
    parameters += shared_parameters
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode="markdown")
    app.command(help=inspect.getdoc(function), hidden=hidden)(run_command)
    return app


def create_group(
    summary: str,
    commands: Mapping[str, str],
    *,
    load_extra_commands: Callable[[str | None], Mapping[str, typer.Typer]] = lambda root: {},
    default: typer.Typer | None = None,
    add_completion: bool = False,
) -> typer.Typer:
    """Return a group whose subcommands are imported on use.

    `commands` maps names to `module:attribute`. `load_extra_commands` returns further commands
    for the value of `--root`. Without a subcommand, the group runs `default` or prints its help.
    """

    class LazyGroup(TyperGroup):
        def list_commands(self, ctx: "Context") -> list[str]:
            return list({**commands, **load_extra_commands(_get_root_option(ctx))})

        def get_command(self, ctx: "Context", cmd_name: str) -> "Command | None":
            if cmd_name in commands:
                module, _, attribute = commands[cmd_name].partition(":")
                app = getattr(import_module(module), attribute)
            elif (app := load_extra_commands(_get_root_option(ctx)).get(cmd_name)) is None:
                self.commands = dict.fromkeys(commands, self)  # Typer suggests from these names.
                return None
            subcommand = typer.main.get_command(app)
            subcommand.name = cmd_name
            return subcommand

    app = typer.Typer(
        cls=LazyGroup,
        help=summary,
        add_completion=add_completion,
        no_args_is_help=default is None,
        invoke_without_command=default is not None,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback()
    def run_group(context: typer.Context, root: Root = None, json: Json = False) -> None:
        _update_invocation(context, root, json)
        if default and not context.invoked_subcommand:
            subcommand = typer.main.get_command(default)
            subcommand.invoke(subcommand.make_context(context.info_name, [], context))

    return app


def _get_root_option(context: "Context") -> str | None:
    return context.params.get("root") or context.find_root().params.get("root")


def _update_invocation(context: typer.Context, root: Path | None, json: bool) -> Invocation:
    """Merge the options of one level of the command line into the invocation, and return it."""
    invocation = context.ensure_object(Invocation)
    invocation.root = root or invocation.root
    invocation.json |= json
    return invocation


def _print_output(output: Output, as_json: bool) -> None:
    if as_json:
        terminal.print_json(output.value)
    elif output.print_styled and terminal.is_styled(sys.stdout):
        output.print_styled(output.value)
    else:
        terminal.print_text(output.render(output.value), sys.stdout)
