"""Recording evidence that is entered manually or read from reports."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from orven_core.api.claims import Claim, ClaimStatus, RecordedEvidence
from orven_core.api.errors import InvalidArgumentError, OrvenError
from orven_core.api.reports import NO_RECORD_VARIABLE, TestResult
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.operations.evidence.outcomes import StoredEvidence, record_evidence
from orven_core.operations.evidence.run_outcomes import build_observed_outcome, evaluate_run
from orven_core.operations.theory.arguments import validate_text
from orven_core.operations.theory.unmatched_tests import get_unmatched_test_warnings
from orven_core.project.project import Project
from orven_core.theory.evidence.coverage_reports import read_coverage
from orven_core.theory.evidence.evidence_records import DEFAULT_SOURCE, has_local_test
from orven_core.theory.evidence.manual_results import build_manual_outcomes, parse_manual_results
from orven_core.theory.evidence.name_matching import TestMatch, match_tests
from orven_core.theory.evidence.outcome_recorder import (
    collect_test_names,
    iter_tested_results,
    match_outcomes,
)
from orven_core.theory.evidence.report_provenance import (
    ReportProvenance,
    check_other_checkouts,
    find_other_checkouts,
)
from orven_core.theory.evidence.reports import (
    ReportedRun,
    count_outcomes,
    describe_totals,
    get_local_environment,
    read_reports,
)
from orven_core.theory.evidence.stub_detection import CommittedTests

_MAX_SIMILAR_WARNINGS = 5
_WRITE_SECONDS = 1
"""How long before its test report a run that states no times may write its coverage."""


@attrs.frozen
class EvidenceLabel:
    """The description of evidence, and the claims that cite it. A report supplies defaults."""

    kind: str | None = None
    source: str | None = None
    summary: str | None = None
    claim_ids: Sequence[str] = ()
    environment: str | None = None


def record_manual_evidence(
    project: Project, label: EvidenceLabel, tests: Sequence[str] = (), commit: str | None = None
) -> RecordedEvidence:
    """Record evidence without a report. Each of `tests` is `ID=pass`, `ID=fail` or `ID=skip`."""
    if not (label.kind and label.source and label.summary):
        message = "Evidence without a report needs a kind, a source and a summary."
        raise InvalidArgumentError(message, "Give all three, or pass a test report.")
    results = parse_manual_results(validate_text(project, "test", entry) for entry in tests)
    codebase = project.open_codebase(commit)
    totals = count_outcomes(test.outcome for test in results.values())
    names = collect_test_names(iter_tested_claims(project) if results else ())
    matches = match_tests(codebase, names, results)
    may_have_claims = bool(results) and project.paths.has_store()
    stored = record_evidence(
        project,
        codebase,
        kind=label.kind,
        source=label.source,
        summary=label.summary,
        claim_ids=label.claim_ids,
        outcomes=build_manual_outcomes(
            codebase,
            results,
            matches,
            _validate_environment(project, label) or get_local_environment(),
        ),
        totals=totals,
        store_all=True,
        is_private=may_have_claims and has_local_test(project.theory.open_theory(), results),
    )
    unused_ids = results.keys() - {test.id for match in matches.values() for test in match.tests}
    warnings = _limit_warnings(f"No claim names the test {name!r}." for name in sorted(unused_ids))
    unnamed_matches = {name: match for name, match in matches.items() if name not in results}
    warnings += [
        *_get_reason_warnings(unnamed_matches),
        *_get_stub_warnings(stored),
        *stored.warnings,
    ]
    return RecordedEvidence(stored.id, totals, stored.transitions, warnings)


def record_reports(
    project: Project,
    label: EvidenceLabel,
    reports: Sequence[Path],
    format_name: str | None = None,
    commit: str | None = None,
    coverage_reports: Sequence[Path] = (),
) -> RecordedEvidence:
    """Record the `reports` of a finished run: of `commit`, else of the files unchanged since."""
    run = read_run(project, _expand_patterns(reports), format_name)
    coverage_files = _expand_patterns(coverage_reports)
    for file in coverage_files:
        if not commit and file.is_file() and file.stat().st_mtime < run.start_time - _WRITE_SECONDS:
            message = f"The coverage report {file} is older than the run."
            raise OrvenError("bad-report", message, "Write both in one run, or omit --coverage.")
    head = CommittedTests(project.open_codebase).codebase
    provenance = ReportProvenance(
        run, project.open_codebase(), head.snapshot if head else None, project.open_repository()
    )

    def get_mismatch_reason(codebase: Codebase, symbol: Symbol) -> str:
        if commit is not None:
            return provenance.check_commit(codebase.snapshot, symbol.path)
        return provenance.check_working_tree(symbol)

    # Nothing shows that an undated report is newer than whatever made a claim stale.
    claims = () if run.is_dated or commit else iter_tested_claims(project)
    stale_names = collect_test_names(claim for claim in claims if claim.status == ClaimStatus.STALE)
    label = set_default_source(label, project.root, reports)
    return record_run(
        project,
        label,
        run,
        get_mismatch_reason,
        commit=commit,
        outdated_names=stale_names,
        coverage_files=coverage_files,
    )


def record_project_report(project: Project, label: EvidenceLabel, path: str) -> RecordedEvidence:
    """Record the report at an untrusted `path`, which must resolve to a file in the project."""
    file = Path(os.path.realpath(project.root / path.replace("\0", "")))
    if not (file.is_relative_to(project.root) and file.is_file()):
        message = f"report must be a file inside the project, got {path!r}"
        raise OrvenError("bad-report", message, "Give a path relative to the project's root.")
    return record_reports(project, label, [file])


def record_results(
    project: Project, codebase: Codebase, label: EvidenceLabel, tests: Sequence[TestResult]
) -> str | None:
    """Record the results `tests` of a run of exactly `codebase`, and return the evidence's id."""
    theory = project.theory.build_theory(project.theory.open_store(), codebase)
    return record_evidence(
        project,
        codebase,
        kind=label.kind or "",
        source=label.source or "",
        summary=label.summary or "",
        claim_ids=label.claim_ids,
        outcomes={
            name: observed._replace(environment=get_local_environment())
            for name, observed in match_outcomes(theory, tests).items()
        },
        totals=count_outcomes(test.outcome for test in tests),
        store_all=True,
        is_current=True,
    ).id


