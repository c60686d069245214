"""`orven task gate`: runs every check on a commit, and records the verdict."""

import re
from collections.abc import Iterator, Sequence
from itertools import product, starmap
from pathlib import Path
from typing import NamedTuple

import attrs

from orven_core import CredentialError, ReadOnlyError, TestResult, Workspace
from orven_gate import checkouts, contracts, records, tasks
from orven_gate.accepted_work import is_work_reachable
from orven_gate.criteria import CriterionRun, check_criteria
from orven_gate.invariants import InvariantCheck
from orven_gate.local_records import LocalRecords, open_local_records
from orven_gate.processes import TEMP_PREFIX
from orven_gate.records import Answer, GateFinding, Lane, Question, Verdict
from orven_gate.repository import TaskRepository
from orven_gate.scope_check import ScopeCheck
from orven_gate.subjects import read_versions
from orven_gate.submission import Submission, UnapprovedError, load_submission
from orven_gate.worker_report import iter_report_mismatches

# Durations, addresses and temporary paths differ between two runs that fail in the same way.
NOISE_PATTERN = rf"\S*{TEMP_PREFIX}\S*|\d+\.\d+ ?m?s\b|0x[\da-f]+|\(\d+ ?ms\)|duration_ms.*"
STEP_PRIORITY = ("escalate", "replan", "retry", "wait")
"""`retry` precedes `wait`: a person need not review an invariant while the work still fails."""


class GateEvaluation(NamedTuple):
    """A verdict that is not recorded yet. `submission` is None if no approval applies."""

    verdict: Verdict
    submission: Submission | None = None
    runs: Sequence[CriterionRun] = ()
    invariant_results: Sequence[TestResult] = ()


def run_gate(
    workspace: Workspace, name: str, rev: str, base: str | None, result: str | None
) -> Verdict:
    """Evaluate `rev` for the task `name`, and record the verdict. `result` is a file path."""
    repository = TaskRepository(workspace)
    commit = repository.queries.require_commit(rev)
    report = None if result is None else Path(result).read_bytes()
    if rev == "HEAD" and (paths := repository.list_uncommitted_paths()):
        workspace.tell(f"note: only commits are checked, and {paths[0]} has uncommitted changes")
    with open_local_records(workspace) as local_records:
        evaluation = evaluate_commit(workspace, local_records, name, commit, base, report)
        if evaluation.submission is None:
            return evaluation.verdict
        try:
            verdict = record_verdict(workspace, evaluation)
        except ReadOnlyError as error:
            workspace.tell(f"note: the verdict is not stored: {error.message}")
            return evaluation.verdict
        local_records.add(verdict)
        return verdict


def evaluate_commit(
    workspace: Workspace,
    local_records: LocalRecords,
    name: str,
    commit: str,
    base: str | Lane | None,
    report: bytes | None,
) -> GateEvaluation:
    """Run every check on `commit`, and record nothing. `report` is the worker's result file."""
    path = contracts.get_contract_path(name)
    try:
        submission = load_submission(workspace, local_records, name, commit, base)
    except UnapprovedError as error:
        file = workspace.root / path
        if not file.exists() and not workspace.repository.find_adding_commit(path, commit):
            raise tasks.make_unknown_task_error(workspace, name) from None
        finding = GateFinding("unapproved", str(error), "replan")
        return GateEvaluation(Verdict(name, "rejected", (finding,), "replan", commit))
    scope_check, approval = ScopeCheck(submission), submission.approval
    runs = [CriterionRun(approval, index + 1) for index in range(len(approval.contract.criteria))]
    with checkouts.open_checkout(workspace, commit, submission.subject_paths) as checkout:
        findings = list(scope_check.iter_findings(checkout.root))
        overlay = scope_check.build_overlay()
        findings += check_criteria(submission, checkout, overlay, runs)
        invariant_check = InvariantCheck(submission, runs)
        findings += invariant_check.iter_findings(checkout, overlay)
    findings += _check_blockers(workspace, submission)
    if report is not None:
        mismatches = iter_report_mismatches(workspace, submission, scope_check.changes, report)
        findings += [GateFinding("result-mismatch", detail, "retry") for detail in mismatches]
    verdict = _build_verdict(submission, findings)
    return GateEvaluation(verdict, submission, runs, invariant_check.test_results)


