"""Generates docs/reference/ from the code. Run `python docs/generate.py`; a test checks it."""

import ast
import inspect
import re
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import typer

import orven_core
from orven_cli.app import app
from orven_core.api import hookspecs
from orven_mcp.server import INSTRUCTIONS
from orven_mcp.session import Session
from orven_mcp.tool import WORKTREE_ARGUMENT

OUTPUT_DIRECTORY = Path(__file__).parent / "reference"
SHARED_OPTIONS = ("--root", "--json", "--help")


def iter_command_blocks(command: Any, path: str) -> Iterator[str]:
    """Yield the Markdown blocks for `command`, which is invoked as `path`, and its subcommands."""
    parameters = [param for param in command.params if set(param.opts).isdisjoint(SHARED_OPTIONS)]
    yield f"## `{path}`\n\n{inspect.cleandoc(command.help or '')}"
    context = typer.Context(command)
    if rows := [_format_parameter(param, context) for param in parameters if not param.hidden]:
        yield "\n".join(["| Parameter | |", "|---|---|", *rows])
    for name in command.list_commands(context) if hasattr(command, "list_commands") else ():
        if not (subcommand := command.get_command(context, name)).hidden:
            yield from iter_command_blocks(subcommand, f"{path} {name}")


def _format_parameter(parameter: Any, context: typer.Context) -> str:
    usage, help_text = parameter.get_help_record(context)
    return _format_row(f"`{usage}`", help_text)


def iter_tool_blocks() -> Iterator[str]:
    yield "The server's instructions:\n\n" + textwrap.indent(INSTRUCTIONS, "> ")
    yield f"Every tool also takes `{WORKTREE_ARGUMENT}`: the git worktree that the call applies to."
    for tool in Session().tools.values():
        hint = " Read-only." * tool.read_only + " Destructive." * tool.destructive
        yield f"## `{tool.name}`\n\n{tool.description}{hint}"
        rows = [
            _format_row(
                f"`{name}`" + " (required)" * (name in tool.required),
                ", ".join(schema.get("enum", [schema["type"]])),
                schema.get("description", ""),
            )
            for name, schema in tool.properties.items()
        ]
        if rows:
            yield "\n".join(["| Argument | Type | |", "|---|---|---|", *rows])


def iter_api_blocks() -> Iterator[str]:
    yield inspect.getdoc(hookspecs) or ""
    hooks = [hook for name, hook in vars(hookspecs).items() if name.startswith("orven_")]
    yield from (f"## Hook `{hook.__name__}`\n\n{_format_outline(hook)}" for hook in hooks)
    for name in orven_core.__all__:
        value = getattr(orven_core, name)
        if inspect.isclass(value) or inspect.isfunction(value):
            yield f"## `{name}`\n\n{_format_outline(value)}"


def _format_outline(value: Any) -> str:
    """Return a code block of the source of `value`, without private members and bodies."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(value)))
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            node.body = [member for member in node.body if not _is_private(member)]
        elif isinstance(node, ast.FunctionDef):
            node.body = node.body[:1] if ast.get_docstring(node) else [ast.Expr(ast.Constant(...))]
    lines = ast.unparse(tree).splitlines()
    return "\n".join(["```python", *map(_convert_field_docstring, lines), "```"])


def _is_private(member: ast.stmt) -> bool:
    return bool(re.match("_[^_]", getattr(member, "name", "")))


def _convert_field_docstring(line: str) -> str:
    """Return `line`, converted to a comment if it is the docstring of a field."""
    if not re.fullmatch(r"""    ('[^'].*'|"[^"].*")""", line):
        return line
    return textwrap.indent(inspect.cleandoc(ast.literal_eval(line.strip())), "    # ")


def _format_row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def render_pages() -> dict[str, str]:
    """Return the text of each reference page by its file name."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory, chdir(directory):
        command_blocks = iter_command_blocks(typer.main.get_command(app), "orven")
        introduction = "Every command also takes `-C/--root DIR` and `--json`."
        page_blocks = {
            "commands.md": ["# Commands", introduction, *command_blocks],
            "tools.md": ["# MCP tools", *iter_tool_blocks()],
            "plugin-api.md": ["# Hooks and the plugin API", *iter_api_blocks()],
        }
    notice = "<!-- Written by docs/generate.py. -->"
    return {name: "\n\n".join([notice, *blocks]) + "\n" for name, blocks in page_blocks.items()}


if __name__ == "__main__":
    for name, text in render_pages().items():
        (OUTPUT_DIRECTORY / name).write_text(text, "utf-8", newline="\n")
