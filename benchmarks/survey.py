"""A survey that measures every command, hook and MCP tool on one project."""

import json
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import harness
from benchmarks.harness import JsonObject, Measurement, ToolCaller
from benchmarks.process_monitor import get_usage, monitor_usage

MAX_MEMORY_MB = 500
MAX_CPU_SECONDS = 600
RUN_COUNT = 3

# Later commands use what earlier ones wrote. `edit`, `damage` and `commit` are set-up steps.
COMMANDS = """
status
map
map {directory}
map --budget 0
show {symbol}
show {name}
search {name}
search 'check the limit of an item'
graph callers {symbol}
graph callees {symbol}
graph impact {symbol}
graph flow {other_symbol} {symbol}
graph entrypoints
graph config
graph architecture
theory recall
theory recall 'leave its input alone'
theory recall --scope {path}
theory explain {symbol}
theory anchor
edit
status
theory verify
theory diff
theory diff HEAD
theory review
theory attest {claim}
theory evidence --report {temp}/report.xml
theory evidence --list
theory suggest
theory trace {claim}
theory export
theory render
theory render --html {temp}/theory.html
theory check
theory forget {claim}
damage
theory set-aside {damaged_record}
swap add {path}
swap list
reset
task list
task brief demo
commit
task approve demo --yes
commit
task gate demo
task ask demo 'Which one?'
task answer demo 'This one.'
plugins
plugins new demo --kind checker
setup claude
doctor
task new draft 'A goal'
"""
REPORT = '<testsuite name="demo"><testcase classname="demo.suite" name="test_1"/></testsuite>'
CONTRACT = """goal = "A goal"
scope = ["**"]
criteria = [{{statement = "It is met.", subjects = ["{}"], run = "false"}}]
"""
AMBIGUOUS_SELECTOR_PATTERN = re.compile(r"error: .* [\d,]+ symbols")
DAMAGED_RECORD_PATH = f".orven/theory/records/00/{'0' * 24}.json"