def record_verdict(workspace: Workspace, evaluation: GateEvaluation) -> Verdict:
    """Record the verdict as evidence in `workspace`, and the accepted criteria as claims.

    Return the verdict with the ids of those records.
    """
    verdict, submission, runs, invariant_results = evaluation
    assert submission is not None
    revision, claim_ids = workspace.at(verdict.commit), []
    accepted_runs = [] if verdict.findings else runs
    for run in accepted_runs[: len(submission.approval.contract.criteria)]:
        subjects = list(map(str, submission.locate_subjects(run.criterion)))
        conditions = [f"test:{name}" for name in run.select_condition_tests()]
        claim = revision.propose("invariant", run.criterion.statement, subjects, conditions)
        claim_ids.append(claim.id)
    codes = ", ".join(dict.fromkeys(finding.code for finding in verdict.findings))
    summary = f"{verdict.task} was {verdict.verdict} at {verdict.commit}"
    summary += f": {codes}" if codes else ""
    tests = [test for run in accepted_runs for test in run.get_test_results()]
    tests += invariant_results if accepted_runs else ()
    source = f"orven task gate {verdict.task}"
    evidence_id = revision.record_evidence(source, summary, tests, claim_ids)
    verdict = attrs.evolve(verdict, evidence=evidence_id, claims=tuple(claim_ids))
    _save_redacted(workspace, verdict)
    return verdict


def _save_redacted(workspace: Workspace, verdict: Verdict) -> None:
    """Save `verdict` for committing, without command output, which may contain secrets."""
    findings = tuple(attrs.evolve(finding, output="") for finding in verdict.findings)
    try:
        records.save_record(workspace, attrs.evolve(verdict, findings=findings))
    except CredentialError:
        findings = tuple(attrs.evolve(finding, detail=finding.code) for finding in findings)
        records.save_record(workspace, attrs.evolve(verdict, findings=findings))


def _check_blockers(workspace: Workspace, submission: Submission) -> Iterator[GateFinding]:
    """Yield a finding for each unanswered question and each needed task that is not accepted."""
    name, local_records = submission.approval.task, submission.records
    workspaces = (workspace, submission.trusted_workspace)
    questions = local_records.load(Question, name, *workspaces, submission.after)
    # A question that only an old commit has may have been forgotten, and must not be quoted.
    quotable = local_records.load(Question, name, workspace)
    for question in tasks.filter_unanswered(questions, submission.load_trusted(Answer, name)):
        quotation = records.format_quotation(question.text) if question in quotable else ""
        yield GateFinding("open-question", f"question {question.id}{quotation} is open", "wait")
    for need in submission.approval.contract.needs:
        verdicts = product(workspaces, submission.load_trusted(Verdict, need))
        if not any(starmap(is_work_reachable, verdicts)):
            detail = f"it needs {need}, which is not accepted yet"
            yield GateFinding("open-question", detail, "wait")


def _build_verdict(submission: Submission, findings: Sequence[GateFinding]) -> Verdict:
    failure_hash = records.hash_values(list(map(_normalize_finding, findings)))
    step = min((finding.next for finding in findings), key=STEP_PRIORITY.index, default=None)
    if step != "escalate" and any(finding.code == "open-question" for finding in findings):
        step = "wait"
    elif step == "retry" and _is_repeated_failure(submission, failure_hash):
        step = "escalate"
    subjects = submission.approval.resolve_references(submission.approval.contract.subjects)
    return Verdict(
        task=submission.approval.task,
        verdict="rejected" if findings else "accepted",
        findings=tuple(findings),
        next=step,
        commit=submission.commit,
        base=submission.base,
        approval=submission.approval_id,
        failure=failure_hash if findings else "",
        versions=() if findings else read_versions(submission.after, subjects),
    )


def _normalize_finding(finding: GateFinding) -> tuple[str, str, str]:
    return finding.code, finding.detail, re.sub(NOISE_PATTERN, "", finding.output)


def _is_repeated_failure(submission: Submission, failure_hash: str) -> bool:
    """Return whether an ancestor commit of the same work was rejected with `failure_hash`."""
    return any(
        (verdict.approval, verdict.failure) == (submission.approval_id, failure_hash)
        and verdict.commit not in (submission.commit, submission.base)
        and submission.repository.has_ancestor(submission.commit, verdict.commit)
        for verdict in submission.records.load(Verdict, submission.approval.task)
    )
