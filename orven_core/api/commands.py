"""The contract for a command: one operation, which the command line and the server each adapt."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from orven_core.api.workspace import Workspace


class Command(NamedTuple):
    """A command of `orven`, a tool of `orven-mcp`, or both. A built-in name is an error."""

    name: str
    """One word, or a group and a subcommand: `todo add` is also the tool `orven_todo_add`.

    Of the built-in groups, `theory` accepts further subcommands.
    """
    arguments: type[Any]
    """A dataclass or a similar class, whose docstring is the help text.

    A field is a `str`, `int`, `bool`, `Literal` or `list[str]`, optionally `| None`, and
    `Annotated` with its description. On the command line, keyword-only fields are options.
    """
    function: Callable[[Workspace, Any], Any]
    """Takes an instance of `arguments`. Returns what `--json` prints: a named tuple, an attrs
    value or a mapping. Raises `OrvenError` to reject the request."""
    render: Callable[[Any], str]
    """Formats the result as text, for a terminal and for a tool's response."""
    failed: Callable[[Any], bool] = lambda result: False
    """Returns whether the result is a failed check. The exit status is then 1."""
    cli: bool = True
    tool: bool = False
    """Whether any connected agent may call it. If so, it must run no program from a repository."""
    group_help: str = ""
    """The help text of its group. Only one command of a group needs to set it."""
