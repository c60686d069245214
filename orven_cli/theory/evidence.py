"""`orven theory evidence`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from orven_cli.command import Output, command
from orven_cli.theory.options import Text, Texts, build_output, reject_usage_if
from orven_core.operations.evidence import recording
from orven_core.operations.evidence.listing import list_evidence
from orven_core.operations.evidence.observed_runs import run_and_record
from orven_core.project.project import Project
from orven_core.render import evidence as render


@command
def run_evidence(
    project: Project,
    more_reports: Annotated[list[Path] | None, Argument(hidden=True, metavar="FILE")] = None,
    report: Annotated[
        list[Path] | None, Option(metavar="FILE...", help="Test reports, or glob patterns.")
    ] = None,
    format: Annotated[Text, Option(help="The reports' format, instead of detection.")] = None,
    run: Annotated[Text, Option(metavar="CMD", help="A command that writes the reports.")] = None,
    coverage: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The run's coverage report.")
    ] = None,
    commit: Annotated[Text, Option(metavar="REV", help="The revision that was tested.")] = None,
    environment: Annotated[
        Text, Option(help="The OS and runtime, if the report does not say.")
    ] = None,
    kind: Annotated[Text, Option(help="ci-run, trace, commit, document or benchmark.")] = None,
    source: Annotated[Text, Option(help="Where the evidence comes from.")] = None,
    summary: Annotated[Text, Option(help="What it shows.")] = None,
    test: Annotated[Texts, Option(metavar="ID=pass|fail|skip", help="An outcome.")] = None,
    claim: Annotated[Texts, Option(metavar="ID", help="A claim that cites it.")] = None,
    list_: Annotated[bool, Option("--list", help="List the evidence, newest first.")] = False,
) -> Output:
    """Record a test run or other evidence, and verify the claims that it affects."""
    reports = [*(report or ()), *(more_reports or ())]
    has_options = any(
        (reports, format, run, coverage, commit, environment, kind, source, summary, test, claim)
    )
    _reject_if(list_ and has_options, "--list cannot be combined with other options")
    if list_:
        return Output(list_evidence(project), render.format_evidence_list)
    _reject_if(more_reports and not report, "a report file must follow --report")
    _reject_if((run or format) and not report, "--run and --format need --report")
    _reject_if(coverage and not report, "--coverage needs --report")
    _reject_if(run and commit, "--run tests the working tree, so it excludes --commit")
    _reject_if(test and report, "--test cannot be combined with --report")
    label = recording.EvidenceLabel(kind, source, summary, claim or (), environment)
    directory = _get_base_directory(project.root, () if run else reports)
    reports = [directory / path for path in reports]
    coverage = [directory / path for path in coverage or ()]
    if run:
        result = run_and_record(project, label, reports, format, run, directory, coverage)
    elif reports:
        result = recording.record_reports(project, label, reports, format, commit, coverage)
    else:
        result = recording.record_manual_evidence(project, label, test or (), commit)
    return build_output(result, render.format_recorded_evidence)


def _get_base_directory(root: Path, reports: Sequence[Path]) -> Path:
    """Return the working directory if it is in `root` or has one of `reports`, else `root`."""
    cwd = Path.cwd().resolve()
    return cwd if cwd.is_relative_to(root) or any(map(Path.exists, reports)) else root


def _reject_if(condition: object, message: str) -> None:
    reject_usage_if(condition, message, "theory evidence")
