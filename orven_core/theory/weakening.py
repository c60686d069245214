"""The ways in which a change weakens the theory without failing the pull request check."""

from collections.abc import Collection, Iterator, Sequence

import attrs

from orven_core.api.claims import ClaimStatus, Transition
from orven_core.common.batches import iter_batches
from orven_core.theory.diff import DerivedState, TheoryState
from orven_core.theory.model.authorization import is_human
from orven_core.theory.model.history import (
    ClaimHistory,
    HistoryStep,
    is_same_code,
    parse_fingerprint,
)
from orven_core.theory.model.records import EventType
from orven_core.theory.model.runs import is_pass
from orven_core.theory.storage.store import Store


@attrs.frozen
class Weakening:
    """A change to a claim of the base that a reviewer must judge."""

    code: str
    """One of the codes in docs/pull-requests.md."""
    claim: str
    statement: str
    """Empty if the claim is forgotten."""
    detail: str


def find_withdrawn_claims(
    old: TheoryState, transitions: Sequence[Transition]
) -> Iterator[Weakening]:
    """Yield the claims of `old` that `transitions` refute, retire or supersede."""
    for transition in transitions:
        is_newly_refuted = transition.to == ClaimStatus.REFUTED != transition.from_
        code = ClaimStatus.REFUTED.value if is_newly_refuted else transition.closed
        old_status = old.statuses.get(transition.claim)
        if code and old_status and not old_status.closed and code != "expired":
            yield Weakening(code, transition.claim, transition.statement, transition.reason)


def list_new_tombstone_targets(old: DerivedState, new: DerivedState) -> set[str]:
    old_ids, new_ids = ({target for _, target in state.list_tombstones()} for state in (old, new))
    return new_ids - old_ids


def find_forgotten_claims(base_store: Store, target_ids: Collection[str]) -> Iterator[Weakening]:
    """Yield the claims that forgetting `target_ids` removes from `base_store`, without text."""
    records = base_store.load_records(base_store.find_descendants(target_ids))
    for record_id in sorted(key for key, record in records.items() if record["type"] == "claim"):
        yield Weakening("forgotten", record_id, "", "the change adds a tombstone for it")


def find_altered_claims(
    old: DerivedState, new: DerivedState, forgotten_ids: Collection[str]
) -> Iterator[Weakening]:
    """Yield the claims, open in both states, whose affirmations or tests the change alters.

    Whatever derives from `forgotten_ids` is omitted.
    """
    hidden_ids = new.store.find_descendants(forgotten_ids)
    open_ids = [
        {claim_id for claim_id, status in state.statuses.items() if not status.closed}
        for state in (old, new)
    ]
    tested_ids = old.store.list_claims_with_tests()
    for batch in iter_batches(sorted(set.intersection(*open_ids).difference(hidden_ids))):
        edited_ids = _filter_edited_subjects(old, new, tested_ids.intersection(batch))
        changed_logs = _list_log_ids(old.store, batch) ^ _list_log_ids(new.store, batch)
        claim_ids = edited_ids | {claim_id for claim_id, _ in changed_logs}
        old_histories = {history.id: history for history in old.store.load_histories(claim_ids)}
        for history in sorted(new.store.load_histories(old_histories), key=lambda item: item.id):
            histories = old_histories[history.id], history
            details = {
                "agent-affirmed": _describe_agent_affirmations(*histories),
                "agent-entered-pass": _describe_agent_passes(new, *histories),
                "test-replaced": _describe_replaced_tests(*histories),
                "test-edited": _describe_edits(old, new, histories, history.id in edited_ids),
            }
            for code, detail in details.items():
                if detail:
                    yield Weakening(code, history.id, history.record["statement"], detail)


def _filter_edited_subjects(old: DerivedState, new: DerivedState, claim_ids: set[str]) -> set[str]:
    old_results = old.theory.load_results(claim_ids)
    return {
        claim_id
        for claim_id, result in new.theory.load_results(old_results).items()
        if not is_same_code(old_results[claim_id].fingerprints, result.fingerprints)
    }


