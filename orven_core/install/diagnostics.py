"""The checks of `orven doctor`. Each is a generator, so it runs when `run_checks` iterates it."""

import os
import re
import shutil
import sqlite3
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import attrs

from orven_core.api.clients import Client, Edit
from orven_core.api.errors import OrvenError
from orven_core.api.version import __version__
from orven_core.common.config import PROJECT_CONFIG_PATH, load_config
from orven_core.common.paths import (
    CONFIG_NAME,
    CONFIG_PATH,
    LOCAL_DIRECTORY,
    ORVEN_DIRECTORY,
    SHARED_STORE,
    ProjectPaths,
)
from orven_core.edits.jsonc import get_nested_value
from orven_core.edits.servers import SERVER_PROGRAM, JsonServer, TomlServer
from orven_core.git.repository import GitRepository
from orven_core.git.sparse_checkout import read_omitted_file
from orven_core.install import clients
from orven_core.install.edit_plan import EditPlan
from orven_core.install.gitignore import find_ignoring_rule
from orven_core.install.handshake import probe_server
from orven_core.install.settings import list_generated_defaults
from orven_core.plugins.catalog import BUILT_IN_DISTRIBUTION
from orven_core.plugins.manager import PluginManager

MIN_VERSIONS = {"git": "2.30", "SQLite": "3.24"}
"""The first versions with `rev-parse --end-of-options`, and with upserts."""


@attrs.frozen
class PassedCheck:
    name: str
    detail: str


@attrs.frozen
class FailedCheck:
    code: str
    detail: str
    action: str


@attrs.frozen
class Diagnosis:
    passed: list[PassedCheck]
    problems: list[FailedCheck]


CheckResult = PassedCheck | FailedCheck


def run_checks(*checks: Iterator[CheckResult]) -> Diagnosis:
    """Collect the results of `checks`. An `OrvenError` fails only the check that raises it."""
    results: list[CheckResult] = []
    for check in checks:
        try:
            results.extend(check)
        except OrvenError as error:
            results.append(FailedCheck(error.code, error.message, error.hint))
    return Diagnosis(
        [result for result in results if isinstance(result, PassedCheck)],
        [result for result in dict.fromkeys(results) if isinstance(result, FailedCheck)],
    )


def check_versions(root: Path) -> Iterator[CheckResult]:
    """Check the versions of SQLite and, if it is installed, of git."""
    versions = {"SQLite": sqlite3.sqlite_version}
    with suppress(OSError):
        versions["git"] = GitRepository(root).read_text("version").removeprefix("git version ")
    for name, version in versions.items():
        if _parse_version(version) < _parse_version(MIN_VERSIONS[name]):
            detail = f"{name} is version {version}, but Orven needs {MIN_VERSIONS[name]} or later"
            action = "Upgrade git." if name == "git" else "Use an interpreter with newer SQLite."
            yield FailedCheck("old-version", detail, action)


def check_installation(paths: ProjectPaths) -> Iterator[CheckResult]:
    yield PassedCheck("installation", f"orven {__version__}, run by {sys.executable}")
    if not paths.is_writable():
        detail = f"{LOCAL_DIRECTORY} is not writable, so every command rebuilds the index"
        yield FailedCheck("read-only", detail, f"Make {paths.root / ORVEN_DIRECTORY} writable.")


def check_settings(paths: ProjectPaths) -> Iterator[CheckResult]:
    root = paths.root
    load_config(root, read_omitted_file)
    if (root / PROJECT_CONFIG_PATH).exists() and list_generated_defaults(root):
        detail = f"default values in {CONFIG_PATH} override {PROJECT_CONFIG_PATH}"
        yield FailedCheck("overridden", detail, "Run `orven init`.")
    elif (root / CONFIG_PATH).exists() and paths.has_common_directory():
        safe_path = paths.common_directory / CONFIG_NAME
        detail = f"valid; `git clean -x` deletes {CONFIG_PATH}, unless you move it to {safe_path}"
        yield PassedCheck("settings", detail)
    else:
        yield PassedCheck("settings", "valid")


def check_plugins(manager: PluginManager) -> Iterator[CheckResult]:
    plugins = manager.list_plugins()
    working_count = sum(not plugin.error and not plugin.disabled for plugin in plugins)
    yield PassedCheck("plugins", f"{working_count} working")
    for plugin in plugins:
        if plugin.error:
            action = f"Upgrade or uninstall {plugin.distribution}, or list it in disabledPlugins."
            yield FailedCheck("plugin-failed", f"{plugin.name}: {plugin.error}", action)
        for conflict in plugin.conflicts:
            detail = f"{plugin.name} ({plugin.distribution}): {conflict}"
            if plugin.distribution == BUILT_IN_DISTRIBUTION:  # Overriding a built-in is supported.
                yield PassedCheck("override", detail)
            else:
                action = "Uninstall one of the two, or list it in disabledPlugins."
                yield FailedCheck("plugin-conflict", detail, action)


