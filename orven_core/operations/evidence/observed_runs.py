"""Recording a test run that Orven starts or observes, and so knows the code of."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from orven_core.api.claims import RecordedEvidence
from orven_core.api.errors import OrvenError
from orven_core.api.symbols import Symbol
from orven_core.api.traces import Instrumentation
from orven_core.code.codebase import Codebase
from orven_core.code.symbol_lookup import list_subject_symbols
from orven_core.common.filesystem import get_file_state
from orven_core.operations.evidence.recording import (
    EvidenceLabel,
    expand_pattern,
    read_run,
    record_run,
    set_default_source,
)
from orven_core.project.project import Project
from orven_core.theory.evidence.listings import LISTING_KIND
from orven_core.theory.evidence.outcome_recorder import (
    collect_test_names,
    iter_tested_results,
)
from orven_core.theory.evidence.reports import ReportedRun
from orven_core.theory.evidence.run_baseline import RunBaseline
from orven_core.theory.evidence.test_locator import TestLocator
from orven_core.theory.model.runs import hash_pass

_STDERR_DESCRIPTOR = 2


class _NamedTest(NamedTuple):
    symbols: list[Symbol]
    passes: set[str]
    """The `hash_pass` of each pass that all of its claims have on the present code."""


class _FinishedCommand(NamedTuple):
    run: ReportedRun
    traced_run: ReportedRun | None
    baseline: RunBaseline
    recorders: Sequence[Instrumentation]
    coverage_files: list[Path]


def run_and_record(
    project: Project,
    label: EvidenceLabel,
    reports: Sequence[Path],
    format_name: str | None,
    command: str,
    directory: Path,
    coverage_reports: Sequence[Path] = (),
) -> RecordedEvidence:
    """Run the shell `command` once in `directory`, and record the `reports` that it wrote."""
    project.request.require_writable()
    project.paths.ensure_local_directory("reports")
    label = set_default_source(label, project.root, reports)
    with tempfile.TemporaryDirectory() as scratch_directory:
        run, traced_run, baseline, recorders, coverage_files = project.request.effects.run_once(
            lambda: _run_command(
                project,
                reports,
                coverage_reports,
                format_name,
                command,
                directory,
                scratch_directory,
            )
        )

        def find_copy(path: str) -> str:
            return next(filter(None, (recorder.find_copy(path) for recorder in recorders)), "")

        get_reason = partial(_get_mismatch_reason, baseline, traced_run or run, find_copy)
        return project.run(
            lambda _: record_run(
                project,
                label,
                run,
                get_reason,
                traced_run=traced_run,
                coverage_files=coverage_files,
            )
        )


class ObservedTestRun:
    """The implementation of the plugin API's `TestRun`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._baseline, self._tests = project.run(_capture_baseline)
        self.test_names = self._tests.keys()

    def list_current_names(self, environment: str) -> set[str]:
        return {
            name
            for name, (symbols, passes) in self._tests.items()
            if hash_pass((symbol.selector for symbol in symbols), environment, "traced") in passes
        }

    def record(
        self,
        reports: Sequence[Path],
        *,
        source: str,
        elsewhere: Callable[[str], str] = lambda path: "",
    ) -> RecordedEvidence:
        def record_observed_run(project: Project) -> RecordedEvidence:
            run, label = read_run(project, reports, None), EvidenceLabel(source=source)
            get_reason = partial(_get_mismatch_reason, self._baseline, run, elsewhere)
            return record_run(project, label, run, get_reason, complete=True)

        return self._project.run(record_observed_run)


def _run_command(
    project: Project,
    reports: Sequence[Path],
    coverage_reports: Sequence[Path],
    format_name: str | None,
    command: str,
    directory: Path,
    scratch_directory: str,
) -> _FinishedCommand:
    """Run `command` with the ingesters' recorders injected, and read what it wrote."""
    patterns = (*reports, *coverage_reports)
    old_states = {file: get_file_state(file) for path in patterns for file in expand_pattern(path)}
    baseline, names = _capture_baseline(project)
    recorders = list(_iter_recorders(project, names, scratch_directory))
    environment = dict(os.environ)
    for recorder in recorders:
        environment.update(recorder.environment)
    exit_status = subprocess.call(
        command, shell=True, cwd=directory, env=environment, stdout=_STDERR_DESCRIPTOR
    )
    files = [file for path in reports for file in _list_new_files(path, old_states, exit_status)]
    run = read_run(project, files, format_name)
    if exit_status and not run.problems and not run.counts["fail"]:
        run.problems.append(f"the command exited with status {exit_status}, but no test failed")
    traced_files = [file for recorder in recorders for file in recorder.list_reports()]
    traced_run = read_run(project, traced_files, None) if traced_files else None
    coverage_files = []
    for pattern in coverage_reports:
        # Runners write no coverage after a failure, which must be recorded all the same.
        with suppress(OrvenError) if exit_status else nullcontext():
            coverage_files += _list_new_files(pattern, old_states, exit_status)
    return _FinishedCommand(run, traced_run, baseline, recorders, coverage_files)


def _iter_recorders(
    project: Project, names: Collection[str], scratch_directory: str
) -> Iterator[Instrumentation]:
    paths = project.open_codebase().snapshot.list_paths()
    for ingester in project.plugins.load_descriptors("ingester"):
        directory = Path(tempfile.mkdtemp(dir=scratch_directory))
        with project.plugins.guard_descriptor("ingester", ingester.name):
            recorder = ingester.instrument(project.root, paths, names, directory)
        if recorder:
            yield recorder


def _list_new_files(
    pattern: Path, old_states: Mapping[Path, object], exit_status: int
) -> list[Path]:
    """Return the files at `pattern` that differ from `old_states`. Raise if there is none."""
    files = [
        file for file in expand_pattern(pattern) if get_file_state(file) != old_states.get(file)
    ]
    if not files:
        message = f"The command exited with status {exit_status} and did not write {pattern}."
        hint = "Add the runner's option that writes the report to that path."
        raise OrvenError("bad-report", message, hint)
    return files


def _get_mismatch_reason(
    baseline: RunBaseline,
    run: ReportedRun,
    find_copy: Callable[[str], str],
    codebase: Codebase,
    symbol: Symbol,
) -> str:
    if symbol.kind != LISTING_KIND and (loaded_path := find_copy(symbol.path)):
        return f"the tests loaded {loaded_path} instead"
    return baseline.get_mismatch_reason(codebase, symbol, run.rewrites)


def _capture_baseline(project: Project) -> tuple[RunBaseline, dict[str, _NamedTest]]:
    """Return a baseline of the open claims' subjects and tests, and the tests by name."""
    codebase, has_store = project.open_codebase(), project.paths.has_store()
    selectors, locator = set(), TestLocator(codebase)
    tests: dict[str, _NamedTest] = {}
    for result in iter_tested_results(project.theory.open_theory(codebase)) if has_store else ():
        selectors |= {subject.selector for subject in result.claim.subjects if subject.selector}
        for name in collect_test_names([result.claim]):
            passes = set(result.passes.get(name, ()))
            if name not in tests:
                tests[name] = _NamedTest(locator.locate_test(name), passes)
            tests[name].passes.intersection_update(passes)
    subjects = [
        symbol
        for selector in sorted(selectors)
        for symbol in list_subject_symbols(codebase, selector)
    ]
    test_symbols = [symbol for test in tests.values() for symbol in test.symbols]
    return RunBaseline(codebase, subjects + test_symbols), tests
