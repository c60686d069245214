"""`orven theory anchor` and `diff`."""

from functools import partial
from typing import Annotated, Literal

from typer import Argument, Option

from orven_cli.command import Output, command
from orven_cli.theory.options import Text, build_output
from orven_core.api.errors import OrvenError
from orven_core.operations.review.diff import diff_theory, evaluate_change
from orven_core.operations.review.staged_diff import evaluate_staged_change
from orven_core.operations.theory.anchors import create_anchor
from orven_core.project.project import Project
from orven_core.render import change as render
from orven_core.render.theory import format_anchor
from orven_core.theory.change_problems import FailureLevel


@command
def run_anchor(project: Project) -> Output:
    """Snapshot every claim's status, to compare with later."""
    return build_output(create_anchor(project), format_anchor)


@command
def run_diff(
    project: Project,
    since: Annotated[Text, Argument(metavar="[FROM]", help="By default, the last anchor.")] = None,
    until: Annotated[Text, Argument(metavar="[TO]", help="By default, the working tree.")] = None,
    format: Annotated[
        Literal["text", "markdown", "github"],
        Option(help="markdown is a pull request comment; github is line annotations."),
    ] = "text",
    fail_on: Annotated[
        FailureLevel | None,
        Option(
            help="Exit with 1 on a newly stale, failing or deleted claim. "
            "regression allows untested."
        ),
    ] = None,
    staged: Annotated[
        bool, Option("--staged", help="Compare FROM, by default HEAD, with git's index.")
    ] = False,
) -> Output:
    """Show the changes of status between anchors, git revisions and the working tree.

    With --fail-on, --staged or a pull request format, it starts at the merge base of FROM and TO.
    """
    if staged and until:
        raise OrvenError("usage", f"--staged takes no TO, got {until!r}", "Omit one of them.")
    if format == "text" and not fail_on and not staged:
        return Output(diff_theory(project, since, until), render.format_diff)
    level = fail_on or "regression"
    if staged:
        report = evaluate_staged_change(project, since or "HEAD", level)
    else:
        report = evaluate_change(project, since, until, level)
    formatters = {"text": render.format_change, "markdown": render.format_change_markdown}
    annotate = partial(render.format_workflow_commands, level="error" if fail_on else "warning")
    return Output(report, formatters.get(format, annotate), bool(fail_on and report.problems))
