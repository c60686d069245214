"""Recording new claims."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from orven_core.api.claims import CLAIM_KINDS
from orven_core.api.selector import Selector
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import GROUP_KINDS
from orven_core.code.identity.fingerprints import prefetch_features
from orven_core.common.batches import FILES_PER_BATCH, group_by_file
from orven_core.operations.theory import arguments
from orven_core.operations.theory.proposals import Proposal
from orven_core.operations.theory.verify import WrittenClaims, load_written_claims
from orven_core.project.project import Project
from orven_core.theory import verification
from orven_core.theory.model.history import replace_tests
from orven_core.theory.model.records import EventType
from orven_core.theory.proposal import (
    ClaimDraft,
    ProposalBuilder,
    prefix_errors,
    require_shared_parents,
)
from orven_core.theory.storage.result_writer import load_shareable_evidence
from orven_core.theory.theory import Theory


def propose_claims(
    project: Project, proposals: Sequence[Proposal], codebase: Codebase | None = None
) -> WrittenClaims:
    """Record all of `proposals`, or none. A duplicate of an open claim returns that claim."""
    with project.theory.open_write_transaction(codebase) as theory:
        claim_ids, ids_to_verify = _write_proposals(project, theory, proposals)
        if ids_to_verify:
            verification.verify_claims(theory, project.request.principal, ids_to_verify)
        return load_written_claims(project, theory, claim_ids)


def _write_proposals(
    project: Project, theory: Theory, proposals: Sequence[Proposal]
) -> tuple[list[str], set[str]]:
    """Store `proposals`. Return the claim id of each, and the ids of the claims to verify."""
    first_subjects = [min(proposal.subjects, default="") for proposal in proposals]
    if len(proposals) > FILES_PER_BATCH:
        paths = dict.fromkeys(Selector.parse(subject).path for subject in first_subjects)
        theory.codebase.prefetch_files(paths)
        prefetch_features(theory.codebase, paths)
    builder, claim_ids = ProposalBuilder(theory, project.request.principal), [""] * len(proposals)
    ids_to_verify, cited_ids = set(), set[str]()
    for indexes in map(sorted, group_by_file(range(len(proposals)), first_subjects.__getitem__)):
        drafts = [_build_draft(project, theory, proposals[index]) for index in indexes]
        for draft in drafts:
            if not draft.local:
                cited_ids.update(draft.fields["evidence"], draft.fields["derived_from"])
        for index, claim_id in zip(indexes, builder.add_drafts(drafts), strict=True):
            claim_ids[index] = claim_id
            if proposals[index].verify:
                ids_to_verify.add(claim_id)
    events = builder.events
    ids_to_verify |= {event["claim"] for event in events if event["type"] == EventType.SUPERSEDE}
    records = [*builder.records, *load_shareable_evidence(theory.store, cited_ids)]
    theory.store.write_records(project.request.principal, records, events)
    return claim_ids, ids_to_verify


def _build_draft(project: Project, theory: Theory, proposal: Proposal) -> ClaimDraft:
    """Validate `proposal`, and resolve its id prefixes and subjects."""

    def resolve_ids(prefixes: Sequence[str], *record_types: str) -> list[str]:
        return sorted({theory.store.resolve_id(prefix, *record_types) for prefix in prefixes})

    with prefix_errors(proposal.origin):
        fields: dict[str, Any] = {
            "kind": arguments.validate_choice("kind of claim", proposal.kind, CLAIM_KINDS),
            "statement": arguments.validate_text(project, "statement", proposal.statement),
            "conditions": _build_conditions(project, proposal),
            "evidence": resolve_ids(proposal.evidence, "evidence"),
            "derived_from": resolve_ids(proposal.derived_from, "claim", "evidence"),
        }
        if proposal.supersedes is not None:
            fields["supersedes"] = theory.store.resolve_id(proposal.supersedes, "claim")
        if proposal.expires is not None:
            expiry = theory.now + arguments.parse_duration(proposal.expires)
            fields["expires"] = datetime.fromtimestamp(expiry, UTC).isoformat("T", "milliseconds")
        if not proposal.local:
            require_shared_parents(theory.store, fields["evidence"] + fields["derived_from"])
        symbols = arguments.resolve_subjects(theory.codebase, proposal.subjects)
    if not fields["conditions"] and all(symbol.kind in GROUP_KINDS for symbol in symbols):
        fields["conditions"] = ["exists"]
    return ClaimDraft(fields, symbols, proposal.local, proposal.origin)


def _build_conditions(project: Project, proposal: Proposal) -> list[str]:
    conditions = [*replace_tests([], map(str.strip, proposal.tests)), *proposal.checks]
    if proposal.attested_for is not None:
        conditions.append(f"attested:{proposal.attested_for}")
    for condition in conditions:
        arguments.validate_text(project, "condition", condition)
    return list(dict.fromkeys(conditions))
