"""Validation against the JSON schemas in schemas/."""

import json
from importlib.resources import files

from jsonschema import Draft202012Validator

MAX_ERRORS_SHOWN = 8


def describe_schema_errors(schema_name: str, document: object) -> str:
    """Return the errors in `document`, each with its JSON path, or "" if it is valid."""
    schema = json.loads((files(__package__) / "schemas" / f"{schema_name}.json").read_bytes())
    messages = [
        f"{error.json_path.removeprefix('$').lstrip('.') or schema_name}: "
        + ("it is empty" if error.instance in ("", []) else error.message[:200])
        for error in Draft202012Validator(schema).iter_errors(document)
    ]
    return "; ".join(sorted(messages)[:MAX_ERRORS_SHOWN])
