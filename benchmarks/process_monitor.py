"""Sampling of the memory and CPU time of a benchmark's child processes, including workers."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

SAMPLE_INTERVAL_SECONDS = 0.1
IDLE_INTERVAL_SECONDS = 0.5


class Usage(NamedTuple):
    resident_mb: float
    """The sum over all processes. A shared page counts once for each process."""
    cpu_seconds_by_pid: dict[int, float]


class UsageSummary:
    """The peak memory and the latest CPU times over a series of `Usage` samples."""

    def __init__(self) -> None:
        self.peak_mb = 0.0
        self.cpu_seconds_by_pid: dict[int, float] = {}

    def add_sample(self, usage: Usage) -> None:
        self.peak_mb = max(self.peak_mb, usage.resident_mb)
        self.cpu_seconds_by_pid |= usage.cpu_seconds_by_pid


def get_usage(skip_levels: int = 0) -> Usage:
    """Return the usage of this process's descendants, except the first `skip_levels` levels."""
    parents = [psutil.Process()]
    # A set, because a forked child reports its parent's exact memory until it calls exec.
    memory_infos, cpu_seconds_by_pid = set(), {}
    with suppress(psutil.Error):
        for _ in range(skip_levels):
            parents = [child for parent in parents for child in parent.children()]
        for process in (child for parent in parents for child in parent.children(recursive=True)):
            with suppress(psutil.Error):
                memory_infos.add(process.memory_info())
                cpu_seconds_by_pid[process.pid] = sum(process.cpu_times()[:2])
    return Usage(sum(memory.rss for memory in memory_infos) / 2**20, cpu_seconds_by_pid)


def get_cpu_seconds() -> float:
    """Return the total CPU time of this process's running descendants."""
    return sum(get_usage().cpu_seconds_by_pid.values())


def wait_until_idle(timeout_seconds: float) -> None:
    """Wait for servers to finish background work, such as indexing at start-up."""
    deadline = time.monotonic() + timeout_seconds
    while time.monotonic() < deadline:
        start_cpu_seconds = get_cpu_seconds()
        time.sleep(IDLE_INTERVAL_SECONDS)
        if get_cpu_seconds() - start_cpu_seconds < IDLE_INTERVAL_SECONDS / 20:
            return


@contextmanager
def monitor_usage(skip_levels: int = 0) -> Iterator[UsageSummary]:
    """Yield a summary that is updated from `get_usage(skip_levels)` while the block runs."""
    summary, stop_event = UsageSummary(), threading.Event()

    def collect_samples() -> None:
        while not stop_event.wait(SAMPLE_INTERVAL_SECONDS):
            summary.add_sample(get_usage(skip_levels))

    sampler = threading.Thread(target=collect_samples)
    sampler.start()
    try:
        yield summary
    finally:
        stop_event.set()
        sampler.join()
