"""Shared benchmark code: temporary checkouts, timers, and runners for the CLI and the server."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from tree_sitter_language_pack import get_parser

ORVEN_EXECUTABLE = Path(sysconfig.get_path("scripts"), "orven")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
ENVIRONMENT["PATH"] = f"{ORVEN_EXECUTABLE.parent}{os.pathsep}{os.environ['PATH']}"
HUMAN_ENVIRONMENT = ENVIRONMENT | {"ORVEN_AGENT_ID": "human:benchmark"}
GRAMMARS = {".py": "python", ".js": "javascript", ".ts": "typescript", ".go": "go", ".rs": "rust"}
GRAMMARS |= {".java": "java", ".c": "c", ".rb": "ruby"}
# Orven trusts a file's timestamps only once they are older than a tick of the file system's clock.
MTIME_TICK_SECONDS = 0.2
# Runs in a small process of its own, because a child's peak memory starts at its parent's.
MEASUREMENT_SCRIPT = """
import os, subprocess, sys, time
start_time = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
wall_seconds = time.perf_counter() - start_time
print(f"\\n{wall_seconds} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss} {status}")
"""

Command = Sequence[object]
ToolCaller = Callable[..., str]
JsonObject = dict[str, Any]


class Measurement(NamedTuple):
    """The resource usage and output of one process or tool call."""

    wall_seconds: float
    cpu_seconds: float
    """The sum over the process and the children that it waited for."""
    peak_mb: float
    """The peak memory of the largest of those processes."""
    output: str
    error: str = ""
    """The standard error and exit status of a failed process; empty on success."""


def create_parser(description: str | None, **int_defaults: int) -> argparse.ArgumentParser:
    """Return a parser for a PROJECT argument and an integer option for each of `int_defaults`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("project", type=Path)
    for name, default in int_defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser


@contextmanager
def create_checkout(source_directory: Path) -> Iterator[Path]:
    """Yield the root of a temporary git repository with a copy of `source_directory`."""
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory).resolve() / source_directory.name
        ignore = shutil.ignore_patterns(".git", ".orven")
        shutil.copytree(source_directory, root, symlinks=True, ignore=ignore)
        init_repository(root)
        yield root


def run_git(root: Path, *arguments: str) -> None:
    settings = ("user.name=Benchmark", "user.email=benchmark@example.invalid", "gc.auto=0")
    options = [word for setting in settings for word in ("-c", setting)]
    subprocess.run(["git", *options, *arguments], cwd=root, check=True, capture_output=True)


def init_repository(root: Path) -> None:
    """Create a git repository in `root` and commit its files."""
    run_git(root, "init", "-q", "-b", "main")
    commit_all(root)


def commit_all(root: Path) -> None:
    run_git(root, "add", "-A")
    run_git(root, "commit", "-qm", "Files to measure")


def append_newline(file: Path) -> None:
    with file.open("ab") as stream:
        stream.write(b"\n")


def measure_floor(root: Path) -> float:
    """Return the CPU seconds that tree-sitter alone takes to parse the main language of `root`."""
    files_by_suffix = {
        suffix: [file for file in root.rglob(f"*{suffix}") if file.is_file()] for suffix in GRAMMARS
    }
    main_suffix = max(files_by_suffix, key=lambda suffix: len(files_by_suffix[suffix]))
    sources = [file.read_bytes() for file in files_by_suffix[main_suffix]]
    parser = get_parser(GRAMMARS[main_suffix])  # type: ignore[arg-type]
    start_time = time.process_time()
    for source in sources:
        parser.parse(source)
    return time.process_time() - start_time


def measure_process(
    root: Path, command: Command, env: Mapping[str, str] = ENVIRONMENT, stdin: str = ""
) -> Measurement:
    """Run `command` in `root` and return its measurement, even if it fails. Requires POSIX."""
    wrapper = [sys.executable, "-IS", "-c", MEASUREMENT_SCRIPT, *map(str, command)]
    process = subprocess.run(wrapper, cwd=root, env=env, input=stdin.encode(), capture_output=True)
    stderr = process.stderr.decode(errors="replace")
    if process.returncode:
        raise RuntimeError(f"{command} did not start: {stderr}")
    output, _, usage_line = process.stdout.decode(errors="replace").rstrip().rpartition("\n")
    wall_seconds, cpu_seconds, max_rss, status = map(float, usage_line.split())
    peak_mb = max_rss / (2**20 if sys.platform == "darwin" else 2**10)
    error = f"{stderr}status {os.waitstatus_to_exitcode(int(status))}" if status else ""
    return Measurement(wall_seconds, cpu_seconds, peak_mb, output, error)


