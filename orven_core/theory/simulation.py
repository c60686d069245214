"""Prediction of a commit's claim statuses after a change and a test run. Nothing is written."""

from collections.abc import Callable, Sequence

from orven_core.api.reports import TestResult
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity.fingerprints import compute_fingerprint
from orven_core.code.snapshots import Revision
from orven_core.theory.evidence.outcome_recorder import OutcomeRecorder, match_outcomes
from orven_core.theory.service import TheoryService
from orven_core.theory.storage.format import serialize_record
from orven_core.theory.storage.results import encode_dependency_sets
from orven_core.theory.storage.sources import RevisionSource
from orven_core.theory.theory import Theory


def simulate_run(
    service: TheoryService,
    base: Theory,
    codebase: Codebase,
    tests: Sequence[TestResult],
    is_trusted_path: Callable[[str], bool],
) -> Theory:
    """Return the claims of the commit `base` against `codebase`, as if `tests` were recorded.

    A pass counts only if its test is the same in both, or `is_trusted_path` accepts its file.
    """
    revision, author = base.codebase.snapshot, codebase.request.principal
    assert isinstance(revision, Revision)

    def is_trusted(test: Symbol) -> bool:
        old_test = base.codebase.get_symbol(test.selector)
        old_fingerprint = old_test and compute_fingerprint(base.codebase, old_test)
        return is_trusted_path(test.path) or bool(
            old_fingerprint and old_fingerprint.matches(compute_fingerprint(codebase, test))
        )

    theory = service.build_theory(base.store.copy_store(), codebase)
    outcomes = {
        name: observed
        for name, observed in match_outcomes(theory, tests).items()
        if observed.outcome != "pass" or all(map(is_trusted, observed.symbols))
    }
    recorder = OutcomeRecorder(theory, outcomes)
    events = theory.store.add_parent_ids(list(recorder.iter_new_events()))
    claim_ids = {event["claim"] for event in events}
    fields = {"kind": "ci-run", "source": "trial", "summary": "trial", "totals": {}, "tests": {}}
    record = serialize_record("evidence", author, fields, claim_ids, local=False)
    entries = [{**event, "record": record.id} for event in events]
    log_fields = {"records": [record.id], "events": entries}
    log_fields |= encode_dependency_sets(events, recorder.dependency_sets)
    log = serialize_record("log", author, log_fields, claim_ids, local=False)
    new_files = {file.path: file.content for file in (record, log)}
    paths = [*revision.content_ids, *new_files]
    source = RevisionSource(paths, lambda path: new_files.get(path) or revision.read(path))
    return service.build_theory(theory.store.copy_store(source), codebase)
