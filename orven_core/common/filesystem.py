"""Change detection by file metadata, and atomic writes."""

import os
import sys
import time
from collections.abc import Callable, Mapping
from operator import attrgetter
from pathlib import Path

if sys.platform == "win32":
    from orven_core.common.windows_stat import lstat, stat
else:
    from os import lstat, stat

ABSENT = 0
"""The stamp of a path that does not exist."""
UNSETTLED = 1
"""The stamp of a path that changed too recently for its timestamps to be trusted."""
FINE_TICK_NS = 50_000_000
COARSE_TICK_NS = 2_000_000_000
REPLACE_DELAYS_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0)
_get_stamp_fields = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")

ChangeDetector = Callable[[Mapping[str, int]], list[str]]
"""`find_changed_paths`, bound to one root."""


def get_stamp(path: str | Path, now_ns: int | None = None) -> int:
    """Return a hash of the metadata of `path`, which changes when the file or directory does.

    A second edit within one tick of the file system's clock could leave the timestamps equal. So
    a path that changed within a tick of `now_ns` is `UNSETTLED`, which never counts as unchanged.
    """
    try:
        status = lstat(path)
    except (OSError, ValueError):
        return ABSENT
    now_ns = now_ns or time.time_ns()
    tick_ns = FINE_TICK_NS if status.st_ctime_ns % 10_000_000 else COARSE_TICK_NS
    if now_ns - status.st_ctime_ns < tick_ns or abs(now_ns - status.st_mtime_ns) < tick_ns:
        return UNSETTLED
    return hash(_get_stamp_fields(status))


def is_unchanged(path: str | Path, recorded_stamp: int) -> bool:
    return recorded_stamp != UNSETTLED and get_stamp(path) == recorded_stamp


def find_changed_paths(root: Path, stamps: Mapping[str, int]) -> list[str]:
    """Return the paths in `stamps`, which are relative to `root`, whose stamp has changed."""
    # A directory descriptor saves resolving `root` for each path. Not every system supports it.
    root_fd = os.open(root, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    prefix = os.path.join(root if root_fd is None else os.curdir, "")
    changed_paths = []
    try:
        for path, recorded_stamp in stamps.items():
            try:
                stamp = hash(_get_stamp_fields(lstat(prefix + path, dir_fd=root_fd)))
            except (OSError, ValueError):
                stamp = ABSENT
            if stamp != recorded_stamp:
                changed_paths.append(path)
    finally:
        if root_fd is not None:
            os.close(root_fd)
    return changed_paths


def get_file_state(path: Path) -> tuple[int, int, int, int] | None:
    """Return the mtime, ctime, size and inode that a stamp hashes; None if `path` is absent."""
    try:
        return _get_stamp_fields(stat(path))
    except OSError:
        return None


def is_real_path(path: str | Path) -> bool:
    """Return whether the absolute `path` neither is a symbolic link nor leads through one."""
    return os.path.normcase(os.path.realpath(path)) == os.path.normcase(path)


def write_file(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Write `data` to `path`. With `durable`, wait until it is on the disk."""
    with path.open("wb") as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def replace_path(source: Path, target: Path) -> None:
    """Rename `source` to `target`. Windows refuses while either is open, so retry there."""
    for delay_seconds in REPLACE_DELAYS_SECONDS:
        try:
            return os.replace(source, target)
        except PermissionError as error:
            if not getattr(error, "winerror", None):
                raise
        time.sleep(delay_seconds)
    return os.replace(source, target)


def write_atomically(
    path: Path, data: bytes, *, durable: bool = False, staging_directory: Path | None = None
) -> None:
    """Replace `path` so that readers see the old file or the new one. It keeps its permissions.

    The temporary file is in `staging_directory`, by default beside `path`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = (staging_directory or path.parent) / f".{os.urandom(8).hex()}.tmp"
    try:
        write_file(temporary_path, data, durable=durable)
        if path.is_file():
            temporary_path.chmod(path.stat().st_mode)
        replace_path(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)
