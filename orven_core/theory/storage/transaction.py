"""The commit protocol, which leaves the store consistent after a crash at any point.

All files of a write are staged, and then moved into the store with the log file last. Records that
were moved while their log file is still staged belong to a write that did not commit.

Local files have paths in `.orven/local/` until they are moved into the data directory, which is
usually in git's common directory. That has its own staging directory: it may be on another device.

Every function here that writes requires the caller to hold the write lock.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path

from orven_core.api.errors import OrvenError
from orven_core.common.filesystem import is_real_path, replace_path, write_atomically, write_file
from orven_core.common.paths import (
    LOCAL_DIRECTORY,
    LOCAL_STORE,
    ORVEN_DIRECTORY,
    SHARED_STORE,
    STORE_GITIGNORE,
    ProjectPaths,
)
from orven_core.theory.model.records import ID_PATTERN
from orven_core.theory.storage.format import SerializedRecord
from orven_core.theory.storage.locations import to_store_path

STAGING_NAME = "staging"
WRITE_PLAN_NAME = "plan"
"""Contains the id of the log file that is being written, and then the paths of its records."""
ERASURE_PLAN_PATH = f"{LOCAL_DIRECTORY}/forgetting.json"
"""Exists from the start of an erasure to its end."""
LOCK_NAME = "theory.lock"
LOCK_TIMEOUT_SECONDS = 300
RECORD_PATH_PATTERN = re.compile(rf"({SHARED_STORE}|{LOCAL_STORE})/records/\w\w/{ID_PATTERN}\.json")
STORE_GITATTRIBUTES = "# Forges collapse these files in a diff.\n/log/** linguist-generated\n"


def create_store(root: Path) -> None:
    """Create the shared store's directory and its files for git, unless they exist."""
    for name, text in ((".gitignore", STORE_GITIGNORE), (".gitattributes", STORE_GITATTRIBUTES)):
        if not os.path.lexists(root / SHARED_STORE / name):
            replace_file(root, f"{SHARED_STORE}/{name}", text.encode())


def replace_file(root: Path, path: str, content: bytes) -> None:
    """Write one of Orven's files atomically and durably. `path` is relative to `root`."""
    with _wrap_os_errors():
        is_in_checkout = path.startswith(ORVEN_DIRECTORY)
        staging = _create_staging_directory(root, is_in_checkout=is_in_checkout)
        _create_directory(root, os.path.dirname(path))
        write_atomically(root / path, content, durable=True, staging_directory=staging)


@contextmanager
def acquire_write_lock(root: Path, timeout_seconds: float | None = None) -> Iterator[None]:
    """Exclude the writers of all worktrees. The operating system releases a crashed one's lock."""
    import filelock  # noqa: PLC0415

    with ExitStack() as stack:
        with _wrap_os_errors():
            for path in list_lock_paths(root):
                lock = filelock.FileLock(path, timeout=LOCK_TIMEOUT_SECONDS)
                stack.enter_context(lock.acquire(timeout_seconds, poll_interval=0.01))
        yield


def list_lock_paths(root: Path) -> list[Path]:
    """Return the lock of the clone, then that of the worktree, which a sandbox can take too."""
    return [root / directory / LOCK_NAME for directory in _list_writable_directories(root)]


def add_file(root: Path, file: SerializedRecord) -> None:
    """Add a `file` that needs no log file, durably or not at all."""
    _reject_credentials(root, [file])
    replace_file(root, file.path, file.content)


def stage_files(root: Path, files: Sequence[SerializedRecord]) -> list[SerializedRecord]:
    """Write `files` to a staging directory, and return them without their content."""
    _reject_credentials(root, files)
    get_staging_directory = cache(partial(_create_staging_directory, root))
    with _wrap_os_errors():
        for file in files:
            if file.content:
                staging = get_staging_directory(is_in_checkout=file.path.startswith(SHARED_STORE))
                write_file(staging / file.id, file.content, durable=True)
    return [file._replace(content=b"") if file.content else file for file in files]


def commit_files(root: Path, records: Sequence[SerializedRecord], log: SerializedRecord) -> None:
    """Add `records` and their `log` durably, or not at all.

    The caller must have called `revert_unfinished_write` after it took the lock.
    """
    try:
        with _wrap_os_errors():
            if is_shared := log.path.startswith(SHARED_STORE):
                create_store(root)
            stage_files(root, [*records, log])
            plan = "\n".join([log.id, *(record.path for record in records)])
            staging = _create_staging_directory(root, is_in_checkout=is_shared)
            write_file(staging / WRITE_PLAN_NAME, plan.encode(), durable=True)
            _sync_directories([staging])
            _move_into_store(root, staging, records)
            _move_into_store(root, staging, [log])
    except BaseException:
        with suppress(OSError, OrvenError):
            revert_unfinished_write(root)
        raise


