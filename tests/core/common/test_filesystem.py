"""Change detection and atomic writes."""

import os
import time

from orven_core.common.filesystem import find_changed_paths, get_stamp, write_atomically


def test_stamp_detects_edit_that_keeps_size_and_mtime(tmp_path):
    file = tmp_path / "file"
    file.write_text("old")
    status, stamps = file.stat(), {"file": get_stamp(file, time.time_ns() + 10**10)}
    assert find_changed_paths(tmp_path, stamps) == []
    time.sleep(0.05)  # Longer than one tick of the file system's clock.
    file.write_text("new")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert find_changed_paths(tmp_path, stamps) == ["file"]


def test_write_retries_while_windows_reports_open_file(tmp_path, monkeypatch):
    error, replace = PermissionError("Access is denied"), os.replace
    error.winerror = 5
    errors = [error, error]

    def replace_unless_open(source, target):
        if errors:
            raise errors.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    write_atomically(tmp_path / "file", b"new")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", b"new")]
