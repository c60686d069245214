"""A pool of parser processes. Each exits when its standard input closes."""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

from orven_core.code.index.file_parser import FileParser, IndexUpdate, PackedParse, ParseJob
from orven_core.common import filesystem
from orven_core.common.batches import iter_batches
from orven_core.common.child_process import start_module
from orven_core.common.config import load_config
from orven_core.common.paths import ProjectPaths
from orven_core.git.sparse_checkout import read_omitted_file
from orven_core.plugins.manager import PluginManager

MAX_BATCH_SIZE = 48
MAX_WORKERS = 8
BROKEN_PIPE_ERRORS = (OSError, EOFError, pickle.UnpicklingError)


class ParseWorker:
    """One child process, started on first use and restarted after a crash."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def run_jobs(self, jobs: list[ParseJob]) -> list[IndexUpdate]:
        """Return the updates for `jobs`. After a crash, retry each alone to isolate the cause."""
        try:
            return self._send_jobs(jobs)
        except BROKEN_PIPE_ERRORS:
            self._kill_process()
        if self._stopped:
            return []
        if len(jobs) > 1:
            return [update for job in jobs for update in self.run_jobs([job])]
        stamp = filesystem.get_stamp(self._root / jobs[0].path)
        return [IndexUpdate(jobs[0].path, stamp, "", PackedParse(skip_reason="its parser crashed"))]

    def stop(self) -> None:
        self._stopped = True
        self._kill_process()

    def _send_jobs(self, jobs: list[ParseJob]) -> list[IndexUpdate]:
        process = self._process = self._process or start_module(__name__, self._root)
        assert process.stdin is not None
        assert process.stdout is not None
        pickle.dump(jobs, process.stdin)
        process.stdin.flush()
        updates: list[IndexUpdate] = pickle.load(process.stdout)
        return updates

    def _kill_process(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()


def count_usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_jobs_in_parallel(
    root: Path, jobs: list[ParseJob]
) -> Generator[list[IndexUpdate], None, None]:
    """Yield batches of updates as they complete. Closing the generator stops the workers."""
    core_count = count_usable_cores()
    batches = list(iter_batches(jobs, max(1, min(MAX_BATCH_SIZE, len(jobs) // core_count))))
    workers = [ParseWorker(root) for _ in range(min(core_count, MAX_WORKERS, len(batches)))]
    idle_workers: queue.SimpleQueue[ParseWorker] = queue.SimpleQueue()
    for worker in workers:
        idle_workers.put(worker)

    def run_batch(batch: list[ParseJob]) -> list[IndexUpdate]:
        worker = idle_workers.get()
        try:
            return worker.run_jobs(batch)
        finally:
            idle_workers.put(worker)

    executor = ThreadPoolExecutor(len(workers))
    try:
        for future in as_completed(executor.submit(run_batch, batch) for batch in batches):
            yield future.result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()


def serve_jobs(root: Path) -> None:
    """Run the pickled jobs from standard input, and write their updates to standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    responses = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A plugin's output must not corrupt the responses.
    config = load_config(root, read_omitted_file)
    parser = FileParser(root, config, PluginManager(ProjectPaths(root), config))
    gc.set_threshold(200_000)  # A parse makes many short-lived objects, and no cycles.
    with suppress(*BROKEN_PIPE_ERRORS):
        while True:
            pickle.dump(parser.run_jobs(pickle.load(sys.stdin.buffer)), responses)
            responses.flush()
    os._exit(0)


if __name__ == "__main__":
    serve_jobs(Path(sys.argv[1]))
