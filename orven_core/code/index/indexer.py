"""Synchronization of the index with the working tree."""

import os
import sys
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from functools import cached_property, partial
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orven_core.code.index.file_list import FileList
from orven_core.code.index.file_parser import FileParser, IndexUpdate, ParseJob
from orven_core.code.index.file_types import FileTypes
from orven_core.code.index.serialization import FORMAT_VERSION
from orven_core.code.index.tables import FileRow, IndexTables
from orven_core.code.index.unparsed_files import get_extension, is_indexed_extension
from orven_core.code.roles import ROLE_WEIGHTS, get_file_role
from orven_core.code.snapshots import compute_tracked_content_id
from orven_core.common import filesystem
from orven_core.common.config import Config
from orven_core.common.database import DatabasePool
from orven_core.common.filesystem import ABSENT, UNSETTLED
from orven_core.common.request import RequestContext
from orven_core.git.sparse_checkout import find_sparse_checkout
from orven_core.plugins.manager import PluginManager

if TYPE_CHECKING:
    from orven_core.code.index.text_cache import TextCache

# Starting the workers takes about as long as parsing this much in one process.
MAX_SERIAL_BYTES = 800_000
MAX_SERIAL_FILES = 400
UPDATES_PER_TRANSACTION = 400
"""Large, because each transaction rewrites most pages of the SQL indexes on names."""

RefreshResult = tuple[dict[str, FileRow], int]
"""The current rows by path, and the number of files that were not parsed before the deadline."""


class FullScan(NamedTuple):
    """The result of checking every file of a `FileSet`."""

    rows: dict[str, FileRow]
    stamps: dict[str, int]
    """Includes the files that are listed but absent."""


class FileSet:
    """Files that are checked together."""

    def __init__(self, parser_versions: dict[str, str]) -> None:
        self.parser_versions = parser_versions
        """By path."""
        self.full_scan: FullScan | None = None


