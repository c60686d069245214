"""Entry points and environment variables as text, one per line."""

from collections.abc import Sequence

from orven_core.api.queries import Entrypoint
from orven_core.code.symbol_lookup import is_in_file
from orven_core.code.unread_files import format_incomplete_notice
from orven_core.operations.code.entrypoints import Entrypoints
from orven_core.operations.code.environment import Environment, Variable, VariableUse
from orven_core.render.text import to_single_line

MAX_USES = 4


def format_entrypoints(result: Entrypoints) -> str:
    lines = list(map(_format_entrypoint, result.items))
    return _join_with_footer(lines, result) or "No entry points found."


def format_environment(result: Environment) -> str:
    lines = list(map(_format_variable, result.items))
    return _join_with_footer(lines, result) or "No environment variables found."


def _format_entrypoint(entry: Entrypoint) -> str:
    prefix = "line " if is_in_file(entry.selector, entry.path) else f"{entry.path}:"
    name = entry.name if entry.kind in ("route", entry.name) else f"{entry.kind} {entry.name}"
    return f"{to_single_line(name)}  {entry.selector}  ({prefix}{entry.line})"


def _format_variable(variable: Variable) -> str:
    readers = f"read by {_format_uses(variable.read_by)}" if variable.read_by else "no reader found"
    setters = f"set by {_format_uses(variable.set_by)}" if variable.set_by else "set nowhere"
    return f"{variable.name}  {readers}; {setters}"


def _format_uses(uses: Sequence[VariableUse]) -> str:
    labels = [use.selector if "#" in use.selector else f"{use.path}:{use.line}" for use in uses]
    suffix = f" and {len(uses) - MAX_USES} more" if len(uses) > MAX_USES else ""
    return ", ".join(labels[:MAX_USES]) + suffix


def _join_with_footer(lines: list[str], result: Entrypoints | Environment) -> str:
    if result.omitted:
        lines = [*lines, f"{result.omitted} more left out: narrow --scope, or raise --limit."]
    return "\n".join(lines + format_incomplete_notice(result.incomplete))
