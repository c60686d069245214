"""The results on the evidence branch: which are added to it, and which are removed."""

from collections.abc import Container, Iterable
from contextlib import suppress
from functools import cache

from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.comparison import DependencyComparer
from orven_core.code.dependencies.sets import DependencySet
from orven_core.git.evidence_branch import EvidenceBranch
from orven_core.theory.model.records import EventType, hash_json
from orven_core.theory.storage.credential_check import check_files
from orven_core.theory.storage.format import DecodeError, SerializedRecord, encode_record
from orven_core.theory.storage.locations import PUBLISHED_DIRECTORY
from orven_core.theory.storage.result_writer import (
    MAX_FILES_PER_DIRECTORY,
    iter_pruned_parts,
    load_result_files,
)
from orven_core.theory.storage.results import Results, merge_results
from orven_core.theory.storage.store import Store
from orven_core.theory.storage.validation import decode_record


def select_new_results(store: Store, committed_store: Store, codebase: Codebase) -> Results:
    """Return the outcomes in `store` that are valid for the commit `codebase` and not yet shared.

    `committed_store` is that commit's, with the published results. It has no local claim.
    """
    shared_ids = set(committed_store.list_result_files().values())
    file_ids = store.list_result_files().items()
    paths = [path for path, file_id in file_ids if file_id not in shared_ids]
    results, comparer = load_result_files(store, paths), DependencyComparer(codebase)
    histories = committed_store.load_histories({event["claim"] for event in results.events})
    event_ids_by_claim = {
        history.id: {hash_json(step.event) for step in history.filter_steps(EventType.OUTCOME)}
        for history in histories
    }

    @cache
    def is_current(set_id: str) -> bool:
        with suppress(KeyError, ValueError):
            return not comparer.find_changes(
                DependencySet.from_json(results.dependency_sets[set_id])
            )
        return False

    events = [
        event
        for event in results.events
        if event["type"] == EventType.OUTCOME
        and event["claim"] in event_ids_by_claim
        and hash_json(event) not in event_ids_by_claim[event["claim"]]
        and is_current(event.get("dependencies", ""))
    ]
    return _omit_forgotten(results.select_events(events), store.list_forgotten_ids())


def publish_results(
    store: Store, branch: EvidenceBranch, author: str, results: Results
) -> str | None:
    """Add `results` to `branch`, remove what is forgotten, and return the branch's commit."""
    files, forgotten_ids = _load_files(branch), store.list_forgotten_ids()
    is_full = bool(results.events) and len(files) >= MAX_FILES_PER_DIRECTORY
    removed_names = list(files) if is_full else _find_forgotten_files(files, forgotten_ids)
    old_results = _omit_forgotten(
        merge_results(map(files.__getitem__, removed_names)), forgotten_ids
    )
    changes: dict[str, bytes | None] = dict.fromkeys(removed_names)
    changes |= _serialize_files(store, author, [*iter_pruned_parts(old_results), results])
    return branch.commit_files(changes, "Update test results\n")


def erase_published_results(store: Store, branch: EvidenceBranch, author: str) -> bool:
    """Remove what is forgotten from the local `branch`. Return whether it had any of that."""
    if not _find_forgotten_files(_load_files(branch), store.list_forgotten_ids()):
        return False
    publish_results(store, branch, author, Results([], {}, {}))
    return True


def _load_files(branch: EvidenceBranch) -> dict[str, Results]:
    """Return the readable files by name. The others may be a later version's, and are kept."""
    files = {}
    for name in branch.blob_ids:
        with suppress(DecodeError):
            record = decode_record(f"{PUBLISHED_DIRECTORY}/{name}", branch.read_file(name) or b"")
            files[name] = Results.from_record(record)
    return files


def _find_forgotten_files(files: dict[str, Results], forgotten_ids: set[str]) -> list[str]:
    return [
        name
        for name, (events, evidence, _) in files.items()
        if not forgotten_ids.isdisjoint([*evidence, *(event["claim"] for event in events)])
    ]


def _omit_forgotten(results: Results, forgotten_ids: Container[str]) -> Results:
    """Return `results` without forgotten claims and evidence. Their failures stay."""
    events = [event for event in results.events if event["claim"] not in forgotten_ids]
    evidence = {key: record for key, record in results.evidence.items() if key not in forgotten_ids}
    return Results(events, evidence, results.dependency_sets).select_events(events)


def _serialize_files(store: Store, author: str, parts: Iterable[Results]) -> dict[str, bytes]:
    """Return by name a file for each of `parts` that is not empty. Raise for a credential."""
    records = [part.to_record(author) for part in parts if part.events]
    contents = {f"{hash_json(record)}.json": encode_record(record) for record in records}
    check_files(store.root, [SerializedRecord("", *item) for item in contents.items()])
    return contents
