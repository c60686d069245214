"""Checks that the work breaks none of the base's claims, given only the gate's own test runs."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from orven_core import Claim, ClaimStatus, StaleCause, TestResult
from orven_gate.checkouts import Checkout, CheckResult, Overlay, open_checkout
from orven_gate.criteria import CriterionRun
from orven_gate.records import (
    Approval,
    GateFinding,
    NextStep,
    Verdict,
    format_quotation,
    load_records,
)
from orven_gate.submission import Submission

TEST_PREFIX = "test:"


class InvariantCheck:
    """Compares the base's claims before and after the work, except those that it `revises`.

    `runs` are the executed criteria. Criteria of earlier tasks that run again are added to it.
    """

    def __init__(self, submission: Submission, runs: list[CriterionRun]) -> None:
        self._submission = submission
        self._runs = runs
        self._checks: list[CheckResult] = []
        approval = submission.approval
        revised_ids = approval.resolve_references(approval.contract.revises)
        claims = submission.before.each_claim()
        self._base_claims = {claim.id: claim for claim in claims if claim.id not in revised_ids}

    @property
    def test_results(self) -> list[TestResult]:
        """The results of the invariants' tests that ran outside any criterion."""
        return [test for check in self._checks for test in check.tests]

    def iter_findings(self, checkout: Checkout, overlay: Overlay) -> Iterator[GateFinding]:
        """Run the tests of invariants that need it, and yield a finding for each regression."""
        submission, claims = self._submission, self._evaluate_claims()
        if self._list_inactive_ids(claims):
            self._exclude_closed_claims()
        if reruns := list(_find_origin_criteria(submission, self._list_inactive_ids(claims))):
            for run in reruns:
                files, read = run.approval.files, submission.before.read
                missing_files = {path: files[path] for path in files if read(path) is None}
                if not checkout.prepare(run.approval.contract, {**missing_files, **overlay}):
                    run.execute(checkout)
            self._runs += reruns
            claims = self._evaluate_claims()
        if test_names := _collect_test_names(claims, self._list_untested_ids(claims)):
            commands = submission.after.plan_tests(test_names).runner_commands
            self._checks = checkout.run_tests(submission.approval.contract, overlay, commands)
            claims = self._evaluate_claims() if self._checks else claims
        outputs = chain(
            (run.finding.output for run in reruns if run.finding),
            (check.process.tail for check in self._checks if check.failed),
        )
        yield from self._build_findings(claims, next(outputs, ""))

    def _evaluate_claims(self) -> dict[str, Claim]:
        """Return the base's open claims, evaluated on the work with the results so far."""
        if not self._base_claims:
            return {}
        results = [result for run in self._runs for result in run.get_test_results()]
        before, after = self._submission.before, self._submission.after
        is_approved_file = self._submission.approval.files.__contains__
        claims = before.claims_after(after, results + self.test_results, is_approved_file)
        return {claim.id: claim for claim in claims}

    def _exclude_closed_claims(self) -> None:
        """Stop requiring the claims that a person has closed since the merge base."""
        submission = self._submission
        commit, base = submission.trusted_commit, submission.base
        if commit != base and submission.repository.has_ancestor(commit, base):
            open_ids = {claim.id for claim in submission.trusted_workspace.each_claim()}
            for claim_id in self._base_claims.keys() - open_ids:
                del self._base_claims[claim_id]

    def _list_inactive_ids(self, claims: Mapping[str, Claim]) -> list[str]:
        """Return the claims that newly fail in `claims`, or are required and not active."""
        return sorted(
            claim_id
            for claim_id, base_claim in self._base_claims.items()
            if _is_newly_failing(base_claim, claim := claims.get(claim_id))
            or (_is_required(base_claim) and (not claim or claim.status != ClaimStatus.ACTIVE))
        )

    def _list_untested_ids(self, claims: Mapping[str, Claim]) -> list[str]:
        """Return the invariants for which only a test run can tell whether the work breaks them.

        The base has only committed results, so a claim may be `changed` there although it holds.
        """
        return [
            claim.id
            for claim in claims.values()
            if claim.kind == "invariant" and (base_claim := self._base_claims.get(claim.id))
            if claim.stale_cause == StaleCause.UNTESTED
            or claim.stale_cause == base_claim.stale_cause == StaleCause.CHANGED
        ]

    def _list_regressed_ids(self, claims: Mapping[str, Claim]) -> list[str]:
        """Return the inactive claims, except those with the same stale cause at the base."""
        inactive = {key: claims.get(key) for key in self._list_inactive_ids(claims)}
        has_failed_check = any(check.failed for check in self._checks)
        unproven_ids = [
            claim_id
            for claim_id, claim in inactive.items()
            if claim and self._base_claims[claim_id].status != ClaimStatus.ACTIVE
            if has_failed_check or claim.stale_cause == StaleCause.FAILING
        ]
        base_claims = self._base_claims | self._test_base(_collect_test_names(claims, unproven_ids))
        return [
            claim_id
            for claim_id, claim in inactive.items()
            if not (claim and claim.stale_cause)
            or claim.stale_cause != base_claims[claim_id].stale_cause
        ]

    def _test_base(self, test_names: Sequence[str]) -> dict[str, Claim]:
        """Run `test_names` on the base, where they may already fail, and return its claims."""
        submission, before = self._submission, self._submission.before
        if not test_names or not (commands := before.plan_tests(test_names).runner_commands):
            return {}
        with open_checkout(before, submission.base, submission.subject_paths) as checkout:
            checks = checkout.run_tests(submission.approval.contract, {}, commands)
        results = [test for check in checks for test in check.tests]
        return {
            claim.id: claim for claim in before.claims_after(before, results, lambda path: True)
        }

    def _build_findings(self, claims: Mapping[str, Claim], output: str) -> Iterator[GateFinding]:
        claim_ids = self._list_regressed_ids(claims)
        # Quote the current theory: an old commit still has the statement of a forgotten claim.
        current_claims = self._submission.records.main_workspace.claims() if claim_ids else []
        quotations = {claim.id: format_quotation(claim.statement) for claim in current_claims}
        for claim_id in claim_ids:
            base_claim, claim = self._base_claims[claim_id], claims.get(claim_id)
            reason = (claim.reason or claim.status) if claim else "it was closed"
            state = "is no longer active" if _is_required(base_claim) else "now fails"
            label = f"{base_claim.kind} {claim_id[:10]}{quotations.get(claim_id, '')}"
            # The worker can fix a failure. Any other cause needs a person.
            step: NextStep = "retry" if _is_newly_failing(base_claim, claim) else "wait"
            yield GateFinding("claim-stale", f"the {label} {state}: {reason}", step, output)


