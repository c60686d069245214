"""The changes of status between two states of the theory."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

import attrs

from orven_core.api.claims import ClaimStatus, StaleCause, Transition, Trigger
from orven_core.api.errors import OrvenError
from orven_core.git.repository import GitRepository
from orven_core.theory.model.claim import CAUSE_RANKS
from orven_core.theory.model.records import AnchoredStatus
from orven_core.theory.status.claim_context import SubjectMatch
from orven_core.theory.status.evaluator import CAUSES_BY_TRIGGER
from orven_core.theory.storage.format import get_record_path
from orven_core.theory.storage.store import Store
from orven_core.theory.theory import Theory
from orven_core.theory.verification import build_transition


class ComparedStatus(NamedTuple):
    """The fields of a claim in which a change is a transition."""

    status: str
    closed: str | None
    stale_cause: str | None


@attrs.frozen
class SubjectRange:
    """A subject's lines; None if it has none. `path` starts at the top of the repository."""

    selector: str
    path: str
    line: int | None = None
    end_line: int | None = None


class DerivedState:
    """The statuses that `theory` derives from a revision, git's index or the working tree."""

    def __init__(self, name: str, theory: Theory) -> None:
        self.name = name
        self.store = theory.store
        self.theory = theory
        claims = theory.list_summaries()
        local_ids = self.store.filter_local(claim.id for claim in claims)
        self.statuses = {
            claim.id: ComparedStatus(claim.status, claim.closed, claim.stale_cause)
            for claim in claims
            if claim.id not in local_ids
        }

    def iter_transitions(self, old_statuses: Mapping[str, str | None]) -> Iterator[Transition]:
        """Yield the transition of each claim from its entry in `old_statuses` to this state."""
        for claim_id, result in self.theory.load_results(old_statuses).items():
            yield build_transition(old_statuses[claim_id], result)

    def list_tombstones(self) -> list[tuple[str, str]]:
        """Return the id of each shared tombstone of this state, with each id that it forgets."""
        codebase = self.theory.codebase
        # A revision's store also has the tombstones of the store that it was copied from.
        return [
            (tombstone_id, target_id)
            for path, tombstone_id, target_id in self.store.list_shared_tombstones()
            if codebase.is_working_tree or codebase.snapshot.get_content_id(path)
        ]

    def has_record_file(self, record_id: str) -> bool:
        """Return whether this state's shared store has a file for `record_id`."""
        codebase, path = self.theory.codebase, get_record_path(record_id)
        if codebase.is_working_tree:
            return (codebase.root / path).exists()
        return bool(codebase.snapshot.get_content_id(path))

    def locate_subjects(self, claim_ids: list[str], prefix: str) -> dict[str, list[SubjectRange]]:
        """Return by claim its changed subjects, or else all, with `prefix` before each path."""
        ranges = {}
        for batch in self.theory.evaluate_claims(claim_ids):
            for evaluation in batch:
                matches = evaluation.context.matches
                matches = [match for match in matches if match.changed] or matches
                ranges[evaluation.summary.id] = [_get_range(match, prefix) for match in matches]
        return ranges


class AnchoredState:
    """The statuses that an anchor recorded, as `entries` by claim id."""

    def __init__(self, name: str, store: Store, entries: Mapping[str, AnchoredStatus]) -> None:
        self.name = name
        self.store = store
        self._entries = entries
        self.statuses = {
            claim_id: ComparedStatus(entry["status"], entry["closed"], self._infer_cause(claim_id))
            for claim_id, entry in entries.items()
        }

    def iter_transitions(self, old_statuses: Mapping[str, str | None]) -> Iterator[Transition]:
        for claim_id, statement in _load_statements(self.store, old_statuses).items():
            status, closed, cause = self.statuses[claim_id]
            trigger = self._entries[claim_id]["trigger"]
            fields = trigger, trigger.replace("-", " "), statement, closed
            stale_cause = StaleCause(cause) if cause else None
            yield Transition(claim_id, old_statuses[claim_id], status, *fields, stale_cause)

    def _infer_cause(self, claim_id: str) -> StaleCause | None:
        """Return the stale cause of a claim if the recorded triggers determine it."""
        entry = self._entries[claim_id]
        if entry["closed"] or entry["status"] not in (ClaimStatus.STALE, ClaimStatus.PROPOSED):
            return None
        source_ids = {claim_id}
        if entry["trigger"] == Trigger.PREMISE_LOST:
            source_ids = self.store.find_ancestors(source_ids) & self._entries.keys()
        causes = (CAUSES_BY_TRIGGER.get(self._entries[key]["trigger"]) for key in source_ids)
        cause = min(causes, key=CAUSE_RANKS.__getitem__)
        is_reported = entry["status"] == ClaimStatus.STALE or cause == StaleCause.FAILING
        return cause if is_reported else None


