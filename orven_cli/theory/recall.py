"""`orven theory recall` and `explain`."""

from typing import Annotated

from typer import Argument, Option

from orven_cli.command import Output, command
from orven_cli.theory.options import Text, Texts, build_output
from orven_core.operations.theory.explain import explain_symbol
from orven_core.operations.theory.recall import DEFAULT_BUDGET, recall_claims
from orven_core.project.project import Project
from orven_core.render import theory as render


@command
def run_recall(
    project: Project,
    query: Annotated[Texts, Argument(help="Words, a symbol's name or a claim's id.")] = None,
    scope: Annotated[
        Text, Option(metavar="GLOB", help="A directory, file, symbol or glob.")
    ] = None,
    kind: Annotated[Text, Option(help="Only claims of this kind.")] = None,
    status: Annotated[Text, Option(help="proposed, active, stale, refuted or all.")] = None,
    budget: Annotated[int, Option(help="Estimated tokens; 0 is no limit.")] = DEFAULT_BUDGET,
) -> Output:
    """Print a ranked briefing of the active and stale claims."""
    result = recall_claims(project, " ".join(query or ()), scope, kind, status, budget)
    return build_output(result, render.format_briefing)


@command
def run_explain(project: Project, selector: str) -> Output:
    """Show why a symbol exists: its claims, earlier names, documentation and commits."""
    return build_output(explain_symbol(project, selector), render.format_explanation)
