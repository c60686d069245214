"""Waiting for another process's write to the store, in a way that can be cancelled."""

import time
from contextlib import suppress
from pathlib import Path
from threading import Event

from filelock import FileLock, Timeout

from orven_core.api.errors import OrvenError
from orven_core.common.paths import ProjectPaths
from orven_core.theory.storage.transaction import LOCK_TIMEOUT_SECONDS, list_lock_paths

POLL_SECONDS = 0.01


def wait_for_write_lock(paths: ProjectPaths, cancelled: Event) -> None:
    """Return when no process holds the store's write lock, or when `cancelled` is set."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    with suppress(OSError):  # The write itself reports it.
        for lock_path in list_lock_paths(paths.root) if paths.is_writable() else ():
            while _is_locked(lock_path) and not cancelled.wait(POLL_SECONDS):
                if time.monotonic() > deadline:
                    message = f"another process has held {lock_path} for {LOCK_TIMEOUT_SECONDS} s"
                    raise OrvenError("write-failed", message, "Nothing was recorded. Retry.")


def _is_locked(lock_path: Path) -> bool:
    with suppress(Timeout), FileLock(lock_path, timeout=0):
        return False
    return True
