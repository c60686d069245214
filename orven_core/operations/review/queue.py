"""The claims that need a person's review, each with the diff of its subjects."""

import difflib
from collections.abc import Mapping, Sequence

import attrs

from orven_core.api.claims import Claim, ClaimStatus
from orven_core.api.errors import OrvenError
from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import GROUP_KINDS
from orven_core.code.identity.fingerprints import compute_fingerprint
from orven_core.git.history import list_commit_times
from orven_core.operations.theory.attest import attest_claim
from orven_core.operations.theory.proposals import Proposal
from orven_core.operations.theory.propose import propose_claims
from orven_core.operations.theory.verify import WrittenClaims
from orven_core.project.project import Project
from orven_core.theory.model.claim import ClaimSummary, needs_review
from orven_core.theory.model.history import extract_fingerprints, parse_fingerprint
from orven_core.theory.model.ids import abbreviate_id
from orven_core.theory.model.records import Event, EventType, parse_timestamp
from orven_core.theory.status.claim_context import ClaimContext, SubjectMatch

MAX_CANDIDATE_COMMITS = 25
CONTEXT_LINES = 8
MAX_DIFFED_BYTES = 5_000_000
ANNOTATIONS_REASON = "only type annotations changed"


@attrs.frozen
class SubjectDiff:
    """The change to one subject since its claim was last active."""

    selector: str
    state: str
    """`unchanged`, `changed` or `missing`."""
    commit: str | None
    """A commit with the subject's old version. Without one, `lines` are its current text."""
    lines: Sequence[str]
    """A unified diff without its header."""
    candidates: Sequence[str]


@attrs.frozen
class ReviewItem:
    claim: Claim
    subjects: Sequence[SubjectDiff]
    code: Sequence[str]
    """The current fingerprints of the subjects."""


@attrs.frozen
class ReviewQueue:
    items: Sequence[ReviewItem]
    omitted: int


def list_pending_claim_ids(project: Project) -> list[str]:
    """Return the stale and then the proposed claims by subject, with derived claims last."""

    def get_sort_key(claim: ClaimSummary) -> tuple[bool, bool, str, str]:
        is_proposed = claim.status != ClaimStatus.STALE
        return bool(claim.parents), is_proposed, claim.selectors, claim.statement

    summaries = filter(needs_review, project.theory.open_theory().list_summaries())
    return [summary.id for summary in sorted(summaries, key=get_sort_key)]


def build_review_queue(project: Project, limit: int) -> ReviewQueue:
    """Return the first `limit` pending claims, or all if `limit` is 0."""
    claim_ids = list_pending_claim_ids(project)
    items = [load_review_item(project, claim_id) for claim_id in claim_ids[: limit or None]]
    return ReviewQueue(list(filter(None, items)), len(claim_ids) - len(items))


def load_review_item(project: Project, claim_id: str) -> ReviewItem | None:
    """Return the claim with the diffs of its subjects; None if it no longer needs review."""
    theory = project.theory.open_theory()
    claim = next(iter(theory.load_claims([claim_id])), None)
    if not claim or not needs_review(claim):
        return None
    ((evaluation,),) = theory.evaluate_claims([claim_id])
    context = evaluation.context
    fingerprints, timestamp = _find_last_active_state(context)
    subjects = [
        _diff_subject(project, context, match, fingerprint, timestamp)
        for match, fingerprint in zip(context.matches, fingerprints, strict=True)
        if match.changed or not match.subject.is_group
    ]
    return ReviewItem(claim, subjects, context.fingerprints)


def is_current(project: Project, item: ReviewItem) -> bool:
    """Return whether the claim of `item` is still open, and its subjects are as `item` shows."""
    result = project.theory.open_theory().load_results([item.claim.id]).get(item.claim.id)
    return result is not None and result.fingerprints == item.code and not result.claim.closed


def find_annotation_changes(project: Project) -> dict[str, Sequence[str]]:
    """Return the subjects' fingerprints for each claim that only type annotations made stale."""
    results = project.theory.open_theory().load_results(list_pending_claim_ids(project))
    return {
        claim_id: result.fingerprints
        for claim_id, result in results.items()
        if has_only_annotation_changes(result.claim)
    }


def has_only_annotation_changes(claim: Claim) -> bool:
    reasons = (claim.reason or "").split("; ")
    is_stale = claim.status == ClaimStatus.STALE
    return is_stale and all(reason.startswith(ANNOTATIONS_REASON) for reason in reasons)


def affirm_annotation_changes(project: Project, changes: Mapping[str, Sequence[str]]) -> int:
    """Affirm the claims in `changes` whose code is still as listed, and return their number."""
    current = find_annotation_changes(project)
    claim_ids = [claim_id for claim_id, code in changes.items() if current.get(claim_id) == code]
    for claim_id in claim_ids:
        attest_claim(project, claim_id)
    return len(claim_ids)


