"""Measure how long a client waits for `orven hook`.

python -m benchmarks.hooks PROJECT [--claims N]
"""

import json
import os
import random
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import harness
from benchmarks.harness import JsonObject, print_row

RUN_COUNT = 9
TARGET_MS = 150


class Timing(NamedTuple):
    wall_ms: float
    cpu_ms: float


def run_hook(root: Path, event: str, tool: str = "", path: str = "", new_text: str = "") -> Timing:
    tool_input = {"file_path": path, "new_string": new_text}
    payload = json.dumps({"session_id": "s", "tool_name": tool, "tool_input": tool_input})
    command = [str(harness.ORVEN_EXECUTABLE), "hook", event]
    run = partial(subprocess.run, command, cwd=root, env=harness.ENVIRONMENT, capture_output=True)
    start_cpu_seconds = get_child_cpu_seconds()
    wall_ms = harness.measure_ms(lambda: run(input=payload.encode()))
    return Timing(wall_ms, 1000 * (get_child_cpu_seconds() - start_cpu_seconds))


def get_child_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run_edit_hook(root: Path, symbol: JsonObject) -> Timing:
    """Duplicate the last line of `symbol`, and return the timing of the hook for that edit."""
    file, end_line = root / symbol["path"], symbol["end_line"]
    lines = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"".join(lines[:end_line] + lines[end_line - 1 :]))
    new_text = (lines[end_line - 1] * 2).decode(errors="replace")
    return run_hook(root, "PostToolUse", "Edit", symbol["path"], new_text)


def print_medians(label: str, timings: list[Timing]) -> None:
    print_row(label, median(timing.wall_ms for timing in timings), "ms", TARGET_MS)
    print_row(f"{label}, CPU", median(timing.cpu_ms for timing in timings), "ms")


def run_benchmark(root: Path, claim_count: int) -> None:
    print_row("floor", harness.measure_floor(root), "s")
    harness.run_orven(root, "init")
    functions = harness.list_symbols(root)
    subjects = random.Random(1).sample(functions, min(claim_count, len(functions)))
    harness.propose_invariants(root, subjects)
    paths = [symbol["path"] for symbol in subjects[:RUN_COUNT]]
    time.sleep(harness.MTIME_TICK_SECONDS)
    print_medians("start", [run_hook(root, "SessionStart") for _ in paths])
    print_medians("a tool with no file", [run_hook(root, "PostToolUse", "Grep") for _ in paths])
    for label in ("first read of a file", "read again"):
        print_medians(label, [run_hook(root, "PostToolUse", "Read", path) for path in paths])
    print_medians("after an edit", [run_edit_hook(root, symbol) for symbol in subjects[:RUN_COUNT]])
    for event in ("SessionStart", "PostToolUse"):
        shutil.rmtree(root / ".orven" / "local")
        timing = run_hook(root, event, "Read", paths[0])
        print_row(f"{event} with no index, CPU", timing.cpu_ms, "ms")


def main() -> None:
    options = harness.create_parser(__doc__, claims=200).parse_args()
    with harness.create_checkout(options.project) as root:
        run_benchmark(root, options.claims)


if __name__ == "__main__":
    main()
