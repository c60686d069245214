"""Removing forgotten records from the store's files, without needing their text.

Each step is idempotent, and the cache is purged last, so any write finishes an interrupted one.
"""

import shutil
from collections.abc import Collection

from orven_core.common.paths import ProjectPaths
from orven_core.git.checkouts import list_staged_files
from orven_core.git.repository import GitRepository
from orven_core.theory.erasure import rendered_files
from orven_core.theory.model.authorization import is_human
from orven_core.theory.storage import erasure_queries, transaction
from orven_core.theory.storage.erasure_queries import ForgottenFile
from orven_core.theory.storage.format import get_record_id, serialize_record
from orven_core.theory.storage.result_writer import copy_without_evidence
from orven_core.theory.storage.sources import TOMBSTONE_BACKUP_ROOT, get_tombstone_backup_directory
from orven_core.theory.storage.store import Store


def write_tombstones(store: Store, author: str, record_ids: Collection[str]) -> None:
    """Write tombstones for those of `record_ids` that have none in their own store."""
    tombstones = [
        serialize_record("tombstone", author, {"ids": sorted(target_ids)}, local=local)
        for local in (False, True)
        if (target_ids := erasure_queries.filter_without_tombstone(store, record_ids, local=local))
    ]
    if tombstones:
        store.write_records(author, tombstones)


def erase_forgotten_files(
    store: Store, paths: ProjectPaths, author: str, selected_ids: Collection[str] = ()
) -> list[str]:
    """Delete the files of forgotten records, and return the withdrawn rendered files.

    The caller holds the write lock, and reports the erasure of `selected_ids`.
    """
    forgotten_ids = store.list_forgotten_ids()
    if not forgotten_ids:
        return []
    files = _find_deletable_files(store, author)
    # Once its file is deleted, only a tombstone shows that a derived record existed.
    write_tombstones(store, author, {file.id for file in files})
    # A rendered file quotes a note in its claim's reason, without the note's id.
    annotated_ids = erasure_queries.find_claims_with_erased_notes(store)
    contains_id = rendered_files.compile_id_filter(forgotten_ids | annotated_ids)
    footer = rendered_files.format_footer(forgotten_ids)
    withdrawn_paths = rendered_files.withdraw_files(
        paths, lambda text: not text.endswith(footer) and contains_id(text)
    )
    _copy_tombstones(store, author, selected_ids)
    if files:
        result_paths = {file.path for file in files if file.id != get_record_id(file.path)}
        for path in result_paths:
            copy_without_evidence(store, path, forgotten_ids)
        transaction.delete_files(store.root, (file.path for file in files))
        store.erased_paths += sorted({file.path for file in files if file.id not in selected_ids})
        store.sync_cache()
    return withdrawn_paths


def _find_deletable_files(store: Store, principal: str) -> list[ForgottenFile]:
    """Return the files of the forgotten records that any write of `principal` may delete.

    A record that no tombstone names was never selected by a forget. It is deleted only if a branch
    has committed both its file and the tombstones, and a human's only by a human. Otherwise it is
    hidden until it is forgotten.
    """
    files = erasure_queries.find_forgotten_files(store)
    deletable_paths = transaction.filter_deletable(store.root, (file.path for file in files))
    files = [file for file in files if file.path in deletable_paths]
    derived_paths = {
        file.path
        for file in files
        if not file.has_tombstone and (is_human(principal) or not is_human(file.author))
    }
    derived_paths.intersection_update(_list_committed_paths(store) if derived_paths else ())
    return [file for file in files if file.has_tombstone or file.path in derived_paths]


def _list_committed_paths(store: Store) -> Collection[str]:
    """Return the files of HEAD, or none during a merge or rebase that may still be aborted."""
    repository = GitRepository.find_repository(store.root)
    if not repository or _list_staged_ids(store):
        return ()
    branch = repository.read_text("symbolic-ref", "-q", "HEAD", ok=(0, 1))
    return repository.list_blobs(branch) if branch and repository.resolve_commit() else ()


def _list_staged_ids(store: Store) -> set[str]:
    """Return the ids that the tombstones in git's index, but not in HEAD, name."""
    repository = GitRepository.find_repository(store.root)
    paths = [file.path for file in list_staged_files(repository)] if repository else []
    return erasure_queries.list_tombstone_targets(store, paths)


def _copy_tombstones(store: Store, author: str, selected_ids: Collection[str]) -> None:
    """Copy the tombstones out of the shared store, since restoring that would delete them.

    A staged tombstone is copied only for `selected_ids`: it may belong to a merge that is aborted.
    """
    directory = get_tombstone_backup_directory(store.root)
    copied_ids = erasure_queries.list_tombstoned_ids(store, directory)
    missing_ids = erasure_queries.list_tombstoned_ids(store) - copied_ids
    if missing_ids.difference(selected_ids):
        missing_ids -= _list_staged_ids(store).difference(selected_ids)
    if missing_ids:
        if not copied_ids:  # The copies for earlier checkouts no longer apply.
            shutil.rmtree(store.root / TOMBSTONE_BACKUP_ROOT, ignore_errors=True)
        backup = serialize_record("tombstone", author, {"ids": sorted(missing_ids)}, local=True)
        transaction.replace_file(store.root, f"{directory}/{backup.id}.json", backup.content)
        store.sync_cache()
