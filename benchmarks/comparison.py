"""Compare Orven with similar tools on a Python project, and print a Markdown table.

    python -m benchmarks.comparison PROJECT [--codegraph EXE] [--jcodemunch EXE] [--serena EXE]

docs/benchmarks.md explains how to install the tools and what each row measures.
"""

import ast
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks import harness, process_monitor, tool_adapters
from benchmarks.harness import ToolCaller, run_process
from benchmarks.tool_adapters import BODY, CALLERS, OUTLINE, SEARCH, Function, ToolAdapter

OTHER_TOOLS = (tool_adapters.Codegraph, tool_adapters.Jcodemunch, tool_adapters.Serena)
SAMPLE_SIZE = 30
EDIT_COUNT = 5
ROW_TIMEOUT_SECONDS = 4
FRESHNESS_TIMEOUT_SECONDS = 5
IDLE_TIMEOUT_SECONDS = 20

Rows = Iterator[tuple[str, str]]


class QueryCase(NamedTuple):
    function: Function
    caller_name: str
    end_line: int


def sample_cases(root: Path) -> list[QueryCase]:
    """Return random functions, one per file, with a unique name and a caller in the same file."""
    name_counts: Counter[str] = Counter()
    cases = []
    for file in sorted(root.rglob("*.py")):
        with suppress(SyntaxError, ValueError):
            tree = ast.parse(file.read_bytes())
            nodes = ast.walk(tree)
            name_counts.update(node.name for node in nodes if isinstance(node, ast.FunctionDef))
            functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
            callers = {callee: node.name for node in functions for callee in find_callees(node)}
            path = file.relative_to(root).as_posix()
            cases += [
                QueryCase(Function(path, node.name), callers[node.name], node.end_lineno or 0)
                for node in functions
                if node.name in callers and node.body[0].col_offset == 4
            ]
    cases = [case for case in cases if name_counts[case.function.name] == 1]
    random.Random(1).shuffle(cases)
    return list({case.function.path: case for case in cases}.values())[:SAMPLE_SIZE]


def find_callees(function: ast.FunctionDef) -> set[str]:
    """Return the unqualified names that `function` calls, except its own."""
    callees = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
    return {callee.id for callee in callees if isinstance(callee, ast.Name)} - {function.name}


def iter_until_timeout(cases: Sequence[QueryCase], min_count: int = 3) -> Iterator[QueryCase]:
    """Yield `cases` until the row times out, but at least `min_count` of them."""
    deadline = time.monotonic() + ROW_TIMEOUT_SECONDS
    for index, case in enumerate(cases):
        if index < min_count or time.monotonic() < deadline:
            yield case


def measure_cli(tool: ToolAdapter, cases: list[QueryCase]) -> Rows:
    with process_monitor.monitor_usage(skip_levels=1) as usage:
        cold_index = run_process(tool.root, tool.get_index_command(), tool.env)
    # Sampling misses the end of the run, and `cold_index` misses children that were not waited for.
    cpu_seconds = max(cold_index.cpu_seconds, sum(usage.cpu_seconds_by_pid.values()))
    yield "Cold index, CPU (s)", f"{cpu_seconds:.1f}"
    yield "Cold index, wall time (s)", f"{cold_index.wall_seconds:.1f}"
    yield "Cold index, peak memory (MB)", f"{max(cold_index.peak_mb, usage.peak_mb):,.0f}"
    yield "Disk (MB)", f"{harness.get_size_mb(tool.index_directory):,.1f}"
    durations = []
    for case in iter_until_timeout(cases[:EDIT_COUNT], min_count=1):
        with (tool.root / case.function.path).open("a") as file:
            file.write("\n\ndef added_later():\n    return 1\n")
        command = tool.get_reindex_command(case.function.path)
        durations.append(run_process(tool.root, command, tool.env).wall_seconds)
    yield "Re-index after one edit, whole process (ms)", format_median_ms(durations)
    lookups = (tool.get_lookup_command(case.function) for case in iter_until_timeout(cases))
    runs = [run_process(tool.root, lookup, tool.env) for lookup in lookups if lookup]
    yield "CLI look-up, whole process (ms)", format_median_ms([run.wall_seconds for run in runs])


def measure_server(tool: ToolAdapter, cases: list[QueryCase]) -> Rows:
    start_time = time.perf_counter()

    def format_elapsed_ms() -> str:
        return format_median_ms([time.perf_counter() - start_time])

    with (
        (tool.home / "server.log").open("w") as log,
        harness.start_server(tool.root, tool.get_server_command(), tool.env, log) as call_tool,
    ):
        yield "Server start, to the handshake (ms)", format_elapsed_ms()
        warmup_requests = tool.get_requests(cases[0].function)
        send_request(call_tool, *warmup_requests[BODY])
        yield "Server start, to a first body (ms)", format_elapsed_ms()
        process_monitor.wait_until_idle(IDLE_TIMEOUT_SECONDS)
        for kind, request in warmup_requests.items():
            send_request(call_tool, *request)
            yield from measure_queries(tool, call_tool, kind, cases[1:])
        yield "Server memory after those (MB)", f"{process_monitor.get_usage().resident_mb:,.0f}"
        yield from measure_freshness(tool, call_tool, cases[1:])


