"""The state of one test on the current code, according to a claim's recorded outcomes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from orven_core.api.checkers import TestStanding
from orven_core.theory.model.history import ClaimHistory, HistoryStep, is_same_code
from orven_core.theory.model.records import Event, EventType, hash_json
from orven_core.theory.model.runs import (
    get_environment,
    get_precision,
    hash_pass,
    is_failure,
    is_flaky,
    is_pass,
    is_same_environment,
)
from orven_core.theory.status.run_context import MAX_COMPARED_RUNS, RunContext


class TestOutcomes:
    """The runs of the test `name` for a claim whose subjects now have `fingerprints`.

    A run's field `homes`, like a parameter `test_symbols`, maps the symbols or files that define
    the test to their fingerprints. `get_fingerprint` returns a selector's current one. The inputs
    that are read are added to `input_keys`.
    """

    def __init__(
        self,
        history: ClaimHistory,
        name: str,
        fingerprints: Sequence[str],
        get_fingerprint: Callable[[str], str | None],
        run_context: RunContext,
        input_keys: set[str],
    ) -> None:
        test_hash, steps = hash_json(name), history.filter_steps(EventType.OUTCOME)
        self._history = history
        self._get_fingerprint = get_fingerprint
        self._run_context = run_context
        self._input_keys = input_keys
        self._runs = [step for step in steps if step.event["test"] == test_hash]
        self._has_ever_failed = any(map(is_failure, self._runs))
        self._same_subject_runs = [
            run for run in self._runs if is_same_code(run.event["code"], fingerprints)
        ]

    @cached_property
    def standing(self) -> TestStanding:
        if self._failures:
            return "failed"
        if is_flaky(self._present_runs, self._history.get_human_affirmations()):
            return "flaky"
        if self._unreached_runs:
            return "unreached"
        if self.valid_passes:
            return "passed"
        if any(map(is_pass, self._same_test_runs)):
            return "untested"
        if any(map(is_pass, self._same_subject_runs)):
            return "test-changed"
        return "code-changed" if any(map(is_pass, self._runs)) else "never-run"

    @cached_property
    def valid_passes(self) -> list[HistoryStep]:
        """The passes on the present dependency set."""
        return [
            run
            for run in filter(is_pass, self._present_runs)
            if not any(_is_subsumed(run, other_run) for other_run in self._same_subject_runs)
        ]

    def list_details(self) -> list[str]:
        """Return the names that explain `standing`, as `ClaimView.list_test_details` documents."""
        if self.standing == "failed":
            names = set(map(get_environment, self._failures))
            # An environment explains nothing unless there are several.
            return sorted(
                name for name in names if _filter_environment(self._runs, name) != self._runs
            )
        if self.standing == "unreached":
            return self._unreached_runs[-1].event.get("unreached", [])
        if self.standing == "untested":
            passes = list(filter(is_pass, self._same_test_runs))
            return self._list_fewest_changes(passes[-MAX_COMPARED_RUNS:])
        return []

    def has_committed_pass(self, test_symbols: Mapping[str, str]) -> bool:
        """Return whether the claim's own store has a pass of the current subjects and test."""
        return any(
            is_pass(run) and (run.is_committed or self._history.local)
            for run in _filter_covering(self._same_test_runs, test_symbols)
            if "dependencies" in run.event
        )

    def is_new_failure(self, environment: str) -> bool:
        """Return whether a failure in `environment` would add any information."""
        return not any(
            failure in self._present_runs and failure in self._lasting_failures
            for failure in _filter_environment(self._failures, environment)
        )

    def has_pass_on(self, set_id: str) -> bool:
        return any(run.event["dependencies"] == set_id for run in self.valid_passes)

    def hash_settled_passes(self) -> list[str]:
        """Return the `hash_pass` of each pass whose repetition would add nothing."""
        return [
            hash_pass(run.event["homes"], get_environment(run), run.event.get("basis", ""))
            for run in self.valid_passes
            if not self._has_ever_failed and self.has_committed_pass(run.event["homes"])
        ]

    def is_new_pass(self, event: Event) -> bool:
        """Return whether the pass `event` would add any information."""
        environment = event["environment"]
        if self.standing == "flaky" or self._lasting_failures:
            return True
        if self._unreached_runs or _filter_environment(self._failures, environment):
            return True
        passes = _filter_environment(
            _filter_covering(self.valid_passes, event["homes"]), environment
        )
        return all(get_precision(run.event) < get_precision(event) for run in passes)

    def has_run_with_other_body(self, test_symbols: Mapping[str, str]) -> bool:
        """Return whether the test ran with other code since a human last affirmed the claim.

        If `test_symbols` is empty, any code is other code.
        """
        affirmations = self._history.get_human_affirmations()
        return any(
            not test_symbols
            or (selector in test_symbols and not is_same_code([recorded], [test_symbols[selector]]))
            for run in self._runs
            if not run.is_before_any(affirmations)
            for selector, recorded in run.event["homes"].items()
        )

    @cached_property
    def _same_test_runs(self) -> list[HistoryStep]:
        """The runs of the test as it is now, on the subjects as they are now."""
        return list(filter(self._is_test_unchanged, self._same_subject_runs))

    @cached_property
    def _present_runs(self) -> list[HistoryStep]:
        return self._run_context.filter_current_runs(self._same_test_runs, self._input_keys)

    @cached_property
    def _unreached_runs(self) -> list[HistoryStep]:
        """The present runs that entered no subject, unless a later trace shows that it does."""
        traces = [run for run in self.valid_passes if run.event.get("basis") == "traced"]
        runs = (run for run in self._present_runs if run.event["outcome"] == "unreached")
        return [run for run in runs if not run.is_before_any(traces)]

    @cached_property
    def _failures(self) -> list[HistoryStep]:
        """The failures that count: those on the present set, or without any run on it, others."""
        if not self._present_runs:
            return self._lasting_failures
        passes = [run for run in self._present_runs if not is_failure(run)]
        failures = [
            run
            for run in filter(is_failure, self._present_runs)
            if not run.is_before_any(_filter_environment(passes, get_environment(run)))
        ]
        # A failure with no known set may have been on the present one.
        doubtful = (run for run in self._same_subject_runs if "dependencies" not in run.event)
        return failures + [
            run for run in doubtful if is_failure(run) and run in self._lasting_failures
        ]

    @cached_property
    def _lasting_failures(self) -> list[HistoryStep]:
        """The failures on this branch, on any code, that no pass on this branch has followed."""
        if not self._has_ever_failed:
            return []
        context = self._run_context
        runs = [run for run in self._runs if context.is_on_this_branch(run, self._input_keys)]
        passes = [run for run in runs if not is_failure(run)]
        return [
            failure
            for failure in filter(is_failure, runs)
            if not any(context.is_later_on_branch(run, failure) for run in reversed(passes))
        ]

    def _list_fewest_changes(self, runs: Iterable[HistoryStep]) -> list[str]:
        """Return the changed dependencies of the one of `runs` that has the fewest, if any."""
        find_changes = self._run_context.find_changes
        counts = {len(changes): run for run in runs if (changes := find_changes(run, set()))}
        return (find_changes(counts[min(counts)], self._input_keys) or []) if counts else []

    def _is_test_unchanged(self, run: HistoryStep) -> bool:
        recorded = run.event["homes"]
        current = filter(None, map(self._get_fingerprint, recorded))
        return is_same_code(list(recorded.values()), list(current))


def _filter_environment(runs: Iterable[HistoryStep], environment: str) -> list[HistoryStep]:
    return [run for run in runs if is_same_environment(get_environment(run), environment)]


def _filter_covering(
    runs: Iterable[HistoryStep], test_symbols: Mapping[str, str]
) -> list[HistoryStep]:
    return [run for run in runs if run.event["homes"].keys() >= test_symbols.keys()]


def _is_subsumed(run: HistoryStep, other_run: HistoryStep) -> bool:
    """Return whether `other_run` is not earlier than `run`, and covers more of the test's symbols.

    Otherwise `run` would stay valid after an edit to one of those additional symbols.
    """
    covers_more = other_run.event["homes"].keys() > run.event["homes"].keys()
    return covers_more and not run.is_after(other_run)
