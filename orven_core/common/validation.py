"""Validation of a JSON object from a user: settings, a proposal or a tool's arguments."""

import typing
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, Literal

TYPE_DESCRIPTIONS: dict[object, str] = {
    bool: "true or false",
    int: "an integer",
    float: "a number",
    str: "a string",
    list: "a list of strings",
    Sequence: "a list of strings",
    Mapping: "an object of objects",
}


def find_field_errors(
    fields: Mapping[str, object], field_types: Mapping[str, Any], required: Collection[str] = ()
) -> list[str]:
    """Return a message for each of `fields` that is unknown, missing, mistyped or negative."""
    errors = [f"{name} is required" for name in required if name not in fields]
    for name, value in fields.items():
        if name not in field_types:
            errors.append(f"{name[:60]!r} is unknown (expected {', '.join(field_types) or 'none'})")
        elif not _has_type(value, field_type := unwrap_type(field_types[name])):
            errors.append(f"{name} must be {_describe_type(field_type)}, got {_quote_value(value)}")
        elif isinstance(value, int | float) and not value >= 0:
            errors.append(f"{name} must be 0 or more, got {_quote_value(value)}")
    return errors


def unwrap_type(annotation: Any) -> Any:
    """Return `annotation` without `Annotated` and `| None`."""
    arguments = typing.get_args(annotation)
    is_wrapped = typing.get_origin(annotation) is Annotated or type(None) in arguments
    return unwrap_type(arguments[0]) if is_wrapped else annotation


def _has_type(value: object, field_type: Any) -> bool:
    if type(value) is field_type:  # Most input then needs no import of cattrs.
        return True
    if typing.get_origin(field_type) is Literal:  # cattrs' exception for these varies by version.
        return value in typing.get_args(field_type)
    from orven_core.common.converter import has_type  # noqa: PLC0415

    return has_type(value, field_type)


def _describe_type(field_type: Any) -> str:
    origin = typing.get_origin(field_type)
    if origin is Literal:
        return f"one of {', '.join(typing.get_args(field_type))}"
    return TYPE_DESCRIPTIONS[origin or field_type]


def _quote_value(value: object) -> str:
    """Return a number as it is, and only the type of a text, which may be a secret."""
    return f"{value!r:.40}" if isinstance(value, int | float) else type(value).__name__