def rewrite_statement(project: Project, claim: Claim, statement: str) -> WrittenClaims:
    """Supersede `claim` with one on the current code that differs only in `statement`."""
    selectors = [subject.selector for subject in claim.subjects if subject.selector]
    if len(selectors) < len(claim.subjects):
        message = f"a subject of claim {abbreviate_id(claim.id)} is missing"
        raise OrvenError("subject-missing", message, "Point the claim at another symbol first.")
    theory = project.theory.open_theory()
    (history,) = theory.store.load_histories([claim.id])
    expiry = history.record.get("expires")
    proposal = Proposal(
        kind=claim.kind,
        statement=statement,
        subjects=selectors,
        checks=claim.conditions,
        evidence=history.list_cited_evidence(),
        supersedes=claim.id,
        derived_from=claim.derived_from,
        local=claim.local,
        expires=f"{max(1, round(parse_timestamp(expiry) - theory.now))}s" if expiry else None,
        verify=True,
    )
    result = propose_claims(project, [proposal])
    if any(condition.startswith("attested:") for condition in claim.conditions):
        return attest_claim(project, result.claims[0].id)
    return result


def _find_last_active_state(context: ClaimContext) -> tuple[Sequence[str], str]:
    """Return the subjects' fingerprints when the claim was last known to hold, and that time."""
    history, baseline = context.history, context.claim_baseline
    fingerprints = extract_fingerprints(subject.to_json() for subject in baseline.subjects)
    for step in reversed(history.steps):
        event, is_recent = step.event, not baseline.step or step.is_after(baseline.step)
        if is_recent and _is_activation(event) and len(event["code"]) == len(fingerprints):
            return event["code"], step.at
    return fingerprints, baseline.step.at if baseline.step else history.record["at"]


def _is_activation(event: Event) -> bool:
    is_pass = event.get("outcome") == "pass"
    return is_pass or event["type"] == EventType.ADMIT or event.get("status") == ClaimStatus.ACTIVE


def _diff_subject(
    project: Project, context: ClaimContext, match: SubjectMatch, fingerprint: str, timestamp: str
) -> SubjectDiff:
    """Diff the subject of `match` against its version at `timestamp`, which had `fingerprint`."""
    location, old_fingerprint = match.location, parse_fingerprint(fingerprint)
    symbol, state = location.symbol, "missing"
    if location.fingerprint:
        state = "unchanged" if location.fingerprint.matches(old_fingerprint) else "changed"
    lines = _read_lines(context.evaluation_context.codebase.served_view, symbol) if symbol else []
    selector = (symbol or match.last_seen).selector
    if state != "unchanged" and not (symbol and _is_too_large(symbol)):
        old_selectors = context.history.list_subject_names(match.subject.selector)
        selectors = list(dict.fromkeys([selector, *old_selectors]))
        for commit in _list_candidate_commits(project, selectors, parse_timestamp(timestamp)):
            codebase = project.open_codebase(commit)
            for old_symbol in filter(None, map(codebase.get_symbol, selectors)):
                if compute_fingerprint(codebase, old_symbol).matches(old_fingerprint):
                    old_lines = _read_lines(codebase, old_symbol)
                    diff = difflib.unified_diff(old_lines, lines, n=CONTEXT_LINES, lineterm="")
                    return SubjectDiff(selector, state, commit, list(diff)[2:], location.candidates)
    return SubjectDiff(selector, state, None, [f" {line}" for line in lines], location.candidates)


def _list_candidate_commits(project: Project, selectors: list[str], timestamp: float) -> list[str]:
    """Return commits to the files of `selectors`: the last two, then those nearest `timestamp`."""
    if not project.repository or not project.repository.resolve_commit():
        return []
    paths = {path for selector in selectors for path, _ in Selector.iter_splits(selector) if path}
    times = dict(list_commit_times(project.repository, paths))
    commits = list(times)
    commits[2:] = sorted(commits[2:], key=lambda commit: abs(times[commit] - timestamp))
    return commits[:MAX_CANDIDATE_COMMITS]


def _is_too_large(symbol: Symbol) -> bool:
    return not symbol.name and symbol.parts[0].end > MAX_DIFFED_BYTES


def _read_lines(codebase: Codebase, symbol: Symbol) -> list[str]:
    if symbol.kind in GROUP_KINDS:
        return []
    if _is_too_large(symbol):
        return [f"({symbol.parts[0].end:,} bytes, too large to show)"]
    _, source = codebase.read_source(symbol.path)
    return symbol.extract_text(source).replace("\r\n", "\n").removesuffix("\n").split("\n")
