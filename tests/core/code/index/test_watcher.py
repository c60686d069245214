"""Change detection with inotify."""

import mmap
import os
import random
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from orven_core.common import filesystem
from support.timing import wait_for_mtime_tick

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")

DIRECTORIES = [f"{parent}/{child}" for parent in "abc" for child in "xyz"]
FILES = [f"{directory}/f{number}.py" for directory in DIRECTORIES for number in range(25)]
PATHS = ["", *"abc", "a/empty", *DIRECTORIES, *FILES]
FAR_FUTURE_NANOSECONDS = 1 << 62


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "the project"
    write_tree(root)
    return root


@pytest.fixture
def watcher(root):
    # The module can be imported only on Linux.
    from orven_core.code.index.watcher import FileWatcher

    return FileWatcher(root)


def write_tree(root):
    for directory in ("a/empty", *DIRECTORIES):
        (root / directory).mkdir(parents=True, exist_ok=True)
    for file in FILES:
        (root / file).write_text(f"# {file}\n")


def read_stamps(root):
    return {path: filesystem.get_stamp(root / path, FAR_FUTURE_NANOSECONDS) for path in PATHS}


def write_by_rename(file, unused_path):
    unused_path.write_text("saved\n")
    unused_path.replace(file)


def write_through_hard_link(file, unused_path):
    unused_path.hardlink_to(file)
    unused_path.write_text("linked\n")


def write_through_mmap(file, _unused_path):
    with file.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as mapping:
        mapping[:1] = b"!"


def replace_with_copy(directory, unused_path):
    directory.rename(unused_path)
    shutil.copytree(unused_path, directory)


# Each function takes a file in the tree, and a path outside the tree that does not exist.
FILE_OPERATIONS = [
    lambda file, _: file.write_text("edited\n"),
    lambda file, _: file.unlink(),
    lambda file, unused_path: file.rename(unused_path),
    lambda file, _: file.chmod(0o600),
    lambda file, _: os.utime(file, (1, 1)),
    lambda file, unused_path: file.with_name(unused_path.name).touch(),
    lambda file, unused_path: (file.parents[2] / "a/empty" / unused_path.name).touch(),
    lambda file, _: shutil.rmtree(file.parent),
    lambda file, _: write_tree(file.parents[2]),
    write_by_rename,
    write_through_hard_link,
    write_through_mmap,
    lambda file, unused_path: replace_with_copy(file.parent, unused_path),
    lambda file, unused_path: replace_with_copy(file.parents[1], unused_path),
    lambda file, unused_path: replace_with_copy(file.parents[2], unused_path),
]


@pytest.mark.parametrize("seed", range(3))
def test_watcher_reports_same_changes_as_full_scan(root, watcher, seed):
    rng, stamps, changed_round_count = random.Random(seed), read_stamps(root), 0
    for round_number in range(90):
        for step in range(rng.randrange(3)):
            operation = rng.choice(FILE_OPERATIONS)
            with suppress(FileNotFoundError):
                operation(root / rng.choice(FILES), root.parent / f"{round_number}-{step}")
        expected = filesystem.find_changed_paths(root, stamps)
        assert watcher.find_changed_paths(stamps) == expected
        changed_round_count += bool(expected)
        if rng.random() < 0.8:
            stamps = read_stamps(root)
            assert watcher.find_changed_paths(stamps) == []
    assert changed_round_count > 30


def test_watcher_detects_recreated_working_directory(root, watcher, monkeypatch):
    monkeypatch.chdir(root / "a/empty")
    stamps = read_stamps(root)
    assert watcher.find_changed_paths(stamps) == []
    (root / "a/empty").rmdir()
    (root / "a/empty").mkdir()
    assert "a/empty" in watcher.find_changed_paths(stamps)


def test_watcher_detects_edit_after_queue_overflow(root, watcher):
    stamps = read_stamps(root)
    assert watcher.find_changed_paths(stamps) == []
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
        os.utime(root / FILES[number % 2])
    (root / FILES[-1]).write_text("edited\n")
    assert FILES[-1] in watcher.find_changed_paths(stamps)


def test_server_follows_changes_in_watched_tree(orven):
    write_tree(orven.root)
    orven.write("tax.py", "def rate(): pass\n")
    orven.commit()

    def query_callers():
        return call_tool("orven_graph", question="callers", symbol="tax.py#rate")

    with orven.mcp() as call_tool:
        for step, path in enumerate([FILES[0], FILES[0], "a/empty/new.py", "d/e/new.py"]):
            wait_for_mtime_tick()
            assert query_callers() == query_callers()
            orven.write(path, f"from tax import rate\ndef user{step}(): rate()\n")
            assert f"user{step}" in query_callers()
        wait_for_mtime_tick()
        assert "user1" in query_callers()
        orven.git("stash", "-qu")
        assert "user" not in query_callers()
