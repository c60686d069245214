"""Parsing of one file into the form that the index stores. It also runs in worker processes."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orven_core.api.errors import OrvenError
from orven_core.api.languages import Definition, Parse
from orven_core.api.links import Links, Reference
from orven_core.code.index import serialization
from orven_core.code.index.postings import Document, build_document
from orven_core.code.index.unparsed_files import get_extension, is_indexed_extension
from orven_core.code.roles import get_file_role
from orven_core.code.snapshots import FileOpener, compute_content_id, create_blob_hasher
from orven_core.code.symbols import (
    CREDENTIAL_REASON,
    Outline,
    count_lines,
    decode_text,
    get_short_name,
    group_parts,
    is_binary,
    normalize_source,
)
from orven_core.common import filesystem
from orven_core.common.config import Config
from orven_core.git.tracked_files import UnavailableFileError, find_placeholder_reason
from orven_core.plugins.manager import PluginManager

if TYPE_CHECKING:
    from orven_core.plugins.frameworks import FrameworkRunner
    from orven_core.treesitter.language import ParsedTrees

"""As for git, a file is binary if it has a NUL among this many bytes."""
HASH_CHUNK_BYTES = 1 << 18
READ_ERROR_PREFIX = "not read: "


class ParseJob(NamedTuple):
    path: str
    language_name: str | None
    indexed_content_id: str | None = None
    indexed_parse_key: str | None = None


class PackedParse(NamedTuple):
    """A file's parse, serialized for the index."""

    outline: bytes = b""
    links: bytes = b""
    symbols: Sequence[tuple[str, str, int]] = ()
    """Each symbol's short name, kind and nesting depth."""
    mentioned_names: Collection[str] = ()
    has_facts: bool = False
    role: str = "source"
    skip_reason: str | None = None
    document: Document | None = None
    """None if the file is not searchable."""
    parse_error: str | None = None
    """Why symbols or references may be missing from a file that was parsed."""
    parse_key: str = ""
    """Identifies the settings, the language and the frameworks that applied to this content."""


class IndexUpdate(NamedTuple):
    """The result of a `ParseJob`. With `path` alone, it removes that file from the index."""

    path: str
    stamp: int = filesystem.ABSENT
    content_id: str | None = None
    """Empty if the file could not be read."""
    parse: PackedParse | None = None
    """None if the index has this content already."""


