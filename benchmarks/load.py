"""Server load scenarios: concurrent clients, calls during a first index, and a long session."""

import json
import random
import shutil
import statistics
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import JsonObject, measure_ms, print_row, run_orven, start_server
from benchmarks.process_monitor import get_cpu_seconds, get_usage, monitor_usage
from benchmarks.survey import MAX_MEMORY_MB, iter_read_requests

CLIENT_COUNT = 8
ROUND_COUNT = 10
CALL_COUNT = 10_000
IDLE_SECONDS = 10
MAX_CALL_SECONDS = 10


def sample_functions(root: Path, sample_size: int) -> list[JsonObject]:
    return random.Random(1).choices(harness.list_symbols(root), k=sample_size)


def count_proposed_claims(root: Path) -> int:
    return int(json.loads(run_orven(root, "status", "--json").output)["claims"]["proposed"])


def measure_concurrent_clients(root: Path) -> None:
    """Run clients that each have a server, and that edit, read and propose in every round."""
    symbols = sample_functions(root, CLIENT_COUNT * ROUND_COUNT)
    barrier = threading.Barrier(CLIENT_COUNT)
    durations_by_tool: dict[str, list[float]] = defaultdict(list)

    def run_client(client_index: int) -> None:
        with start_server(root) as call_tool:
            barrier.wait()
            for symbol in symbols[client_index::CLIENT_COUNT]:
                harness.append_newline(root / symbol["path"])
                selector, statement = symbol["selector"], f"Noted at {time.time_ns()}."
                claim = {"kind": "observation", "statement": statement, "subjects": [selector]}
                for tool, arguments in [*iter_read_requests(selector), ("theory_propose", claim)]:
                    duration = measure_ms(partial(call_tool, tool, **arguments))
                    durations_by_tool[tool].append(duration)

    expected_count = count_proposed_claims(root) + len(symbols)
    with monitor_usage() as usage, ThreadPoolExecutor(CLIENT_COUNT) as pool:
        list(pool.map(run_client, range(CLIENT_COUNT)))
    for tool, durations in durations_by_tool.items():
        print_row(f"{tool}, {CLIENT_COUNT} clients, median", statistics.median(durations), "ms")
        print_row("  slowest", max(durations), "ms", 1000 * MAX_CALL_SECONDS)
    print_row("peak memory per server", usage.peak_mb / CLIENT_COUNT, "MB", MAX_MEMORY_MB)
    print_row("claims lost", expected_count - count_proposed_claims(root), "", 0)
    run_orven(root, "theory", "check")


def measure_first_index(root: Path) -> None:
    """Call each read tool once, starting as soon as a server with no index is up."""
    (symbol,) = sample_functions(root, 1)
    shutil.rmtree(root / ".orven/local")
    with monitor_usage() as usage, start_server(root) as call_tool:
        for tool, arguments in iter_read_requests(symbol["selector"]):
            start_time = time.perf_counter()
            try:
                state = "partial" if "[incomplete" in call_tool(tool, **arguments) else "complete"
            except RuntimeError as error:
                if "index" not in str(error):
                    raise
                state = "deferred"
            seconds = time.perf_counter() - start_time
            print_row(f"{tool} during a first index: {state}", seconds, "s", MAX_CALL_SECONDS)
    print_row("peak memory, including workers", usage.peak_mb, "MB", MAX_MEMORY_MB)


def measure_endurance(root: Path) -> None:
    """Track memory over many calls, with an edit before every hundredth; then measure idle CPU."""
    requests = (
        (symbol["path"], *request)
        for symbol in sample_functions(root, CALL_COUNT)
        for request in iter_read_requests(symbol["selector"])
    )
    with start_server(root) as call_tool:
        for call_number, (path, tool, arguments) in enumerate(islice(requests, CALL_COUNT), 1):
            if call_number % 100 == 0:
                harness.append_newline(root / path)
            call_tool(tool, **arguments)
            if call_number % (CALL_COUNT // 10) == 0:
                memory_mb = get_usage().resident_mb
                print_row(f"memory after {call_number:,} calls", memory_mb, "MB", MAX_MEMORY_MB)
        idle_cpu_ms = measure_ms(partial(time.sleep, IDLE_SECONDS), clock=get_cpu_seconds)
        print_row(f"CPU in {IDLE_SECONDS} idle seconds", idle_cpu_ms, "ms", 20)
