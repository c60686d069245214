"""The cached list of a project's files. A changed directory or ignore rule invalidates it."""

import os
import sys
import time
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orven_core.code.index.file_discovery import FileDiscovery
from orven_core.code.index.ignore_state import IgnoreState, add_ancestors, list_gitignore_paths
from orven_core.common import filesystem
from orven_core.common.config import Config
from orven_core.common.database import Database, pack_json, unpack_json


class DirectoryScan(NamedTuple):
    checksum: int
    """Covers the entries' names. Saving a file by rename changes the stamp, but not this."""
    subdirectories: list[str]
    has_gitignore: bool
    directory_symlinks: list[str]


SCHEMA = f"""
-- The blobs contain {IgnoreState._fields} and {DirectoryScan._fields}.
CREATE TABLE file_list (id INTEGER PRIMARY KEY, settings TEXT, ignore_state BLOB, listing BLOB)"""


class FileList:
    """The paths of a project's files, with the directory stamps that validate them."""

    def __init__(
        self, root: Path, config: Config, database: Database, detector: filesystem.ChangeDetector
    ) -> None:
        self._root = root
        self._root_prefix = os.path.join(root, "")
        self._config = config
        self._database = database
        self._find_changed_paths = detector
        settings = str(root), list(config.ignored_directories), sys.getfilesystemencoding()
        self._settings_key = ascii(settings)
        self._stamps: dict[str, int] = {}
        self._scans: dict[str, DirectoryScan] = {}
        self._ignore_state: IgnoreState | None = None
        self._paths: dict[str, None] = {}
        self.skip_reasons: dict[str, str] = {}
        """By path, the reason why discovery omitted it."""

    def list_paths(self) -> Collection[str]:
        """Return the current paths. The result is the same object until the list changes."""
        if not self._load_listing() or (self._config.reindex_enabled and self._is_outdated()):
            self._discover_files()
        return self._paths

    def get_cached_paths(self) -> Collection[str]:
        """Return the paths as last listed, without checking the disk."""
        return self._paths if self._load_listing() else self.list_paths()

    def force_rescan(self) -> None:
        """Discover new files even though `reindexEnabled` is off."""
        if not self._config.reindex_enabled:
            self._discover_files()

    def are_rules_current(self, directory: str) -> bool:
        """Return whether the files listed in `directory` are still included. This is cheap."""
        if self._ignore_state is None:
            query = "SELECT ignore_state FROM file_list WHERE settings = ?"
            for (packed_state,) in self._database.execute(query, self._settings_key).fetchall():
                self._ignore_state = IgnoreState._make(unpack_json(packed_state))
        return bool(self._ignore_state and self._ignore_state.is_current_for(self._root, directory))

    def _is_outdated(self) -> bool:
        """Return whether the files must be listed again. Refresh stamps that changed harmlessly."""
        if not self._ignore_state or not (state := self._ignore_state.refresh_stamps(self._root)):
            return True
        if state != self._ignore_state:
            statement = "UPDATE file_list SET ignore_state = ? WHERE ignore_state = ?"
            self._database.execute(statement, pack_json(state), pack_json(self._ignore_state))
            self._ignore_state = state
        for directory in self._find_changed_paths(self._stamps):
            stamp = filesystem.get_stamp(self._root_prefix + directory)
            if self._scan_directory(directory).checksum != self._scans[directory].checksum:
                return True
            self._stamps[directory] = stamp
        return False

    def _discover_files(self) -> None:
        start_ns = time.time_ns()
        discovery = FileDiscovery(self._root, self._config.ignored_directories)
        stamps, scans = self._scan_tree(discovery, start_ns)
        discovery.skip_symlinks(
            [path for scan in scans.values() for path in scan.directory_symlinks]
        )
        directories = [directory for directory, scan in scans.items() if scan.has_gitignore]
        gitignore_paths = list_gitignore_paths(self._root, directories)
        self._ignore_state = IgnoreState(
            {file: filesystem.get_stamp(file, start_ns) for file in gitignore_paths},
            {file: filesystem.get_stamp(file, start_ns) for file in discovery.external_rule_files},
            {
                file: (filesystem.get_stamp(file, start_ns), directory, checksum)
                for file, (directory, checksum) in discovery.git_indexes.items()
            },
        )
        self._stamps, self._scans, self.skip_reasons = stamps, scans, discovery.skip_reasons
        if (paths := dict.fromkeys(sorted(discovery.paths))) != self._paths:
            self._paths = paths
        blobs = map(
            pack_json, (self._ignore_state, [stamps, scans, list(paths), self.skip_reasons])
        )
        statement = "REPLACE INTO file_list VALUES (1, ?, ?, ?)"
        self._database.execute(statement, self._settings_key, *blobs)

    def _scan_tree(
        self, discovery: FileDiscovery, start_ns: int
    ) -> tuple[dict[str, int], dict[str, DirectoryScan]]:
        """Return the stamp and the scan of each directory in which a file could be included."""
        unchanged = self._stamps.keys() - self._find_changed_paths(self._stamps)
        stamps, scans = {}, {}
        directories = add_ancestors(path.rpartition("/")[0] for path in discovery.paths)
        while directories:
            for path in directories:
                if path in unchanged:
                    stamps[path], scans[path] = self._stamps[path], self._scans[path]
                    continue
                scans[path] = self._scan_directory(path)
                stamps[path] = filesystem.get_stamp(self._root_prefix + path, start_ns)
                if stamps[path] == filesystem.UNSETTLED:
                    # It changed during the discovery, which may have missed a file.
                    scans[path] = scans[path]._replace(checksum=-1)
            # Directories without a listed file are scanned too, unless they are ignored.
            children = (child for path in directories for child in scans[path].subdirectories)
            unscanned = [child for child in children if child not in stamps]
            directories = set(unscanned).difference(discovery.find_ignored_directories(unscanned))
        return stamps, scans

    def _scan_directory(self, directory: str) -> DirectoryScan:
        prefix, entries, symlinks = f"{directory}/" if directory else "", {}, []
        with suppress(OSError), os.scandir(self._root_prefix + directory) as iterator:
            for entry in iterator:
                entries[entry.name] = entry.is_dir(follow_symlinks=False)
                if entry.is_symlink() and os.path.isdir(entry):
                    symlinks.append(prefix + entry.name)
        checksum = zlib.crc32(ascii((sorted(entries.items()), sorted(symlinks))).encode())
        subdirectories = [prefix + name for name, is_directory in entries.items() if is_directory]
        return DirectoryScan(checksum, subdirectories, ".gitignore" in entries, symlinks)

    def _load_listing(self) -> bool:
        """Load the saved listing unless one is in memory. Return whether there is one."""
        if not self._stamps:
            query = "SELECT ignore_state, listing FROM file_list WHERE settings = ?"
            for state, listing in self._database.execute(query, self._settings_key).fetchall():
                stamps, scans, paths, self.skip_reasons = unpack_json(listing)
                self._scans = {path: DirectoryScan._make(scan) for path, scan in scans.items()}
                self._ignore_state = IgnoreState._make(unpack_json(state))
                self._stamps, self._paths = stamps, dict.fromkeys(paths)
        return bool(self._stamps)
