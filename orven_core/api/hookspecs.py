"""The hooks that a plugin may implement.

A plugin is a module named by an entry point. Each hook is called once per process, when one of its
descriptors is first needed, and should only build descriptors: leave heavy imports to their
methods. `options` is the plugin's entry under `pluginOptions` in the settings; an implementation
may omit the argument. If two descriptors have the same name, a third party's overrides a built-in.
A hook that raises or returns an invalid value disables only its plugin: see `orven plugins`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pluggy

from orven_core.api.errors import OrvenError

if TYPE_CHECKING:
    from collections.abc import Mapping

    from orven_core.api.checkers import Checker
    from orven_core.api.clients import Client
    from orven_core.api.commands import Command
    from orven_core.api.eviction import EvictionPolicy
    from orven_core.api.frameworks import Framework
    from orven_core.api.languages import Language
    from orven_core.api.reports import Ingester
    from orven_core.api.runners import TestRunner


API_VERSION = 1

hookspec = pluggy.HookspecMarker("orven")
hookimpl = pluggy.HookimplMarker("orven")


def require_api(version: int) -> None:
    """Raise if `API_VERSION` is less than `version`. Call it at the top of a plugin's module."""
    if version > API_VERSION:
        message = f"needs plugin API {version}, and this Orven has {API_VERSION}"
        hint = "Upgrade Orven, or install an older version of the plugin."
        raise OrvenError("plugin-api", message, hint)


@hookspec
def orven_languages(options: Mapping[str, Any]) -> list[Language]:
    """Return the languages that turn files into symbols. Group: `orven.languages`.

    Called when a file of one of them has to be parsed, in worker processes too. A file whose
    parse raises is skipped, and listed with the error in `orven status`.
    """
    raise NotImplementedError


@hookspec
def orven_frameworks(options: Mapping[str, Any]) -> list[Framework]:
    """Return the frameworks that add to the parses of languages. Group: `orven.frameworks`.

    Called when a file that one applies to has been parsed, in worker processes too. Several may
    apply to one file. If one raises, only its additions to that file are lost, and the file is
    listed with the error in `orven status`.
    """
    raise NotImplementedError


@hookspec
def orven_ingesters(options: Mapping[str, Any]) -> list[Ingester]:
    """Return the ingesters that read test reports. Group: `orven.ingesters`.

    Called when a report is recorded. If an ingester raises, the whole report is rejected.
    """
    raise NotImplementedError


@hookspec
def orven_runners(options: Mapping[str, Any]) -> list[TestRunner]:
    """Return the runners that find tests in source files and run them. Group: `orven.runners`.

    Called when a run is recorded, and by `theory tests`. The first that recognises a file is used.
    """
    raise NotImplementedError


@hookspec
def orven_checkers(options: Mapping[str, Any]) -> list[Checker]:
    """Return the checkers that a claim's conditions may name. Group: `orven.checkers`.

    Called when a claim that names one is evaluated. An exception counts as `unknown`.
    """
    raise NotImplementedError


@hookspec
def orven_eviction(options: Mapping[str, Any]) -> list[EvictionPolicy]:
    """Return the policies that `evictionPolicy` may name. Group: `orven.eviction`.

    Called when a working set passes its high-water mark. If the policy raises, nothing is
    evicted, and the response includes the error.
    """
    raise NotImplementedError


@hookspec
def orven_clients(options: Mapping[str, Any]) -> list[Client]:
    """Return the coding clients that `orven setup` can configure. Group: `orven.clients`.

    Called by `setup`, `doctor`, `remove` and `hook`.
    """
    raise NotImplementedError


@hookspec
def orven_commands(options: Mapping[str, Any]) -> list[Command]:
    """Return extra CLI commands and MCP tools. Group: `orven.commands`.

    Called when one is run or listed. A built-in command keeps its name.
    """
    raise NotImplementedError