def _list_log_ids(store: Store, claim_ids: Collection[str]) -> set[tuple[str, str]]:
    """Return each of `claim_ids` with the id of each committed log file that concerns it."""
    return {
        (claim_id, entry.log_id)
        for claim_id, entries in store.load_log_entries(claim_ids).items()
        for entry in entries
        if entry.is_committed
    }


def _describe_agent_affirmations(old: ClaimHistory, new: ClaimHistory) -> str:
    steps = _list_added_steps(old, new, EventType.AFFIRM)
    authors = {step.author for step in steps if not is_human(step.author)}
    return f"affirmed by {', '.join(sorted(authors))}" if authors else ""


def _describe_agent_passes(state: DerivedState, old: ClaimHistory, new: ClaimHistory) -> str:
    """Return the passes that agents entered. The evidence of a test run has no file of its own."""
    names = new.get_test_names_by_hash()
    descriptions = {
        f"{step.author} entered a pass of {names[step.event['test']]}"
        for step in _list_added_steps(old, new, EventType.OUTCOME)
        if is_pass(step) and step.author.startswith("agent:") and step.event["test"] in names
        if state.has_record_file(step.event["record"])
    }
    return "; ".join(sorted(descriptions))


def _list_added_steps(old: ClaimHistory, new: ClaimHistory, event_type: str) -> list[HistoryStep]:
    known = [(step.author, step.at, step.event) for step in old.filter_steps(event_type)]
    steps = new.filter_steps(event_type)
    return [step for step in steps if (step.author, step.at, step.event) not in known]


def _describe_replaced_tests(old: ClaimHistory, new: ClaimHistory) -> str:
    old_names, new_names = old.list_test_names(), new.list_test_names()
    # A claim's first test replaces its default condition, which is that the code is unchanged.
    if set(old.get_conditions()) <= set(new.get_conditions()) or old_names == new_names:
        return ""
    old_text, new_text = (", ".join(names) or "no test" for names in (old_names, new_names))
    return f"it named {old_text}, and now names {new_text}"


def _describe_edits(
    old: DerivedState, new: DerivedState, histories: Sequence[ClaimHistory], is_subject_edited: bool
) -> str:
    """Return which tests of a claim were edited with the code that they test. A move is no edit."""
    steps = [step for history in histories for step in history.filter_steps(EventType.OUTCOME)]
    descriptions = []
    for test_hash, name in histories[0].get_test_names_by_hash().items():
        runs = [step for step in steps if step.event["test"] == test_hash]
        selectors = {selector for run in runs for selector in run.event["homes"]}
        old_code, new_code = (_read_fingerprints(state, selectors) for state in (old, new))
        if name in histories[0].list_test_names() and not old_code <= new_code:
            code = "the subject" if is_subject_edited else _find_edited_dependency(old, new, runs)
            descriptions += [f"{name} changed together with {code}"] if code else []
    return "; ".join(descriptions)


def _find_edited_dependency(
    old: DerivedState, new: DerivedState, runs: Sequence[HistoryStep]
) -> str | None:
    """Return a source file in which the change edits what one of `runs` depended on."""
    for run in runs:
        old_paths, new_paths = (
            set(state.theory.run_context.find_changes(run, set()) or ()) for state in (old, new)
        )
        for path in sorted(new_paths - old_paths):
            if (file := new.theory.codebase.get_file(path)) and file.role == "source":
                return path
    return None


def _read_fingerprints(state: DerivedState, selectors: Collection[str]) -> set[str]:
    """Return the digests of those of `selectors` that exist in `state`."""
    symbols = filter(None, map(state.theory.codebase.get_symbol, selectors))
    fingerprints = state.theory.evaluation_context.get_fingerprints(symbols).values()
    return {parse_fingerprint(fingerprint).digest for fingerprint in fingerprints}
