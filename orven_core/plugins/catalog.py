"""Metadata of the installed plugins, which is available without importing them."""

import os
import sys
from typing import Literal, NamedTuple

from orven_core.api.errors import OrvenError, PluginDefinitionError

BUILT_IN_DISTRIBUTION = "orven"

PluginKind = Literal[
    "language", "framework", "ingester", "runner", "checker", "eviction", "client", "command"
]


class PluginContract(NamedTuple):
    """The entry point group, the hook and the descriptors' base class for one kind of plugin."""

    group: str
    hook: str
    base: str
    keys_attribute: str = ""
    """The descriptor's attribute that is copied to `DescriptorInfo.keys`."""


PLUGIN_CONTRACTS: dict[PluginKind, PluginContract] = {
    "language": PluginContract(
        "orven.languages", "orven_languages", "orven_core:Language", "files"
    ),
    "framework": PluginContract(
        "orven.frameworks", "orven_frameworks", "orven_core:Framework", "languages"
    ),
    "ingester": PluginContract("orven.ingesters", "orven_ingesters", "orven_core:Ingester"),
    "runner": PluginContract("orven.runners", "orven_runners", "orven_core:TestRunner"),
    "checker": PluginContract("orven.checkers", "orven_checkers", "orven_core:Checker"),
    "eviction": PluginContract("orven.eviction", "orven_eviction", "orven_core:EvictionPolicy"),
    "client": PluginContract(
        "orven.clients", "orven_clients", "orven_core:Client", "shell_markers"
    ),
    "command": PluginContract("orven.commands", "orven_commands", "orven_core:Command"),
}


class PluginInfo(NamedTuple):
    """One entry point, as `orven plugins` lists it."""

    name: str
    kind: str
    distribution: str
    version: str
    provides: list[str]
    disabled: bool
    error: str | None
    conflicts: list[str]
    """A message for each of its names and file types that another plugin has taken."""


class DescriptorInfo(NamedTuple):
    """The metadata of a descriptor: an object, such as a `Language`, that a hook returned."""

    plugin: str
    target: str
    """The object reference in the plugin's entry point."""
    built_in: bool
    version: str
    """Changes with the descriptor's own version and with its distribution's."""
    keys: list[str]
    """A language's file name patterns, a framework's languages, or a client's shell markers."""
    sparse: bool
    markers: list[str]
    """A framework's `markers`. With its `files`, they select it without an import."""
    files: list[str]


class PluginCatalog(NamedTuple):
    plugins: list[PluginInfo]
    descriptors: dict[str, DescriptorInfo]
    source_paths: list[str]
    """The files of editable installs. A change to one invalidates the catalog."""
    tracebacks: list[str]
    """Those of the plugins' errors, which a later process does not raise again."""


def get_search_path() -> list[str]:
    """Return the directories on the import path that contain distribution metadata.

    Omitting the others gives commands, servers and workers the same list, and so one catalog.
    """
    directories = filter(os.path.isdir, list_import_directories())
    readable = (path for path in directories if os.access(path, os.R_OK))
    return [path for path in readable if any(name.endswith("-info") for name in os.listdir(path))]


def list_import_directories() -> list[str]:
    """Return the import path without the working directory, which may be the project."""
    cwd = os.getcwd()
    return [path for path in dict.fromkeys(sys.path) if os.path.isabs(path) and path != cwd]


def describe_exception(error: BaseException) -> str:
    is_complete = isinstance(error, OrvenError | PluginDefinitionError)
    return str(error) if is_complete else f"{type(error).__name__}: {error}"