def run_process(root: Path, command: Command, env: Mapping[str, str] = ENVIRONMENT) -> Measurement:
    """Run `command` in `root` and return its measurement. Raise `RuntimeError` if it fails."""
    measurement = measure_process(root, command, env)
    if measurement.error:
        raise RuntimeError(f"{command} failed: {measurement.output}{measurement.error}")
    return measurement


def limit_resources(command: Command, cpu_seconds: int, memory_mb: int = 8000) -> Command:
    """Return `command` wrapped in a shell that limits each process's CPU time and data size."""
    script = f'ulimit -t {cpu_seconds} && ulimit -d {memory_mb * 1024} && exec "$@"'
    return ["sh", "-c", script, "sh", *command]


def run_orven(root: Path, *arguments: object) -> Measurement:
    return run_process(root, [ORVEN_EXECUTABLE, *arguments])


def list_files(root: Path) -> list[JsonObject]:
    """Return the file entries of the complete page table."""
    return list(json.loads(run_orven(root, "map", "--budget", 0, "--json").output)["files"])


def list_symbols(root: Path, kinds: Collection[str] = ("function",)) -> list[JsonObject]:
    """Return the symbols of the complete page table whose kind is in `kinds`."""
    symbols = (symbol for file in list_files(root) for symbol in file["symbols"])
    return [symbol for symbol in symbols if symbol["kind"] in kinds]


def propose_invariants(root: Path, symbols: Iterable[JsonObject]) -> None:
    """Propose and verify one invariant on each of `symbols`."""
    claims = (
        {"kind": "invariant", "statement": f"Fact {index}.", "subjects": [symbol["selector"]]}
        for index, symbol in enumerate(symbols)
    )
    claims_file = root.parent / "claims.jsonl"
    claims_file.write_text("\n".join(map(json.dumps, claims)))
    run_orven(root, "theory", "propose", "--from", claims_file, "--verify")


@contextmanager
def start_server(
    root: Path,
    command: Command = (ORVEN_EXECUTABLE.parent / "orven-mcp",),
    env: Mapping[str, str] = ENVIRONMENT,
    log: TextIO = sys.stderr,
) -> Iterator[ToolCaller]:
    """Start an MCP server in `root`, and yield `call_tool(tool, **arguments)` for it.

    Calls go through the SDK's client. Each returns the response text or raises `RuntimeError`.
    """
    # Imported late, to keep the SDK out of benchmarks that measure their own process.
    from anyio.from_thread import start_blocking_portal  # noqa: PLC0415
    from mcp import Client, StdioServerParameters, stdio_client  # noqa: PLC0415

    executable, *arguments = map(str, command)
    server = StdioServerParameters(command=executable, args=arguments, cwd=root, env=dict(env))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(server, log))) as client,
    ):

        def call_tool(tool: str, /, **tool_arguments: Any) -> str:
            result = portal.call(client.call_tool, tool, tool_arguments)
            text = "".join(getattr(block, "text", "") for block in result.content)
            if result.is_error:
                raise RuntimeError(f"{tool} failed: {text}")
            return text

        yield call_tool


def measure_ms(
    action: Callable[[], object], run_count: int = 1, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Return the median milliseconds of `run_count` calls of `action`, by default in wall time."""
    durations = []
    for _ in range(run_count):
        start_time = clock()
        action()
        durations.append(clock() - start_time)
    return 1000 * statistics.median(durations)


def measure_cpu_ms(action: Callable[[], object], run_count: int = 1) -> float:
    """Return the median CPU milliseconds that `action` takes in this process."""
    return measure_ms(action, run_count, time.process_time)


def get_size_mb(directory: Path) -> float:
    return sum(file.stat().st_size for file in directory.rglob("*") if file.is_file()) / 1e6


def print_row(label: str, value: float, unit: str, target: float | None = None) -> None:
    """Print one result, marked MISSED if `value` exceeds `target`."""
    suffix = "" if target is None else f"target {target:g}" + ", MISSED" * (value > target)
    print(f"{label:<52}{value:>10,.2f} {unit:<10}{suffix}", flush=True)
