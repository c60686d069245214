"""Helpers for the tests that pin Orven's released interface."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from orven_cli.app import app
from support.paths import CHECKOUT_ROOT

RELEASED_DIRECTORY = CHECKOUT_ROOT / "tests" / "released"
GATE_RECORD_TYPES = ("gate.answer", "gate.approval", "gate.lane", "gate.question", "gate.verdict")
RECORD_ID_PATTERN = re.compile("[0-9a-f]{24}")


def load_expected(name: str) -> dict[str, Any]:
    """Return the content of `tests/released/expected/<name>.toml`."""
    return tomllib.loads((RELEASED_DIRECTORY / "expected" / f"{name}.toml").read_text("utf-8"))


def collect_commands() -> dict[str, Any]:
    """Return every command and group, hidden ones included, by path (`orven theory diff`)."""
    return dict(_walk_commands(typer.main.get_command(app), "orven"))


def _walk_commands(command: Any, path: str) -> Iterator[tuple[str, Any]]:
    yield path, command
    if hasattr(command, "list_commands"):
        context = typer.Context(command)
        for name in command.list_commands(context):
            yield from _walk_commands(command.get_command(context, name), f"{path} {name}")


def collect_json_keys(document: Any) -> dict[str, set[str]]:
    """Return the keys of every object in `document`, by jq path (`.claims[].subjects[]`)."""
    keys_by_path: dict[str, set[str]] = defaultdict(set)

    def visit_value(value: Any, path: str) -> None:
        if isinstance(value, dict):
            keys = keys_by_path[path or "."]
            for key, member in value.items():
                stable_key = RECORD_ID_PATTERN.sub("<id>", key)
                keys.add(stable_key)
                visit_value(member, f"{path}.{stable_key}")
        elif isinstance(value, list):
            for element in value:
                visit_value(element, f"{path}[]")

    visit_value(document, "")
    return dict(keys_by_path)


def install_plugin(directory: Path, module_name: str, source: str, groups: list[str]) -> None:
    """Write a distribution to `directory` that registers `module_name` in entry point `groups`."""
    metadata_directory = directory / f"{module_name}-1.0.dist-info"
    metadata_directory.mkdir(parents=True)
    metadata = f"Metadata-Version: 2.1\nName: {module_name}\nVersion: 1.0\n"
    entry_points = "".join(f"[{group}]\n{module_name} = {module_name}\n" for group in groups)
    (metadata_directory / "METADATA").write_text(metadata)
    (metadata_directory / "entry_points.txt").write_text(entry_points)
    (directory / f"{module_name}.py").write_text(source)
