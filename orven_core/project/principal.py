"""The principal and the permissions of a request, as the environment gives them."""

import os

from orven_core.api.errors import OrvenError
from orven_core.plugins.manager import PluginManager

ROLES = ("human", "agent", "ci")


def detect_principal(plugins: PluginManager, default_principal: str | None = None) -> str:
    """Return `ORVEN_AGENT_ID`, else `default_principal`, else the user of this shell."""
    if not (principal := os.environ.get("ORVEN_AGENT_ID")):
        return default_principal or _detect_shell_principal(plugins)
    role, _, name = principal.partition(":")
    if role not in ROLES or not name.strip() or not name.isprintable():
        message = f"ORVEN_AGENT_ID must be human:NAME, agent:NAME or ci:NAME, got {principal!r}"
        raise OrvenError("bad-principal", message, "Set it to agent:reviewer, say, or unset it.")
    return principal


def is_read_only() -> bool:
    return _is_enabled("ORVEN_READ_ONLY")


def _is_enabled(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false")


def _detect_shell_principal(plugins: PluginManager) -> str:
    if _is_enabled("CI"):
        return f"ci:{_get_user_name()}"
    # Settings can come from the repository, so they may add a marker but never remove one.
    configured_clients = plugins.list_descriptors("client").items()
    installed_clients = plugins.list_installed_descriptors("client").items()
    for client_name, descriptor in (*configured_clients, *installed_clients):
        if any(map(_has_shell_marker, descriptor.keys)):
            return f"agent:{client_name}"
    return f"human:{_get_user_name()}"


def _has_shell_marker(marker: str) -> bool:
    """Return whether the environment matches `marker`, one of `Client.shell_markers`."""
    required, *forbidden = marker.split(" unless ")
    return bool(os.environ.get(required)) and not any(map(os.environ.get, forbidden))


def _get_user_name() -> str:
    from getpass import getuser  # noqa: PLC0415

    try:
        return getuser()
    except (KeyError, OSError):
        return "unknown"
