"""The edit that registers `orven hook` commands in a JSON file."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from orven_core.edits import jsonc
from orven_core.edits.servers import build_program_pattern

HOOKS_KEY = "hooks"
UNQUOTED_PATTERN = build_program_pattern("orven", r"\S")
QUOTED_PATTERN = f"""["']{build_program_pattern("orven")}["']"""
PARTLY_QUOTED_PATTERN = r'(?i:(?:[a-z]:)?/"[^"]*/orven(?:\.exe)?")'
PROGRAM_PATTERN = f"{UNQUOTED_PATTERN}|{QUOTED_PATTERN}|{PARTLY_QUOTED_PATTERN}"
COMMAND_PATTERN = rf"(?:{PROGRAM_PATTERN}) hook (?P<argument>[^\s;]+)(?:; exit 0)?$"


class JsonHooks(NamedTuple):
    """An edit that adds one item to each event's list under `hooks` in a JSON file.

    In an existing item with the same argument of `orven hook`, it updates only `command`.
    """

    path: str
    items: Mapping[str, Mapping[str, Any]]
    """For each event, a command, or a group with its commands under `hooks`."""
    beside: Mapping[str, Any] = {}
    """Top-level settings that the hooks need. They are added and removed with the key `hooks`."""

    def add(self, text: str | None) -> str:
        document = {} if text is None else jsonc.parse_value(text)
        for event, item in self.items.items():
            current_items = _get_list(document, HOOKS_KEY, event)
            hook = item.get(HOOKS_KEY, [item])[0]
            arguments = _find_orven_hooks(current_items)
            key_paths = [path for path in arguments if arguments[path] == _parse_argument(hook)]
            if not key_paths:
                text = jsonc.set_value(text, (HOOKS_KEY, event, len(current_items)), item)
            for key_path in key_paths:
                command_path = HOOKS_KEY, event, *key_path, "command"
                text = jsonc.set_value(text, command_path, hook["command"])
        for key, value in self.beside.items():
            if HOOKS_KEY not in document and key not in document:
                text = jsonc.set_value(text, [key], value)
        return text or ""

    def remove(self, text: str) -> str | None:
        if not (key_paths := list(_iter_removable_paths(text))):
            return text
        result: str | None = text
        for key_path in reversed(key_paths):
            result = result and jsonc.remove_value(result, key_path)
        if not result or HOOKS_KEY in jsonc.parse_value(result):
            return result
        # `add` puts its settings after the hooks, so a setting that precedes them is the user's.
        keys = list(jsonc.parse_value(text))
        for key in keys[keys.index(HOOKS_KEY) :]:
            if key in self.beside:
                result = result and jsonc.remove_value(result, [key])
        return result


def _find_orven_hooks(items: list[Any]) -> dict[jsonc.KeyPath, str]:
    """Return the argument of each Orven hook in the `items` of an event, by its key path."""
    hooks: dict[jsonc.KeyPath, Any] = {}
    for item_index, item in enumerate(items):
        hooks[item_index,] = item
        for hook_index, hook in enumerate(_get_list(item, HOOKS_KEY)):
            hooks[item_index, HOOKS_KEY, hook_index] = hook
    return {path: argument for path, hook in hooks.items() if (argument := _parse_argument(hook))}


def _iter_removable_paths(text: str) -> Iterator[jsonc.KeyPath]:
    """Yield the key path of each Orven hook, or of its group if that has no other hook."""
    events = jsonc.get_nested_value(jsonc.parse_value(text), HOOKS_KEY)
    for event in events if isinstance(events, dict) else ():
        for index, item in enumerate(_get_list(events, event)):
            key_paths = _find_orven_hooks([item])
            if key_paths and len(key_paths) >= len(_get_list(item, HOOKS_KEY)):
                yield HOOKS_KEY, event, index
            else:
                yield from ((HOOKS_KEY, event, index, *key_path[1:]) for key_path in key_paths)


def _get_list(parent: object, *keys: str) -> list[Any]:
    """Return the list under `keys` in `parent`; an empty list if there is none."""
    value = jsonc.get_nested_value(parent, *keys)
    return value if isinstance(value, list) else []


def _parse_argument(hook: object) -> str | None:
    """Return the argument of `orven hook` in `hook`; None if it has another command."""
    match = re.match(COMMAND_PATTERN, str(jsonc.get_nested_value(hook, "command")))
    return match["argument"] if match else None
