"""Checks that the criteria pass on the work and fail on mutated versions of it."""

import re
from collections.abc import Iterator, Sequence

import attrs

from orven_core import NO_RECORD_VARIABLE, Outcome, TestResult
from orven_gate.checkouts import Checkout, CheckResult, Overlay
from orven_gate.contracts import Criterion
from orven_gate.mutations import revert_subjects, stub_subjects
from orven_gate.records import Approval, GateFinding, format_quotation
from orven_gate.subjects import exists_in
from orven_gate.submission import Submission

MAX_NAMES_SHOWN = 5
MAX_CONDITION_TESTS = 20
"""With more tests than this, a claim's condition names the criterion instead."""


@attrs.define
class CriterionRun:
    """The criterion `number` (from 1) of `approval`, and its result once it is executed."""

    approval: Approval
    number: int
    result: CheckResult | None = None
    finding: GateFinding | None = None
    sensitive_tests: set[str] = attrs.Factory(set)
    """The ids of the tests that failed on a mutation of the subjects."""

    @property
    def criterion(self) -> Criterion:
        return self.approval.contract.criteria[self.number - 1]

    @property
    def test_name(self) -> str:
        """The name under which the criterion itself is recorded as a test."""
        return f"task {self.approval.task} criterion {self.number}"

    def execute(self, checkout: Checkout) -> None:
        """Run the criterion in `checkout`, and set `result` and `finding`."""
        contract = self.approval.contract
        self.result = checkout.run_check(contract, self.criterion)
        title, process = f"criterion {self.number}", self.result.process
        if process.status is None:
            detail = f"{title} took over {self.criterion.timeout or contract.timeout:g} s"
            self.finding = GateFinding("timeout", detail, "retry", process.tail)
        elif reason := self.get_failure_reason(self.result):
            detail = f"{title}{format_quotation(self.criterion.statement)} {reason}"
            self.finding = GateFinding("criterion-failed", detail, "retry", process.tail)

    def get_failure_reason(self, result: CheckResult) -> str:
        """Return why `result` is not a pass, or "" if it is.

        Only a guard may skip tests, and only those that it skipped at approval.
        """
        baseline, is_guard = self.approval.before[self.number - 1], self.criterion.guard
        if failed := result.get_test_ids("fail"):
            return f"failed: {_join_names(failed)}"
        if result.process.status != 0:
            return f"ended with status {result.process.status}"
        skipped = set(result.get_test_ids("skip")) - set(baseline.skipped if is_guard else ())
        if skipped or result.skip_count > (baseline.skips if is_guard else 0):
            return f"skipped {_join_names(sorted(skipped)) or 'tests'}, and a skip is no pass"
        passed = set(map(_strip_parameters, result.get_test_ids("pass")))
        if missing := [name for name in baseline.tests if _strip_parameters(name) not in passed]:
            return f"did not run {_join_names(missing)}, which it ran at approval"
        lacks_report = baseline.accounted and not result.has_report
        return "ended before it said what ran" if lacks_report else ""

    def get_test_results(self) -> list[TestResult]:
        """Return the results of the criterion's tests, and one for the criterion itself."""
        if self.result is None:
            return []
        # A protected file that the command mentions is the most likely to contain the check.
        path = max(self.approval.files, key=self.criterion.run.__contains__, default="")
        outcome: Outcome = "fail" if self.finding else "pass"
        return [*self.result.tests, TestResult(self.test_name, outcome, [(self.test_name,)], path)]

    def select_condition_tests(self) -> list[str]:
        """Return the names of the tests on which the criterion's claim will be conditional."""
        tests = self.result.tests if self.result else ()
        passed = [test for test in tests if test.outcome == "pass"]
        sensitive = [test for test in passed if test.id in self.sensitive_tests]
        names = sorted(set(map(_get_base_name, sensitive or passed)))
        return names if 0 < len(names) <= MAX_CONDITION_TESTS else [self.test_name]


def check_criteria(
    submission: Submission, checkout: Checkout, overlay: Overlay, runs: Sequence[CriterionRun]
) -> Iterator[GateFinding]:
    """Execute `runs` on the work, then those that pass on its mutations, and yield the findings."""
    contract = submission.approval.contract
    if failed_setup := checkout.prepare(contract, overlay):
        if failed_setup.status is None:
            yield GateFinding("timeout", "the setup ran out of time", "retry", failed_setup.tail)
        else:
            detail = f"the setup ended with status {failed_setup.status}"
            yield GateFinding("criterion-failed", detail, "retry", failed_setup.tail)
        return
    for run in runs:
        run.execute(checkout)
        subjects = submission.locate_subjects(run.criterion)
        missing = [subject for subject in subjects if not exists_in(submission.after, subject)]
        if missing and not run.finding:
            detail = f"criterion {run.number} is about {_join_names(missing)}, which the work lacks"
            run.finding = GateFinding("criterion-failed", detail, "retry")
        if run.finding:
            yield run.finding
        if modified := checkout.find_modified_paths(overlay):
            detail = f"{_join_names(modified)} was rewritten while criterion {run.number} ran"
            yield GateFinding("protected-changed", detail, "escalate")
            checkout.prepare(contract, overlay)
    for run in runs:
        if not run.finding:
            yield from _check_mutations(submission, checkout, overlay, run)


def _check_mutations(
    submission: Submission, checkout: Checkout, overlay: Overlay, run: CriterionRun
) -> Iterator[GateFinding]:
    """Yield a finding for each mutation of the subjects on which the criterion still passes."""
    contract, subjects = submission.approval.contract, submission.locate_subjects(run.criterion)
    before, after = submission.before, submission.after
    mutations = {"stubbed out": stub_subjects(before, after, subjects)}
    if not run.criterion.guard:
        mutations["put back as before"] = revert_subjects(before, after, subjects)
    # An outcome on mutated code says nothing about the claims.
    contract = attrs.evolve(contract, env={**contract.env, NO_RECORD_VARIABLE: "1"})
    for label, mutated_files in mutations.items():
        if checkout.prepare(contract, {**overlay, **mutated_files}):
            continue  # The setup already fails on this mutation.
        result = checkout.run_check(contract, run.criterion)
        run.sensitive_tests.update(result.get_test_ids("fail"))
        if not run.get_failure_reason(result):
            detail = f"criterion {run.number} passes with {_join_names(list(subjects))} {label}"
            yield GateFinding("weak-check", detail, "replan", result.process.tail)


def _strip_parameters(test_id: str) -> str:
    """Remove a `[parameters]` suffix, which may be derived from the code and change with it."""
    return re.sub(r"(?s)\[.*\]$", "", test_id)


def _get_base_name(test: TestResult) -> str:
    """Return the name that covers all cases of a parametrized `test`, or else its id."""
    name = _strip_parameters(test.id)
    return name if any(name.endswith(alias[-1]) for alias in test.aliases) else test.id


def _join_names(names: Sequence[object]) -> str:
    omitted_count = len(names) - MAX_NAMES_SHOWN
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(map(str, names[:MAX_NAMES_SHOWN])) + suffix
