"""Lets a client fall back from revision 2026-07-28 to the `initialize` handshake.

The SDK selects the revision from the first request. A client whose `server/discover` timed out
while the server was starting sends `initialize` on the same pipe, which the SDK would reject.
"""

from contextlib import ExitStack
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage


async def serve_stdio(server: Server[Any]) -> None:
    """Run `server` until standard input closes, with a new connection for each `initialize`."""
    options, send_stream = server.create_initialization_options(), None
    async with (
        stdio_server() as (read_stream, write_stream),
        write_stream,
        anyio.create_task_group() as task_group,
    ):
        with ExitStack() as send_streams:
            async for item in read_stream:
                if send_stream is None or _is_initialize_request(item):
                    send_stream, receive_stream = anyio.create_memory_object_stream[Any]()
                    send_streams.enter_context(send_stream)
                    # A connection closes its write stream when it ends.
                    task_group.start_soon(server.run, receive_stream, write_stream.clone(), options)
                await send_stream.send(item)


def _is_initialize_request(item: SessionMessage | Exception) -> bool:
    message = item.message if isinstance(item, SessionMessage) else None
    return isinstance(message, types.JSONRPCRequest) and message.method == "initialize"
