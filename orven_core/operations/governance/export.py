"""Exporting the theory's records in batches, so that memory does not grow with their number."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import attrs

from orven_core.api.claims import CLAIM_KINDS, EVIDENCE_KINDS, Claim
from orven_core.code.globs import compile_subject_filter
from orven_core.operations.theory.arguments import validate_choice
from orven_core.project.project import Project
from orven_core.theory.theory import Theory

BATCH_SIZE = 2000
HEADER_KEYS = ("format", "type", "id", "author", "at")


@attrs.frozen
class ExportedClaim:
    type: str
    claim: Claim = attrs.field(metadata={"json": "inline"})
    at: str
    evidence: Sequence[str]
    expires: str | None


@attrs.frozen
class ExportedRecord:
    """Evidence, an attestation's note or tests, or a plugin's record."""

    type: str
    id: str
    author: str
    at: str
    fields: dict[str, Any] = attrs.field(metadata={"json": "inline"})


ExportItem = ExportedClaim | ExportedRecord
ScopeFilter = Callable[[str], object] | None


def export_records(
    project: Project, *, scope: str | None, author: str | None, kind: str | None, local: bool
) -> Iterator[ExportItem]:
    """Return the claims and then the other records, each in the order of their ids.

    A record must match each of `scope`, `author` and `kind` that is given. `local` includes the
    local store. Invalid arguments raise at once, before the iteration starts.
    """
    if kind is not None:
        validate_choice("kind", kind, CLAIM_KINDS + EVIDENCE_KINDS)
    in_scope = compile_subject_filter(project.open_codebase(), scope) if scope else None

    def load_batch(project: Project, claims: bool, last_id: str) -> tuple[list[ExportItem], str]:
        theory = project.theory.open_theory()
        record_ids = theory.store.list_ids_after(
            last_id, BATCH_SIZE, claims=claims, local=local, author=author, kind=kind
        )
        export_batch = _export_claims if claims else _export_others
        return list(export_batch(theory, record_ids, in_scope)), max(record_ids, default="")

    def iter_items() -> Iterator[ExportItem]:
        for claims in (True, False):
            last_id = ""
            while True:
                # Each batch is a separate operation, so that a retry repeats no output.
                batch, last_id = project.run(partial(load_batch, claims=claims, last_id=last_id))
                yield from batch
                if not last_id:
                    break

    return iter_items()


def _export_claims(theory: Theory, ids: list[str], in_scope: ScopeFilter) -> Iterator[ExportItem]:
    claims = _load_claims(theory, ids, in_scope)
    histories = {history.id: history for history in theory.store.load_histories(claims)}
    for claim_id, claim in claims.items():
        record, evidence_ids = histories[claim_id].record, histories[claim_id].list_cited_evidence()
        yield ExportedClaim("claim", claim, record["at"], evidence_ids, record.get("expires"))


def _export_others(theory: Theory, ids: list[str], in_scope: ScopeFilter) -> Iterator[ExportItem]:
    """Yield the records `ids`, which are not claims. One is in scope if a citing claim is."""
    if in_scope:
        citations = {record_id: theory.store.find_citing_claims([record_id]) for record_id in ids}
        claims = _load_claims(theory, sorted(set().union(*citations.values())), in_scope)
        ids = [record_id for record_id in ids if citations[record_id] & claims.keys()]
    for record_id, record in sorted(theory.store.load_records(ids).items()):
        fields = {key: value for key, value in record.items() if key not in HEADER_KEYS}
        yield ExportedRecord(record["type"], record_id, record["author"], record["at"], fields)


def _load_claims(theory: Theory, claim_ids: list[str], in_scope: ScopeFilter) -> dict[str, Claim]:
    """Return by id those of `claim_ids` that have a subject in scope."""
    return {
        claim.id: claim
        for claim in theory.load_claims(claim_ids)
        if not in_scope or any(in_scope(subject.name) for subject in claim.subjects)
    }