class FileParser:
    """Reads files below `root` and parses them with the language plugins."""

    def __init__(self, root: Path, config: Config, plugins: PluginManager) -> None:
        self._root = root
        self._max_bytes = config.max_file_bytes
        self._plugins = plugins

    @cached_property
    def _frameworks(self) -> "FrameworkRunner":
        from orven_core.plugins.frameworks import FrameworkRunner  # noqa: PLC0415

        return FrameworkRunner(self._plugins)

    def run_jobs(self, jobs: list[ParseJob]) -> list[IndexUpdate]:
        open_file = FileOpener(self._root)
        return [self._run_job(job, open_file) for job in jobs]

    def _run_job(self, job: ParseJob, open_file: FileOpener) -> IndexUpdate:
        # The stamp is taken first, so that the next check detects an edit during the read.
        stamp = filesystem.get_stamp(os.path.join(self._root, job.path))
        make_update = partial(IndexUpdate, job.path, stamp)
        try:
            with open_file(job.path) as file:
                size = file.seek(0, os.SEEK_END)
                file.seek(0)
                if size > self._max_bytes:
                    hasher = create_blob_hasher(size)
                    for chunk in iter(partial(file.read, HASH_CHUNK_BYTES), b""):
                        hasher.update(chunk)
                    return make_update(hasher.hexdigest(), self._skip_large_file(job, size))
                source = file.read()
        except (FileNotFoundError, NotADirectoryError):
            return IndexUpdate(job.path)
        except UnavailableFileError as error:
            return make_update("", PackedParse(skip_reason=error.strerror))
        except OSError as error:
            return make_update("", PackedParse(skip_reason=f"{READ_ERROR_PREFIX}{error.strerror}"))
        if reason := find_placeholder_reason(source):
            return make_update("", PackedParse(skip_reason=reason))
        if (content_id := compute_content_id(source)) == job.indexed_content_id:
            framework_names = self.select_frameworks(job, normalize_source(source))
            if self._make_parse_key(job, framework_names) == job.indexed_parse_key:
                return make_update(content_id)
        return make_update(content_id, self.parse_source(job, source, for_search=True))

    def parse_source(
        self, job: ParseJob, source: bytes, *, for_search: bool, skip_credentials: bool = True
    ) -> PackedParse:
        """Return the parse of `source`. With `for_search`, it includes the search document."""
        from orven_core.code.index import credential_files  # noqa: PLC0415
        from orven_core.code.index.conflict_markers import has_conflict_markers  # noqa: PLC0415
        from orven_core.treesitter import omissions  # noqa: PLC0415

        path, language_name = job.path, job.language_name
        if len(source) > self._max_bytes:
            return self._skip_large_file(job, len(source), skip_credentials=skip_credentials)
        source, parse, skip_reason = normalize_source(source), Parse(), None
        if skip_credentials and self._is_credential_file(job, source):
            return PackedParse(skip_reason=CREDENTIAL_REASON)
        markup_names: set[str] = set()
        framework_names, framework_errors = self.select_frameworks(job, source), list[str]()
        if language_name and is_binary(source):
            skip_reason = "binary, or not UTF-8: it contains NUL bytes"
        elif language_name:
            try:
                parse, _, framework_errors = self.run_plugins(job, source, framework_names)
                language = self._plugins.load_descriptor("language", language_name)
                markup_names = omissions.extract_markup_names(language, source)
            except OrvenError as error:
                skip_reason = error.message
        if skip_credentials and credential_files.has_plain_password(
            path, source, has_symbols=bool(parse.definitions)
        ):
            return PackedParse(skip_reason=CREDENTIAL_REASON)
        parse_error = "it has syntax errors" if parse.broken else None
        if has_conflict := has_conflict_markers(source, parse):
            parse_error = "it has conflict markers"
        if parse.broken and not parse.definitions:
            skip_reason = f"{parse_error}, and no symbol could be parsed"
        outline = Outline(
            parse.definitions,
            len(source),
            count_lines(source),
            bool(parse_error),
            has_conflict,
            _has_secret_values(parse),
            parse.minor_definitions,
        )
        if not parse_error and isinstance(parse, omissions.TruncatedParse):
            parse_error = "it nests too deeply"
        markup_keys = map(serialization.make_markup_key, markup_names)
        symbols = [
            (get_short_name(name), parts[0].kind, name.count("."))
            for name, parts in group_parts(parse.definitions).items()
        ]
        text, role = b"", get_file_role(path, source)
        if for_search and language_name and not skip_reason:
            text = self._extract_search_text(language_name, source, parse)
        elif for_search and not language_name:
            text = _extract_document_text(path, role, source)
        names = [name for name, _, _ in symbols]
        fields = [
            get_short_name(part.name) for part in parse.minor_definitions if part.kind == "field"
        ]
        return PackedParse(
            serialization.pack_outline(outline),
            serialization.pack_links(parse.links),
            symbols,
            serialization.collect_mentioned_names(parse.links).union(markup_keys),
            bool(parse.links.facts),
            role,
            skip_reason,
            build_document(path, text, names, fields) if text else None,
            parse_error or next(iter(framework_errors), None),
            self._make_parse_key(job, framework_names),
        )

    def select_frameworks(self, job: ParseJob, source: bytes) -> list[str]:
        """Return the names of the frameworks that apply to `source`."""
        return self._frameworks.select_frameworks(job.language_name, job.path, source)

    def _make_parse_key(self, job: ParseJob, framework_names: Sequence[str]) -> str:
        get_version = self._plugins.get_version
        versions = [(name, get_version("framework", name)) for name in framework_names]
        language_version = get_version("language", job.language_name or "")
        return ascii((job.language_name, language_version, self._max_bytes, versions))

    def _is_credential_file(self, job: ParseJob, source: bytes = b"") -> bool:
        from orven_core.code.index import credential_files  # noqa: PLC0415

        if credential_files.has_credential_name(job.path):
            return True
        # Source code that embeds a key, as a test may, is still parsed.
        is_data = not job.language_name or self._is_sparse(job.language_name)
        return is_data and credential_files.has_credential_text(source)

    def _is_sparse(self, language_name: str) -> bool:
        return self._plugins.list_descriptors("language")[language_name].sparse

    def _extract_search_text(self, language_name: str, source: bytes, parse: Parse) -> bytes:
        """Return `source`, or only the definitions of a data file, whose values may be secret."""
        if _has_secret_values(parse) or self._is_sparse(language_name):
            texts = [
                f"{part.signature} {part.doc} {part.keywords}".encode(errors="replace")
                if part.secret
                else source[part.start : part.end]
                for part in parse.definitions
            ]
            return b"\n".join([*texts, parse.keywords.encode(errors="replace")]).strip()
        return source

    def run_plugins(
        self, job: ParseJob, source: bytes, framework_names: Sequence[str]
    ) -> tuple[Parse, "ParsedTrees", list[str]]:
        """Return the parse of `source`, its syntax trees, and the errors of the frameworks."""
        from orven_core.treesitter.language import parse_with_syntax  # noqa: PLC0415

        language_name = job.language_name or ""
        language = self._plugins.load_descriptor("language", language_name)
        with self._plugins.guard_descriptor("language", language_name):
            if language is None:
                raise ImportError("its plugin did not load")
            try:
                parse, trees = parse_with_syntax(language, job.path, source)
            except TimeoutError as error:
                raise OrvenError("too-slow", str(error), "Ignore the file.") from error
            parse = _validate_parse(parse, len(source))
        if not framework_names:
            return parse, trees, []
        root = None
        if trees:
            language, (source, root, *_) = trees[0]
        links, errors = self._frameworks.extend_parse(
            framework_names, language, job.path, source, root, parse
        )
        return parse._replace(links=links), trees, errors

    def _skip_large_file(
        self, job: ParseJob, size: int, *, skip_credentials: bool = True
    ) -> PackedParse:
        if skip_credentials and self._is_credential_file(job):
            return PackedParse(skip_reason=CREDENTIAL_REASON)
        reason = f"{size:,} bytes, over maxFileBytes ({self._max_bytes:,})"
        outline = serialization.pack_outline(Outline(size=size))
        return PackedParse(outline, role=get_file_role(job.path), skip_reason=reason)


