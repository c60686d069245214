"""Which outcomes of a test run count, and the events that store them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from orven_core.api.claims import Claim
from orven_core.api.reports import Outcome, TestResult
from orven_core.api.symbols import Symbol
from orven_core.api.traces import TestTrace
from orven_core.code.dependencies.coverage import Coverage
from orven_core.code.dependencies.sets import DependencySet
from orven_core.theory.evidence.declared_tests import DeclaredTests
from orven_core.theory.evidence.name_matching import match_tests
from orven_core.theory.evidence.reports import OUTCOME_SEVERITY
from orven_core.theory.evidence.run_dependencies import RunDependencies
from orven_core.theory.evidence.stub_detection import CommittedTests, is_stub_test
from orven_core.theory.evidence.test_locator import TestLocator
from orven_core.theory.model.claim import StatusResult
from orven_core.theory.model.history import extract_test_names
from orven_core.theory.model.records import Event, EventType, hash_json
from orven_core.theory.model.runs import BASES, get_precision, hash_pass
from orven_core.theory.status.claim_context import ClaimContext
from orven_core.theory.status.evaluator import evaluate_claim
from orven_core.theory.storage.results import DependencySets, Results
from orven_core.theory.theory import Theory


class ObservedOutcome(NamedTuple):
    """The outcome of a test, and its definitions if it is in the project."""

    outcome: Outcome
    symbols: Sequence[Symbol] = ()
    traces: Sequence[TestTrace] = ()
    environment: str = ""


class OutcomeRecorder:
    """Selects those `outcomes` of a run, by test name, that add to the history of a claim.

    `was_tested` returns whether the run used a symbol as it is in the codebase of `theory`.
    """

    def __init__(
        self,
        theory: Theory,
        outcomes: Mapping[str, ObservedOutcome],
        was_tested: Callable[[Symbol], bool] = lambda symbol: True,
        committed_tests: CommittedTests | None = None,
        coverage: Coverage | None = None,
    ) -> None:
        self._theory = theory
        self._outcomes = {name: test for name, test in outcomes.items() if test.outcome != "skip"}
        self._committed_tests = committed_tests
        self._declared_tests = DeclaredTests(TestLocator(theory.codebase))
        self._dependencies = RunDependencies(theory.codebase, coverage, was_tested, committed_tests)
        self._load_sets = cache(self._read_sets)
        self._static_basis = "covered" if coverage else "static"
        self.affected_claim_ids: set[str] = set()
        self.dependency_sets: dict[str, Any] = {}
        """The stored form of each set that an event names, by id."""
        self.reviewable: set[tuple[str, str]] = set()
        """The claim and test hash of each first pass, or pass on a changed subject or test."""
        self.warnings: list[str] = []
        self.stubbed_tests: set[str] = set()
        """The tests whose pass did not count, because they were emptied or deleted."""

    def iter_new_events(self) -> Iterator[Event]:
        """Yield an event for each new outcome, and fill the public attributes."""
        theory, names_by_claim = self._theory, defaultdict(list)
        for result in iter_tested_results(theory) if self._outcomes else ():
            for name in extract_test_names(result.claim.conditions):
                if name in self._outcomes:
                    self.affected_claim_ids.add(result.claim.id)
                    if not self._is_repeated_pass(result, name):
                        names_by_claim[result.claim.id].append(name)
        # Fingerprinting all the tests in one call parses each file once.
        theory.evaluation_context.get_fingerprints(
            symbol
            for name in set().union(*names_by_claim.values())
            for symbol in self._outcomes[name].symbols
        )
        for batch in theory.iter_claim_contexts(names_by_claim):
            for contexts in batch:
                context = contexts[0]
                if len(contexts) > 1:  # Merged branches each contribute a baseline.
                    context = evaluate_claim(contexts, theory.get_checker).context
                events = (self._build_event(context, n) for n in names_by_claim[context.history.id])
                yield from filter(None, events)

    def _build_event(self, context: ClaimContext, name: str) -> Event | None:
        """Return the event for the outcome of the test `name`, unless it adds nothing."""
        observed = self._outcomes[name]
        event = Event(
            type=EventType.OUTCOME,
            claim=context.history.id,
            test=hash_json(name),
            outcome=observed.outcome,
            code=context.fingerprints,
            homes=context.evaluation_context.get_fingerprints(observed.symbols),
            environment=observed.environment,
            basis=self._get_basis(observed),
            origin=self._theory.run_context.describe_origin(),
        )
        complete = self._complete_pass if observed.outcome == "pass" else self._complete_failure
        return event if complete(event, context, name) else None

    def _complete_failure(self, event: Event, context: ClaimContext, name: str) -> bool:
        """Add the dependencies to the failure `event`. Return whether it is new."""
        past_outcomes = context.get_test_outcomes(name)
        if not past_outcomes.is_new_failure(event["environment"]):
            return False
        dependency_set = self._find_ended_set(context, name) or self._find_tested_set(context, name)
        if dependency_set:
            self._attach_set(event, dependency_set)
            return True
        # Doubt about the code never discards a failure.
        return past_outcomes.standing != "failed"

    def _find_ended_set(self, context: ClaimContext, name: str) -> DependencySet | None:
        """Return the narrowest set of the passes that a failure of the test `name` ends.

        The failure must not have a wider set: an edit outside this one would revive the pass.
        """
        observed = self._outcomes[name]
        events = [run.event for run in reversed(context.get_test_outcomes(name).valid_passes)]
        event = max(events, key=get_precision, default=None)
        if not event or get_precision(event) < BASES.index(self._get_basis(observed)):
            return None
        if not (stored_set := self._theory.store.find_dependency_set(event["dependencies"])):
            return None
        stored_sets = self._load_sets(stored_set.file_id)
        dependency_set = DependencySet.from_json(stored_sets[event["dependencies"]])
        symbols = [*context.symbols.values(), *observed.symbols]
        return dependency_set if self._dependencies.was_run_on(dependency_set, symbols) else None

    def _read_sets(self, file_id: str) -> DependencySets:
        """Return the dependency sets of a result file or a log file."""
        store = self._theory.store
        record = store.decode_file(store.get_paths([file_id])[file_id])
        return Results.from_record({**record, "evidence": []}).dependency_sets

    def _complete_pass(self, event: Event, context: ClaimContext, name: str) -> bool:
        """Add the dependencies to the pass `event`. Return whether it counts and is new."""
        if context.find_unavailable_subject():
            return False
        past_outcomes, observed = context.get_test_outcomes(name), self._outcomes[name]
        is_reviewable = not past_outcomes.has_committed_pass(event["homes"])
        is_new = is_reviewable or past_outcomes.is_new_pass(event)
        # Each coverage report gives its own set, which may be narrower than the last.
        if not (is_new or event["basis"] == "covered"):
            return False
        if self._is_stub_pass(event, context, name):
            self.stubbed_tests.add(name)
            return False
        dependency_set = self._find_tested_set(context, name)
        if not dependency_set or (not is_new and past_outcomes.has_pass_on(dependency_set.id)):
            return False
        if unreached := self._list_unreached(context, observed):
            self.warnings.append(f"No pass for {name!r}: it never ran {', '.join(unreached)}.")
            if past_outcomes.standing == "unreached":
                return False
            event["outcome"], event["unreached"] = "unreached", unreached
        elif is_reviewable:
            self.reviewable.add((event["claim"], event["test"]))
        self._attach_set(event, dependency_set)
        return True

    def _list_unreached(self, context: ClaimContext, observed: ObservedOutcome) -> list[str]:
        """Return the subjects that a test failed to enter. Several tests may divide them up."""
        subjects = list(context.symbols.values())
        unreached = self._dependencies.list_unreached(observed.traces, subjects)
        has_other_tests = len(context.history.list_test_names()) > 1
        return [] if has_other_tests and len(unreached) < len(subjects) else unreached

    def _is_stub_pass(self, event: Event, context: ClaimContext, name: str) -> bool:
        """Return whether the test was emptied. One that always was a stub is trusted."""
        return is_stub_test(self._declared_tests, self._outcomes[name].symbols, name) and (
            context.get_test_outcomes(name).has_run_with_other_body(event["homes"])
            or bool(self._committed_tests and self._committed_tests.has_real_test(name))
        )

    def _find_tested_set(self, context: ClaimContext, name: str) -> DependencySet | None:
        """Return the dependency set of the test `name`; None if the run may have used another."""
        observed, subjects = self._outcomes[name], list(context.symbols.values())
        dependency_set = self._dependencies.build_set(observed.traces, subjects, observed.symbols)
        was_run = self._dependencies.was_run_on(dependency_set, [*subjects, *observed.symbols])
        return dependency_set if was_run else None

    def _attach_set(self, event: Event, dependency_set: DependencySet) -> None:
        event["dependencies"] = dependency_set.id
        if dependency_set.id not in self.dependency_sets:
            self.dependency_sets[dependency_set.id] = dependency_set.to_json()
        if commit := self._dependencies.find_commit(dependency_set):
            event["origin"]["commit"] = commit

    def _get_basis(self, observed: ObservedOutcome) -> str:
        return "traced" if observed.traces else self._static_basis

    def _is_repeated_pass(self, result: StatusResult, name: str) -> bool:
        """Return whether the cached `result` already has this pass, which is the usual case."""
        observed = self._outcomes[name]
        selectors, basis = (
            (symbol.selector for symbol in observed.symbols),
            self._get_basis(observed),
        )
        return (
            observed.outcome == "pass"
            and basis != "covered"
            and hash_pass(selectors, observed.environment, basis) in result.passes.get(name, ())
        )


def iter_tested_results(theory: Theory) -> Iterator[StatusResult]:
    """Return the status results of the open claims that name tests."""
    results = theory.iter_results(sorted(theory.store.list_claims_with_tests()))
    return (result for result in results if not result.claim.closed)


def load_tested_claims(theory: Theory) -> list[Claim]:
    """Return the claims that name tests, including closed ones."""
    return theory.load_claims(sorted(theory.store.list_claims_with_tests()))


def collect_test_names(claims: Iterable[Claim]) -> set[str]:
    return {name for claim in claims for name in extract_test_names(claim.conditions)}


def match_outcomes(theory: Theory, tests: Sequence[TestResult]) -> dict[str, ObservedOutcome]:
    """Return the outcomes of `tests` by the names that claims use. Of two, the worse counts."""
    names = collect_test_names(load_tested_claims(theory))
    sorted_tests = sorted(tests, key=lambda test: OUTCOME_SEVERITY[test.outcome])
    matches = match_tests(theory.codebase, names, {test.id: test for test in sorted_tests})
    return {
        name: ObservedOutcome(match.outcome, match.test_symbols) for name, match in matches.items()
    }
