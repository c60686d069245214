"""Parses by path and content id, for any snapshot."""

from collections.abc import Callable
from typing import Any, Literal, Protocol

from orven_core.api.errors import FileChangedError
from orven_core.code.index import serialization
from orven_core.code.index.file_parser import ParseJob
from orven_core.code.index.indexer import Index
from orven_core.code.index.serialization import StoredLinks, unpack_links, unpack_outline
from orven_core.code.index.tables import StoredBlob
from orven_core.code.snapshots import compute_content_id
from orven_core.code.symbols import CREDENTIAL_REASON, SourceFile
from orven_core.common.cache import CacheNamespace, DiskCache, PerFileCache

FileReader = Callable[[str], bytes | None]

MAX_CACHED_SYMBOLS = 60_000
MAX_CACHED_LINKS = 30_000
PARSE_NAMESPACE: CacheNamespace[dict[str, Any]] = CacheNamespace("parse")


class Weighted(Protocol):
    weight: int


class ParseCache:
    """Looks a parse up in memory, in the index and in `disk_cache` before it parses the file."""

    def __init__(self, index: Index, disk_cache: DiskCache) -> None:
        self.index = index
        self.disk_cache = disk_cache
        self._files = PerFileCache[SourceFile](MAX_CACHED_SYMBOLS, get_file_weight)
        self._links = PerFileCache[StoredLinks](MAX_CACHED_LINKS, _get_links_weight)
        self.scope_cache = PerFileCache[Weighted](MAX_CACHED_LINKS, lambda scopes: scopes.weight)
        """For the scopes that the graph builds from a file's links."""

    def get_file(self, path: str, content_id: str, read_file: FileReader) -> SourceFile:
        def load_file() -> SourceFile:
            data, role, skip_reason = self._load_blob("outline", path, content_id, read_file)
            language = self.index.file_types.get_language_name(path)
            is_withheld = skip_reason == CREDENTIAL_REASON
            # Without a content id the file is unreadable, so `Codebase.read_source` gives no text.
            fields = "" if is_withheld else content_id, language, unpack_outline(data), role
            return SourceFile(path, *fields, skip_reason, is_credential_file=is_withheld)

        # An unreadable file has an empty content id, and its skip reason may change.
        return self._files.get(path, content_id, load_file) if content_id else load_file()

    def parse_credential_file(self, path: str, content_id: str, source: bytes | None) -> SourceFile:
        """Return the credential file `path` as if it were an ordinary one. Nothing is cached."""
        if source is None:
            raise FileChangedError(path)
        language = self.index.file_types.get_language_name(path)
        parse = self.index.parser.parse_source(
            ParseJob(path, language), source, for_search=False, skip_credentials=False
        )
        fields = unpack_outline(parse.outline), parse.role, parse.skip_reason
        return SourceFile(path, content_id, language, *fields, is_credential_file=True)

    def get_links(self, path: str, content_id: str, read_file: FileReader) -> StoredLinks:
        def load_links() -> StoredLinks:
            return unpack_links(self._load_blob("links", path, content_id, read_file).data)

        return self._links.get(path, content_id, load_links)

    def _load_blob(
        self, column: Literal["outline", "links"], path: str, content_id: str, read_file: FileReader
    ) -> StoredBlob:
        parser_version = self.index.get_parser_version(path)
        if blob := self.index.tables.load_blob(column, path, content_id, parser_version):
            return blob
        key = f"{serialization.FORMAT_VERSION} {content_id} {parser_version} {path}"
        if (entry := self.disk_cache.get(PARSE_NAMESPACE, key)) is None:
            entry = self._parse_file(path, content_id, read_file(path))
            self.disk_cache.put(PARSE_NAMESPACE, key, entry)
        return StoredBlob(bytes.fromhex(entry[column]), entry["role"], entry["skipped"])

    def _parse_file(self, path: str, content_id: str, source: bytes | None) -> dict[str, Any]:
        """Return the disk cache's entry for `source`, which must still have `content_id`."""
        if source is None:
            raise FileChangedError(path)
        actual_id = compute_content_id(source)
        # An id of another length comes from a repository with another hash function.
        if len(actual_id) == len(content_id) and actual_id != content_id:
            raise FileChangedError(path)
        job = ParseJob(path, self.index.file_types.get_language_name(path))
        parse = self.index.parser.parse_source(job, source, for_search=False)
        blobs = {"outline": parse.outline.hex(), "links": parse.links.hex()}
        return {**blobs, "role": parse.role, "skipped": parse.skip_reason}


def get_file_weight(file: SourceFile | None) -> int:
    """Return the memory that `file` takes, in symbols. The file itself counts as a few."""
    return 3 + len(file.definitions) + len(file.minor_definitions) if file else 1


def _get_links_weight(links: StoredLinks) -> int:
    return 1 + sum(map(len, links))
