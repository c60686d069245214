"""Affirming, refuting and retiring a claim."""

from collections.abc import Sequence

from orven_core.api.errors import InvalidArgumentError
from orven_core.operations.theory import arguments
from orven_core.operations.theory.verify import WrittenClaims, load_written_claims, write_and_verify
from orven_core.project.project import Project
from orven_core.theory.attestation import VERDICTS, authorize_verdict, build_affirmation
from orven_core.theory.model.records import Event, EventType
from orven_core.theory.storage.format import serialize_record


def attest_claim(
    project: Project,
    claim_id: str,
    verdict: str = EventType.AFFIRM,
    note: str | None = None,
    *,
    duration: str | None = None,
    subjects: Sequence[str] = (),
    tests: Sequence[str] = (),
) -> WrittenClaims:
    """Record `verdict` on the claim whose id starts with `claim_id`.

    `duration`, `subjects` and `tests` apply only to an affirmation, and replace the claim's own.
    """
    arguments.validate_choice("verdict", verdict, VERDICTS)
    if verdict != EventType.AFFIRM and (duration or subjects or tests):
        message = f"a duration, subjects and tests need the verdict affirm, got {verdict}"
        raise InvalidArgumentError(message, "Omit them.")
    tests = [arguments.validate_text(project, "test name", name) for name in tests]
    author = project.request.principal
    with project.theory.open_write_transaction() as theory:
        claim_ids = [theory.store.resolve_id(claim_id, "claim")]
        ((evaluation,),) = theory.evaluate_claims(claim_ids)
        authorize_verdict(author, verdict, evaluation, has_duration=bool(duration))
        event: Event = {"type": verdict, "claim": claim_ids[0]}
        if verdict == EventType.AFFIRM:
            symbols = arguments.resolve_subjects(theory.codebase, subjects) if subjects else []
            event = build_affirmation(theory, evaluation.context, symbols, tests)
        if duration:
            event["lasts"] = arguments.parse_duration(duration)
        records, local = [], evaluation.result.claim.local
        if note and note.strip():
            text = arguments.validate_text(project, "note", note)
            records.append(serialize_record("note", author, {"text": text}, claim_ids, local=local))
            event["note"] = records[-1].id
        if tests:
            fields = {"tests": tests}
            records.append(serialize_record("tests", author, fields, claim_ids, local=local))
            event["record"] = records[-1].id
        write_and_verify(project, theory, records, [event], claim_ids)
        return load_written_claims(project, theory, claim_ids)
