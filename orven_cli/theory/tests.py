"""`orven theory tests`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from orven_cli.command import Output, command
from orven_cli.theory.options import build_output
from orven_core.operations.evidence.test_plans import plan_stale_tests, run_stale_tests
from orven_core.project.project import Project
from orven_core.render.evidence import format_recorded_evidence, format_test_plan


@command
def run_tests(
    project: Project,
    run: Annotated[
        bool, Option("--run", help="Run and record them. Exit 1 if a claim still waits.")
    ] = False,
) -> Output:
    """List the tests whose pass would restore or admit a claim, and the commands that run them."""
    if run:
        evidence, is_waiting = run_stale_tests(project)
        return build_output(evidence, format_recorded_evidence, failed=is_waiting)
    return build_output(plan_stale_tests(project, Path.cwd().resolve()), format_test_plan)
