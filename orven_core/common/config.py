"""The settings: the committed `.orven/project.toml`, overridden by the user's `config.json`."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from orven_core.api.errors import OrvenError
from orven_core.common.paths import CONFIG_NAME, CONFIG_PATH, ORVEN_DIRECTORY, ProjectPaths
from orven_core.common.validation import find_field_errors

PROJECT_CONFIG_PATH = f"{ORVEN_DIRECTORY}/project.toml"
DEPENDENCY_DIRECTORIES = (
    ".cache",
    ".gradle",
    ".mypy_cache",
    ".next",
    ".nox",
    ".ruff_cache",
    ".terraform",
    ".tox",
    ".venv",
    "__pycache__",
    "bower_components",
    "node_modules",
    "site-packages",
    "venv",
)

FileReader = Callable[[Path, str], bytes | None]


class Config(NamedTuple):
    """The settings; the files spell their names in camel case."""

    l1_token_budget: int = 12_000
    high_water_ratio: float = 0.85
    low_water_ratio: float = 0.6
    eviction_grace_ms: int = 30_000
    daemon_enabled: bool = True
    eviction_policy: str = "lru"
    reindex_enabled: bool = True
    prefetch_enabled: bool = True
    prefetch_adaptive: bool = True
    max_file_bytes: int = 1_500_000
    checker_timeout_ms: int = 5000
    ignored_directories: Sequence[str] = DEPENDENCY_DIRECTORIES
    disabled_plugins: Sequence[str] = ()
    plugin_options: Mapping[str, Mapping[str, Any]] = MappingProxyType({})

    def to_json(self) -> str:
        settings = dict(zip(SETTING_FIELDS, self, strict=True))
        return json.dumps(settings, indent=2, default=dict) + "\n"


SETTING_FIELDS = {name[0] + name.title().replace("_", "")[1:]: name for name in Config._fields}
"""The field of `Config` for each setting's name in the file."""


def load_config(root: Path, read_absent_file: FileReader = lambda root, path: None) -> Config:
    """Return the settings of the project at `root`, with the defaults for those that it omits.

    `read_absent_file` returns the content of a committed file that is not on the disk.
    """
    shared_settings = _load_settings(
        PROJECT_CONFIG_PATH, lambda: _parse_toml(root, PROJECT_CONFIG_PATH, read_absent_file)
    )
    local_settings = _load_common_settings(ProjectPaths(root)) | load_local_settings(root)
    settings = select_custom_settings(shared_settings | local_settings)
    config = Config(**{SETTING_FIELDS[key]: value for key, value in settings.items()})
    if not config.low_water_ratio <= config.high_water_ratio <= 1:
        is_local = local_settings.keys() & {"lowWaterRatio", "highWaterRatio"}
        ratios = f"{config.low_water_ratio} and {config.high_water_ratio}"
        cause = f"expected lowWaterRatio <= highWaterRatio <= 1, got {ratios}"
        raise _make_config_error(CONFIG_PATH if is_local else PROJECT_CONFIG_PATH, cause)
    return config


def load_local_settings(root: Path) -> dict[str, Any]:
    """Return the validated content of `config.json`; an empty dictionary if there is none."""
    return _load_settings(CONFIG_PATH, lambda: _parse_json(root / CONFIG_PATH))


def select_custom_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `settings` that differ from the defaults in value or type."""
    defaults = json.loads(Config().to_json())
    return {
        key: value for key, value in settings.items() if repr(value) != repr(defaults.get(key, ...))
    }


def _load_common_settings(paths: ProjectPaths) -> dict[str, Any]:
    """Return the user's settings for all worktrees. Another user's directory has none."""
    file = paths.common_directory / CONFIG_NAME
    return _load_settings(str(file), lambda: _parse_json(file)) if os.path.exists(file) else {}


def _load_settings(path: str, parse_file: Callable[[], object]) -> dict[str, Any]:
    try:
        settings = parse_file()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise _make_config_error(path, str(error)) from error
    if not isinstance(settings, dict):
        raise _make_config_error(path, "the file must contain one JSON object")
    field_types = {key: Config.__annotations__[name] for key, name in SETTING_FIELDS.items()}
    # Checking a default list would import cattrs on each command.
    if errors := find_field_errors(select_custom_settings(settings), field_types):
        raise _make_config_error(path, "; ".join(errors))
    return settings


def _parse_json(file: Path) -> object:
    return json.loads(file.read_bytes())


def _parse_toml(root: Path, path: str, read_absent_file: FileReader) -> object:
    """Return the content of `path`. Raise `TypeError` for a value that JSON lacks, like a date."""
    if (file := root / path).is_symlink():  # A repository can commit a link to a file outside it.
        raise OSError("the file must not be a symbolic link")
    if not (data := file.read_bytes() if file.exists() else read_absent_file(root, path)):
        return {}
    import tomllib  # noqa: PLC0415 (a project without the file does not need it)

    return json.loads(json.dumps(tomllib.loads(data.decode(json.detect_encoding(data)))))


def _make_config_error(path: str, cause: str) -> OrvenError:
    hint = "Correct the file, or delete it to use the defaults."
    return OrvenError("bad-config", f"{path}: {cause}", hint)