def list_uncommitted_paths(root: Path) -> list[str]:
    """Return the paths of the records whose write was interrupted."""
    directories = ProjectPaths(root).list_data_directories(STAGING_NAME)
    return [path for directory in directories for path in _read_write_plan(root, directory)]


def filter_deletable(root: Path, paths: Iterable[str]) -> set[str]:
    """Return those of `paths` that a sparse checkout does not omit, nor a sandbox protect."""
    prefixes = ORVEN_DIRECTORY, *_list_writable_directories(root)
    return {path for path in paths if path.startswith(prefixes) and os.path.lexists(root / path)}


def is_erasure_unfinished(root: Path) -> bool:
    return (root / ERASURE_PLAN_PATH).is_file()


def revert_unfinished_write(root: Path) -> None:
    for directory in _list_writable_directories(root):
        staging = root / directory / STAGING_NAME
        delete_files(root, _read_write_plan(root, staging))
        shutil.rmtree(staging, ignore_errors=True)


def delete_files(root: Path, paths: Iterable[str]) -> None:
    with _wrap_os_errors():
        for path in paths:
            (root / path).unlink(missing_ok=True)


def _reject_credentials(root: Path, files: Sequence[SerializedRecord]) -> None:
    # A read does not need the patterns, which take several milliseconds to compile.
    from orven_core.theory.storage.credential_check import check_files  # noqa: PLC0415

    check_files(root, [file for file in files if file.path.startswith(SHARED_STORE)])


def _list_writable_directories(root: Path) -> list[str]:
    """Return the data directory, and then the local directory unless it is the same."""
    data_directory = to_store_path(root, ProjectPaths(root).ensure_data_directory())
    return list(dict.fromkeys([data_directory, LOCAL_DIRECTORY]))


def _create_staging_directory(root: Path, *, is_in_checkout: bool) -> Path:
    directory = LOCAL_DIRECTORY if is_in_checkout else _list_writable_directories(root)[0]
    return _create_directory(root, f"{directory}/{STAGING_NAME}")


def _read_write_plan(root: Path, staging: Path) -> list[str]:
    """Return the paths of the records in the plan in `staging`, if its log file is still there."""
    try:
        log_id, *paths = (staging / WRITE_PLAN_NAME).read_text("ascii", "replace").split("\n")
    except FileNotFoundError:
        return []
    paths = list(filter(RECORD_PATH_PATTERN.fullmatch, paths))
    return _resolve_paths(root, staging, paths) if (staging / log_id).is_file() else []


def _resolve_paths(root: Path, staging: Path, paths: Iterable[str]) -> list[str]:
    """Return `paths`, with those of local files in the directory that contains `staging`."""
    data_directory = to_store_path(root, staging.parent)
    return [path.replace(LOCAL_DIRECTORY, data_directory, 1) for path in paths]


def _move_into_store(root: Path, staging: Path, files: Sequence[SerializedRecord]) -> None:
    paths = _resolve_paths(root, staging, (file.path for file in files))
    directories = [_create_directory(root, shard) for shard in set(map(os.path.dirname, paths))]
    for file, path in zip(files, paths, strict=True):
        replace_path(staging / file.id, root / path)
    _sync_directories(directories)


def _create_directory(root: Path, path: str) -> Path:
    """Create the directory `path` and its parents durably, and return it."""
    directory = root / path
    if not is_real_path(directory):
        raise OSError(f"{path} leads through a symbolic link")
    missing = [ancestor for ancestor in (directory, *directory.parents) if not ancestor.exists()]
    directory.mkdir(parents=True, exist_ok=True)
    _sync_directories(ancestor.parent for ancestor in missing)
    return directory


def _sync_directories(directories: Iterable[Path]) -> None:
    if os.name != "posix":
        return
    for directory in directories:
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            with suppress(OSError):  # Some network file systems cannot sync a directory.
                os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _wrap_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"could not write to the theory: {error}"
        hint = "Nothing was recorded. Check the free space and permissions of .orven/, and retry."
        raise OrvenError("write-failed", message, hint) from error
