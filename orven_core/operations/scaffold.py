"""Creating a new plugin package."""

import re
from pathlib import Path

import attrs

from orven_core.api.errors import InvalidArgumentError, OrvenError
from orven_core.install.scaffold import write_plugin_package
from orven_core.plugins.catalog import PluginKind

PACKAGE_PREFIX = "orven-plugin-"


@attrs.frozen
class PluginPackage:
    path: str
    files: list[str]


def create_plugin_package(name: str, kind: PluginKind) -> PluginPackage:
    """Write the package `orven-plugin-NAME` in the working directory."""
    name = name.removeprefix(PACKAGE_PREFIX)
    if not re.fullmatch("[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        message = f"{name!r} is not a valid plugin name"
        raise InvalidArgumentError(message, "Use lower-case letters, digits and hyphens.")
    if (directory := Path(PACKAGE_PREFIX + name)).exists():
        raise OrvenError("exists", f"{directory} already exists", "Choose another name.")
    return PluginPackage(directory.name, write_plugin_package(directory, name, kind))
