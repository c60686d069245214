"""Storing evidence, and binding test outcomes to the code that the tests ran against."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs

from orven_core.api.claims import EVIDENCE_KINDS, Transition
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.coverage import Coverage
from orven_core.operations.theory.arguments import validate_choice, validate_text
from orven_core.operations.theory.store_warnings import get_write_warnings
from orven_core.operations.theory.verify import call_and_verify
from orven_core.project.project import Project
from orven_core.theory.evidence.evidence_records import serialize_evidence
from orven_core.theory.evidence.outcome_recorder import ObservedOutcome, OutcomeRecorder
from orven_core.theory.evidence.stub_detection import CommittedTests
from orven_core.theory.model.records import Event, EventType
from orven_core.theory.storage.result_writer import ResultWriter
from orven_core.theory.storage.results import Results


@attrs.frozen
class StoredEvidence:
    id: str | None
    transitions: list[Transition]
    stubbed_tests: list[str]
    """The tests whose pass did not count, because they were emptied or deleted."""
    warnings: Sequence[str]


def record_evidence(
    project: Project,
    codebase: Codebase,
    *,
    kind: str,
    source: str,
    summary: str,
    outcomes: Mapping[str, ObservedOutcome],
    totals: Mapping[str, int],
    claim_ids: Sequence[str] = (),
    store_all: bool = False,
    is_private: bool = False,
    was_tested: Callable[[Symbol], bool] = lambda symbol: True,
    is_current: bool = False,
    coverage: Coverage | None = None,
) -> StoredEvidence:
    """Record a run against `codebase`, and verify the claims that it affects.

    `outcomes` is keyed by the test names that claims use. `was_tested` returns whether the run
    used a symbol as it is in `codebase`. Without `store_all`, the run is stored only if it changes
    an outcome or is cited for `claim_ids`, and in result files. With it, the evidence is committed,
    and so are all outcomes unless they are of a run that `is_current`. The claims are verified
    against the working tree, or with `is_current` against `codebase`. `is_private` keeps `source`
    and `summary` out of git.
    """
    author, service = project.request.principal, project.theory
    fields: dict[str, Any] = {
        "kind": validate_choice("kind of evidence", kind, EVIDENCE_KINDS),
        "source": validate_text(project, "source", source),
        "summary": validate_text(project, "summary", summary),
        "totals": dict(totals),
    }
    current_codebase = codebase if is_current or codebase.is_working_tree else None
    with service.open_write_transaction(current_codebase) as theory:
        store, tested_theory = theory.store, theory
        citing_ids = {store.resolve_id(prefix, "claim") for prefix in claim_ids}
        if not codebase.is_working_tree:
            # The copy keeps the revision's statuses out of the working tree's cache.
            tested_theory = service.build_theory(store.copy_store(), codebase)
        committed_tests = CommittedTests(project.open_codebase)
        recorder = OutcomeRecorder(tested_theory, outcomes, was_tested, committed_tests, coverage)
        events: list[Event] = [
            {"type": EventType.CITE, "claim": claim_id} for claim_id in sorted(citing_ids)
        ]
        events += recorder.iter_new_events()
        is_private = is_private or bool(store.filter_local(citing_ids))
        records = serialize_evidence(
            theory, author, fields, events, outcomes, store_all=store_all, is_private=is_private
        )

        def write_evidence() -> list[str]:
            writer, sets = ResultWriter(store, author), recorder.dependency_sets
            results = Results(events, {file.id: json.loads(file.content) for file in records}, sets)
            if not store_all:
                writer.add_run(records, results, recorder.reviewable, codebase.is_working_tree)
            else:
                kept_events = (
                    writer.add_local_outcomes(results, recorder.reviewable)
                    if is_current
                    else events
                )
                store.add_files(author, records, kept_events, dependency_sets=sets)
            return [record.id for record in records]

        affected_ids = recorder.affected_claim_ids | citing_ids
        record_ids, transitions = call_and_verify(
            project, theory, write_evidence, events, affected_ids, is_run=not store_all
        )
    evidence_id = next(iter(record_ids), None)
    warnings = [*recorder.warnings, *get_write_warnings(project, store)]
    return StoredEvidence(evidence_id, transitions, sorted(recorder.stubbed_tests), warnings)
