"""Tools, whose schema comes from a function's name, docstring and annotated parameters."""

import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from orven_core.api.errors import InvalidArgumentError
from orven_core.common.validation import find_field_errors

JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}
MAX_INTEGER = 2**31 - 1
WORKTREE_ARGUMENT = "worktree"
"""Every tool takes it, since a client's roots do not follow a subagent or a shell's `cd`.

The server's instructions describe it once, to keep the tool list small.
"""
AGENT_CWD_ARGUMENT = "agent_cwd"
"""Added by `orven hook worktree`."""
CLIENT_ARGUMENTS = (AGENT_CWD_ARGUMENT, "wait_for_previous")
"""Accepted, but in no schema. Gemini CLI adds the second for its own scheduler, and forwards it."""


class Tool(NamedTuple):
    name: str
    description: str
    function: Callable[..., Any]
    """Returns a result value for a theory tool, and otherwise a `PagedText` or its items."""
    parameter_types: dict[str, Any]
    properties: dict[str, dict[str, Any]]
    """The JSON schema of each parameter."""
    required: list[str]
    read_only: bool
    """Whether it changes no user data. Such a tool runs again for each page."""
    destructive: bool
    open_world: bool = False
    """Whether it may access anything outside the project."""

    @property
    def schema(self) -> dict[str, Any]:
        required = {"required": self.required} if self.required else {}
        properties = dict(self.properties)
        properties.setdefault(WORKTREE_ARGUMENT, _build_schema(str))
        return {"type": "object", "properties": properties, **required}

    def get_worktree(self, arguments: Mapping[str, Any]) -> str:
        """Return the argument that selects the checkout, unless the tool defines that name."""
        is_defined = WORKTREE_ARGUMENT in self.parameter_types
        return "" if is_defined else str(arguments.get(WORKTREE_ARGUMENT) or "")

    def validate_arguments(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Return `arguments` without the nulls that clients send for omitted ones, or raise."""
        ignored_names = {WORKTREE_ARGUMENT, *CLIENT_ARGUMENTS} - self.parameter_types.keys()
        arguments = {
            name: value
            for name, value in arguments.items()
            if value is not None and name not in ignored_names
        }
        errors = find_field_errors(arguments, self.parameter_types, self.required)
        for name, value in arguments.items():
            if isinstance(value, int) and value > MAX_INTEGER:
                errors.append(f"{name} must be at most {MAX_INTEGER}")
        if errors:
            hint = f"{self.name} takes: {', '.join(self.parameter_types) or 'no arguments'}."
            raise InvalidArgumentError("; ".join(errors), hint)
        return arguments


def is_theory_tool(name: str) -> bool:
    """Return whether the tool `name` operates on the theory, and so responds in JSON."""
    return name.startswith("theory_")


def tool(
    *, read_only: bool = False, destructive: bool = False, paged: bool = True
) -> Callable[[Callable[..., Any]], Tool]:
    """Return a decorator that makes a `Tool` of `function(project, ...)`.

    A parameter is a `str`, `int`, `bool`, `Literal` or `Sequence[str]`, optionally `| None` and
    `Annotated` with its description. A `paged` tool also accepts `cursor`.
    """

    def build_tool(function: Callable[..., Any]) -> Tool:
        _, *parameters = inspect.signature(function, eval_str=True).parameters.values()
        types = {parameter.name: parameter.annotation for parameter in parameters}
        if paged:
            types["cursor"] = str
        schemas = {name: _build_schema(annotation) for name, annotation in types.items()}
        required = [param.name for param in parameters if param.default is param.empty]
        name, description = function.__name__, " ".join((function.__doc__ or "").split())
        return Tool(name, description, function, types, schemas, required, read_only, destructive)

    return build_tool


def _build_schema(annotation: Any) -> dict[str, Any]:
    """Return a JSON schema without unions or references, which some clients reject.

    Raise for an `annotation` that a tool cannot take.
    """
    origin, args = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _build_schema(args[0]) | {"description": args[1]}
    if origin is Literal:
        return {"type": "string", "enum": list(args)}
    if origin in (list, tuple, Sequence):
        return {"type": "array", "items": {"type": "string"}}
    return _build_schema(args[0]) if type(None) in args else {"type": JSON_TYPES[annotation]}