def record_run(
    project: Project,
    label: EvidenceLabel,
    run: ReportedRun,
    get_mismatch_reason: Callable[[Codebase, Symbol], str],
    *,
    commit: str | None = None,
    complete: bool = False,
    traced_run: ReportedRun | None = None,
    outdated_names: Collection[str] = (),
    coverage_files: Sequence[Path] = (),
) -> RecordedEvidence:
    """Record `run`, with warnings about the outcomes that did not count.

    `get_mismatch_reason` returns why the run may not have used a symbol as it is, or "".
    `evaluate_run` describes `complete`, `traced_run` and `outdated_names`.
    """
    if os.environ.get(NO_RECORD_VARIABLE):
        return RecordedEvidence(None, run.get_totals(), [], [f"{NO_RECORD_VARIABLE} is set."])
    codebase = project.open_codebase(commit)
    names, totals = collect_test_names(iter_tested_claims(project)), run.get_totals()
    environment = _validate_environment(project, label)
    ingesters = project.plugins.load_descriptors("ingester")
    coverage = read_coverage(coverage_files, ingesters, codebase) if coverage_files else None
    matches = evaluate_run(
        project,
        codebase,
        names,
        run,
        complete=complete,
        traced_run=traced_run,
        outdated_names=outdated_names,
    )
    checkouts = [] if commit else find_other_checkouts(run, project.root)
    reasons: dict[str, str] = {}

    def was_tested(symbol: Symbol) -> bool:
        if symbol.selector not in reasons:
            reason = check_other_checkouts(checkouts, run, project.root, symbol.path)
            reasons[symbol.selector] = reason or get_mismatch_reason(codebase, symbol)
        return not reasons[symbol.selector]

    stored = record_evidence(
        project,
        codebase,
        kind=label.kind or "ci-run",
        source=label.source or DEFAULT_SOURCE,
        summary=label.summary or describe_totals(totals),
        outcomes={
            name: build_observed_outcome(match, environment) for name, match in matches.items()
        },
        totals=totals,
        claim_ids=label.claim_ids,
        was_tested=was_tested,
        coverage=coverage,
    )
    warning_groups = (
        (f"The run reported a problem: {problem}." for problem in run.problems),
        coverage.warnings if coverage else (),
        (f"Not counted for {name}: {reason}." for name, reason in reasons.items() if reason),
    )
    warnings = [warning for group in warning_groups for warning in _limit_warnings(group)]
    warnings += _get_reason_warnings(matches)
    warnings += _get_stub_warnings(stored) + get_unmatched_test_warnings(project, names)
    return RecordedEvidence(stored.id, totals, stored.transitions, [*warnings, *stored.warnings])


