"""`orven task run`: runs a worker and the gate on each ready task.

All state between rounds is in the local records and the lanes, so a run can stop at any moment.
"""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import attrs
from filelock import FileLock, Timeout

from orven_core import OrvenError, Workspace
from orven_gate import briefs, gate, render, worktrees
from orven_gate.lane_verdicts import commit_verdict
from orven_gate.local_records import LocalRecords, open_local_records
from orven_gate.processes import ProcessResult, get_inherited_env, run_shell
from orven_gate.records import Lane, Question, Verdict, load_records
from orven_gate.repository import TaskRepository
from orven_gate.results import RunSummary, TaskProgress
from orven_gate.tasks import find_unmet_needs, load_tasks, read_contract

STOP_PRIORITY = ("worker-failed", "time", "escalate", "replan", "rounds", "wait", "draft", "done")
"""A run's `stopped` is the first of these that applies to any task."""


def run_tasks(
    workspace: Workspace,
    names: list[str] | None,
    worker: str,
    rounds: int,
    worker_timeout: int,
    timeout: int,
    base: str | None,
) -> RunSummary:
    """Run the shell command `worker` on the tasks `names`, or on all, in dependency order."""
    hint = "See `orven task run --help`."
    if not worker.strip():
        raise OrvenError("invalid-argument", f"--worker must be a command, got {worker!r}", hint)
    limits = {"--rounds": rounds, "--worker-timeout": worker_timeout, "--timeout": timeout}
    for option, value in limits.items():
        if value < 1:
            raise OrvenError("invalid-argument", f"{option} must be at least 1, got {value}", hint)
    workspace.repository.require_commit(base or "HEAD")  # Raises before any lane is created.
    for name in names or ():
        read_contract(workspace, name)  # Raises for an unknown task.
    with open_local_records(workspace) as records:
        deadline = time.time() + timeout
        runner = TaskRunner(workspace, records, worker, rounds, worker_timeout, deadline, base)
        try:
            with FileLock(records.main_workspace.local_folder("tasks") / "run.lock", timeout=0):
                tasks = load_tasks(workspace, records)
                queue = [name for name in tasks if not names or name in names]
                progress = [runner.run_task(name, force=bool(names)) for name in queue]
        except Timeout:
            message = "another `orven task run` is running in this repository"
            raise OrvenError("busy", message, "Wait for it, or stop it.") from None
    # A draft makes the run fail only if it is in `names`.
    reasons = [task.stopped for task in progress if names or task.stopped != "draft"]
    return RunSummary(min(reasons, key=STOP_PRIORITY.index, default="done"), progress)


