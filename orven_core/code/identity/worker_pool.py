"""Distributing jobs over child processes that only fill a cache, so any of them may fail."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from orven_core.code.index.workers import MAX_WORKERS, count_usable_cores
from orven_core.common.child_process import run_child


def run_workers(module: str, root: Path, jobs: Sequence[object]) -> None:
    """Run `module` once per core, each with a part of `jobs` as JSON. On one core, do nothing."""
    if (worker_count := min(count_usable_cores(), MAX_WORKERS)) > 1:
        requests = [json.dumps(jobs[index::worker_count]) for index in range(worker_count)]
        with ThreadPoolExecutor(worker_count) as executor:
            list(executor.map(partial(run_child, module, root), requests))
