"""The hook that passes a subagent's working directory to the server."""

from collections.abc import Mapping
from typing import Any

from orven_core.common.config import Config
from orven_core.common.paths import ProjectPaths
from orven_core.git.project_root import find_root
from orven_core.plugins.manager import PluginManager


def dispatch_worktree_hook(payload: Mapping[str, Any], explicit_root: str | None) -> object:
    """Return the response of the first client that recognizes `payload`, or None.

    It reads no settings: if they made it fail, the call would apply to the wrong checkout.
    """
    plugins = PluginManager(ProjectPaths(find_root(explicit_root)), Config())
    clients = plugins.load_descriptors("client")
    return next(filter(None, (client.answer_worktree_hook(payload) for client in clients)), None)