@attrs.frozen
class TaskRunner:
    workspace: Workspace
    records: LocalRecords
    worker: str
    max_rounds: int
    worker_timeout: float
    deadline: float
    base: str | None
    """The revision whose approvals are trusted; None for the default branch."""

    def run_task(self, name: str, *, force: bool) -> TaskProgress:
        """Run the task `name`. With `force`, do so even if its last verdict requires a person."""
        tasks = load_tasks(self.workspace, self.records)
        task = tasks[name]
        is_blocked = task.questions or find_unmet_needs(task.needs, tasks)
        stopped = {"draft": "draft", "accepted": "done"}.get(task.state)
        if stopped or is_blocked:
            return TaskProgress(name, stopped or "wait", task.reason, verdict=task.verdict)
        try:
            lane = worktrees.ensure_lane(self.workspace, self.records, tasks, name)
            worktrees.require_trusted_lane(self.workspace, lane, self.base)
        except OrvenError as error:
            return TaskProgress(name, "wait", f"{error.message}. {error.hint}")
        try:
            return self._run_rounds(lane, task.verdict, force)
        except OrvenError as error:
            if error.code != "lane-failed":
                raise
            return TaskProgress(name, "wait", f"{error.message}. {error.hint}", branch=lane.branch)

    @contextmanager
    def _open_lane(self, lane: Lane) -> Iterator[Workspace]:
        """Open `lane` for one step. A worker may delete its ignored files, or all of it."""
        worktrees.restore_lane(TaskRepository(self.workspace), lane)
        with closing(self.workspace.open(Path(lane.path))) as lane_workspace:
            yield lane_workspace

    def _run_rounds(self, lane: Lane, verdict: Verdict | None, force: bool) -> TaskProgress:
        """Alternate the worker and the gate while the verdict is `retry`, within the limits."""
        round_count = 0

        def make_progress(stopped: str, reason: str) -> TaskProgress:
            return TaskProgress(lane.task, stopped, reason, round_count, lane.branch, verdict)

        # First check any commits that an interrupted run or a person left in the lane.
        checked_commit = verdict.commit if verdict else lane.base
        if TaskRepository(self.workspace).find_branch_tip(lane.branch) != checked_commit:
            verdict = self._run_gate(lane)
        elif verdict and (force or _is_retryable(verdict)):
            verdict = attrs.evolve(verdict, next="retry")
        while verdict is None or verdict.next == "retry":
            if round_count == self.max_rounds:
                return make_progress("rounds", f"it is still rejected after round {round_count}")
            if time.time() >= self.deadline:
                return make_progress("time", "--timeout has expired")
            round_count += 1
            self.workspace.tell(f"{lane.task}: round {round_count} in {lane.path}")
            if (process := self._run_worker(lane)).failed_to_start:
                return make_progress("worker-failed", f"the worker did not start: {process.tail}")
            verdict = self._run_gate(lane, verdict)
        if verdict.next is None:
            return make_progress("done", "")
        details = (finding.detail for finding in verdict.findings if finding.next == verdict.next)
        repeat_detail = f"it failed in the same way again: {verdict.findings[0].detail}"
        return make_progress(verdict.next, next(details, repeat_detail))

    def _run_worker(self, lane: Lane) -> ProcessResult:
        """Run the worker once in `lane`, with the brief of its task."""
        name, principal = lane.task, self.workspace.principal
        with self._open_lane(lane) as lane_workspace:
            directory = lane_workspace.local_folder("tasks")
            brief = render.format_brief(briefs.build_brief(lane_workspace, name))
        brief_file = directory / "brief.md"
        brief_file.write_bytes(brief.encode(errors="replace"))
        (directory / "result.json").unlink(missing_ok=True)
        env = get_inherited_env() | {
            "ORVEN_AGENT_ID": principal if principal.startswith("agent:") else "agent:worker",
            "ORVEN_TASK": name,
            "ORVEN_BRIEF": str(brief_file),
            "ORVEN_RESULT": str(directory / "result.json"),
        }
        timeout = min(self.worker_timeout, self.deadline - time.time())
        process = run_shell(self.worker, Path(lane.path), env, timeout, brief)
        brief_file.unlink(missing_ok=True)  # It quotes claims, which may be forgotten later.
        with self._open_lane(lane) as lane_workspace:
            log_file = lane_workspace.local_folder("tasks") / "worker.log"
            log_file.write_bytes(process.output.encode())
        if process.status != 0:
            outcome = f"exited with status {process.status}" if process.status else "timed out"
            self.workspace.tell(f"{name}: the worker {outcome}\n{process.tail}".rstrip())
        return process

    def _run_gate(self, lane: Lane, previous: Verdict | None = None) -> Verdict:
        """Evaluate the tip of `lane` and record the verdict. Commit it there if it accepts."""
        name = lane.task
        with self._open_lane(lane) as lane_workspace:
            questions = {loaded.value for loaded in load_records(lane_workspace, Question, name)}
            report_file = lane_workspace.local_folder("tasks") / "result.json"
        for question in questions.difference(self.records.load(Question, name)):
            self.records.add(question)
        report = report_file.read_bytes() if report_file.is_file() else None
        commit = self.workspace.repository.require_commit(f"refs/heads/{lane.branch}")
        evaluation = gate.evaluate_commit(self.workspace, self.records, name, commit, lane, report)
        verdict = evaluation.verdict
        if not verdict.findings:
            verdict = commit_verdict(self.workspace, lane, evaluation)
        elif verdict.next == "retry" and previous and previous.failure == verdict.failure:
            verdict = attrs.evolve(verdict, next="escalate")
        self.records.add(verdict)
        report_file.unlink(missing_ok=True)
        self.workspace.tell(render.format_verdict(verdict))
        return verdict


def _is_retryable(verdict: Verdict) -> bool:
    """Return whether the work only failed, however often, or waited for an answer."""
    steps = {finding.next for finding in verdict.findings}
    was_blocked = any(finding.code == "open-question" for finding in verdict.findings)
    return "escalate" not in steps and (was_blocked or ("retry" in steps and "replan" not in steps))
