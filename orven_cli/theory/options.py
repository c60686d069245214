"""Option types and helpers that the theory's commands share."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from orven_cli import terminal
from orven_cli.command import Output
from orven_core.api.errors import OrvenError

Text = str | None
Texts = list[str] | None


class HasWarnings(Protocol):
    @property
    def warnings(self) -> Sequence[str]: ...


T = TypeVar("T", bound=HasWarnings)


def build_output(result: T, render: Callable[[T], str], *, failed: bool = False) -> Output:
    """Print the warnings of `result` to standard error, and return its `Output`."""
    for warning in result.warnings:
        terminal.print_note(warning)
    return Output(result, render, failed)


def reject_usage_if(condition: object, message: str, command: str) -> None:
    """Raise a usage error for `orven COMMAND` if `condition` is true."""
    if condition:
        raise OrvenError("usage", message, f"See `orven {command} --help`.")
