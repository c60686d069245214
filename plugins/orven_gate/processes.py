"""Shell commands and temporary directories that do not outlive Orven."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import NamedTuple

MAX_OUTPUT_BYTES = 1_000_000
MAX_TAIL_LINES = 40
MAX_TAIL_CHARS = 3000
TEMP_PREFIX = "orven-gate-"
REMOVAL_WAIT_SECONDS = 0.5
START_FAILURE_STATUSES = (126, 127, 9009)
"""The exit statuses of a shell that cannot start the command."""
LOCATION_VARIABLES = ("ORVEN_ROOT", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
"""These would direct a command to a checkout other than its working directory."""
SEARCH_PATH_ONLY = {"NODEFAULTCURRENTDIRECTORYINEXEPATH": "1"}
"""Keeps `cmd.exe` from preferring a program in the checkout, such as `python.bat`, to PATH."""


class ProcessResult(NamedTuple):
    status: int | None
    """The exit status, or None after a timeout."""
    output: str

    @property
    def failed_to_start(self) -> bool:
        return self.status in START_FAILURE_STATUSES

    @property
    def tail(self) -> str:
        return "\n".join(self.output.rstrip().splitlines()[-MAX_TAIL_LINES:])[-MAX_TAIL_CHARS:]


def get_inherited_env() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}


def run_shell(
    command: str, directory: Path, env: Mapping[str, str], timeout: float, stdin_text: str = ""
) -> ProcessResult:
    """Run `command` for at most `timeout` seconds, then kill its whole process group."""
    # A pipe would block on a child process that keeps it open or never reads it.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as output:
        stdin.write(stdin_text.encode(errors="replace"))
        stdin.seek(0)
        process = Popen(
            command,
            shell=True,
            cwd=directory,
            env={**env, **SEARCH_PATH_ONLY, "PWD": str(directory)},
            stdin=stdin,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        status = None
        with process, _kill_group_on_exit(process), suppress(TimeoutExpired):
            status = process.wait(timeout)
        output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
        return ProcessResult(status, output.read(MAX_OUTPUT_BYTES).decode(errors="replace"))


@contextmanager
def create_temp_directory() -> Iterator[Path]:
    """Yield a directory that is removed on exit, or when Orven is killed.

    On some disks the removal is slower than the whole gate, so it may finish in the background.
    """
    if sys.platform == "win32":
        with tempfile.TemporaryDirectory(prefix=TEMP_PREFIX, ignore_cleanup_errors=True) as name:
            yield Path(name).resolve()
    else:
        directory = Path(tempfile.mkdtemp(prefix=TEMP_PREFIX)).resolve()
        script = 'exec 3<&0; (read _ <&3; rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }) &'
        with _start_watchdog(script, str(directory)) as watchdog:
            try:
                yield directory
            finally:
                with suppress(TimeoutExpired):
                    watchdog.communicate(timeout=REMOVAL_WAIT_SECONDS)


def _start_watchdog(script: str, argument: str) -> Popen[bytes]:
    """Start `script` in a shell whose stdin is closed when Orven exits, even by SIGKILL."""
    command = ["/bin/sh", "-c", script, argument]
    # In the project, a relative entry of PATH could resolve `rm` to one of its files.
    return Popen(command, cwd="/", stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)


@contextmanager
def _kill_group_on_exit(process: Popen[bytes]) -> Iterator[None]:
    if sys.platform == "win32":
        try:
            yield
        finally:
            if process.poll() is None:
                # Windows looks up a bare name in the current directory first.
                program = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
                command = [str(program), "/T", "/F", "/PID", str(process.pid)]
                subprocess.run(command, capture_output=True)
    else:
        with _start_watchdog('read _; kill -s KILL -- "-$0"', str(process.pid)) as watchdog:
            try:
                yield
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                watchdog.kill()
