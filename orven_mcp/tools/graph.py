"""The tool that queries the reference graph."""

from typing import Annotated, Literal

from orven_core.api.errors import InvalidArgumentError
from orven_core.operations.code.architecture import analyze_architecture
from orven_core.operations.code.entrypoints import find_entrypoints
from orven_core.operations.code.environment import find_environment_variables
from orven_core.operations.code.graph import find_callees, find_callers, trace_flow
from orven_core.operations.code.impact import MAX_DEPENDENTS, analyze_impact
from orven_core.project.project import Project
from orven_core.render import graph as render
from orven_core.render.runtime import format_entrypoints, format_environment
from orven_mcp.pages import PagedText
from orven_mcp.tool import tool

Question = Literal["callers", "callees", "impact", "flow", "entrypoints", "config", "architecture"]
SYMBOL_QUESTIONS = ("callers", "callees", "impact", "flow")


@tool(read_only=True)
def orven_graph(
    project: Project,
    question: Question,
    symbol: Annotated[str, "Selector; a path glob for entrypoints, config"] = "",
    to: Annotated[str, "Where a flow ends"] = "",
) -> PagedText:
    """Before changing code, get callers, impact (with tests, claims), call paths, routes, env vars
    or import cycles. by-name edges are guesses.
    """
    if question in SYMBOL_QUESTIONS and not symbol:
        raise InvalidArgumentError(f"question {question!r} requires `symbol`", "Pass a selector.")
    if question == "flow" and not to:
        raise InvalidArgumentError("question 'flow' requires `to`", "Pass the callee's selector.")
    return PagedText(_run_query(project, question, symbol, to).split("\n"))


def _run_query(project: Project, question: Question, symbol: str, to: str) -> str:
    match question:
        case "callers":
            return render.format_references(find_callers(project, symbol))
        case "callees":
            return render.format_references(find_callees(project, symbol))
        case "impact":
            return render.format_impact(analyze_impact(project, symbol, MAX_DEPENDENTS))
        case "flow":
            return render.format_flow(trace_flow(project, symbol, to))
        case "entrypoints":
            return format_entrypoints(find_entrypoints(project, symbol or None))
        case "config":
            return format_environment(find_environment_variables(project, symbol or None))
        case "architecture":
            return render.format_architecture(analyze_architecture(project))


TOOLS = [orven_graph]