def measure_queries(
    tool: ToolAdapter, call_tool: ToolCaller, kind: str, cases: list[QueryCase]
) -> Rows:
    durations, sizes, correct_count = [], [], 0
    for case in iter_until_timeout(cases):
        start_time = time.perf_counter()
        response = send_request(call_tool, *tool.get_requests(case.function)[kind])
        durations.append(time.perf_counter() - start_time)
        sizes.append(len(response.encode()))
        name, filename = case.function.name, Path(case.function.path).name
        expected = {BODY: f"def {name}", SEARCH: filename, CALLERS: case.caller_name, OUTLINE: name}
        correct_count += expected[kind] in response
    yield f"{kind.capitalize()} (ms)", format_median_ms(durations)
    yield f"{kind.capitalize()}, response (bytes)", f"{statistics.median(sizes):,.0f}"
    yield f"{kind.capitalize()}, correct", f"{correct_count} of {len(durations)}"


def measure_freshness(tool: ToolAdapter, call_tool: ToolCaller, cases: list[QueryCase]) -> Rows:
    """Time how soon responses reflect an edit. Each query has its own edit and its own wait."""
    durations, immediate_count = [], 0
    for index, case in enumerate(iter_until_timeout(cases[: 4 * EDIT_COUNT], min_count=4)):
        kind = (BODY, SEARCH, CALLERS, OUTLINE)[index % 4]
        caller = add_caller(tool.root, case, f"zq{'x' * index}v")
        request = tool.get_requests(caller if kind == SEARCH else case.function)[kind]
        # A search response may echo the query, so it must also name the file.
        expected = {caller.name, Path(caller.path).name} if kind == SEARCH else {caller.name}
        start_time, retry_count = time.perf_counter(), 0
        while not (is_fresh := all(map(send_request(call_tool, *request).__contains__, expected))):
            if time.perf_counter() - start_time > FRESHNESS_TIMEOUT_SECONDS:
                break
            retry_count += 1
            time.sleep(0.05)
        immediate_count += is_fresh and retry_count == 0
        durations.append(time.perf_counter() - start_time if is_fresh else float("inf"))
    yield "Correct responses immediately after an edit", f"{immediate_count} of {len(durations)}"
    yield "From an edit to a correct response (ms)", format_median_ms(durations)


def add_caller(root: Path, case: QueryCase, name: str) -> Function:
    """Add a use of `name` to the function of `case`, and define and return `name` as its caller."""
    file = root / case.function.path
    lines = file.read_bytes().splitlines(keepends=True)
    new_code = f"    {name}.seen = 1\n\n\ndef {name}():\n    return {case.function.name}()\n"
    lines.insert(case.end_line, new_code.encode())
    file.write_bytes(b"".join(lines))
    return Function(case.function.path, name)


def send_request(call_tool: ToolCaller, tool_name: str, arguments: dict[str, object]) -> str:
    """Return the response text, or "" on an error, which then counts as incorrect."""
    try:
        return call_tool(tool_name, **arguments)
    except RuntimeError as error:
        print(f"{error!s:.300}", file=sys.stderr)
        return ""


def format_median_ms(durations_seconds: list[float]) -> str:
    if not durations_seconds:
        return "no such command"
    median = 1000 * statistics.median(durations_seconds)
    if median == float("inf"):
        return f"over {1000 * FRESHNESS_TIMEOUT_SECONDS:,}"
    return f"{median:,.{int(median < 10)}f}"


def measure_tool(
    adapter: type[ToolAdapter], executable: Path, source_directory: Path, cases: list[QueryCase]
) -> dict[str, str]:
    """Return one tool's column of the table, keyed by row label."""
    with harness.create_checkout(source_directory) as root, tempfile.TemporaryDirectory() as home:
        tool = adapter(executable.absolute(), root, Path(home))
        version = run_process(root, [tool.executable, "--version"], tool.env).output
        column = {"Version": next(word for word in version.split() if word[0].isdigit())}
        for measure_stage in (measure_cli, measure_server):
            for label, value in measure_stage(tool, cases):
                print(f"{tool.name}: {label}: {value}", file=sys.stderr)
                column[label] = value
        return column


def main() -> None:
    parser = harness.create_parser(__doc__)
    for adapter in OTHER_TOOLS:
        parser.add_argument(f"--{adapter.name.lower()}", type=Path, metavar="EXE")
    options = vars(parser.parse_args()) | {"orven": harness.ORVEN_EXECUTABLE}
    root = options["project"].resolve()
    cases = sample_cases(root)
    if len(cases) < 5:
        parser.error(f"{root} has {len(cases)} files whose functions call each other; 5 are needed")
    columns = {
        adapter.name: measure_tool(adapter, executable, root, cases)
        for adapter in (tool_adapters.Orven, *OTHER_TOOLS)
        if (executable := options[adapter.name.lower()])
    }
    print(f"{root.name}; the floor is {harness.measure_floor(root):.2f} s.\n")
    print(f"| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for label in columns["Orven"]:
        print(f"| {label} | {' | '.join(column[label] for column in columns.values())} |")


if __name__ == "__main__":
    main()
