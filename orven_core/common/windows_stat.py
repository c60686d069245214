"""`stat` and `lstat` for Windows, where `os.stat` reports the creation time as `st_ctime`."""

import ctypes
import os
import sys
from ctypes import wintypes
from pathlib import Path
from typing import NamedTuple

assert sys.platform == "win32"

FILE_READ_ATTRIBUTES = 0x80
FILE_SHARE_ALL = 0x7
OPEN_EXISTING = 3
FILE_FLAG_BACKUP_SEMANTICS = 0x02000000
FILE_FLAG_OPEN_REPARSE_POINT = 0x00200000
INVALID_HANDLE = wintypes.HANDLE(-1).value
FILE_BASIC_INFO_CLASS = 0
CHANGE_TIME_INDEX = 3
"""The position of `ChangeTime` in `FILE_BASIC_INFO`, which has five 8-byte fields."""
UNIX_EPOCH_TICKS = 116_444_736_000_000_000
"""The time from 1601 to 1970, in ticks of 100 ns."""

_kernel32 = ctypes.WinDLL("kernel32")
_kernel32.CreateFileW.restype = wintypes.HANDLE


class FileStatus(NamedTuple):
    st_mtime_ns: int
    st_ctime_ns: int
    """The time of the last change to the content or the metadata, as on POSIX."""
    st_size: int
    st_ino: int


def stat(path: str | Path) -> FileStatus:
    return _add_change_time(path, os.stat(path), 0)


def lstat(path: str | Path, *, dir_fd: int | None = None) -> FileStatus:
    return _add_change_time(path, os.lstat(path, dir_fd=dir_fd), FILE_FLAG_OPEN_REPARSE_POINT)


def _add_change_time(path: str | Path, status: os.stat_result, flags: int) -> FileStatus:
    """Return `status` with the change time of `path`, or its mtime if it has none, as on FAT."""
    info, flags = (ctypes.c_int64 * 5)(), flags | FILE_FLAG_BACKUP_SEMANTICS
    access = FILE_READ_ATTRIBUTES, FILE_SHARE_ALL
    handle = wintypes.HANDLE(
        _kernel32.CreateFileW(str(path), *access, None, OPEN_EXISTING, flags, None)
    )
    if handle.value != INVALID_HANDLE:
        size = ctypes.sizeof(info)
        _kernel32.GetFileInformationByHandleEx(handle, FILE_BASIC_INFO_CLASS, info, size)
        _kernel32.CloseHandle(handle)
    ticks = info[CHANGE_TIME_INDEX]
    change_time_ns = (ticks - UNIX_EPOCH_TICKS) * 100 if ticks else status.st_mtime_ns
    return FileStatus(status.st_mtime_ns, change_time_ns, status.st_size, status.st_ino)
