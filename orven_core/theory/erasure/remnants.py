"""Verifying an erasure: the search for files that still contain the erased text."""

import re
from collections.abc import Collection
from pathlib import Path

import attrs

from orven_core.common.database import DatabasePool
from orven_core.common.filesystem import is_real_path
from orven_core.common.paths import LOCAL_DIRECTORY, ORVEN_DIRECTORY, ProjectPaths
from orven_core.git.checkouts import list_other_checkouts
from orven_core.git.repository import GitRepository
from orven_core.theory.erasure.file_scan import contains_text, scan_files
from orven_core.theory.erasure.git_scan import find_staged_paths, find_stashes
from orven_core.theory.erasure.recovery import ErasureRunner
from orven_core.theory.erasure.rendered_files import DOCUMENT_PATH, read_rendered_files
from orven_core.theory.erasure.selection import ErasureSelection
from orven_core.theory.erasure.text_matcher import TextMatcher
from orven_core.theory.storage.format import get_record_id, get_record_path
from orven_core.theory.storage.locations import to_store_path

CACHE_PATH_PATTERN = re.compile(rf"({LOCAL_DIRECTORY}/[^/]+\.db)(?:-wal|-journal)?")
STORE_PATH_PATTERN = re.compile(r".*/(?:theory/(?:records|log)/\w\w|results)/\w+\.json")
LANE_BRANCH_PREFIX = "orven/"
LANE_DIRECTORY_SUFFIX = "-lanes"
"""A worktree that Orven made has a branch with that prefix, or its parent has this suffix."""
LANE_ACTION = "Orven made this worktree. Run the same `orven theory forget` in it, or remove it."
STAGED_ACTION = "Git's index has the text. Once the file is erased or edited, run `git add` on it."
STASH_ACTION = "This stash has the text. Save its other changes, and run `git stash drop {}`."


@attrs.frozen
class Remnant:
    """A file that may still contain erased text, and what the user can do about it."""

    path: str
    action: str


def find_remnants(
    runner: ErasureRunner, databases: DatabasePool, matcher: TextMatcher, excluded: Collection[str]
) -> tuple[list[Remnant], int]:
    """Return the files that match or cannot be read, and the number of files searched.

    The search covers the rendered files, `.orven/` without the directories `excluded`, and the
    local claims and results. A cache that matches is purged and searched again.
    """

    def purge_cache(cache_path: str) -> bool:
        """Return whether purging the cache, or else deleting it, removed the text."""
        database = databases.paths.root / cache_path
        for remove_text in (runner.purge_cache, databases.discard_database):
            remove_text(database)
            databases.close_all()
            files = map(str, database.parent.glob(f"{database.name}*"))
            if not any(contains_text(file, matcher) for file in files if not file.endswith("-shm")):
                return True
        return False

    # Reading a database as a file would release the locks that this process holds on it.
    databases.close_all()
    scan = scan_files(databases.paths.root, matcher, excluded, _list_directories(databases.paths))
    caches = {match[1] for match in map(CACHE_PATH_PATTERN.fullmatch, scan.matching_paths) if match}
    paths = [path for path in scan.matching_paths if not CACHE_PATH_PATTERN.fullmatch(path)]
    if any(map(STORE_PATH_PATTERN.fullmatch, paths)):
        # The store's cache would only read the text again from that record.
        caches.discard(f"{LOCAL_DIRECTORY}/theory.db")
    paths += [cache_path for cache_path in sorted(caches) if not purge_cache(cache_path)]
    rendered_texts = read_rendered_files(databases.paths)
    external_paths = list(filter(_is_external, rendered_texts))
    paths += [path for path in external_paths if matcher.matches_text(rendered_texts[path])]
    remnants = [Remnant(path, _get_action(path)) for path in paths]
    action = "It could not be read. Check its permissions."
    remnants += [Remnant(path, action) for path in scan.unreadable_paths]
    return remnants, scan.file_count + len(external_paths)


def find_git_remnants(
    repository: GitRepository, selection: ErasureSelection, excluded: Collection[str]
) -> tuple[list[Remnant], list[Path]]:
    """Return the remnants in the index, stashes and Orven's worktrees, and the user's worktrees.

    Orven's are searched without the directories `excluded`. One of the user's is returned only if
    it has the file of a selected record.
    """
    remnants = [Remnant(path, STAGED_ACTION) for path in find_staged_paths(repository, selection)]
    # The oldest first, since dropping a stash renumbers the older ones.
    stashes = reversed(find_stashes(repository, selection))
    remnants += [Remnant(name, STASH_ACTION.format(name)) for name in stashes]
    user_roots = []
    for root, branch in list_other_checkouts(repository).items():
        has_record = any((root / get_record_path(key)).exists() for key in selection.records)
        worktree = root.joinpath("../" * repository.get_prefix().count("/")).resolve()
        is_in_lane_directory = worktree.parent.name.endswith(LANE_DIRECTORY_SUFFIX)
        if not (is_in_lane_directory or branch.startswith(LANE_BRANCH_PREFIX)):
            user_roots += [root] if has_record else []
        elif has_record or any(scan_files(root, selection.matcher, excluded)[:2]):
            remnants.append(Remnant(root.as_posix(), LANE_ACTION))
    return remnants, user_roots


def discard_other_caches(paths: ProjectPaths) -> None:
    """Delete the store's cache in each other worktree: it has copies of the local records."""
    for root in paths.list_worktree_roots()[1:]:
        if is_real_path(path := root / LOCAL_DIRECTORY / "theory.db"):
            DatabasePool(ProjectPaths(root)).discard_database(path)


def _list_directories(paths: ProjectPaths) -> list[str]:
    names = ("theory", "results", "staging") if paths.has_common_directory() else ()
    directories = (to_store_path(paths.root, paths.common_directory / name) for name in names)
    return [ORVEN_DIRECTORY, *directories]


def _is_external(path: str) -> bool:
    return not path.startswith(f"{ORVEN_DIRECTORY}/")


def _get_action(path: str) -> str:
    if STORE_PATH_PATTERN.fullmatch(path):
        return f"Another record has the text. Forget {get_record_id(path)} too, or use --matching."
    if CACHE_PATH_PATTERN.fullmatch(path):
        return "Stop the servers that have it open, and delete it."
    if path == DOCUMENT_PATH or _is_external(path):
        return "It shows another record that has the text."
    return "Orven does not rewrite this file. Edit or delete it yourself."
