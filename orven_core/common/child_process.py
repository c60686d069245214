"""Child processes, which end when their parent closes their standard input."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from orven_core.common.debug import is_debug_enabled


def start_module(module: str, root: Path, *, quiet: bool = False) -> subprocess.Popen[bytes]:
    """Start `module` with the argument `root` and pipes. With `quiet`, discard its output."""
    return subprocess.Popen(
        # -P keeps the project's own modules from shadowing the standard library's.
        [sys.executable, "-P", "-m", module, root],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL if quiet else subprocess.PIPE,
        stderr=subprocess.DEVNULL if quiet and not is_debug_enabled() else None,
        start_new_session=True,  # Otherwise SIGINT can arrive before the child ignores it.
    )


def run_child(module: str, root: Path, request_line: str = "") -> None:
    """Run a `module` that calls `read_parent_request`. It only fills caches, so it may fail."""
    with suppress(OSError), start_module(module, root, quiet=True) as process:
        assert process.stdin is not None
        process.stdin.write(f"{request_line}\n".encode())
        process.stdin.flush()
        process.wait()


def read_parent_request() -> tuple[Path, bytes]:
    """Return the root and the request line that `run_child` passed to this process."""

    def exit_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    request_line = sys.stdin.buffer.readline()
    threading.Thread(target=exit_with_parent, daemon=True).start()
    return Path(sys.argv[1]), request_line
