"""Evaluation of one claim's conditions. `status_propagation` then accounts for its ancestors."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from orven_core.api import errors
from orven_core.api.checkers import Checker, Finding
from orven_core.api.claims import Claim, ClaimStatus, StaleCause, Trigger
from orven_core.common.debug import print_traceback
from orven_core.plugins.catalog import describe_exception
from orven_core.theory.model.claim import CAUSE_RANKS, ClaimSummary, StatusResult
from orven_core.theory.model.history import ClaimHistory, HistoryStep, extract_test_names
from orven_core.theory.model.ids import abbreviate_id
from orven_core.theory.model.records import EventType, hash_json, parse_timestamp
from orven_core.theory.status.adoption import can_adopt_encoding
from orven_core.theory.status.checker_thread import RETRYABLE_ERRORS
from orven_core.theory.status.claim_context import ClaimContext
from orven_core.theory.status.confidence import compute_confidence
from orven_core.theory.status.input_keys import ALREADY_EXPIRED, CHECKER_PREFIX

CheckerLookup = Callable[[str], Checker]

CAUSES_BY_TRIGGER: Mapping[str, StaleCause] = {
    Trigger.TEST_FAILED: StaleCause.FAILING,
    Trigger.CODE_CHANGED: StaleCause.CHANGED,
    Trigger.TEST_CHANGED: StaleCause.CHANGED,
    Trigger.SUBJECT_MISSING: StaleCause.MISSING,
    Trigger.CONTENT_UNAVAILABLE: StaleCause.UNKNOWN,
    Trigger.SYNTAX_ERROR: StaleCause.UNKNOWN,
    Trigger.UNTESTED: StaleCause.UNTESTED,
}
"""With any other trigger, the cause is `changed` if a condition fails, and otherwise `unknown`."""


class Evaluation(NamedTuple):
    """A claim's status, with the context of the baseline that determined it."""

    result: StatusResult
    summary: ClaimSummary
    context: ClaimContext
    input_keys: set[str]
    until: float | None
    """When the status expires even if no input changes, in seconds since the epoch."""


def evaluate_claim(contexts: Sequence[ClaimContext], get_checker: CheckerLookup) -> Evaluation:
    """Evaluate a claim, which holds if it does in any of `contexts`: one for each baseline."""
    history = contexts[0].history
    record, conditions = history.record, history.get_conditions()
    findings = [_check_conditions(context, conditions, get_checker) for context in contexts]
    index = max(range(len(findings)), key=lambda index: _rank_finding(findings[index]))
    context, finding = contexts[index], findings[index]
    closed, closure_reason = _find_closure(history, context.now)
    status, trigger, reason = _derive_status(history, finding, closed, closure_reason)
    holds = finding.answer == "holds" and not history.read_errors
    confidence, survivals = compute_confidence(
        history,
        context.fingerprints,
        holds=holds,
        is_failing=finding.trigger == Trigger.TEST_FAILED,
    )
    claim = Claim(
        id=history.id,
        kind=record["kind"],
        statement=record["statement"],
        status=status,
        reason=reason,
        closed=closed,
        confidence=confidence,
        survivals=survivals,
        author=record["author"],
        subjects=tuple(match.to_subject_location() for match in context.matches),
        conditions=tuple(conditions),
        derived_from=tuple(record["derived_from"]),
        local=history.local,
        trigger=trigger,
        stale_cause=None if closed else _get_stale_cause(status, finding, history),
    )
    result = StatusResult(claim, context.fingerprints, _find_passing_tests(context, conditions))
    summary = _summarize_claim(claim, context, holds)
    expiry_times = [finding.until for finding in findings if finding.until is not None]
    if "expires" in record and not closed:
        expiry_times.append(parse_timestamp(record["expires"]))
    input_keys = set().union(*(context.input_keys for context in contexts))
    return Evaluation(result, summary, context, input_keys, min(expiry_times, default=None))


