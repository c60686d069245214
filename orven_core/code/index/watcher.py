"""Change detection with inotify, which saves a server one `stat` call for each file.

Linux queues an inotify event before the system call that caused it returns. So the queue is
complete when a request reads it: there is no thread and no race. A path is clean once it was first
watched and then found unchanged. Every other path is checked with `stat`, as on other systems.
"""

import os
import posixpath
import weakref
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from inotify_simple import INotify, flags

from orven_core.common import filesystem

MAX_POLLED_PATHS = 200
"""Up to this many paths, `stat` calls are as fast as reading the event queue."""
WATCH_LIMIT_DIVISOR = 10
"""Editors and build tools share the user's limit on watches, so take only a fraction of it."""
LOCAL_TYPES = {"btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "rootfs", "tmpfs", "xfs", "zfs"}
"""On other types of file system, another machine can change a file without an event."""
MOUNT_ESCAPES = str.maketrans({char: f"\\{ord(char):03o}" for char in " \t\n\\"})
CONTENT_EVENTS = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB
ENTRY_EVENTS = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
WATCH_MASK = CONTENT_EVENTS | ENTRY_EVENTS | flags.DONT_FOLLOW


class InotifyTracker:
    """One event queue. It is valid until a directory is replaced or an event is lost."""

    def __init__(self, root: Path) -> None:
        self._root = root
        user_limit = int(Path("/proc/sys/fs/inotify/max_user_watches").read_text())
        self._max_watches = user_limit // WATCH_LIMIT_DIVISOR
        self._inotify = INotify()
        weakref.finalize(self, self._inotify.close)
        self._paths_by_watch: defaultdict[int, set[str]] = defaultdict(set)
        self._watched_directories: set[str] = set()
        self._clean_stamps: dict[str, int] = {}

    def process_events(self) -> bool:
        """Mark the paths of queued events as dirty. Return False if any path may have changed."""
        for watch, mask, _, name in self._inotify.read(timeout=0):
            if mask & flags.Q_OVERFLOW:
                return False
            for path in self._paths_by_watch.get(watch, ()):
                event_path = posixpath.join(path, name) if name else path
                if event_path in self._watched_directories:
                    return False
                self._clean_stamps.pop(path, None)
                self._clean_stamps.pop(event_path, None)
            if mask & flags.IGNORED:
                self._paths_by_watch.pop(watch, None)
        return True

    def find_changed_paths(self, stamps: Mapping[str, int]) -> list[str]:
        get_clean_stamp = self._clean_stamps.get
        dirty = {path: stamp for path, stamp in stamps.items() if get_clean_stamp(path) != stamp}
        watchable_paths = takewhile(lambda _: len(self._paths_by_watch) < self._max_watches, dirty)
        watched_paths = set(filter(self._watch_path, watchable_paths))
        changed = filesystem.find_changed_paths(self._root, dirty)
        self._clean_stamps.update((path, dirty[path]) for path in watched_paths.difference(changed))
        return changed

    def _watch_path(self, path: str) -> bool:
        """Watch `path` for writes through any hard link, and its ancestors for renames.

        Return whether every watch could be added.
        """
        directory = posixpath.dirname(path)
        if path and directory not in self._watched_directories:
            if not self._watch_path(directory):
                return False
            self._watched_directories.add(directory)
        try:
            watch = self._inotify.add_watch(f"{self._root}/{path}", WATCH_MASK)
        except OSError:
            return False
        self._paths_by_watch[watch].add(path)
        return True


class FileWatcher:
    """Detects changes below `root` with an `InotifyTracker` where it can, else with `stat`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._root_identity: object = None
        self._tracker: InotifyTracker | None = None

    def find_changed_paths(self, stamps: Mapping[str, int]) -> list[str]:
        """Return the same paths as `filesystem.find_changed_paths`."""
        if len(stamps) > MAX_POLLED_PATHS and (tracker := self._refresh_tracker()):
            return tracker.find_changed_paths(stamps)
        return filesystem.find_changed_paths(self._root, stamps)

    def _refresh_tracker(self) -> InotifyTracker | None:
        """Return a tracker without queued events, or None if inotify cannot be trusted."""
        tracker, self._tracker = self._tracker, None
        with suppress(OSError):
            mounts, status = _list_mounts(self._root), os.stat(self._root)
            root_identity = mounts, status.st_dev, status.st_ino
            if tracker and root_identity == self._root_identity and tracker.process_events():
                self._tracker = tracker
            elif LOCAL_TYPES.issuperset(mount_type for _, mount_type in mounts):
                self._tracker, self._root_identity = InotifyTracker(self._root), root_identity
        return self._tracker


def _list_mounts(root: Path) -> list[tuple[str, str]]:
    """Return the mount point and the type of each file system that is above or below `root`."""
    prefix = os.path.join(root, "").translate(MOUNT_ESCAPES)
    mounts = []
    for line in os.fsdecode(Path("/proc/self/mounts").read_bytes()).split("\n")[:-1]:
        _, mount_point, mount_type, *_ = line.split(" ")
        if prefix.startswith(path := os.path.join(mount_point, "")) or path.startswith(prefix):
            mounts.append((path, mount_type))
    return mounts