def _extract_document_text(path: str, role: str, source: bytes) -> bytes:
    """Return what is indexed of a file that no language parses."""
    from orven_core.code.index.secret_values import mask_secret_values  # noqa: PLC0415

    if is_binary(source) or role == "generated" or not is_indexed_extension(get_extension(path)):
        return b""
    return source if role == "document" else mask_secret_values(decode_text(source)).encode()


def _has_secret_values(parse: Parse) -> bool:
    return parse.secret or any(part.secret for part in parse.definitions)


def _validate_parse(parse: Parse, size: int) -> Parse:
    """Return `parse` in source order. Reject an invalid one now, while its plugin is known."""
    if not isinstance(parse, Parse) or not isinstance(parse.links, Links):
        raise TypeError(f"parse() returned {parse!r:.80}, expected a Parse")
    for part in (*parse.definitions, *parse.minor_definitions):
        if not (
            isinstance(part, Definition)
            and isinstance(part.name + part.kind + part.signature + part.doc + part.keywords, str)
            and part.name
            and 0 <= part.start <= part.end <= size
            and 1 <= part.line <= part.end_line
        ):
            raise ValueError(f"parse() returned an invalid definition: {part!r:.120}")
    row_types = (*serialization.LINK_TYPES, str, str, Reference)
    for rows, row_type in zip(parse.links, row_types, strict=True):
        if not {row_type}.issuperset(map(type, rows)):
            raise TypeError(f"parse() returned links that are not of type {row_type.__name__}")
    return parse._replace(definitions=sorted(parse.definitions, key=attrgetter("start")))
