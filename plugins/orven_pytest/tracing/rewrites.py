"""Tells the files that the tests themselves touch or restore from those edited from outside."""

import os
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from .project_files import ProjectFiles

FileTimes = tuple[int, int]

_WRITE_EVENTS = ("os.chmod", "os.chown", "os.remove", "os.truncate", "os.utime")


class _Version(NamedTuple):
    times: FileTimes
    digest: bytes


class RewriteWatcher:
    """Compares each project file before this process writes to it, and at the next `flush`."""

    def __init__(self, project_files: ProjectFiles) -> None:
        self._project_files = project_files
        self._written_paths: set[str] = set()
        self._originals: dict[str, _Version | None] = {}
        """By path, the latest version that this process did not write."""
        self._flushed_versions: dict[str, _Version | None] = {}
        self.rewrites: list[tuple[str, FileTimes, FileTimes]] = []
        """As in `orven_core.RunInfo`."""
        self.open_file = ""
        """The file that the watcher is reading, which is no dependency of the test."""
        self.audit_handlers: dict[str, Callable[..., None]] = {
            **dict.fromkeys(_WRITE_EVENTS, self.handle_write),
            **dict.fromkeys(("os.link", "os.rename"), self._handle_move),
        }

    def handle_write(self, file: str | bytes | os.PathLike[str], *arguments: object) -> None:
        path = self._project_files.resolve_path(os.fsdecode(file))
        if path in self._project_files.paths and path not in self._written_paths:
            self._written_paths.add(path)
            version = self._read_version(path)
            if path not in self._flushed_versions or version != self._flushed_versions[path]:
                self._originals[path] = version

    def flush(self) -> None:
        """Add to `rewrites` the written files that have their original content."""
        while self._written_paths:
            path = self._written_paths.pop()
            version = self._flushed_versions[path] = self._read_version(path)
            original = self._originals.get(path)
            if original and version and original.digest == version.digest:
                self.rewrites.append((path, original.times, version.times))

    def _handle_move(self, source: str, destination: str, *arguments: object) -> None:
        self.handle_write(source)
        self.handle_write(destination)

    def _read_version(self, path: str) -> _Version | None:
        file = Path(self._project_files.get_absolute_path(path))
        self.open_file = str(file)
        try:
            digest, stat = sha256(file.read_bytes()).digest(), file.stat()
        except Exception:  # The file may be absent, or a test may have replaced `open`.
            return None
        finally:
            self.open_file = ""
        return _Version((stat.st_mtime_ns, stat.st_ctime_ns), digest)
