"""Removing generated defaults from `config.json`, where they would override `project.toml`."""

import json
from pathlib import Path

from orven_core.common.config import SETTING_FIELDS, load_local_settings, select_custom_settings
from orven_core.common.filesystem import write_atomically
from orven_core.common.paths import CONFIG_PATH


def list_generated_defaults(root: Path) -> list[str]:
    """Return the keys in `config.json` whose default values an earlier `init` wrote.

    That wrote every key. In a file with few keys, a default value is the user's override.
    """
    settings = load_local_settings(root)
    if len(settings) <= len(SETTING_FIELDS) // 2 or (root / CONFIG_PATH).is_symlink():
        return []
    return sorted(settings.keys() - select_custom_settings(settings).keys())


def remove_generated_defaults(root: Path) -> list[str]:
    """Remove and return the keys of `list_generated_defaults`. An emptied file is deleted."""
    if keys := list_generated_defaults(root):
        if settings := select_custom_settings(load_local_settings(root)):
            content = json.dumps(settings, indent=2) + "\n"
            write_atomically(root / CONFIG_PATH, content.encode(), durable=True)
        else:
            (root / CONFIG_PATH).unlink()
    return keys