def compute_baselines(
    context: ClaimContext, conditions: Sequence[str], get_checker: CheckerLookup
) -> dict[str, Any]:
    """Return the state that each checker saves, by the hash of its condition.

    Raise `InvalidArgumentError` if a checker rejects one of `conditions`.
    """
    baselines, runner = {}, context.evaluation_context.checker_runner
    for condition in conditions:
        name, _, argument = condition.partition(":")
        checker = get_checker(name)
        try:
            items = runner.run_baseline(checker, context, argument).items()
            if baseline := {str(key): str(value) for key, value in items}:
                baselines[hash_json(condition)] = baseline
        except (Exception, SystemExit) as error:
            _handle_checker_error(error, name, context)
            hint = "The conditions and their arguments are in docs/claims.md."
            message = f"the condition {condition!r} cannot be used: {error}"
            raise errors.InvalidArgumentError(message, hint) from error
    return baselines


def _summarize_claim(claim: Claim, context: ClaimContext, holds: bool) -> ClaimSummary:
    subjects = (match.location.symbol or match.last_seen for match in context.matches)
    return ClaimSummary(
        id=claim.id,
        kind=claim.kind,
        statement=claim.statement,
        status=claim.status,
        stale_cause=claim.stale_cause,
        closed=claim.closed,
        confidence=claim.confidence,
        selectors="\n".join(subject.selector for subject in subjects),
        parents=" ".join(claim.derived_from),
        recorded=" ".join(context.history.get_recorded_statuses()),
        admissible=claim.status == ClaimStatus.PROPOSED and holds and not claim.closed,
        moved=bool(context.list_moved_matches()) or can_adopt_encoding(context),
    )


def _check_conditions(
    context: ClaimContext, conditions: Sequence[str], get_checker: CheckerLookup
) -> Finding:
    """Return one finding for all of `conditions`. The most severe cause takes precedence."""
    if problem := context.find_subject_problem():
        trigger, reason = problem
        for name in extract_test_names(conditions):
            if context.test(name) == "failed":
                return Finding("fails", f"test {name} failed; {reason}", Trigger.TEST_FAILED)
        return Finding("fails", reason, trigger)
    findings = [_check_condition(context, condition, get_checker) for condition in conditions]
    until = min((finding.until for finding in findings if finding.until is not None), default=None)
    if failures := [finding for finding in findings if finding.answer != "holds"]:
        failures.sort(key=lambda finding: (_rank_finding(finding), finding.answer))
        reason = "; ".join(dict.fromkeys(finding.reason for finding in failures))
        return failures[0]._replace(reason=reason, until=until)
    default_trigger = Trigger.AFFIRMED if context.claim_baseline.step else Trigger.CONDITIONS_HOLD
    trigger = next((finding.trigger for finding in findings if finding.trigger), default_trigger)
    return Finding("holds", "", trigger, until)


def _check_condition(context: ClaimContext, condition: str, get_checker: CheckerLookup) -> Finding:
    """Run the checker of `condition`, and return its finding in validated form."""
    name, _, argument = condition.partition(":")
    context.baseline = context.claim_baseline.checker_baselines.get(hash_json(condition), {})
    context.input_keys.add(CHECKER_PREFIX + name)
    runner = context.evaluation_context.checker_runner
    try:
        checker = get_checker(name)
        finding = runner.run_check(checker, context.history.id, context, argument)
        answer, reason, trigger, until = Finding(*finding)
        if answer not in ("holds", "fails", "unknown"):
            raise TypeError(f"Finding.answer must be holds, fails or unknown, got {answer!r}")
        until = (until and float(until)) if checker.pure else ALREADY_EXPIRED
    except (Exception, SystemExit) as error:
        _handle_checker_error(error, name, context)
        reason = f"the condition {condition} could not be checked: {error}"
        return Finding("unknown", reason, Trigger.CHECKER_FAILED, ALREADY_EXPIRED)
    # The trigger is written to the log, which must contain no free text.
    trigger = trigger if str(trigger).replace("-", "_").isidentifier() else ""
    if answer == "holds":
        return Finding(answer, "", trigger, until)
    predicate = "fails" if answer == "fails" else "is not known to hold"
    reason = str(reason or f"the condition {condition} {predicate}")
    return Finding(answer, reason, trigger or f"condition-{answer}", until)


