"""The MCP tool `orven_task`. It never runs a contract's commands."""

from orven_core import OrvenError, Workspace
from orven_gate import briefs, questions, render, tasks


def call_tool(workspace: Workspace, action: str, task: str, text: str) -> str:
    if action == "brief" and task:
        return render.format_brief(briefs.build_brief(workspace, task))
    if action == "brief":
        return render.format_task_list(tasks.list_tasks(workspace))
    if not task:
        raise OrvenError("invalid-argument", "action 'ask' requires `task`", "Pass a task name.")
    return render.format_question(questions.ask_question(workspace, task, text))
