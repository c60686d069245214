import os
import select
import shutil
import subprocess
import sys

import pytest

from orven_testing import Scratch
from support.gate import PYTHON, requires_posix
from support.paths import CHECKOUT_ROOT

WORKER_PRELUDE = """
import os, pathlib, subprocess, sys
brief, task = sys.stdin.read(), os.environ["ORVEN_TASK"]
source = pathlib.Path("src/pay/refund.py")
with open({log_path!r}, "a") as log:
    log.write(task + "\\n")

def edit(old, new):
    source.write_text(source.read_text().replace(old, new))
    subprocess.run(["git", "commit", "-qam", "work"])

def fix():
    edit("    refunds.append(", "    if key not in dict(refunds): refunds.append(")

"""


class ScriptedWorker:
    """A worker that runs a Python script, and logs the task of each call."""

    def __init__(self, directory):
        self._script_path, self._log_path = directory / "worker.py", directory / "log"

    def write_script(self, script):
        """Make the worker run `script`, and return its shell command."""
        self._script_path.write_text(WORKER_PRELUDE.format(log_path=str(self._log_path)) + script)
        return f'{PYTHON} -S "{self._script_path}"'

    def read_calls(self):
        return self._log_path.read_text().split()


@pytest.fixture
def worker(tmp_path):
    return ScriptedWorker(tmp_path)


def run_tasks(project, command, *options, status=0):
    return project("task", "run", "--worker", command, *options, status=status)


def get_git_state(project):
    return project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")


def test_run_retries_tasks_in_dependency_order(gate_project, worker):
    gate_project.approve_task()
    gate_project.approve_dependent_task()
    assert gate_project.get_task_states() == {"once": "ready", "also": "waiting"}
    gate_project.assert_rejected({"criterion-failed", "open-question"}, "wait", name="also")
    gate_project.git("clean", "-fdq")
    gate_project.write("notes.txt", "mine")
    initial_state = get_git_state(gate_project)
    command = worker.write_script(
        'if task == "also": edit("(key, cents)", "(key, max(0, cents))")\n'
        'elif "AssertionError" in brief: fix()\n'
    )
    tasks = run_tasks(gate_project, command)["tasks"]
    assert [(task["name"], task["rounds"]) for task in tasks] == [("once", 2), ("also", 1)]
    assert get_git_state(gate_project) == initial_state
    assert run_tasks(gate_project, command)["stopped"] == "done"
    assert worker.read_calls() == ["once", "once", "also"]
    gate_project.git("merge", "-q", "orven/also")
    assert list(gate_project.get_claim_statuses().values()) == ["active", "active"]


@pytest.mark.parametrize(
    ("script", "options", "stopped"),
    [
        ("", ("--rounds", 1), "rounds"),
        ("import time; time.sleep(60)", ("--timeout", 2), "time"),
        ("sys.exit(127)", (), "worker-failed"),
    ],
)
def test_run_reports_stop_reason(gate_project, worker, script, options, stopped):
    gate_project.approve_task()
    summary = run_tasks(gate_project, worker.write_script(script), *options, status=1)
    assert summary["stopped"] == stopped
    assert worker.read_calls() == ["once"]


@pytest.mark.parametrize("option", ["--rounds", "--worker-timeout", "--timeout"])
def test_run_rejects_limit_below_one(orven, option):
    error = orven.error("task", "run", "--worker", "true", option, 0)
    assert error["code"] == "invalid-argument"
    assert error["message"] == f"{option} must be at least 1, got 0"


def test_run_rejects_blank_worker(orven):
    error = orven.error("task", "run", "--worker", " ")
    assert error["code"] == "invalid-argument"
    assert error["message"] == "--worker must be a command, got ' '"


