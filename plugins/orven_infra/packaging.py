"""The commands that a Python package installs, from pyproject.toml or setup.cfg."""

import configparser
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from orven_infra.dialects import UNQUOTED_TEMPLATE_PATTERN
from orven_infra.resource_builder import ResourceBuilder
from orven_infra.targets import make_python_target

STANDARD_TABLES = ("project/scripts", "project/gui-scripts")
TOOL_TABLES = ("tool/poetry/scripts", "tool/flit/scripts", "tool/poetry/plugins/console_scripts")
SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
OBJECT_REFERENCE_PATTERN = re.compile(r"([\w.]+)\s*(?::\s*([\w.]+))?")
CFG_KEY_PATTERN = re.compile(r"([\w.-]+)\s*[=:]")
CFG_SCRIPT_PATTERN = re.compile(r"\s*([\w.-]+)\s*=\s*(\S.*)")


def read_pyproject(builder: ResourceBuilder) -> None:
    if b"scripts" not in builder.source:
        return
    text = builder.source.decode("utf-8-sig", "replace")
    try:
        pyproject = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        builder.is_malformed = not UNQUOTED_TEMPLATE_PATTERN.search(builder.source)
        return
    lines = list(builder.iter_lines())
    for name, reference in _iter_scripts(pyproject):
        # tomllib reports no positions. In every layout, the key and its value share a line.
        key_pattern = re.compile(rf"""(?:^|[\s{{,."']){re.escape(name)}["']?\s*=""")
        spans = (
            (start, end)
            for start, end, line in lines
            if reference in line and key_pattern.search(line.partition("#")[0])
        )
        _add_script(builder, name, reference, *next(spans, (lines[0][0], lines[-1][1])))


def _iter_scripts(pyproject: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the name and the object reference of each script that `pyproject` declares."""
    for table_path in STANDARD_TABLES + TOOL_TABLES:
        table: Any = pyproject
        for key in table_path.split("/"):
            table = table.get(key) if isinstance(table, dict) else None
        for name, value in table.items() if isinstance(table, dict) else ():
            if isinstance(value, dict):
                value = value.get("callable", value.get("reference"))
            if isinstance(value, str):
                yield name, value


def read_setup_cfg(builder: ResourceBuilder) -> None:
    if b"_scripts" not in builder.source:
        return
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(builder.source.decode("utf-8-sig", "replace"))
    except configparser.Error:
        builder.is_malformed = not UNQUOTED_TEMPLATE_PATTERN.search(builder.source)
    section = group = ""
    for start, end, line in builder.iter_lines():
        if line.startswith("["):
            section, group = line[1:].partition("]")[0], ""
            continue
        if key_match := CFG_KEY_PATTERN.match(line):
            group, line = key_match[1], line[key_match.end() :]
        in_script_group = section == "options.entry_points" and group in SCRIPT_GROUPS
        if in_script_group and (script_match := CFG_SCRIPT_PATTERN.match(line)):
            _add_script(builder, script_match[1], script_match[2].strip(), start, end)


def _add_script(builder: ResourceBuilder, name: str, reference: str, start: int, end: int) -> None:
    signature = f"command {name}: {reference}"
    script = builder.add(f"scripts.{name}", start, end, signature, reference.split)
    if match := OBJECT_REFERENCE_PATTERN.match(reference):
        script.add_entry_point("script", name, start, make_python_target(*match.groups("")))