TheoryState = DerivedState | AnchoredState


def compare_states(store: Store, old: TheoryState, new: TheoryState) -> list[Transition]:
    """Return the transitions from `old` to `new`, with the most severe stale cause first.

    Local claims are omitted, and so is whatever `store` or either state has forgotten.
    """
    forgotten_in_new = new.store.list_forgotten_ids()
    forgotten_ids = store.list_forgotten_ids() | old.store.list_forgotten_ids() | forgotten_in_new
    claim_ids = {
        claim_id
        for claim_id, _ in old.statuses.items() ^ new.statuses.items()
        if _is_transition(old.statuses.get(claim_id), new.statuses.get(claim_id))
    }
    for state in (old, new):
        claim_ids -= state.store.find_descendants(forgotten_ids)
    old_statuses: dict[str, str | None] = dict.fromkeys(claim_ids)
    for claim_id in claim_ids & old.statuses.keys():
        old_statuses[claim_id] = old.statuses[claim_id].status
    transitions, reason = [], "it is not in the store"
    for claim_id, statement in _load_statements(old.store, claim_ids - new.statuses.keys()).items():
        status = old_statuses.pop(claim_id)
        transitions.append(Transition(claim_id, status, None, Trigger.REMOVED, reason, statement))
    # A reason can quote a note that only the other state knows to be forgotten.
    citing_ids = new.store.find_citing_claims(forgotten_ids - forgotten_in_new)
    redacted_ids = new.store.find_descendants(citing_ids)
    for transition in new.iter_transitions(old_statuses):
        if transition.claim in redacted_ids:
            transition = transition._replace(reason=transition.trigger.replace("-", " "))
        transitions.append(transition)
    return sorted(transitions, key=get_sort_key)


def get_sort_key(transition: Transition) -> tuple[int, str, str, str]:
    status = transition.to or "~"  # Removed claims come last.
    return CAUSE_RANKS[transition.stale_cause], status, transition.statement, transition.claim


def find_last_anchor(store: Store, open_repository: Callable[[], GitRepository | None]) -> str:
    """Return the id of the latest anchor of the current branch, or else of the latest of all."""
    anchors = store.list_anchors()
    if not anchors:
        hint = "Create one with `orven theory anchor`, or name a git revision to compare with."
        raise OrvenError("no-anchor", "there is no anchor to compare with", hint)
    repository = open_repository() if len(anchors) > 1 else None

    def is_on_branch(anchor_id: str, commit: str | None) -> bool:
        if not repository or not commit:
            return True
        # An anchor that HEAD contains counts, even if a squash or rebase replaced its commit.
        path = get_record_path(anchor_id)
        is_committed = bool(repository.resolve_commit() and repository.list_blobs("HEAD", path))
        return is_committed or repository.is_known_ancestor(commit, "HEAD")

    branch_ids = (anchor_id for anchor_id, _, commit in anchors if is_on_branch(anchor_id, commit))
    return next(branch_ids, anchors[0][0])


def _is_transition(old: ComparedStatus | None, new: ComparedStatus | None) -> bool:
    """Return whether unequal statuses differ in more than a cause that an anchor lacks."""
    if not old or not new or (old.status, old.closed) != (new.status, new.closed):
        return True
    causes = old.stale_cause, new.stale_cause
    return None not in causes or StaleCause.FAILING in causes or StaleCause.UNTESTED in causes


def _get_range(match: SubjectMatch, prefix: str) -> SubjectRange:
    if (symbol := match.location.symbol) and not match.subject.is_group:
        return SubjectRange(symbol.selector, prefix + symbol.path, symbol.line, symbol.end_line)
    return SubjectRange(match.last_seen.selector, prefix + match.last_seen.path)


def _load_statements(store: Store, claim_ids: Collection[str]) -> dict[str, str]:
    """Return the statement of each of `claim_ids`; empty for a claim that `store` lacks."""
    records = store.load_records(claim_ids)
    return {claim_id: records.get(claim_id, {}).get("statement", "") for claim_id in claim_ids}
