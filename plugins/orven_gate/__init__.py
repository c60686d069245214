"""The `orven task` commands: contracts, and a gate that checks work. See docs/tasks.md."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pkgutil import resolve_name
from typing import Annotated, Any, Literal

from orven_core import Command, Workspace, hookimpl
from orven_gate import render

GROUP_HELP = "Approve a task's checks first, then verify the work against them."
TaskName = Annotated[str, "The task's name. Its contract is .orven/tasks/NAME.toml."]


@dataclass
class NewArgs:
    """Draft a contract from a goal."""

    name: TaskName
    goal: Annotated[str, "What must be true when the work is done."]


@dataclass
class ListArgs:
    """List the tasks in dependency order."""


@dataclass
class BriefArgs:
    """Print a task's goal, scope, criteria and context for a worker."""

    name: TaskName


@dataclass
class ApproveArgs:
    """Show a contract, check that its criteria fail in a clean checkout, and approve it."""

    name: TaskName
    _: KW_ONLY
    yes: Annotated[bool, "Skip the confirmation prompt."] = False


@dataclass
class StartArgs:
    """Create a git worktree and a branch for a task."""

    name: TaskName


@dataclass
class AskArgs:
    """Queue a question for a person. The task waits for the answer."""

    name: TaskName
    question: str


@dataclass
class AnswerArgs:
    """Answer an open question, and record the answer as a decision."""

    question: Annotated[str, "The question's id, or the name of a task with one open question."]
    answer: str


@dataclass
class GateArgs:
    """Check a commit against the approved contract. Exits 1 if it is rejected."""

    name: TaskName
    _: KW_ONLY
    rev: Annotated[str, "The revision to check."] = "HEAD"
    base: Annotated[
        str | None,
        "The revision to compare with, which has the approval. Default: the default branch.",
    ] = None
    result: Annotated[str | None, "A JSON file with the worker's report of the work."] = None


@dataclass
class RunArgs:
    """Run a worker on each ready task, gate its work, and retry. Exits 1 if a task is not done."""

    names: Annotated[list[str] | None, "Run only these tasks, even if they need a person."] = None
    _: KW_ONLY
    worker: Annotated[str, "A shell command that reads a brief from stdin and commits its work."]
    rounds: Annotated[int, "The maximum number of attempts per task."] = 3
    worker_timeout: Annotated[int, "The timeout for one attempt, in seconds."] = 1800
    timeout: Annotated[int, "The timeout for all attempts together, in seconds."] = 14400
    base: Annotated[
        str | None, "The revision that has the approvals. Default: the default branch."
    ] = None


@dataclass
class ToolArgs:
    """Work under a contract. brief: its goal, scope, criteria and answers (without task: the list).
    ask: queue a real decision for a person instead of guessing."""

    action: Literal["brief", "ask"]
    task: str = ""
    text: Annotated[str, "The question"] = ""


def _make_command(name: str, schema: type, target: str, formatter: Callable[..., str]) -> Command:
    """Return a command that imports `target`, a `module:function`, only when it is run."""

    def run_command(workspace: Workspace, args: Any) -> Any:
        return resolve_name(f"{__name__}.{target}")(workspace, **vars(args))

    return Command(name, schema, run_command, formatter, group_help=GROUP_HELP)


@hookimpl
def orven_commands() -> list[Command]:
    gate = _make_command("task gate", GateArgs, "gate:run_gate", render.format_verdict)
    run = _make_command("task run", RunArgs, "task_runner:run_tasks", render.format_run_summary)
    return [
        _make_command("task new", NewArgs, "drafts:create_draft", render.format_draft),
        _make_command("task list", ListArgs, "tasks:list_tasks", render.format_task_list),
        _make_command("task brief", BriefArgs, "briefs:build_brief", render.format_brief),
        _make_command("task approve", ApproveArgs, "approval:approve_task", render.format_approval),
        _make_command("task start", StartArgs, "worktrees:start_task", render.format_lane),
        _make_command("task ask", AskArgs, "questions:ask_question", render.format_question),
        _make_command("task answer", AnswerArgs, "questions:answer_question", render.format_answer),
        gate._replace(failed=lambda verdict: bool(verdict.findings)),
        run._replace(failed=lambda summary: summary.stopped != "done"),
        _make_command("task", ToolArgs, "mcp_tool:call_tool", str)._replace(cli=False, tool=True),
    ]
