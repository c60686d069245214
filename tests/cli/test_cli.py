"""Global options, usage errors, completion and terminal output."""

import json
import os
import subprocess
import sys

import pytest

from support.sample_code import write_numbered_modules


def run_in_terminal(project, *arguments, **variables):
    """Run the CLI in a pseudo-terminal with the environment `variables`. Return its output."""
    pty = pytest.importorskip("pty")
    master_fd, slave_fd = pty.openpty()
    command = [sys.executable, "-m", "orven_cli", "-C", project.root, *arguments]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave_fd)
    with subprocess.Popen(command, env=environment, **streams):
        os.close(slave_fd)
        output = b""
        try:
            while chunk := os.read(master_fd, 4096):
                output += chunk
        except OSError:
            pass  # Linux raises EIO at the end of a terminal's output.
    os.close(master_fd)
    return output.decode()


def test_global_options_are_accepted_in_any_position(orven, project_without_git):
    orven("swap", "add", orven.write("run.log", "started\n"))
    for result in (
        project_without_git.run("--json", "swap", "-C", orven.root, "list"),
        project_without_git.run("swap", "list", "--root", orven.root, "--json"),
    ):
        assert len(json.loads(result.out)["entries"]) == 1
    assert project_without_git("swap", "list") == {"entries": []}


def test_root_is_found_from_subdirectory_or_environment(orven, project_without_git):
    orven.write("src/a.py", "def a(): pass\n")
    assert orven.at(orven.root / "src").process("show", "a").out.startswith("src/a.py#a ")
    assert project_without_git.process("show", "a", env={"ORVEN_ROOT": str(orven.root)}).status == 0


@pytest.mark.parametrize(
    ("arguments", "error_code", "cause"),
    [
        (["stauts"], "usage", "stauts"),
        (["show"], "usage", "selectors"),
        (["map", "--budget", "-1"], "usage", "--budget"),
        (["status", "-C", "absent"], "not-found", "absent"),
    ],
)
def test_invalid_command_line_reports_error_with_hint(orven, arguments, error_code, cause):
    error = orven.error(*arguments)
    assert error["code"] == error_code
    assert cause in error["message"]
    assert error["hint"] != ""
    result = orven.run(*arguments)
    assert (result.status, result.out) == (2, "")
    assert f"\nhint: {error['hint']}" in result.err


def test_bash_completion_completes_command_name(orven):
    variables = {"_ORVEN_COMPLETE": "complete_bash", "COMP_WORDS": "orven sw", "COMP_CWORD": "1"}
    assert orven.process(env=variables).out.split() == ["swap"]


def test_styled_output_appears_only_in_terminal(orven):
    write_numbered_modules(orven)
    styled_output = run_in_terminal(orven, "status", ORVEN_FLAVOR_SEED="1")
    assert "Indexing" in styled_output
    assert "\x1b[" in styled_output
    plain_output = run_in_terminal(
        orven, "status", NO_COLOR="1", ORVEN_ASCII="1", ORVEN_NO_FLAVOR="1"
    )
    assert plain_output.isascii()
    assert "\x1b" not in plain_output
    assert plain_output.rstrip().endswith("-+")
    assert "\x1b" not in orven.process("status").out
