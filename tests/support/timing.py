"""Waiting for a condition or for the file system's clock."""

import time
from collections.abc import Callable

POLL_SECONDS = 0.01


def wait_until(condition: Callable[[], object], timeout_seconds: float = 60) -> None:
    """Poll `condition` until it is true. Fail the test after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"the condition is false after {timeout_seconds} s"
        time.sleep(POLL_SECONDS)


def wait_for_mtime_tick() -> None:
    """Wait until the files just written are old enough for Orven to trust their timestamps."""
    time.sleep(0.1)