def _is_required(base_claim: Claim) -> bool:
    """Return whether `base_claim` is an invariant that counts as active at the base."""
    is_untested = base_claim.stale_cause == StaleCause.UNTESTED
    return base_claim.kind == "invariant" and (
        base_claim.status == ClaimStatus.ACTIVE or is_untested
    )


def _is_newly_failing(base_claim: Claim, claim: Claim | None) -> bool:
    return bool(claim and claim.stale_cause == StaleCause.FAILING != base_claim.stale_cause)


def _collect_test_names(claims: Mapping[str, Claim], claim_ids: Iterable[str]) -> list[str]:
    """Return the tests of `claim_ids`, and of the inactive claims that they derive from."""
    names, pending_ids, visited_ids = set(), set(claim_ids), set()
    while pending_ids:
        visited_ids.add(claim_id := pending_ids.pop())
        if (claim := claims.get(claim_id)) and claim.status != ClaimStatus.ACTIVE:
            tests = (text for text in claim.conditions if text.startswith(TEST_PREFIX))
            names |= {text.removeprefix(TEST_PREFIX) for text in tests}
            pending_ids |= set(claim.derived_from) - visited_ids
    return sorted(names)


def _find_origin_criteria(submission: Submission, ids: Collection[str]) -> Iterator[CriterionRun]:
    """Yield an unexecuted run of each approved criterion that produced one of the claims `ids`."""
    if not ids:
        return
    trusted_approvals = load_records(submission.trusted_workspace, Approval)
    approvals = {record.id: approval for record, approval in trusted_approvals}
    origins = {
        (verdict.approval or "", number)
        for _, verdict in load_records(submission.before, Verdict)
        for number, claim_id in enumerate(verdict.claims, 1)
        if claim_id in ids
    }
    for approval_id, number in sorted(origins):
        if approval_id in approvals and number <= len(approvals[approval_id].before):
            yield CriterionRun(approvals[approval_id], number)
