"""The results of the commands. Field names are the keys that `--json` prints."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import attrs

from orven_core import Claim, Symbol
from orven_gate.contracts import Criterion
from orven_gate.records import Answer, Approval, LoadedRecord, Question, Verdict

TaskState = Literal["draft", "ready", "waiting", "rejected", "accepted"]


class ContractDraft(NamedTuple):
    name: str
    path: str
    contract: str


class ApprovalResult(NamedTuple):
    task: str
    approval: str
    protected: list[str]


class QuestionResult(NamedTuple):
    task: str
    id: str
    question: str
    answer: str | None
    """The answer, if the same question was answered earlier."""


@attrs.frozen
class Task:
    name: str
    state: TaskState
    reason: str
    """Why the task is a draft, waiting or rejected."""
    goal: str
    needs: Sequence[str]
    questions: Sequence[Question]
    approval: LoadedRecord[Approval] | None = attrs.field(metadata={"json": "omit"})
    verdict: Verdict | None = attrs.field(metadata={"json": "omit"})
    """The verdict that accepted the task, or else the latest one."""


class TaskList(NamedTuple):
    tasks: list[Task]


class TaskBrief(NamedTuple):
    """The instructions and context that a worker receives."""

    task: str
    id: str | None
    """A hash of the approval and the answers, or None for a draft."""
    goal: str
    scope: Sequence[str]
    protect: Sequence[str]
    revises: Sequence[str]
    setup: str
    criteria: Sequence[Criterion]
    answers: Sequence[Answer]
    questions: Sequence[Question]
    claims: Sequence[Claim]
    symbols: Sequence[Symbol]
    omitted: dict[str, int]
    rejection: Verdict | None


class TaskProgress(NamedTuple):
    """The outcome of `task run` for one task."""

    name: str
    stopped: str
    reason: str
    rounds: int = 0
    branch: str | None = None
    verdict: Verdict | None = None


class RunSummary(NamedTuple):
    stopped: str
    tasks: list[TaskProgress]
