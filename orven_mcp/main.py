"""The entry point of `orven-mcp`."""

import gc
import os
import signal
import sys


def main() -> None:
    # Before the imports, since Ctrl-C during one would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    import argparse  # noqa: PLC0415

    from orven_core.api.version import __version__  # noqa: PLC0415

    description = "Serve the project at ORVEN_ROOT, or the client's, over MCP on stdio."
    parser = argparse.ArgumentParser("orven-mcp", description=description)
    parser.add_argument("--version", action="version", version=f"orven {__version__}")
    parser.parse_args()
    gc.set_threshold(50_000)

    from orven_mcp.server import serve  # noqa: PLC0415

    gc.freeze()
    serve()
    # The client has disconnected. Every write is atomic, so running threads need not finish.
    sys.stderr.flush()
    os._exit(0)