def _handle_checker_error(error: BaseException, checker_name: str, context: ClaimContext) -> None:
    """Raise `error` if the whole operation must be retried. Record it if it is the plugin's fault.

    An error about the checker's argument is the claim's fault.
    """
    if isinstance(error, RETRYABLE_ERRORS):
        raise error
    print_traceback(error)
    if not isinstance(error, errors.OrvenError | ValueError | TimeoutError):
        message = f"checker {checker_name} failed: {describe_exception(error)}"
        context.evaluation_context.plugins.record_failure("checker", checker_name, message)


def _derive_status(
    history: ClaimHistory, finding: Finding, closed: str | None, closure_reason: str
) -> tuple[ClaimStatus, str, str | None]:
    """Return the status, trigger and reason of a claim whose conditions gave `finding`."""
    if refutation := history.get_refutation():
        return ClaimStatus.REFUTED, Trigger.REFUTED, _describe_step("refuted", history, refutation)
    is_admitted = bool(history.filter_steps(EventType.ADMIT))
    status = ClaimStatus.STALE if is_admitted else ClaimStatus.PROPOSED
    if closed:
        return status, closed, closure_reason
    if history.read_errors:
        return status, Trigger.STORE_DAMAGED, f"{history.read_errors[0]}; run `orven theory check`"
    if finding.answer != "holds":
        return status, finding.trigger, finding.reason
    if is_admitted:
        return ClaimStatus.ACTIVE, finding.trigger, None
    return status, finding.trigger, "its conditions hold, and `verify` will admit it"


def _get_stale_cause(
    status: ClaimStatus, finding: Finding, history: ClaimHistory
) -> StaleCause | None:
    """Return the value of `Claim.stale_cause` for an open claim."""
    cause = StaleCause.UNKNOWN if history.read_errors else _classify_finding(finding)
    is_failing_proposal = status == ClaimStatus.PROPOSED and cause == StaleCause.FAILING
    return cause if status == ClaimStatus.STALE or is_failing_proposal else None


def _rank_finding(finding: Finding) -> int:
    """Return a number that is lowest for the most severe finding, and highest if it holds."""
    return CAUSE_RANKS[None if finding.answer == "holds" else _classify_finding(finding)]


def _classify_finding(finding: Finding) -> StaleCause:
    default_cause = StaleCause.CHANGED if finding.answer == "fails" else StaleCause.UNKNOWN
    return CAUSES_BY_TRIGGER.get(finding.trigger, default_cause)


def _find_closure(history: ClaimHistory, now: float) -> tuple[str | None, str]:
    """Return the value of `Claim.closed` at the time `now`, and the reason for it."""
    if step := history.get_closure():
        if step.event["type"] == EventType.SUPERSEDE:
            return "superseded", f"superseded by {abbreviate_id(step.event['record'])}"
        return "retired", _describe_step("retired", history, step)
    if (expires := history.record.get("expires")) and parse_timestamp(expires) <= now:
        return "expired", f"expired on {expires[:10]}"
    return None, ""


def _describe_step(verb: str, history: ClaimHistory, step: HistoryStep) -> str:
    note = history.get_note(step)
    return f"{verb} by {step.author}: {note}" if note else f"{verb} by {step.author}"


def _find_passing_tests(context: ClaimContext, conditions: Sequence[str]) -> dict[str, list[str]]:
    """Return the value of `StatusResult.passes`."""
    return {
        name: outcomes.hash_settled_passes()
        for name in extract_test_names(conditions)
        if (outcomes := context.get_test_outcomes(name)).standing == "passed"
    }
