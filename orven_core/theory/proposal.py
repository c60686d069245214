"""The records and events for new claims, with deduplication and supersession."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

from orven_core.api.errors import InvalidArgumentError, OrvenError
from orven_core.api.symbols import Symbol
from orven_core.code.identity.subjects import Subject
from orven_core.theory.baselines import build_baseline
from orven_core.theory.model.authorization import require_authority
from orven_core.theory.model.history import ClaimHistory
from orven_core.theory.model.ids import abbreviate_id
from orven_core.theory.model.records import ClaimRecord, Event, EventType, hash_json
from orven_core.theory.storage.format import SerializedRecord, serialize_record
from orven_core.theory.storage.result_writer import load_shareable_evidence
from orven_core.theory.storage.store import Store
from orven_core.theory.theory import Theory


class ClaimDraft(NamedTuple):
    """A validated proposal. `fields` are those of its record, except subjects and baselines."""

    fields: dict[str, Any]
    symbols: list[Symbol]
    local: bool
    origin: str


class ProposalBuilder:
    """Collects the `records` and `events` of one write that proposes claims."""

    def __init__(self, theory: Theory, author: str) -> None:
        self._theory = theory
        self._author = author
        self._ids_by_key: dict[str, str] = {}
        self.records: list[SerializedRecord] = []
        self.events: list[Event] = []

    def add_drafts(self, drafts: Sequence[ClaimDraft]) -> list[str]:
        """Return a claim id for each of `drafts`. A duplicate of an open claim gets its id."""
        theory = self._theory
        statements = {draft.fields["statement"] for draft in drafts}
        for key, claim_id in _load_open_claim_ids(theory, statements).items():
            self._ids_by_key.setdefault(key, claim_id)
        symbols = (symbol for draft in drafts for symbol in draft.symbols)
        subjects = theory.evaluation_context.describe_symbols(symbols)
        staged_count, claim_ids = len(self.records), []
        for draft in drafts:
            with prefix_errors(draft.origin):
                claim_ids.append(self._add_draft(draft, subjects))
        self.records[staged_count:] = theory.store.stage_records(self.records[staged_count:])
        return claim_ids

    def _add_draft(self, draft: ClaimDraft, subjects: Mapping[str, Subject]) -> str:
        selectors = (symbol.selector for symbol in draft.symbols)
        key = _compute_duplicate_key(draft.fields, selectors, draft.local)
        claim_id, superseded_id = self._ids_by_key.get(key), draft.fields.get("supersedes")
        if claim_id is None or claim_id == superseded_id:
            self.records.append(self._serialize_claim(draft, subjects))
            claim_id = self._ids_by_key[key] = self.records[-1].id
            self.events.append({"type": EventType.PROPOSE, "claim": claim_id})
        elif evidence_ids := draft.fields["evidence"]:
            self.events += (
                {"type": EventType.CITE, "claim": claim_id, "record": evidence_id}
                for history in self._theory.store.load_histories([claim_id])
                for evidence_id in evidence_ids
                if evidence_id not in history.list_cited_evidence()
            )
        if superseded_id:
            self._supersede_claim(superseded_id, claim_id, draft.local)
        return claim_id

    def _serialize_claim(
        self, draft: ClaimDraft, subjects: Mapping[str, Subject]
    ) -> SerializedRecord:
        theory = self._theory
        fields = dict(draft.fields)
        if (old_id := fields.get("supersedes")) and theory.store.filter_local([old_id]):
            del fields["supersedes"]  # Only the event in the local log may name a local claim.
        history = ClaimHistory("", cast("ClaimRecord", fields), (), {})
        fields |= build_baseline(theory, history, draft.symbols, subjects, history.get_conditions())
        return serialize_record("claim", self._author, fields, local=draft.local)

    def _supersede_claim(self, old_id: str, new_id: str, is_local: bool) -> None:
        (history,) = self._theory.store.load_histories([old_id])
        supersessions = history.filter_steps(EventType.SUPERSEDE)
        if any(step.event["record"] == new_id for step in supersessions):
            return
        require_authority(self._author, history.record["author"], "supersede")
        if refutation := history.get_refutation():
            require_authority(self._author, refutation.author, "supersede the refutation in")
        if is_local and not history.local:
            message = f"a local claim cannot supersede the shared claim {abbreviate_id(old_id)}"
            raise InvalidArgumentError(message, "Propose it without making it local.")
        self.events.append({"type": EventType.SUPERSEDE, "claim": old_id, "record": new_id})


def require_shared_parents(store: Store, parent_ids: Sequence[str]) -> None:
    """Raise if any of `parent_ids` is local, since a shared claim must not refer to it."""
    local_ids = store.filter_local(parent_ids) if parent_ids else set()
    if local_ids := local_ids - {record.id for record in load_shareable_evidence(store, local_ids)}:
        message = f"{abbreviate_id(min(local_ids))} is local, so no shared claim may depend on it"
        raise OrvenError("local-parent", message, "Make this claim local too.")


@contextmanager
def prefix_errors(origin: str) -> Iterator[None]:
    """Prefix the message of an `OrvenError` from the block with `origin`, unless that is empty."""
    try:
        yield
    except OrvenError as error:
        if origin:
            error.message = f"{origin}: {error.message}"
        raise


def _load_open_claim_ids(theory: Theory, statements: set[str]) -> dict[str, str]:
    """Return the ids of the open claims that have one of `statements`, by duplicate key."""
    ids_by_key = {}
    for claim in theory.load_claims(sorted(theory.store.find_claims_by_statement(statements))):
        if not claim.closed:
            selectors = (subject.selector for subject in claim.subjects)
            ids_by_key[_compute_duplicate_key(claim._asdict(), selectors, claim.local)] = claim.id
    return ids_by_key


def _compute_duplicate_key(
    fields: Mapping[str, Any], selectors: Iterable[str | None], is_local: bool
) -> str:
    """Return a hash that is equal for claims that duplicate each other."""
    groups = (map(ascii, selectors), fields["conditions"] or ["unchanged"], fields["derived_from"])
    sorted_groups = [sorted(set(group)) for group in groups]
    return hash_json([is_local, fields["kind"], fields["statement"], *sorted_groups])
