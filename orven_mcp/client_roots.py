"""Requests the client's root directories, in every protocol revision.

They are requested for each tool call. Revision 2026-07-28 has no change notification, and in the
earlier ones it is optional.
"""

import os
from pathlib import Path
from urllib.request import url2pathname

import anyio
from mcp import MCPError, types
from mcp.server.session import ServerSession
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from orven_mcp.root_selector import has_explicit_root

INPUT_KEY = "roots"
TIMEOUT_SECONDS = 2.0
UNRESPONSIVE_TIMEOUT_SECONDS = 0.05
"""For a client that declares roots, but has timed out and never responded."""


class ClientRoots:
    def __init__(self) -> None:
        self._timeout_seconds = TIMEOUT_SECONDS
        self._has_responded = False

    async def request_directories(
        self, session: ServerSession, call: types.CallToolRequestParams
    ) -> list[Path] | types.InputRequiredResult:
        """Return the directories, or the result that makes the client repeat `call` with them."""
        capabilities = session.client_capabilities
        if has_explicit_root() or capabilities is None or capabilities.roots is None:
            return []
        if session.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            return _to_directories(await self._send_request(session))
        if call.input_responses is None:
            return types.InputRequiredResult(input_requests={INPUT_KEY: types.ListRootsRequest()})
        return _to_directories(call.input_responses.get(INPUT_KEY))

    async def _send_request(self, session: ServerSession) -> types.ListRootsResult | None:
        try:
            with anyio.fail_after(self._timeout_seconds):
                result = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        except TimeoutError as error:
            if self._has_responded:  # The previous roots may be out of date.
                message = "the client's roots/list timed out; repeat the call"
                raise MCPError(types.INTERNAL_ERROR, message) from error
            self._timeout_seconds = UNRESPONSIVE_TIMEOUT_SECONDS
            return None
        except (MCPError, ValueError):  # An error response, or a root that is not a file URI.
            return None
        self._timeout_seconds, self._has_responded = TIMEOUT_SECONDS, True
        return result


def _to_directories(response: object) -> list[Path]:
    roots = response.roots if isinstance(response, types.ListRootsResult) else []
    paths = (url2pathname(str(root.uri).removeprefix("file:")) for root in roots)
    return [Path(path).resolve() for path in paths if os.path.isdir(path)]
