"""Which passes of a run count, judged by its reports, earlier runs and the last commit."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from orven_core.code.codebase import Codebase
from orven_core.project.project import Project
from orven_core.theory.evidence.declared_tests import DeclaredTests
from orven_core.theory.evidence.name_matching import TestMatch, match_tests
from orven_core.theory.evidence.outcome_recorder import (
    ObservedOutcome,
)
from orven_core.theory.evidence.reports import (
    ReportedRun,
    select_worst_outcome,
)
from orven_core.theory.evidence.stub_detection import CommittedTests
from orven_core.theory.evidence.test_locator import TestLocator

_WEAKENED_REASON = "its assertions were emptied or deleted. Restore them, or commit the change"


def evaluate_run(
    project: Project,
    codebase: Codebase,
    names: Collection[str],
    run: ReportedRun,
    *,
    complete: bool,
    traced_run: ReportedRun | None,
    outdated_names: Collection[str],
) -> dict[str, TestMatch]:
    """Return the match in `run` for each of `names`. A pass that does not count is a skip.

    A `complete` run lists every case of its tests, including those that were deselected.
    `traced_run` is an injected recorder's complete account of the same run. A pass of one of
    `outdated_names` may be older than the code.
    """
    matches = _match_run(codebase, names, run)
    traced_matches = _match_run(codebase, names, traced_run) if traced_run else {}
    partial_names = project.services.test_registry.register_run(codebase, run, matches, complete)
    for name, traced in traced_matches.items():
        matches[name] = _merge_matches(matches.get(name, traced), traced)
    partial_names = [name for name in partial_names if name not in traced_matches]
    _discard_passes(matches, partial_names, "the run left out some of its cases")
    _discard_passes(matches, outdated_names, "the report has no date. Record the run with --run")
    _discard_passes(matches, _iter_weakened_names(project, codebase, matches), _WEAKENED_REASON)
    return matches


def _match_run(
    codebase: Codebase, names: Collection[str], run: ReportedRun
) -> dict[str, TestMatch]:
    matches = match_tests(codebase, names, run.results, run.failed_scopes, run.shows_retries)
    return {name: match._replace(environment=run.environment) for name, match in matches.items()}


def _merge_matches(reported: TestMatch, traced: TestMatch) -> TestMatch:
    """Return the worse outcome of two accounts of a run, with the traces if they are complete."""
    # If the report has more tests, then another runner ran some of them.
    if len(reported.tests) > len(traced.tests):
        return reported
    outcome = select_worst_outcome((reported.outcome, traced.outcome))
    return traced._replace(outcome=outcome, reason=traced.reason or reported.reason)


def _discard_passes(matches: dict[str, TestMatch], names: Iterable[str], reason: str) -> None:
    for name in list(names):
        if name in matches and matches[name].outcome == "pass":
            matches[name] = matches[name]._replace(outcome="skip", reason=reason)


def _iter_weakened_names(
    project: Project, codebase: Codebase, matches: Mapping[str, TestMatch]
) -> Iterator[str]:
    committed_tests = CommittedTests(project.open_codebase)
    declared_tests = DeclaredTests(TestLocator(codebase))
    for name, match in matches.items() if codebase.is_working_tree else ():
        if match.outcome == "pass" and committed_tests.is_weakened(
            declared_tests, name, match.test_symbols
        ):
            yield name


def build_observed_outcome(match: TestMatch, environment: str | None) -> ObservedOutcome:
    """Return the outcome of `match`, with traces only if each of its tests has one."""
    traces = [test.trace for test in match.tests if test.trace]
    is_traced = len(traces) == len(match.tests)
    return ObservedOutcome(
        match.outcome,
        match.test_symbols,
        traces if is_traced else (),
        environment or match.environment,
    )