def _validate_environment(project: Project, label: EvidenceLabel) -> str | None:
    return label.environment and validate_text(project, "environment", label.environment)


def iter_tested_claims(project: Project, codebase: Codebase | None = None) -> Iterator[Claim]:
    """Yield the working tree's open claims that name tests."""
    if project.paths.has_store():
        for result in iter_tested_results(project.theory.open_theory(codebase)):
            yield result.claim


def read_run(project: Project, files: Sequence[Path], format_name: str | None) -> ReportedRun:
    try:
        return read_reports(files, project.plugins.load_descriptors("ingester"), format_name)
    except OrvenError as error:
        if broken := project.plugins.describe_broken("ingester", format_name or ""):
            raise OrvenError(error.code, f"{error.message} Also, {broken}", error.hint) from error
        raise


def expand_pattern(report: Path) -> list[Path]:
    """Return `report` if it exists, else the files that it matches as a glob pattern."""
    if report.exists():
        return [report]
    directory = next(parent for parent in report.absolute().parents if parent.exists())
    try:
        return sorted(directory.glob(str(report.absolute().relative_to(directory))))
    except ValueError:
        return []


def _expand_patterns(patterns: Sequence[Path]) -> list[Path]:
    """Return the files of `patterns`. One that matches nothing is kept, to be reported."""
    return [file for pattern in patterns for file in expand_pattern(pattern) or [pattern]]


def set_default_source(label: EvidenceLabel, root: Path, reports: Sequence[Path]) -> EvidenceLabel:
    # The record gets committed, so its source must name no directory outside the project.
    file = Path(os.path.realpath(reports[0]))
    name = file.relative_to(root).as_posix() if file.is_relative_to(root) else file.name
    suffix = f" and {len(reports) - 1} more" if len(reports) > 1 else ""
    return attrs.evolve(label, source=label.source or name + suffix)


def _get_reason_warnings(matches: Mapping[str, TestMatch]) -> list[str]:
    reasons = {name: match.reason for name, match in matches.items() if match.reason}
    return _limit_warnings(f"No pass for {name!r}: {reason}." for name, reason in reasons.items())


def _get_stub_warnings(stored: StoredEvidence) -> list[str]:
    reason = "it was emptied or deleted. Restore it, or commit the change and affirm the claim."
    return _limit_warnings(f"No pass for {name!r}: {reason}" for name in stored.stubbed_tests)


def _limit_warnings(warnings: Iterable[str]) -> list[str]:
    lines = list(warnings)
    if (omitted_count := len(lines) - _MAX_SIMILAR_WARNINGS) > 0:
        lines[_MAX_SIMILAR_WARNINGS:] = [f"And {omitted_count:,} more like that."]
    return lines