class Index:
    """The index of one working tree. It outlives a request.

    `watch_files` is for a server, which makes enough requests to gain from file notifications.
    """

    def __init__(
        self,
        databases: DatabasePool,
        config: Config,
        plugins: PluginManager,
        *,
        watch_files: bool = False,
    ) -> None:
        self.root = databases.paths.root
        self.find_changed_on_disk = _create_change_detector(self.root, watch_files)
        self.plugins = plugins
        self.tables = IndexTables(databases)
        self.file_list = FileList(
            self.root, config, self.tables.database, self.find_changed_on_disk
        )
        self.parser = FileParser(self.root, config, plugins)
        self.generation = 0
        """Changes whenever the indexed files may have."""
        self.paths_without_language: dict[str, list[str]] = {}
        """By extension, the listed files that no language parses, as of the last `refresh_all`."""
        self._project_paths = databases.paths
        self._config = config
        self._root_prefix = os.path.join(self.root, "")
        self._rows: dict[str, FileRow] = {}
        self._has_all_rows = False
        self._database_generation = (0, 0)
        self._listed_paths: Collection[str] = ()
        self._source_files = FileSet({})
        self._document_files = FileSet({})
        """The text files that no language parses. Only search needs them."""

    @cached_property
    def file_types(self) -> FileTypes:
        return FileTypes(self.plugins)

    @cached_property
    def text_cache(self) -> "TextCache":
        from orven_core.code.index.text_cache import TextCache  # noqa: PLC0415

        return TextCache(self.root, self.find_changed_on_disk)

    @cached_property
    def configuration_key(self) -> str:
        """Changes with the settings, and with the version of any language or framework."""
        versions = sorted(self._versions_by_language.values())
        return str(zlib.crc32(ascii((self._config.to_json(), versions, FORMAT_VERSION)).encode()))

    @cached_property
    def _versions_by_language(self) -> dict[str | None, str]:
        get_version, max_bytes = self.plugins.get_version, self._config.max_file_bytes
        names = None, *self.plugins.list_descriptors("language")
        versions = {}
        for name in names:
            frameworks = self.plugins.list_frameworks(name).items()
            suffix = zlib.crc32(ascii([(key, info.version) for key, info in frameworks]).encode())
            versions[name] = f"{name} {get_version('language', name or '')} {max_bytes} {suffix}"
        return versions

    def get_parser_version(self, path: str) -> str:
        """Return a key for all that the parse of `path` depends on, other than its bytes."""
        version = self._source_files.parser_versions.get(path)
        return version or self._versions_by_language[self.file_types.get_language_name(path)]

    def invalidate_stale_rows(self) -> None:
        """Discard the rows in memory if another process has written to the database."""
        if (generation := self.tables.database.get_generation()) != self._database_generation:
            self._rows, self._has_all_rows = {}, False
            self._source_files.full_scan = self._document_files.full_scan = None
            self._database_generation = generation
            self.generation += 1

    def get_stored_row(self, path: str) -> FileRow | None:
        """Return the row of `path`, without checking it against the disk."""
        is_cached = path in self._rows or self._has_all_rows
        if not is_cached and (row := self.tables.load_row(path)):
            self._rows[path] = row
        return self._rows.get(path)

    def has_content(self, path: str, content_id: str) -> bool:
        """Return whether one `stat` call shows that the file `path` still has `content_id`."""
        if (row := self.get_stored_row(path)) is None or row.content_id != content_id:
            return False
        return row.stamp != ABSENT and filesystem.is_unchanged(self._root_prefix + path, row.stamp)

    def list_paths(self) -> Collection[str]:
        """Return the project's current files, and delete the rows of all others."""
        paths = self.file_list.list_paths()
        if paths is not self._listed_paths or not self._source_files.full_scan:
            self._load_all_rows()
            self._delete_rows(filterfalse(paths.__contains__, self._rows))
        return paths

    def refresh_files(self, paths: Iterable[str], request: RequestContext) -> RefreshResult:
        """Reindex those of the listed `paths` that changed."""
        return self._refresh_rows({path: self.get_parser_version(path) for path in paths}, request)

    def refresh_all(self, listed_paths: Collection[str], request: RequestContext) -> RefreshResult:
        """Reindex every source file that changed. If none did, the rows are the same object."""
        if listed_paths is not self._listed_paths:
            self._set_listed_paths(listed_paths)
        return self._refresh_file_set(self._source_files, request)

    def refresh_documents(self, request: RequestContext) -> RefreshResult:
        """Do the same for the indexed files without a language. Call `refresh_all` first."""
        return self._refresh_file_set(self._document_files, request)

    def _refresh_file_set(self, files: FileSet, request: RequestContext) -> RefreshResult:
        last_scan, versions = files.full_scan, files.parser_versions
        if last_scan:
            versions = {path: versions[path] for path in self._find_changed_paths(last_scan.stamps)}
            if not versions:
                return last_scan.rows, 0
        rows, pending_count = self._refresh_rows(versions, request)
        if last_scan:
            rows |= {path: row for path, row in last_scan.rows.items() if path not in versions}
        if files.full_scan is last_scan:  # Otherwise another process has written meanwhile.
            paths = files.parser_versions
            stamps = {path: rows[path].stamp if path in rows else ABSENT for path in paths}
            files.full_scan = None if pending_count else FullScan(rows, stamps)
        return rows, pending_count

    def _find_changed_paths(self, stamps: Mapping[str, int]) -> list[str]:
        """Return the changed paths of `stamps`. Git's index decides for those not on the disk."""
        changed_paths = dict.fromkeys(self.find_changed_on_disk(stamps))
        if ABSENT in stamps.values():
            checkout = find_sparse_checkout(self.root)
            for path in (path for path, stamp in stamps.items() if stamp == ABSENT):
                content_id = checkout and compute_tracked_content_id(checkout.files, path)
                if content_id != (row.content_id if (row := self.get_stored_row(path)) else None):
                    changed_paths[path] = None
        return list(changed_paths)

    def _set_listed_paths(self, paths: Collection[str]) -> None:
        languages = zip(paths, map(self.file_types.get_language_name, paths), strict=True)
        versions = {path: self._versions_by_language[name] for path, name in languages if name}
        self._listed_paths, self._source_files = paths, FileSet(versions)
        self.paths_without_language = {}
        for path in filterfalse(versions.__contains__, paths):
            self.paths_without_language.setdefault(get_extension(path), []).append(path)
        self._document_files = FileSet({})
        for extension in filter(is_indexed_extension, self.paths_without_language):
            self._document_files.parser_versions |= dict.fromkeys(
                self.paths_without_language[extension], self._versions_by_language[None]
            )
        # A file has symbols but no language after that language's plugin was removed.
        unparsed_paths = self._rows.keys() - versions.keys()
        self._delete_rows(path for path in unparsed_paths if self._rows[path].symbol_count)

    def _delete_rows(self, paths: Iterable[str]) -> None:
        self._apply_updates(list(map(IndexUpdate, paths)))

    def _load_all_rows(self) -> None:
        if not self._has_all_rows:
            self._rows, self._has_all_rows = self.tables.load_rows(), True

    def _refresh_rows(self, versions: dict[str, str], request: RequestContext) -> RefreshResult:
        """Reindex the changed files of `versions`, which maps a path to its parser version."""
        rows, jobs = self._plan_jobs(versions)
        if not self._needs_workers(jobs):
            return rows | self._apply_updates(self.parser.run_jobs(jobs)), 0
        from filelock import FileLock, Timeout  # noqa: PLC0415

        from orven_core.code.index.workers import run_jobs_in_parallel  # noqa: PLC0415

        with ExitStack() as stack:
            timeout = -1 if (seconds := request.deadline.remaining_seconds) is None else seconds
            # The lock only avoids duplicate work. Two processes are correct without it.
            with suppress(Timeout, OSError):
                lock_path = self._project_paths.ensure_local_directory() / "index.lock"
                stack.enter_context(FileLock(lock_path, timeout=timeout))
            self.invalidate_stale_rows()
            rows, jobs = self._plan_jobs(versions)
            if (pending_count := len(jobs)) and not request.deadline.is_expired():
                # An answer from a partial index needs the source before tests and examples.
                jobs.sort(key=lambda job: -ROLE_WEIGHTS[get_file_role(job.path)])
                batches = stack.enter_context(closing(run_jobs_in_parallel(self.root, jobs)))
                for updates in _merge_batches(batches, len(jobs), request):
                    rows |= self._apply_updates(updates)
                    pending_count -= len(updates)
        return rows, pending_count

    def _plan_jobs(self, versions: dict[str, str]) -> tuple[dict[str, FileRow], list[ParseJob]]:
        """Return the rows that are still valid, and a job for each other path of `versions`."""
        if len(versions) > MAX_SERIAL_FILES:
            self._load_all_rows()
        get_row = self._rows.get if self._has_all_rows else self.get_stored_row
        rows = {
            path: row
            for path, version in versions.items()
            if (row := get_row(path)) and row.parser_version == version
        }
        stamps = {path: row.stamp for path, row in rows.items()}
        if len(rows) < len(versions):
            # A file that git lists may be absent, and then it needs no job.
            stamps = {
                path: stamps.get(path, UNSETTLED if get_row(path) else ABSENT) for path in versions
            }
        jobs = []
        for path in self._find_changed_paths(stamps):
            rows.pop(path, None)
            indexed = (row.content_id, row.parse_key) if (row := get_row(path)) else ()
            jobs.append(ParseJob(path, self.file_types.get_language_name(path), *indexed))
        return rows, jobs

    def _needs_workers(self, jobs: list[ParseJob]) -> bool:
        if len(jobs) > MAX_SERIAL_FILES:
            return True
        size = 0
        for job in jobs if len(jobs) > 1 else ():
            with suppress(OSError):
                size += os.lstat(self._root_prefix + job.path).st_size if job.language_name else 0
        return size > MAX_SERIAL_BYTES

    def _apply_updates(self, updates: list[IndexUpdate]) -> dict[str, FileRow]:
        """Store `updates`, and return the rows of their files that exist."""
        results = [(update, self._build_row(update)) for update in updates]
        changes = [(update, row) for update, row in results if row != self._rows.get(update.path)]
        if changes:
            self.tables.store_changes(changes)
        for update, row in changes:
            self.generation += row is None or update.parse is not None
            self._rows.pop(update.path, None)
            if row:
                self._rows[row.path] = row
        return {row.path: row for _, row in results if row}

    def _build_row(self, update: IndexUpdate) -> FileRow | None:
        path, stamp, content_id, parse = update
        if content_id is None:
            return None
        version = self.get_parser_version(path)
        if parse is None:
            return self._rows[path]._replace(stamp=stamp, parser_version=version)
        summary = parse.role, len(parse.symbols), parse.skip_reason, parse.has_facts
        return FileRow(
            path, stamp, content_id, version, *summary, parse.parse_error, parse.parse_key
        )


def _create_change_detector(root: Path, watch_files: bool) -> filesystem.ChangeDetector:
    if sys.platform != "linux" or not watch_files:
        return partial(filesystem.find_changed_paths, root)
    from orven_core.code.index.watcher import FileWatcher  # noqa: PLC0415

    return FileWatcher(root).find_changed_paths


def _merge_batches(
    batches: Iterable[list[IndexUpdate]], total_count: int, request: RequestContext
) -> Iterator[list[IndexUpdate]]:
    """Yield fewer and larger batches until the deadline. They shrink as the end nears."""
    merged: list[IndexUpdate] = []
    done_count = 0
    for updates in batches:
        merged += updates
        done_count += len(updates)
        request.report_progress(done_count, total_count)
        if request.deadline.is_expired():
            break
        if len(merged) >= min(UPDATES_PER_TRANSACTION, total_count - done_count):
            yield merged
            merged = []
    yield merged
