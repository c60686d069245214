"""Validating the fields of a JSON object."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import pytest

from orven_core.common.validation import find_field_errors

FIELD_TYPES = {
    "name": str,
    "limit": Annotated[int | None, "The maximum number of results."],
    "ratio": float,
    "local": bool,
    "order": Literal["up", "down"],
    "tags": Sequence[str],
    "options": Mapping[str, Mapping[str, Any]],
}


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"name": "", "limit": 0, "ratio": 0.5, "local": False, "order": "up"},
        {"ratio": 1},
        {"tags": ["a", "b"], "options": {"plugin": {"depth": [1]}}},
    ],
)
def test_valid_fields_have_no_errors(fields):
    assert find_field_errors(fields, FIELD_TYPES) == []


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("name", 7, "name must be a string, got 7"),
        ("limit", "3", "limit must be an integer, got str"),
        ("limit", True, "limit must be an integer, got True"),
        ("limit", 1.5, "limit must be an integer, got 1.5"),
        ("limit", -1, "limit must be 0 or more, got -1"),
        ("ratio", float("nan"), "ratio must be 0 or more, got nan"),
        ("local", 1, "local must be true or false, got 1"),
        ("order", "left", "order must be one of up, down, got str"),
        ("tags", "a", "tags must be a list of strings, got str"),
        ("tags", ["a", 1], "tags must be a list of strings, got list"),
        ("options", {"plugin": 1}, "options must be an object of objects, got dict"),
    ],
)
def test_invalid_value_is_reported_without_coercion(name, value, expected):
    assert find_field_errors({name: value}, FIELD_TYPES) == [expected]


def test_every_error_is_reported():
    field_types = {"name": str, "limit": int}
    assert find_field_errors({"colour": 1, "limit": -2}, field_types, required=["name"]) == [
        "name is required",
        "'colour' is unknown (expected name, limit)",
        "limit must be 0 or more, got -2",
    ]


def test_long_unknown_name_is_truncated():
    assert find_field_errors({"x" * 1000: 1}, {}) == [f"'{'x' * 60}' is unknown (expected none)"]
