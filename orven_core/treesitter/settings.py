"""Loading of `language.toml` and `framework.toml`, and inheritance between languages."""

import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from orven_core.api.errors import PluginDefinitionError
from orven_core.common.suggestions import suggest_name
from orven_core.treesitter.vocabulary import Keys

LANGUAGE_FILE = "language.toml"
_parse_toml = cache(tomllib.loads)  # A file is read again for every language that inherits it.


def load_toml(file: Path) -> dict[str, Any]:
    """Return the content of `file`. It is shared between callers, which must not change it."""
    text = file.read_text("utf-8-sig")
    try:
        return _parse_toml(text)
    except tomllib.TOMLDecodeError as error:
        position = re.search(r" \(at line (\d+).*", str(error))
        line = int(position[1]) if position else text.rstrip().count("\n") + 1
        raise PluginDefinitionError(file, line, str(error).partition(" (at ")[0]) from error


def find_key_line(file: Path, *keys: str) -> int:
    """Return the line of `file` that sets the last of `keys`, which are the path of nested keys."""
    text, offset = re.sub(r"(?m)^[ \t]*#.*", "", file.read_text("utf-8-sig")), 0
    for key in keys:
        pattern = re.compile(rf"""(?m)(?:^|[\[{{,.])[ \t]*["']?({re.escape(key)})["']?\s*[=.\]]""")
        offset = match.start(1) if (match := pattern.search(text, offset)) else offset
    return text.count("\n", 0, offset) + 1


def check_keys(file: Path, keys: Keys, own_names: Collection[str] = ()) -> None:
    """Raise `PluginDefinitionError` for a key in `file` that is not in `keys` or `own_names`."""
    for path, known_keys in _iter_unknown_keys(load_toml(file), keys):
        if path[-1] not in own_names:
            problem = f"unknown key {'.'.join(path)}{suggest_name(path[-1], known_keys)}"
            raise PluginDefinitionError(file, find_key_line(file, *path), problem)


def _iter_unknown_keys(value: object, keys: Keys) -> Iterator[tuple[list[str], Keys]]:
    """Yield the path of each unknown key in the table or array `value`, with its table's keys."""
    for table in value if isinstance(value, list) else [value]:
        for key, item in table.items() if isinstance(table, dict) else ():
            if key not in keys:
                yield [key], keys
            elif item_keys := keys[key]:
                for path, known_keys in _iter_unknown_keys(item, item_keys):
                    yield [key, *path], known_keys


def load_language_settings(
    directory: Path, heirs: tuple[Path, ...] = ()
) -> tuple[list[Path], dict[str, Any]]:
    """Return the inheritance chain that ends in `directory`, and its settings merged by table.

    `heirs` are the directories that inherit from `directory`.
    """
    overrides = load_toml(directory / LANGUAGE_FILE)
    if "inherits" not in overrides:
        return [directory], dict(overrides)
    heirs = (*heirs, directory)
    base_directory = _find_base_directory(overrides["inherits"], heirs)
    base_directories, settings = load_language_settings(base_directory, heirs)
    for key, value in overrides.items():
        settings[key] = settings.get(key, {}) | value if isinstance(value, dict) else value
    return [*base_directories, directory], settings


def _find_base_directory(name: str, heirs: tuple[Path, ...]) -> Path:
    """Return the sibling `name` of the last of `heirs`, or else that of the built-in language."""
    sibling = heirs[-1].parent / name
    if sibling not in heirs and (sibling / LANGUAGE_FILE).is_file():
        return sibling
    directories = _find_built_in_directories()
    if name not in directories:
        file = heirs[-1] / LANGUAGE_FILE
        message = f"inherits names the unknown language {name}{suggest_name(name, directories)}"
        raise PluginDefinitionError(file, find_key_line(file, "inherits"), message)
    return directories[name]


@cache
def _find_built_in_directories() -> dict[str, Path]:
    from importlib.metadata import distribution  # noqa: PLC0415

    entry_points = distribution("orven").entry_points.select(group="orven.languages")
    specs = filter(None, (find_spec(entry_point.module) for entry_point in entry_points))
    packages = (Path(path) for spec in specs for path in spec.submodule_search_locations or ())
    files = (file for package in packages for file in package.glob(f"*/{LANGUAGE_FILE}"))
    return {load_toml(file)["name"]: file.parent for file in files}
