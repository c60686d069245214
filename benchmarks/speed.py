"""Measure the main operations on any project: indexing, reading, searching, and token savings.

    python -m benchmarks.speed PROJECT

The targets apply to Django on a machine whose floor is 1.3 s.
"""

import random
import shutil
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import harness
from benchmarks.harness import JsonObject, ToolCaller, measure_ms, print_row, run_orven

SAMPLE_SIZE = 100
BRANCH_SWITCH_FILE_COUNTS = (50, 500)


def measure_cold_index(root: Path) -> None:
    floors, runs = [], []
    for _ in range(3):
        shutil.rmtree(root / ".orven", ignore_errors=True)
        floors.append(harness.measure_floor(root))
        runs.append(run_orven(root, "init"))
    floor, run = median(floors), sorted(runs, key=lambda run: run.cpu_seconds)[1]
    print_row("floor", floor, "s")
    print_row("cold init, CPU", run.cpu_seconds / floor, "x floor", 3)
    print_row("cold init, wall time", run.wall_seconds, "s")
    print_row("cold init, wall time over CPU", run.wall_seconds / run.cpu_seconds, "", 0.65)
    print_row("cold init, peak memory", run.peak_mb, "MB", 135)
    print_row("disk", harness.get_size_mb(root / ".orven"), "MB", 30)


def measure_cli(root: Path, symbols: list[JsonObject]) -> None:
    def measure_commands(commands: Iterable[tuple[str, ...]]) -> float:
        return 1000 * median(run_orven(root, *command).wall_seconds for command in commands)

    show_commands = [("show", symbol["selector"]) for symbol in symbols]
    search_commands = [("search", symbol["name"]) for symbol in symbols]
    graph_commands = [("graph", "callers", symbol["selector"]) for symbol in symbols]
    print_row("orven show", measure_commands(show_commands), "ms", 107)
    print_row("orven search", measure_commands(search_commands), "ms")
    print_row("orven graph callers", measure_commands(graph_commands), "ms")
    print_row("orven map", measure_commands([("map",)] * 5), "ms")
    durations = []
    for symbol in symbols[:5]:
        harness.append_newline(root / symbol["path"])
        durations.append(measure_commands([("status",)]))
    print_row("orven status after one edit", median(durations), "ms", 250)
    for symbol in symbols:
        claim = "--kind", "invariant", "--statement", f"{symbol['name']} has no side effects"
        run_orven(root, "theory", "propose", *claim, "--subject", symbol["selector"], "--verify")
    print_row("orven show, with a claim", measure_commands(show_commands), "ms", 107)


def measure_branch_switch(root: Path) -> None:
    files = harness.list_files(root)
    harness.commit_all(root)
    for file_count in (count for count in BRANCH_SWITCH_FILE_COUNTS if count <= len(files)):
        for file in random.Random(2).sample(files, file_count):
            harness.append_newline(root / file["path"])
        harness.commit_all(root)
        run_orven(root, "status")
        harness.run_git(root, "checkout", "-q", "HEAD~")
        seconds = run_orven(root, "status").wall_seconds
        print_row(f"orven status after a switch of {file_count} files", seconds, "s")


def measure_server(root: Path, symbols: list[JsonObject], call_tool: ToolCaller) -> None:
    def measure_tool(label: str, target_ms: int, get_arguments: Callable[..., JsonObject]) -> None:
        def measure_call(symbol: JsonObject) -> float:
            return measure_ms(partial(call_tool, label.split()[0], **get_arguments(symbol)))

        for phase in ("first time for a symbol", "again"):
            print_row(f"{label}, {phase}", median(map(measure_call, symbols)), "ms", target_ms)
        durations = []
        for symbol in symbols[:15]:
            harness.append_newline(root / symbol["path"])
            durations.append(measure_call(symbol))
        print_row(f"{label}, first after an edit", median(durations), "ms", 150)
        time.sleep(harness.MTIME_TICK_SECONDS)

    page_table_ms = measure_ms(partial(call_tool, "orven_get_page_table"), 5)
    print_row("orven_get_page_table", page_table_ms, "ms")
    measure_tool("orven_page_in", 5, lambda symbol: {"symbols": [symbol["selector"]]})
    measure_tool("orven_search", 25, lambda symbol: {"query": symbol["name"].replace("_", " ")})
    measure_tool(
        "orven_graph callers",
        25,
        lambda symbol: {"question": "callers", "symbol": symbol["selector"]},
    )


def measure_token_savings(root: Path, symbols: list[JsonObject], call_tool: ToolCaller) -> None:
    responses = (call_tool("orven_page_in", symbols=[symbol["selector"]]) for symbol in symbols)
    response_bytes = sum(len(response.encode()) for response in responses)
    file_bytes = sum((root / symbol["path"]).stat().st_size for symbol in symbols)
    saved_percent = 100 - 100 * response_bytes / file_bytes
    print_row("tokens saved by page-ins, against their files", saved_percent, "%")
    table = run_orven(root, "map", "--budget", 0).output
    paths = (line for line in table.splitlines() if not line.startswith((" ", "[incomplete")))
    table_percent = 100 * len(table.encode()) / sum((root / path).stat().st_size for path in paths)
    print_row("complete page table, of its source", table_percent, "%", 10)
    print_row("default page table", len(call_tool("orven_get_page_table").encode()), "bytes", 8000)


def main() -> None:
    options = harness.create_parser(__doc__).parse_args()
    with harness.create_checkout(options.project) as root:
        measure_cold_index(root)
        functions = harness.list_symbols(root, ("function", "method"))
        sample = random.Random(1).sample(functions, min(SAMPLE_SIZE, len(functions)))
        with harness.start_server(root) as call_tool:
            measure_server(root, sample, call_tool)
            measure_token_savings(root, sample, call_tool)
        measure_branch_switch(root)
        measure_cli(root, sample[:15])


if __name__ == "__main__":
    main()
