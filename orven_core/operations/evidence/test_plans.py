"""The command lines that run the tests of claims and record their results."""

import os
import posixpath
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from pathlib import Path

from orven_core.api.claims import RecordedEvidence
from orven_core.api.errors import OrvenError
from orven_core.api.runners import Invocation, Selection, TestCommand, TestPlan, TestRunner
from orven_core.code.codebase import Codebase
from orven_core.operations.evidence.observed_runs import run_and_record
from orven_core.operations.evidence.recording import EvidenceLabel
from orven_core.project.project import Project
from orven_core.theory.evidence.declared_tests import DeclaredTests
from orven_core.theory.evidence.reports import OUTCOMES
from orven_core.theory.evidence.stale_tests import list_stale_tests
from orven_core.theory.evidence.test_locator import TestLocator

_REPORT_PLACEHOLDER = "{report}"
_IS_WINDOWS = os.name == "nt"


def plan_stale_tests(project: Project, directory: Path) -> TestPlan:
    """Return the tests that claims wait for, with command lines for a shell in `directory`."""
    if not project.paths.has_store():
        return TestPlan([], [])
    theory = project.theory.open_theory()
    return plan_tests(project, theory.codebase, list_stale_tests(theory), directory)


def run_stale_tests(project: Project) -> tuple[RecordedEvidence, bool]:
    """Run and record the tests that claims wait for. Also return whether any claim still waits."""
    plan = project.request.effects.run_once(lambda: plan_stale_tests(project, project.root))
    results, warnings = [], list(plan.warnings)
    for command, reports, _ in plan.runner_commands:
        paths = [project.root / report for report in reports]
        try:
            results.append(
                run_and_record(project, EvidenceLabel(), paths, None, command, project.root)
            )
        except OrvenError as error:
            if error.code != "bad-report":
                raise
            warnings.append(f"{command} recorded nothing. {error.message}")
    evidence = RecordedEvidence(
        next((result.id for result in results if result.id), None),
        {outcome: sum(result.tests[outcome] for result in results) for outcome in OUTCOMES},
        [transition for result in results for transition in result.transitions],
        [*dict.fromkeys(chain(warnings, *(result.warnings for result in results)))],
    )
    return evidence, bool(plan.test_names and list_stale_tests(project.theory.open_theory()))


def plan_tests(
    project: Project, codebase: Codebase, names: Collection[str], directory: Path | None = None
) -> TestPlan:
    """Return the plan for the tests `names`, for a shell in `directory`, by default the root."""
    declared_tests = DeclaredTests(TestLocator(codebase))
    selections: dict[TestRunner, dict[str, list[Selection]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for name in sorted(names):
        name_selections = declared_tests.select_tests(name) or [
            Selection([test], len(test.parts)) for test in declared_tests.find_enclosing_tests(name)
        ]
        for selection in name_selections:
            if runner := declared_tests.find_runner(selection.path):
                selections[runner][name].append(selection)
    commands = [_build_command(project, codebase, *item) for item in selections.items()]
    commands = [command for command in commands if command.reports]
    omitted_names = set(names).difference(*(command.test_names for command in commands))
    warnings = [f"No known runner has a command for {name!r}." for name in sorted(omitted_names)]
    lines = [_build_recording_line(project.root, directory, command) for command in commands]
    return TestPlan(sorted(names), lines, commands, warnings)


def _build_command(
    project: Project, codebase: Codebase, runner: TestRunner, selections: dict[str, list[Selection]]
) -> TestCommand:
    """Return the command of `runner` for `selections`, which are keyed by test name."""
    outermost = _remove_nested(selection for group in selections.values() for selection in group)
    with project.plugins.guard_descriptor("runner", runner.name):
        invocations = list(runner.list_invocations(outermost, codebase.snapshot.read))
    report_directory = (project.paths.local_directory / "reports").relative_to(project.root)
    lines, reports = [], []
    for number, invocation in enumerate(invocations, 1):
        report = f"{report_directory.as_posix()}/{runner.name}-{number}"
        lines.append(_format_invocation(invocation, report))
        pattern = invocation.report or _REPORT_PLACEHOLDER
        base = "" if _REPORT_PLACEHOLDER in pattern else invocation.directory
        reports.append(posixpath.join(base, pattern.replace(_REPORT_PLACEHOLDER, report)))
    return TestCommand((" & " if _IS_WINDOWS else "; ").join(lines), reports, list(selections))


def _remove_nested(selections: Iterable[Selection]) -> list[Selection]:
    """Return `selections` in order, without duplicates and without those that another contains."""
    by_key = {(selection.path, *selection.parts): selection for selection in selections}
    return [
        by_key[key]
        for key in sorted(by_key)
        if not any(key[:length] in by_key for length in range(1, len(key)))
    ]


def _format_invocation(invocation: Invocation, report: str) -> str:
    """Return `invocation` as a shell command for the root, which writes the file `report`."""
    directory = invocation.directory
    report = "../" * len(Path(directory).parts) + report
    arguments = [text.replace(_REPORT_PLACEHOLDER, report) for text in invocation.arguments]
    line = _join_arguments(arguments)
    if not invocation.report and arguments == list(invocation.arguments):
        line += f" > {_join_arguments([report])}"
    if not directory:
        return line
    if _IS_WINDOWS:
        return f"(pushd {_join_arguments([directory])} && {line} & popd)"
    return f"(cd {_join_arguments([f'./{directory}'])} && {line})"


def _build_recording_line(root: Path, directory: Path | None, command: TestCommand) -> str:
    options = [text for report in command.reports for text in ("--report", report)]
    line = _join_arguments(["orven", "theory", "evidence", *options, "--run", command.command])
    return line if directory in (None, root) else f"cd {_join_arguments([str(root)])} && {line}"


def _join_arguments(arguments: Sequence[str]) -> str:
    """Quote `arguments` for this platform's shell."""
    if not _IS_WINDOWS:
        return shlex.join(arguments)
    # `list2cmdline` quotes for the C runtime only. A caret makes cmd.exe pass a character on.
    text = subprocess.list2cmdline(arguments)
    return "".join(f"^{char}" if char in '()%!^"<>&|' else char for char in text)