class Survey:
    """Runs commands and tools in `root`, and prints a row for each."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.measurements: dict[str, Measurement] = {}

    def run_all(self) -> dict[str, Measurement]:
        """Run the whole survey, and return its measurements by row label."""
        print(f"{'':<52}{'wall ms':>10}{'CPU ms':>10}{'peak MB':>10}{'bytes':>12}")
        self.run_command("init, with no caches", "init")
        files = json.loads(harness.run_orven(self.root, "map", "--json").output)["files"]
        symbols = [symbol for file in files for symbol in file["symbols"]]
        symbols.sort(key=lambda symbol: "(" not in symbol["signature"])  # Functions first.
        self.symbol, self.other_symbol = symbols[0], symbols[-1]
        self._run_commands()
        self._run_hooks()
        with harness.start_server(self.root) as call_tool:
            self._run_tools(call_tool)
        self.run_command("remove", "remove")
        return self.measurements

    def run_command(self, label: str, *arguments: str, stdin: str = "") -> str:
        """Measure `orven` with `arguments`, and return its output, or "" if it fails."""
        command = harness.limit_resources([harness.ORVEN_EXECUTABLE, *arguments], MAX_CPU_SECONDS)
        with monitor_usage(skip_levels=1) as usage:
            run = harness.measure_process(self.root, command, harness.HUMAN_ENVIRONMENT, stdin)
        # Two failures are expected: a name that many symbols share, and a task with no work done.
        is_gate_rejection = (label, run.error) == ("task gate demo", "status 1")
        if is_gate_rejection or AMBIGUOUS_SELECTOR_PATTERN.match(run.error):
            run = run._replace(error="")
        return self._add_row(label, run._replace(peak_mb=max(run.peak_mb, usage.peak_mb)))

    def run_tool(
        self, call_tool: ToolCaller, tool: str, label: str = "", /, **arguments: Any
    ) -> str:
        """Measure one call of `tool`, and return its response, or "" if it fails."""
        return self._add_row(f"{tool} {label}".strip(), measure_call(call_tool, tool, arguments))

    def _run_commands(self) -> None:
        selector, path = self.symbol["selector"], self.symbol["path"]
        claim = ("--kind", "invariant", "--subject", selector, "--statement", "It is surveyed.")
        output = self.run_command(
            "theory propose", "theory", "propose", *claim, "--verify", "--json"
        )
        (self.root / ".orven/tasks").mkdir(exist_ok=True)
        (self.root / ".orven/tasks/demo.toml").write_text(CONTRACT.format(selector))
        with tempfile.TemporaryDirectory() as temp_directory:
            Path(temp_directory, "report.xml").write_text(REPORT)
            values = {
                "symbol": selector,
                "other_symbol": self.other_symbol["selector"],
                "name": re.split("[#.]", selector)[-1],
                "path": path,
                "directory": Path(path).parent,
                "claim": json.loads(output)["claims"][0]["id"] if output else "none",
                "temp": temp_directory,
                "damaged_record": DAMAGED_RECORD_PATH,
            }
            steps = {"edit": self._edit_symbol, "damage": self._damage_store}
            steps["commit"] = self._commit_changes
            for line in COMMANDS.strip().splitlines():
                if line in steps:
                    steps[line]()
                else:
                    self.run_command(line, *(word.format(**values) for word in shlex.split(line)))

    def _run_hooks(self) -> None:
        def run_hook(event: str, tool: str = "") -> None:
            tool_input = {"file_path": self.symbol["path"]}
            payload = json.dumps({"session_id": "s", "tool_name": tool, "tool_input": tool_input})
            self.run_command(f"hook {event} {tool}", "hook", event, stdin=payload)

        run_hook("SessionStart")
        run_hook("PreToolUse", "Edit")
        run_hook("PostToolUse", "Read")
        self._edit_symbol()
        run_hook("PostToolUse", "Edit")

    def _run_tools(self, call_tool: ToolCaller) -> None:
        selector = self.symbol["selector"]
        claim = {"kind": "invariant", "statement": "It is served.", "verify": True}
        response = self.run_tool(call_tool, "theory_propose", subjects=[selector], **claim)
        claim_id = json.loads(response)["result"]["claims"][0]["id"] if response else "none"
        for phase, run_count in (("first", 1), ("warm", RUN_COUNT), ("after an edit", RUN_COUNT)):
            for tool, arguments in iter_read_requests(selector):
                runs = []
                for _ in range(run_count):
                    if phase == "after an edit":
                        self._edit_symbol()
                    runs.append(measure_call(call_tool, tool, arguments))
                label = " ".join(filter(None, [tool, arguments.get("question"), phase]))
                median_run = sorted(runs, key=lambda run: run.cpu_seconds)[run_count // 2]
                peak_mb, error = max(run.peak_mb for run in runs), max(run.error for run in runs)
                self._add_row(label, median_run._replace(peak_mb=peak_mb, error=error))
        remaining_requests: dict[str, JsonObject] = {
            "orven_task": {"action": "brief", "task": "demo"},
            "orven_write_scratch": {"key": "plan", "text": "Measure, then tune."},
            "orven_free_frame": {},
            "theory_verify": {},
            "theory_attest": {"claim": claim_id},
            "theory_evidence": {"kind": "ci-run", "source": "survey", "summary": "It ran."},
            "theory_anchor": {},
            "theory_diff": {},
            "theory_check": {},
            "theory_forget": {"ids": [claim_id]},
        }
        for tool, arguments in remaining_requests.items():
            self.run_tool(call_tool, tool, **arguments)

    def _edit_symbol(self) -> None:
        """Append a digit to the last word of the surveyed symbol."""
        file, end_line = self.root / self.symbol["path"], self.symbol["end_line"]
        lines = file.read_bytes().splitlines(keepends=True)
        edited_prefix = re.sub(rb"(?s)\A(.*\w)", rb"\g<1>1", b"".join(lines[:end_line]))
        file.write_bytes(edited_prefix + b"".join(lines[end_line:]))
        time.sleep(harness.MTIME_TICK_SECONDS)

    def _damage_store(self) -> None:
        (self.root / DAMAGED_RECORD_PATH).parent.mkdir(exist_ok=True)
        (self.root / DAMAGED_RECORD_PATH).write_text("{")

    def _commit_changes(self) -> None:
        (self.root / DAMAGED_RECORD_PATH).unlink(missing_ok=True)
        harness.commit_all(self.root)

    def _add_row(self, label: str, run: Measurement) -> str:
        """Record and print `run`, and return its output, or "" if it failed."""
        label += ", after an edit" * (label in self.measurements)
        self.measurements[label] = run._replace(output="")
        values = (1000 * run.wall_seconds, 1000 * run.cpu_seconds, run.peak_mb)
        columns = "".join(f"{value:>10,.0f}" for value in values)
        flags = f"  OVER {MAX_MEMORY_MB} MB" * (run.peak_mb > MAX_MEMORY_MB)
        flags += "  FAILED" * bool(run.error)
        print(f"{label:<52}{columns}{len(run.output.encode()):>12,}{flags}", flush=True)
        if run.error:
            print(run.error[-400:], file=sys.stderr)
        return "" if run.error else run.output


def measure_call(call_tool: ToolCaller, tool: str, arguments: JsonObject) -> Measurement:
    """Call `tool`, and return the resource usage of the server and its workers."""
    output = error_message = ""
    with monitor_usage() as usage:
        initial_cpu, start_time = get_usage().cpu_seconds_by_pid, time.perf_counter()
        try:
            output = call_tool(tool, **arguments)
        except RuntimeError as error:
            error_message = str(error)
        wall_seconds, final_sample = time.perf_counter() - start_time, get_usage()
    usage.add_sample(final_sample)
    final_cpu = usage.cpu_seconds_by_pid
    cpu_seconds = sum(max(final_cpu[pid] - initial_cpu.get(pid, 0), 0) for pid in final_cpu)
    return Measurement(wall_seconds, cpu_seconds, usage.peak_mb, output, error_message)


def iter_read_requests(selector: str) -> Iterator[tuple[str, JsonObject]]:
    """Yield `(tool, arguments)` for each read-only tool, about `selector` where it takes one."""
    yield "orven_page_in", {"symbols": [selector]}
    yield "orven_get_page_table", {}
    yield "orven_search", {"query": re.split("[#.]", selector)[-1]}
    for question in ("callers", "impact"):
        yield "orven_graph", {"question": question, "symbol": selector}
    yield "orven_inspect_swap", {}
    yield "theory_recall", {}
    yield "theory_explain", {"symbol": selector}
    yield "theory_evidence_list", {}