def check_git(open_repository: Callable[[], GitRepository | None]) -> Iterator[CheckResult]:
    if not (repository := open_repository()):
        yield PassedCheck("git", "not used here")
    elif rule := find_ignoring_rule(repository, SHARED_STORE):
        yield FailedCheck("ignored", f"git ignores the theory, by {rule}", "Run `orven init`.")
    elif (repository.root / PROJECT_CONFIG_PATH).exists() and (
        rule := find_ignoring_rule(repository, PROJECT_CONFIG_PATH)
    ):
        detail = f"git ignores {PROJECT_CONFIG_PATH}, by {rule}"
        yield FailedCheck("ignored", detail, "Run `orven init`, or remove that rule.")
    elif repository.list_tracked_files(LOCAL_DIRECTORY):
        action = f"Run `git rm -r --cached {LOCAL_DIRECTORY}`, and commit."
        yield FailedCheck("tracked", f"git tracks private files in {LOCAL_DIRECTORY}", action)
    else:
        yield PassedCheck("git", "the theory can be committed, and local files are not")


def check_clients(root: Path, plugins: PluginManager) -> Iterator[CheckResult]:
    """Check that the files of each client that was set up are current."""
    edits_by_client = _load_client_edits(plugins)
    owner_counts = Counter([clients.STANDARD_SERVER_EDIT.path])
    for edits in edits_by_client.values():
        owner_counts.update({edit.path for edit in edits})
    for client, edits in edits_by_client.items():
        try:
            # A file that several clients share does not show which of them was set up.
            if any(_is_installed(root, edit) for edit in edits if owner_counts[edit.path] == 1):
                yield _check_client(root, plugins, client)
        except OrvenError as error:
            action = f"Correct the file, then run `orven setup {client.name}`."
            yield FailedCheck(error.code, error.message, action)


def check_servers(root: Path, plugins: PluginManager) -> Iterator[CheckResult]:
    """Check each distinct server command in the clients' settings."""
    plan = EditPlan(root)
    paths_by_command: dict[str, list[str]] = defaultdict(list)
    for edit in chain([clients.STANDARD_SERVER_EDIT], *_load_client_edits(plugins).values()):
        if isinstance(edit, JsonServer | TomlServer) and plan.contains_orven_name(edit.path):
            try:
                if entry := edit.read(plan.get_text(edit.path) or ""):
                    paths_by_command[str(get_nested_value(entry, "command"))].append(edit.path)
            except ValueError as error:
                action = "Correct the file; a client cannot read it either."
                yield FailedCheck("bad-config", f"{edit.path}: {error}", action)
    for command, paths in paths_by_command.items():
        yield _check_server(root, command, ", ".join(dict.fromkeys(paths)))
    if not paths_by_command:
        action = "Run `orven init`, or `orven setup CLIENT`."
        yield FailedCheck("unregistered", "the server is not registered with any client", action)


def _parse_version(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _load_client_edits(plugins: PluginManager) -> dict[Client, Sequence[Edit]]:
    edits_by_client = {}
    for client in plugins.load_descriptors("client"):
        with plugins.guard_descriptor("client", client.name):
            edits_by_client[client] = client.edits(clients.PORTABLE_PROGRAMS)
    return edits_by_client


def _is_installed(root: Path, edit: Edit) -> bool:
    """Return whether the file contains `edit` in any form, current or outdated."""
    plan = EditPlan(root)
    plan.remove_edit(edit)
    return bool(plan.list_changes())


def _check_client(root: Path, plugins: PluginManager, client: Client) -> CheckResult:
    plan = EditPlan(root)
    clients.plan_client_edits(plan, plugins, client)
    if paths := ", ".join(change.path for change in plan.list_changes()):
        detail = f"missing or out of date for {client.name}: {paths}"
        return FailedCheck("outdated", detail, f"Run `orven setup {client.name}`.")
    return PassedCheck(client.name, "its files are current")


def _check_server(root: Path, command: str, paths: str) -> CheckResult:
    """Check `command`, which the settings files `paths` specify."""
    installed_path = clients.get_installed_path(SERVER_PROGRAM)
    directory, program = os.path.dirname(installed_path), shutil.which(command) or ""
    if not os.path.isabs(program) and (command == SERVER_PROGRAM or os.path.isabs(command)):
        action = f"Put {directory} on the PATH, and run `orven init` or `setup` again."
        return FailedCheck("not-found", f"{command}, named in {paths}, cannot be found", action)
    # The files come from the repository, which must not be able to choose what is executed.
    if command not in (SERVER_PROGRAM, installed_path):
        return PassedCheck("server", f"{paths} has a custom command, which was not run")
    try:
        version, tool_count = probe_server(program, root)
    except OSError as error:
        return FailedCheck("server-failed", f"{program} failed: {error}", "Reinstall Orven.")
    if version != __version__:
        detail = f"{program} is version {version}, not {__version__}"
        action = f"Upgrade it, or put {directory} first on the PATH."
        return FailedCheck("other-version", detail, action)
    return PassedCheck("server", f"{command} answers with {tool_count} tools, for {paths}")
