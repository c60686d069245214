"""The built-in languages. Each is a directory of tree-sitter queries and settings."""

from copy import copy
from functools import cache
from pathlib import Path

from orven_core import Language, TreeSitterLanguage, hookimpl


@hookimpl
def orven_languages() -> list[Language]:
    return list(map(copy, _load_languages()))  # A language caches data about its project.


@cache  # A process may open several projects.
def _load_languages() -> list[TreeSitterLanguage]:
    settings_paths = sorted(Path(__file__).parent.glob("*/language.toml"))
    return [TreeSitterLanguage.load(path.parent) for path in settings_paths]
