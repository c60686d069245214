"""The JSON form of a result."""

from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import Any

import attrs

from orven_core.api.claims import Claim
from orven_core.api.errors import OrvenError

OMITTED_TUPLE_FIELDS = {(Claim, "trigger")}
"""Listed here because the fields of a named tuple have no metadata."""
SCALAR_TYPES = (str, int, float, bool, type(None))


def to_json_value(value: Any) -> Any:
    """Return `value` as dicts, lists and scalars.

    An attrs class, dataclass or named tuple becomes a dict, without the final `_` of a name like
    `from_`. A field whose metadata has `"json": "omit"` is left out; with `"inline"`, it is
    replaced by its own fields.
    """
    value_type: Any = type(value)
    if value_type in SCALAR_TYPES:
        return value
    if isinstance(value, Mapping):
        return {key: to_json_value(item) for key, item in value.items()}
    if (json_keys := _get_json_keys(value_type)) is not None:
        data: dict[str, Any] = {}
        for name, key in json_keys.items():
            item = to_json_value(getattr(value, name))
            data.update({key: item} if key else item)
        return data
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, PurePath):
        return value.as_posix()
    return [to_json_value(item) for item in value]


def error_to_json(error: OrvenError) -> dict[str, str]:
    return {"code": error.code, "message": error.message, "hint": error.hint}


@cache
def _get_json_keys(cls: type) -> dict[str, str] | None:
    """Return the JSON key by field name ("" if inlined), or None if `cls` is not a record type."""
    fields: Iterable[Any]
    if attrs.has(cls):
        fields = attrs.fields(cls)
    elif hasattr(cls, "__dataclass_fields__"):
        import dataclasses  # noqa: PLC0415

        fields = dataclasses.fields(cls)
    elif names := getattr(cls, "_fields", None):
        return {name: name.rstrip("_") for name in names if (cls, name) not in OMITTED_TUPLE_FIELDS}
    else:
        return None
    return {
        field.name: "" if field.metadata.get("json") == "inline" else field.name.rstrip("_")
        for field in fields
        if field.metadata.get("json") != "omit"
    }
