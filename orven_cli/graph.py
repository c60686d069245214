"""The `orven graph` commands. Each imports only the operation that it runs."""

from typing import Annotated

from typer import Argument, Option

from orven_cli.command import Invocation, Output, command, create_group
from orven_core.operations.code.graph import find_callees, find_callers, trace_flow
from orven_core.project.project import Project
from orven_core.render import graph as render

LIMIT_HELP = "Maximum results; 0 for all."
QUESTIONS = ("callers", "callees", "impact", "flow", "entrypoints", "config", "architecture")

SelectorArgument = Annotated[str, Argument(help="A symbol or a file.")]
ScopeOption = Annotated[str | None, Option(metavar="GLOB", help="Only in these files.")]
Limit = Annotated[int, Option(min=0, help=LIMIT_HELP)]
EdgeLimit = Annotated[
    int | None, Option(min=0, help=f"{LIMIT_HELP} Default: 100, or 5000 as JSON.")
]

app = create_group(
    "Query the code graph: references, call paths, entry points and structure.",
    {name: f"{__name__}:run_{name}" for name in QUESTIONS},
)


@command
def run_callers(
    project: Project, invocation: Invocation, selector: SelectorArgument, limit: EdgeLimit = None
) -> Output:
    """List what calls, extends or uses a symbol."""
    result = find_callers(project, selector, _get_limit(limit, invocation))
    return Output(result, render.format_references)


@command
def run_callees(
    project: Project, invocation: Invocation, selector: SelectorArgument, limit: EdgeLimit = None
) -> Output:
    """List what a symbol calls, extends or uses."""
    result = find_callees(project, selector, _get_limit(limit, invocation))
    return Output(result, render.format_references)


@command
def run_impact(
    project: Project, invocation: Invocation, selector: SelectorArgument, limit: EdgeLimit = None
) -> Output:
    """List a symbol's transitive dependents, with the tests and claims that a change may affect."""
    from orven_core.operations.code.impact import analyze_impact  # noqa: PLC0415

    result = analyze_impact(project, selector, _get_limit(limit, invocation))
    return Output(result, render.format_impact)


@command
def run_flow(
    project: Project,
    start: Annotated[str, Argument(metavar="FROM")],
    end: Annotated[str, Argument(metavar="TO")],
    limit: Limit = 10,
) -> Output:
    """Show the shortest call paths from one symbol to another."""
    return Output(trace_flow(project, start, end, limit), render.format_flow)


@command
def run_entrypoints(project: Project, scope: ScopeOption = None, limit: Limit = 300) -> Output:
    """List routes, scripts, main functions and handlers."""
    from orven_core.operations.code.entrypoints import find_entrypoints  # noqa: PLC0415
    from orven_core.render.runtime import format_entrypoints  # noqa: PLC0415

    return Output(find_entrypoints(project, scope, limit), format_entrypoints)


@command
def run_config(project: Project, scope: ScopeOption = None, limit: Limit = 300) -> Output:
    """List environment variables, with what reads and what sets each."""
    from orven_core.operations.code.environment import find_environment_variables  # noqa: PLC0415
    from orven_core.render.runtime import format_environment  # noqa: PLC0415

    return Output(find_environment_variables(project, scope, limit), format_environment)


@command
def run_architecture(project: Project, limit: Limit = 20) -> Output:
    """Show import cycles, the most connected modules and broken no-import claims."""
    from orven_core.operations.code.architecture import analyze_architecture  # noqa: PLC0415

    return Output(analyze_architecture(project, limit), render.format_architecture)


def _get_limit(limit: int | None, invocation: Invocation) -> int:
    """Return `limit`, or the default, which is larger for JSON because a program reads it."""
    default_limit = 5000 if invocation.json else 100
    return default_limit if limit is None else limit
