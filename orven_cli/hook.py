"""`orven hook`. It runs on every edit, so it bypasses typer and never fails."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from orven_core.common.debug import print_traceback
from orven_core.operations.clients.hook import HookResponse, dispatch_hook
from orven_core.render.hook import format_notices

TIMEOUT_SECONDS = 2.0


def run_hook(event_name: str, root: str | None) -> None:
    if event_name == "worktree":
        _run_worktree_hook(root)
    else:
        _run_notice_hook(event_name, root)


def _run_worktree_hook(root: str | None) -> None:
    """Print the response with no timeout: without it, the call applies to the wrong checkout."""
    from orven_core.operations.clients.worktree_hook import dispatch_worktree_hook  # noqa: PLC0415

    stdout = sys.stdout
    with _log_errors(), redirect_stdout(sys.stderr):
        if response := dispatch_worktree_hook(json.loads(sys.stdin.buffer.read()), root):
            stdout.write(json.dumps(response) + "\n")


def _run_notice_hook(event_name: str, root: str | None) -> None:
    """Handle the hook in a thread, and print the notices that are ready by the timeout."""
    response = HookResponse()

    def fill_response() -> None:
        with _log_errors():
            dispatch_hook(event_name, json.loads(sys.stdin.buffer.read()), root, response)

    stdout, worker = sys.stdout, threading.Thread(target=fill_response, daemon=True)
    with _log_errors(), redirect_stdout(sys.stderr):
        worker.start()
        worker.join(TIMEOUT_SECONDS)
        text = format_notices(list(response.notices))
        if text and response.wrap_text:
            stdout.write(json.dumps(response.wrap_text(text)) + "\n")


@contextmanager
def _log_errors() -> Iterator[None]:
    """Print an exception to standard error instead of propagating it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        print_traceback(error)
        print(f"orven hook: {error!a}", file=sys.stderr)
