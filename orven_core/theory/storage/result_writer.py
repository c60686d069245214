"""Adding and replacing result files. See docs/store.md."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from functools import cached_property

from orven_core.common.batches import iter_batches
from orven_core.common.paths import LOCAL_STORE, SHARED_STORE, ProjectPaths
from orven_core.git.repository import GitRepository
from orven_core.theory.model.records import RESULTS_TYPE, Event, hash_json
from orven_core.theory.storage import transaction
from orven_core.theory.storage.format import (
    SerializedRecord,
    encode_record,
    get_record_id,
    get_record_path,
    get_timestamp,
)
from orven_core.theory.storage.locations import TRANSITIONS_DIRECTORY, to_store_path
from orven_core.theory.storage.pruning import prune_events
from orven_core.theory.storage.results import Results, merge_results
from orven_core.theory.storage.schema import IN_JSON_LIST, to_json_list
from orven_core.theory.storage.store import Store

MAX_FILES_PER_DIRECTORY = 64
SHARED_LOG_DIRECTORY = f"{SHARED_STORE}/log"

TestKey = tuple[str, str]
"""The claim of an event, and the hash of its test if it is an outcome."""


class ResultWriter:
    """One write of results by `author` to `store`, whose write lock the caller holds.

    A file is deleted only after its replacement is written, so a crash leaves only duplicates.
    """

    def __init__(self, store: Store, author: str) -> None:
        self._store = store
        self._author = author

    def add_run(
        self,
        records: Sequence[SerializedRecord],
        results: Results,
        reviewable_tests: Set[TestKey],
        is_latest: bool,
    ) -> None:
        """Store each event of a test run where it belongs. `records` are the run's evidence.

        `is_latest` is whether the run was on the working tree.
        """
        store = self._store
        if is_latest and any(event.get("outcome") == "pass" for event in results.events):
            # The uncommitted result file must be valid for the code that is committed with it.
            old_events = load_result_files(store, self._replaceable_paths).events
            reviewable_tests |= set(map(get_test_key, old_events))
        # Failures go first: an interrupted write may lose a pass, but must not keep one valid.
        events = self.add_local_outcomes(results, reviewable_tests)
        local_ids = store.filter_local({event["claim"] for event in events})
        shared_events = [event for event in events if event["claim"] not in local_ids]
        self.add_reviewable_results(results.select_events(shared_events), is_latest=is_latest)
        if local_events := [event for event in events if event["claim"] in local_ids]:
            records = [record for record in records if record.path.startswith(LOCAL_STORE)]
            store.add_files(self._author, records, local_events, (), results.dependency_sets)

    def add_local_outcomes(self, results: Results, reviewable_tests: Set[TestKey]) -> list[Event]:
        """Store the outcomes that no reviewer needs as local results. Return the other events."""
        local_events: list[Event] = []
        other_events: list[Event] = []
        for event in results.events:
            is_reviewable = (
                event.get("outcome") == "pass" and get_test_key(event) in reviewable_tests
            )
            if is_reviewable or "outcome" not in event:
                other_events.append(event)
            else:
                local_events.append(event)
        for event in local_events:
            if event["outcome"] != "pass" and self._store.find_dependency_set(
                event.get("dependencies", "")
            ):
                event["overrides"] = True  # Pruning it could revive a pass in another source.
        if local_events:
            local_results = self._order_events(results.select_events(local_events))
            self._add_to_directory(self._ensure_local_directory(), local_results)
        return other_events

    def add_local_transitions(self, events: list[Event]) -> None:
        """Add transitions that only this worktree has observed."""
        if events:
            results = self._order_events(Results(events, {}, {}))
            self._add_to_directory(TRANSITIONS_DIRECTORY, results)

    def add_reviewable_results(self, results: Results, *, is_latest: bool = False) -> None:
        """Add new `results` to the working tree's uncommitted result file.

        If `results` are of the latest code, the outcomes that they outdate become local results.
        """
        if not results.events:
            return
        paths = self._replaceable_paths
        old_results = load_result_files(self._store, paths)
        new_keys = {
            get_test_key(event) for event in results.events if "test" in event and is_latest
        }
        outdated_events = [event for event in old_results.events if get_test_key(event) in new_keys]
        if outdated_events:
            directory = self._ensure_local_directory()
            self._add_to_directory(directory, old_results.select_events(outdated_events))
        kept_events = [event for event in old_results.events if get_test_key(event) not in new_keys]
        parts = old_results.select_events(kept_events), self._order_events(results)
        self._write_file(SHARED_LOG_DIRECTORY, merge_results(parts))
        self._store.delete_files(paths)

    @cached_property
    def _replaceable_paths(self) -> list[str]:
        """The shared result files that git does not track, and that no record cites."""
        store = self._store
        # The copy that an erasure wrote may have committed results.
        query = f"""SELECT path FROM files WHERE type = '{RESULTS_TYPE}' AND NOT local
            AND n NOT IN (SELECT file FROM links WHERE relation = 'excludes')"""
        paths = store.query_column(query)
        if paths.difference(store.written_paths):
            if repository := GitRepository.find_repository(store.root):
                paths -= _list_tracked_logs(repository)
            else:  # Another version control system may track them.
                paths &= set(store.written_paths)
        query = f"SELECT path FROM files WHERE id {IN_JSON_LIST}"
        return sorted(paths - store.query_column(query, to_json_list(list_cited_ids(store, paths))))

    def _order_events(self, results: Results) -> Results:
        events, timestamp = self._store.add_parent_ids(results.events), get_timestamp()
        for event in events:
            event["author"], event["at"] = self._author, timestamp
        return results._replace(events=events)

    def _ensure_local_directory(self) -> str:
        root = self._store.root
        return to_store_path(root, ProjectPaths(root).ensure_data_directory() / "results")

    def _add_to_directory(self, directory: str, results: Results) -> None:
        """Write `results` to `directory`. If that is full, merge and prune its other files."""
        store = self._store
        query = f"SELECT path FROM files WHERE shard = ? AND type = '{RESULTS_TYPE}'"
        paths = store.query_column(query, directory)
        if len(paths) >= MAX_FILES_PER_DIRECTORY:
            old_results = load_result_files(store, paths)
            for part in iter_pruned_parts(old_results, list_cited_ids(store, paths)):
                self._write_file(directory, part)
            store.delete_files(paths)
        self._write_file(directory, results)

    def _write_file(self, directory: str, results: Results) -> None:
        record = results.to_record(self._author)
        file_id = hash_json(record)
        is_shared = directory == SHARED_LOG_DIRECTORY
        path = get_record_path(file_id, "log") if is_shared else f"{directory}/{file_id}.json"
        self._store.add_result_file(path, encode_record(record))


def get_test_key(event: Event) -> TestKey:
    return event["claim"], event.get("test", "")


def load_result_files(store: Store, paths: Iterable[str]) -> Results:
    """Return the union of the result files `paths`, without forgotten evidence."""
    results = merge_results(Results.from_record(store.decode_file(path)) for path in sorted(paths))
    forgotten_ids = store.list_forgotten_ids()
    evidence = {key: record for key, record in results.evidence.items() if key not in forgotten_ids}
    return results._replace(evidence=evidence)


def iter_pruned_parts(results: Results, cited_ids: Collection[str] = ()) -> Iterator[Results]:
    """Yield the pruned `results` in parts that are small enough for a file."""
    events = prune_events(results.events)
    batch_size = len(events) // (MAX_FILES_PER_DIRECTORY // 4) + 2000
    for batch in iter_batches(sorted(events, key=get_test_key), batch_size):
        yield results.select_events(list(batch), cited_ids)


def list_cited_ids(store: Store, paths: Collection[str]) -> set[str]:
    """Return the evidence in the result files `paths` that a file of another type refers to."""
    query = f"""SELECT member.id FROM files AS member
        CROSS JOIN links ON relation IN ('uses', 'derives') AND target = member.id
        CROSS JOIN files AS citing ON citing.n = file
        WHERE member.path {IN_JSON_LIST} AND citing.type != '{RESULTS_TYPE}'"""
    return store.query_column(query, to_json_list(paths))


def load_shareable_evidence(store: Store, record_ids: Collection[str]) -> list[SerializedRecord]:
    """Return as shared records those of `record_ids` that are uncommitted runs of shared claims."""
    local_ids = store.filter_local(record_ids) if record_ids else ()
    files = []
    for record_id, path in store.get_paths(local_ids).items() if local_ids else ():
        if record_id != get_record_id(path):
            record = load_result_files(store, [path]).evidence[record_id]
            claim_ids = store.load_records(record["claims"]).keys() - store.filter_local(
                record["claims"]
            )
            if claim_ids and claim_ids == set(record["claims"]):
                files.append(
                    SerializedRecord(record_id, get_record_path(record_id), encode_record(record))
                )
    return files


def copy_without_evidence(store: Store, path: str, record_ids: Collection[str]) -> None:
    """Write a copy of the result file `path` without `record_ids`. The caller deletes `path`.

    The events stay, so that a failure does. The salt stays too: branches that erase the same
    evidence then write the same file, and merge without a conflict.
    """
    record = json.loads(store.read_file(path))
    evidence = [member for member in record["evidence"] if hash_json(member) not in record_ids]
    replaced_ids = [*record.get("replaces", ()), get_record_id(path)]
    record |= {"evidence": evidence, "replaces": replaced_ids}
    file_id = hash_json(record)
    if path.startswith(SHARED_STORE):
        new_path = get_record_path(file_id, "log")
    else:
        new_path = path.replace(get_record_id(path), file_id)
    transaction.replace_file(store.root, new_path, encode_record(record))


def _list_tracked_logs(repository: GitRepository) -> set[str]:
    """Return the files of the shared log that are in git's index or in HEAD."""
    options = ["--with-tree=HEAD"] if repository.resolve_commit() else []
    return set(repository.read_fields("ls-files", "-z", *options, "--", SHARED_LOG_DIRECTORY))