def test_new_run_retries_failure_but_not_tampering(gate_project, worker):
    gate_project.approve_task()
    assert run_tasks(gate_project, worker.write_script(""), status=1)["stopped"] == "escalate"
    assert worker.read_calls() == ["once", "once"]
    run_tasks(gate_project, worker.write_script("open('tests/check.py', 'w'); fix()"), status=1)
    command = worker.write_script("subprocess.run('git checkout main tests'.split()); edit('', '')")
    assert run_tasks(gate_project, command, status=1)["tasks"][0]["rounds"] == 0
    assert run_tasks(gate_project, command, "once")["stopped"] == "done"


def test_run_commits_only_files_of_verdict(gate_project, worker):
    claim_id = gate_project.propose_invariant("src/pay/refund.py#fee")
    gate_project.approve_task()
    # The worker's own gate leaves uncommitted copies of records that the verdict needs.
    script = f"""fix()
for arguments in ("task gate once", "theory render"):
    subprocess.run([sys.executable, "-m", "orven_cli", *arguments.split()], check=True)
next(pathlib.Path(".orven/theory/records").glob("*/{claim_id}.json")).unlink()
pathlib.Path(".orven/theory/notes.txt").write_text("unchecked")
"""
    (task,) = run_tasks(gate_project, worker.write_script(script))["tasks"]
    changes = gate_project.git("show", "--name-status", "--format=", "orven/once").splitlines()
    assert all(line.startswith("A") and line.endswith(".json") for line in changes)
    gate_project.git("merge", "-q", "orven/once")
    claim_ids = [claim_id, *task["verdict"]["claims"]]
    assert gate_project.get_claim_statuses() == dict.fromkeys(claim_ids, "active")
    assert gate_project("theory", "check")["problems"] == []


def test_run_gates_worker_that_deletes_ignored_files(gate_project, worker):
    gate_project.approve_task()
    command = worker.write_script("subprocess.run('git clean -xfdq'.split()); fix()")
    assert run_tasks(gate_project, command)["stopped"] == "done"


def test_run_commits_nothing_on_other_branch(gate_project, worker):
    gate_project.approve_task()
    command = worker.write_script("fix(); subprocess.run('git switch -qc other'.split())")
    assert run_tasks(gate_project, command, status=1)["stopped"] == "wait"
    assert gate_project.git("log", "-1", "--format=%s", "other").strip() == "work"


def test_example_task_is_accepted_in_second_round(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    example = Scratch(shutil.copytree(CHECKOUT_ROOT / "examples/tasks", tmp_path / "example"))
    example.git("init", "-q")
    example.commit()
    example("task", "approve", "floor", "--yes")
    example.commit()
    (task,) = run_tasks(example, "python worker.py")["tasks"]
    assert (task["stopped"], task["rounds"], len(task["verdict"]["claims"])) == ("done", 2, 2)


def test_run_continues_after_answer(gate_project, worker):
    gate_project.approve_task()
    ask_call = 'subprocess.run([sys.executable, "-m", "orven_cli", "task", "ask", task, "Raise?"])'
    command = worker.write_script(f'fix() if "Never." in brief else {ask_call}')
    for _ in range(2):
        assert run_tasks(gate_project, command, status=1)["stopped"] == "wait"
    gate_project("task", "answer", "once", "Never.")
    assert run_tasks(gate_project, command)["stopped"] == "done"
    assert worker.read_calls() == ["once", "once"]


@requires_posix
def test_killed_run_resumes_without_orphaned_worker(gate_project, worker, tmp_path):
    gate_project.approve_task()
    os.mkfifo(fifo := tmp_path / "fifo")
    script = f"fix()\nfifo = open({str(fifo)!r}, 'w')\nimport time; time.sleep(60)"
    command = worker.write_script(script)
    arguments = [sys.executable, "-m", "orven_cli", "task", "run", "--worker", command]
    with subprocess.Popen(arguments, cwd=gate_project.root) as process, fifo.open() as reader:
        assert gate_project.error("task", "run", "--worker", command)["code"] == "busy"
        process.kill()
        # The FIFO becomes readable, at end of file, when the worker exits.
        assert select.select([reader], [], [], 20)[0] == [reader], "the worker is still running"
    assert run_tasks(gate_project, command)["stopped"] == "done"
    assert worker.read_calls() == ["once"]
