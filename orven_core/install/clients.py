"""Selecting clients, and planning their edits with commands that work on this machine."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Callable, Sequence

from orven_core.api.clients import Client, Edit, Programs
from orven_core.api.errors import NotFoundError
from orven_core.edits.servers import standard_server
from orven_core.install.edit_plan import EditPlan
from orven_core.plugins.manager import PluginManager

ALL_CLIENTS = "all"
PORTABLE_PROGRAMS = Programs()
STANDARD_SERVER_EDIT = standard_server(PORTABLE_PROGRAMS.server)


def select_clients(plugins: PluginManager, names: Sequence[str]) -> list[Client]:
    clients = {client.name: client for client in plugins.load_descriptors("client")}
    choices = [*clients, ALL_CLIENTS]
    for name in names:
        if name not in choices:
            causes = f"unknown client {name!r}", plugins.describe_broken("client", name)
            message = "; ".join(filter(None, causes))
            raise NotFoundError(message, f"Choose from {', '.join(choices)}.")
    return [client for name, client in clients.items() if name in names or ALL_CLIENTS in names]


def plan_client_edits(plan: EditPlan, plugins: PluginManager, client: Client) -> None:
    with plugins.guard_descriptor("client", client.name):
        plan_edits(plan, client.edits)


def plan_edits(plan: EditPlan, build_edits: Callable[[Programs], Sequence[Edit]]) -> None:
    """Add the edits for this machine to `plan`, but keep existing entries that are portable."""
    edit_pairs = zip(build_edits(PORTABLE_PROGRAMS), build_edits(_find_programs()), strict=True)
    for portable_edit, local_edit in edit_pairs:
        plan.add_edit(portable_edit if plan.has_edit(portable_edit) else local_edit)


def _find_programs() -> Programs:
    """Return each program's name if it is on the PATH, otherwise its absolute path."""
    return Programs._make(
        name if shutil.which(name) else get_installed_path(name) for name in PORTABLE_PROGRAMS
    )


def get_installed_path(program: str) -> str:
    """Return the absolute path of `program` in the running installation."""
    scripts_directory = sysconfig.get_path("scripts")
    search_path = scripts_directory + os.pathsep + os.path.dirname(os.path.realpath(sys.argv[0]))
    return shutil.which(program, path=search_path) or os.path.join(scripts_directory, program)


def list_path_notes() -> list[str]:
    """Return a note if a client may not find a program. One suffices: they share a directory."""
    for name in reversed(PORTABLE_PROGRAMS):
        if not shutil.which(name):
            directory = os.path.dirname(get_installed_path(name))
            return [
                f"{name} is not on the PATH, so new entries use its absolute path and should not "
                f"be committed. To fix them, add {directory} to the PATH and run this again."
            ]
    server_directory = os.path.dirname(shutil.which(PORTABLE_PROGRAMS.server) or "")
    if os.path.dirname(server_directory) == os.environ.get("VIRTUAL_ENV"):
        return [
            "Orven is in the active virtual environment, so only a client that is started from it "
            "finds Orven. To avoid that, install Orven with `uv tool install` or `pipx install`."
        ]
    return []
