"""Edits that register the MCP server in a JSON or TOML file.

An entry that starts the server in another way is the user's: it is neither changed nor removed.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from orven_core.edits import jsonc
from orven_core.edits.text import Span, append_lines, remove_spans

SERVER_NAME = "orven"
SERVER_PROGRAM = "orven-mcp"


class JsonServer(NamedTuple):
    """An edit that adds `entry` under `table`. In an existing entry, it updates only `command`."""

    path: str
    table: str
    entry: Mapping[str, Any]

    def read(self, text: str) -> Any:
        """Return the `orven` entry in `text`, or None."""
        return jsonc.get_nested_value(jsonc.parse_value(text), self.table, SERVER_NAME)

    def add(self, text: str | None) -> str:
        if text is None or (current_entry := self.read(text)) is None:
            return jsonc.set_value(text, (self.table, SERVER_NAME), self.entry)
        if not _is_orven_entry(current_entry):
            return text
        return jsonc.set_value(text, (self.table, SERVER_NAME, "command"), self.entry["command"])

    def remove(self, text: str) -> str | None:
        if not _is_orven_entry(self.read(text)):
            return text
        return jsonc.remove_value(text, (self.table, SERVER_NAME))


class TomlServer(NamedTuple):
    """`JsonServer` for TOML, which also adds the keys of `entry` that an existing entry lacks."""

    # It writes no end marker, as other programs add tables before one.
    path: str
    table: str
    entry: Mapping[str, Any]

    def read(self, text: str) -> Any:
        """Return the `orven` entry in `text`, or None."""
        return jsonc.get_nested_value(_parse_toml(text), self.table, SERVER_NAME)

    def add(self, text: str | None) -> str:
        if text is None:
            return self._format_table()
        if (current_entry := self.read(text)) is None:
            table = self._format_table().replace("\n", jsonc.detect_line_ending(text))
            return self._validate_edit(text, append_lines(text, table))
        if not _is_orven_entry(current_entry) or not (spans := self._find_table_spans(text)):
            return text
        missing_keys = [key for key in self.entry if key not in current_entry]
        if current_entry["command"] == self.entry["command"] and not missing_keys:
            return text
        start, end = spans[0]
        settings = [_format_setting(key, self.entry[key]) for key in ("command", *missing_keys)]
        lines = jsonc.detect_line_ending(text).join(settings)
        pattern = r"""(?m)^command\s*=\s*(?:"(?:\\.|[^"\\])*"|'[^']*')"""
        table = re.sub(pattern, lambda _: lines, text[start:end], count=1)
        return self._validate_edit(text, text[:start] + table + text[end:])

    def remove(self, text: str) -> str | None:
        if not _is_orven_entry(self.read(text)):
            return text
        result = remove_spans(text, self._find_table_spans(text))
        return result and self._validate_edit(text, result)

    def _format_table(self) -> str:
        settings = [_format_setting(key, value) for key, value in self.entry.items()]
        return "\n".join([f"[{self.table}.{SERVER_NAME}]", *settings, ""])

    def _find_table_spans(self, text: str) -> list[Span]:
        """Return the spans of the entry's table and subtables, without trailing comments."""
        header = rf"^\[{re.escape(self.table)}\.{SERVER_NAME}[].].*\n?"
        setting = r"(?:[ \t]*(?:#.*|\r)?\n)*+[ \t]*[^\s\[].*\n?"
        return [match.span() for match in re.finditer(rf"(?m){header}(?:{setting})*", text)]

    def _validate_edit(self, old_text: str, new_text: str) -> str:
        """Return `new_text`. Raise if it is invalid or changes any of the user's settings."""
        with suppress(ValueError, TypeError):
            if self._parse_user_settings(old_text) == self._parse_user_settings(new_text):
                return new_text
        raise ValueError(f"{self.table} must be written as [{self.table}.NAME] tables")

    def _parse_user_settings(self, text: str) -> object:
        settings = _parse_toml(text)
        servers = dict(settings.pop(self.table, {}))
        servers.pop(SERVER_NAME, None)
        return settings, servers


def standard_server(command: str) -> JsonServer:
    """Return the edit that registers `command` in `.mcp.json`, which several clients read."""
    return JsonServer(".mcp.json", "mcpServers", {"command": command, "args": []})


def build_program_pattern(name: str, path_character: str = ".") -> str:
    """Return a regex for the program `name`, alone or in an absolute POSIX or Windows path."""
    return rf"(?i:(?:(?:[a-z]:)?[/\\](?:{path_character}*[/\\])?)?{name}(?:\.exe)?)"


def _is_orven_entry(entry: object) -> bool:
    command = str(jsonc.get_nested_value(entry, "command"))
    return bool(re.fullmatch(build_program_pattern(SERVER_PROGRAM), command))


def _format_setting(key: str, value: object) -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"


def _parse_toml(text: str) -> dict[str, Any]:
    import tomllib  # noqa: PLC0415 (every hook imports this module, and none parses TOML)

    return tomllib.loads(text)
