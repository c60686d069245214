"""Searching git's history, index and stashes for erased text."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from orven_core.common.paths import SHARED_STORE, ProjectPaths
from orven_core.git.blob_reader import BlobReader
from orven_core.git.checkouts import StagedFile, list_changed_files, list_staged_files
from orven_core.git.evidence_branch import RESULTS_DIRECTORY
from orven_core.git.history import diff_commits, list_all_commits, list_stash_commits
from orven_core.git.repository import GitRepository
from orven_core.theory.erasure.rendered_files import DOCUMENT_PATH, list_registered_files
from orven_core.theory.erasure.selection import ErasureSelection
from orven_core.theory.model.records import RESULTS_TYPE, hash_json
from orven_core.theory.storage.format import get_record_path

MAX_PATHSPECS = 100


class GitScan(NamedTuple):
    commits: list[str]
    """The commits whose tree contains the text, the newest first."""
    paths: list[str]


def scan_git(
    repository: GitRepository, paths: ProjectPaths, selection: ErasureSelection
) -> GitScan:
    """Search the commits of every ref and reflog, except stashes, for `selection`."""
    record_paths = set(map(get_record_path, selection.records))
    search_all = selection.phrases or len(record_paths) > MAX_PATHSPECS
    pathspecs = [f"{SHARED_STORE}/records"] if search_all else sorted(record_paths)
    record_types = {record.get("type", "evidence") for record in selection.records.values()}
    if selection.phrases or "evidence" in record_types:
        pathspecs += f"{SHARED_STORE}/log", RESULTS_DIRECTORY  # They have the result files.
    rendered_paths = [path for path in list_registered_files(paths) if not os.path.isabs(path)]
    stashed = {commit for _, *stash in list_stash_commits(repository).values() for commit in stash}
    commits = [pair for pair in list_all_commits(repository) if pair[0] not in stashed]
    reader = BlobReader(repository)
    changes = diff_commits(repository, commits, [*pathspecs, DOCUMENT_PATH, *rendered_paths])
    versions = {(path, blob) for blobs in changes.values() for path, blob in blobs.items() if blob}
    matches = {
        blob
        for blob in sorted({blob for path, blob in versions if path not in record_paths})
        if _has_selection(_read_text(reader, blob), selection)
    }
    versions = {(path, blob) for path, blob in versions if path in record_paths or blob in matches}
    matching_paths = {path for path, _ in versions}
    return GitScan(_filter_commits(commits, changes, versions), sorted(matching_paths))


def find_staged_paths(repository: GitRepository, selection: ErasureSelection) -> list[str]:
    """Return the files that have a record or text of `selection` in the index but not in HEAD."""
    return _filter_files(repository, selection, list_staged_files(repository))


def find_stashes(repository: GitRepository, selection: ErasureSelection) -> list[str]:
    """Return the names of the stashes that add a record or text of `selection` to their base."""
    return [
        name
        for name, (base, *commits) in list_stash_commits(repository).items()
        if any(
            _filter_files(repository, selection, list_changed_files(repository, base, commit))
            for commit in commits
        )
    ]


def _filter_files(
    repository: GitRepository, selection: ErasureSelection, files: list[StagedFile]
) -> list[str]:
    """Return the paths of the `files` whose change adds a record or text of `selection`."""
    reader = BlobReader(repository)
    record_paths = set(map(get_record_path, selection.records))
    return [
        path
        for path, head_blob, staged_blob in files
        if path in record_paths
        or (
            _has_selection(_read_text(reader, staged_blob), selection)
            and not _has_selection(_read_text(reader, head_blob), selection)
        )
    ]


def _has_selection(text: str, selection: ErasureSelection) -> bool:
    """Return whether a file's `text` quotes `selection`, or is a result file with its evidence."""
    if f'"type": "{RESULTS_TYPE}"' in text:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            evidence_ids = map(hash_json, json.loads(text)["evidence"])
            if not selection.records.keys().isdisjoint(evidence_ids):
                return True
    return selection.matcher.matches_text(text)


def _read_text(reader: BlobReader, blob: str) -> str:
    return (reader.read_blob(blob) or b"").decode(errors="replace")


def _filter_commits(
    commits: list[list[str]], changes: dict[str, dict[str, str]], versions: set[tuple[str, str]]
) -> list[str]:
    """Return the `commits` that have one of `versions`, a path and a blob id, the newest first."""
    paths_by_commit: dict[str, set[str]] = {}
    for commit, *parents in commits:
        paths = paths_by_commit.get(parents[0], set()) if parents else set()
        if blobs := changes.get(commit):
            paths = (paths - blobs.keys()) | {path for path, _ in blobs.items() & versions}
        paths_by_commit[commit] = paths
    return [commit for commit in reversed(paths_by_commit) if paths_by_commit[commit]]
