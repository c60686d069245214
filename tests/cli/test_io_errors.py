"""The CLI prints no traceback when a stream or a directory is unavailable."""

import os
import shlex
import subprocess
import sys

import pytest

COMMAND = f"{shlex.quote(sys.executable)} -P -m orven_cli"
needs_dev_full = pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("script", "exit_code", "message"),
    [
        ("{} show nothing 2>&-", 2, ""),
        ("{} show f <&- >&- 2>&-", 0, ""),
        ("mkdir gone; cd gone; rmdir ../gone; {} status", 2, "working directory"),
        pytest.param("{} show f >/dev/full", 1, "could not be written", marks=needs_dev_full),
    ],
)
def test_unavailable_stream_or_directory_causes_no_traceback(orven, script, exit_code, message):
    orven.write("a.py", "def f(): pass\n")
    command = ["sh", "-c", script.format(COMMAND)]
    result = subprocess.run(command, cwd=orven.root, capture_output=True, text=True)
    assert "Traceback" not in result.stderr
    assert (result.returncode, result.stdout) == (exit_code, "")
    if message:
        assert message in result.stderr
    else:
        assert result.stderr == ""


def test_root_in_home_of_unknown_user_is_rejected(orven):
    assert orven.error("status", "-C", "~no-such-user")["code"] == "not-found"
