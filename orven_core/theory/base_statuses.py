"""The claims that are stale at the base of a change, but must count as active there.

A claim that is equally stale on both sides passes the check, which would hide these regressions.
"""

import tomllib
from collections.abc import Iterator
from contextlib import suppress

from orven_core.api.claims import ClaimStatus, StaleCause
from orven_core.code.snapshots import Revision
from orven_core.common.config import PROJECT_CONFIG_PATH
from orven_core.theory.diff import ComparedStatus, DerivedState
from orven_core.theory.model.records import EventType, hash_json
from orven_core.theory.model.runs import is_failure
from orven_core.theory.status.claim_context import ClaimContext
from orven_core.theory.status.run_context import RunContext

SCOPE_SETTINGS = ("disabledPlugins", "ignoredDirectories", "maxFileBytes")
"""The settings that can hide a claim's code or checker. The change's values apply to both sides."""


def correct_base_statuses(base: DerivedState, new: DerivedState) -> None:
    """Set to active those of `base.statuses` that are stale through no fault of the base."""
    causes = {
        claim_id: status.stale_cause
        for claim_id, status in base.statuses.items()
        if status.status == ClaimStatus.STALE and not status.closed
    }
    claim_ids = set(_filter_withheld_subjects(base, new, list(causes)))
    if causes and _read_scope_settings(base) != _read_scope_settings(new):
        claim_ids.update(
            summary.id
            for summary in base.theory.list_summaries()
            if summary.id in causes and ClaimStatus.STALE not in summary.recorded.split()
            if causes[summary.id] not in (StaleCause.FAILING, StaleCause.UNTESTED)
        )
    failing_ids = [claim_id for claim_id, cause in causes.items() if cause == StaleCause.FAILING]
    for batch in base.theory.evaluate_claims(failing_ids) if failing_ids else ():
        claim_ids.update(
            evaluation.summary.id
            for evaluation in batch
            if _has_failed_only_elsewhere(evaluation.context, base.theory.run_context)
        )
    base.statuses |= dict.fromkeys(claim_ids, ComparedStatus(ClaimStatus.ACTIVE, None, None))


def _read_scope_settings(state: DerivedState) -> list[object]:
    codebase, settings = state.theory.codebase, {}
    with suppress(FileNotFoundError, ValueError):
        if codebase.is_working_tree:
            data = (codebase.root / PROJECT_CONFIG_PATH).read_bytes()
        else:
            data = codebase.snapshot.read(PROJECT_CONFIG_PATH) or b""
        settings = tomllib.loads(data.decode("utf-8-sig"))
    return list(map(settings.get, SCOPE_SETTINGS))


def _filter_withheld_subjects(
    base: DerivedState, new: DerivedState, claim_ids: list[str]
) -> Iterator[str]:
    """Yield the claims with a subject whose file git withholds in `base`, and `new` may change."""
    codebase, new_snapshot = base.theory.codebase, new.theory.codebase.snapshot
    if isinstance(revision := codebase.snapshot, Revision):
        for claim_id, selectors in base.store.get_last_selectors(claim_ids).items():
            paths = (codebase.parse_selector(selector).path for selector in selectors.split("\n"))
            if any(revision.may_hide_change(path, new_snapshot) for path in paths):
                yield claim_id


def _has_failed_only_elsewhere(context: ClaimContext, run_context: RunContext) -> bool:
    """Return whether each test passed on the base's code, and has since failed only elsewhere.

    If a change breaks a test from outside its dependency set, both sides see the same failure.
    """
    names, runs = context.history.list_test_names(), context.history.filter_steps(EventType.OUTCOME)
    passes = {hash_json(name): context.get_test_outcomes(name).valid_passes for name in names}
    failures = [
        run
        for run in filter(is_failure, runs)
        if run.event["test"] in passes and not run.is_before_any(passes[run.event["test"]])
    ]
    has_base_failure = any(run_context.is_on_this_branch(run, set()) for run in failures)
    return bool(failures) and all(passes.values()) and not has_base_failure
