"""A minimal MCP client that checks whether a server starts and responds."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile
from typing import Any

from orven_core.api.version import __version__

TIMEOUT_SECONDS = 30
INITIALIZE_PARAMS = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "orven-doctor", "version": __version__},
}


def probe_server(program: str, root: Path) -> tuple[str, int]:
    """Start `program` in `root`, and return its version and its number of tools.

    If the handshake fails, raise `OSError` with the last line of its standard error.
    """
    with (
        TemporaryFile() as stderr,
        Popen([program], bufsize=0, cwd=root, stdin=PIPE, stdout=PIPE, stderr=stderr) as server,
    ):
        timer = threading.Timer(TIMEOUT_SECONDS, server.kill)
        timer.start()
        try:
            with suppress(OSError, ValueError, KeyError, TypeError):
                result = _send_message(server, method="initialize", params=INITIALIZE_PARAMS, id=1)
                _send_message(server, method="notifications/initialized")
                tools = _send_message(server, method="tools/list", id=2)["tools"]
                return result["serverInfo"]["version"], len(tools)
        finally:
            timer.cancel()
            server.kill()
        stderr.seek(0)
        last_line = stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(last_line or "the server sent no valid response")


def _send_message(server: Popen[bytes], **message: object) -> Any:
    """Send a JSON-RPC `message`, and return its result if it is a request."""
    assert server.stdin
    assert server.stdout
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    return json.loads(server.stdout.readline())["result"] if "id" in message else None
