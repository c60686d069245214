"""The digests of a dependency set's entries, in one snapshot."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from orven_core.api.languages import Definition
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.bodies import Body, build_body_tree, create_span
from orven_core.code.dependencies.layout import Layout
from orven_core.code.dependencies.sets import (
    ABSENT_FILE,
    WHOLE_CODE,
    DirectoryEntry,
    FileEntry,
    FileParts,
)
from orven_core.code.dependencies.traced_digests import hash_symbols
from orven_core.code.identity.fingerprint_encoding import hash_tokens
from orven_core.code.identity.fingerprints import (
    compute_local_fingerprints,
    get_cache_key,
    tokenize_parts,
)
from orven_core.code.identity.streaming import StreamedText, open_source
from orven_core.code.symbols import SourceFile
from orven_core.common.cache import CacheNamespace

BodyDigests = tuple[str, str, list[Any]]
"""A body's name and digest, and its content in order: digests of code, and nested `BodyDigests`."""
PART_DIGESTS = CacheNamespace[str]("dependency")
BODY_DIGESTS = CacheNamespace[BodyDigests]("bodies")


class EntryFactory:
    """Creates the entries that describe `codebase`, each of them once."""

    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self.layout = Layout(codebase.snapshot)
        self._file_entries: dict[tuple[str, FileParts], FileEntry] = {}
        self._directory_entries: dict[tuple[str, frozenset[str]], DirectoryEntry] = {}

    def create_file_entry(self, path: str, parts: FileParts) -> FileEntry:
        if (path, parts) not in self._file_entries:
            entry = ABSENT_FILE
            if file := self.codebase.get_file(path):
                entry = FileEntry(parts, _load_digest(self.codebase, file, parts), file.content_id)
            self._file_entries[path, parts] = entry
        return self._file_entries[path, parts]

    def create_directory_entry(self, directory: str, patterns: frozenset[str]) -> DirectoryEntry:
        if (directory, patterns) not in self._directory_entries:
            digest = hash_tokens([self.layout.list_files(directory, patterns)])
            self._directory_entries[directory, patterns] = DirectoryEntry(patterns, digest)
        return self._directory_entries[directory, patterns]


def _load_digest(codebase: Codebase, file: SourceFile, parts: FileParts) -> str:
    parts_key = hash_tokens([[parts.extent], sorted(parts.names)])
    key = f"{get_cache_key(codebase, file.path)} {parts_key}"
    if (digest := codebase.disk_cache.get(PART_DIGESTS, key)) is None:
        digest = _compute_digest(codebase, file, parts)
        codebase.disk_cache.put(PART_DIGESTS, key, digest)
    return digest


def _compute_digest(codebase: Codebase, file: SourceFile, parts: FileParts) -> str:
    if parts.extent == "text":
        with open_source(codebase, file.path) as stream:
            return hash_tokens([[StreamedText(stream).hash_bytes()]])
    if parts == WHOLE_CODE or file.skip_reason or not file.language:
        digest = compute_local_fingerprints(codebase, [file.file_symbol])[file.path].digest
        if not file.broken:
            return digest
        digests = {"": digest}
    elif parts.extent == "except":
        digests = {"": _hash_without_bodies(_load_body_digests(codebase, file), parts.names)[0]}
    else:
        digests = hash_symbols(codebase, file, parts.names)
    # A syntax error anywhere in a file may prevent all of it from loading.
    return hash_tokens([*sorted(digests.items()), ["broken"] * file.broken])


def _load_body_digests(codebase: Codebase, file: SourceFile) -> BodyDigests:
    """Return the digests from which any selection of bodies can be dropped without a parse."""
    key = get_cache_key(codebase, file.path)
    if cached := codebase.disk_cache.get(BODY_DIGESTS, key):
        return cached
    source = codebase.read_source(file.path)[1]
    root = build_body_tree(codebase, file, len(source))
    spans = list(dict.fromkeys(_iter_spans(root)))
    token_lists = tokenize_parts(codebase, file, source, spans)[1]
    digests = {span: hash_tokens([tokens]) for span, tokens in zip(spans, token_lists, strict=True)}

    def convert_body(body: Body) -> BodyDigests:
        items = _split_body(body) if body.children else []
        content = [
            convert_body(item) if isinstance(item, Body) else digests[item] for item in items
        ]
        return body.name, digests[create_span(body.signature_start, body.end)], content

    codebase.disk_cache.put(BODY_DIGESTS, key, body_digests := convert_body(root))
    return body_digests


def _hash_without_bodies(body: BodyDigests, names: Collection[str]) -> tuple[str, bool]:
    """Return the digest of `body` without the bodies in `names`, and whether it has any of them."""
    name, digest, content = body
    if name in names:
        return name, True
    results = [
        (item, False) if isinstance(item, str) else _hash_without_bodies(item, names)
        for item in content
    ]
    if any(is_narrowed for _, is_narrowed in results):
        return hash_tokens([[item_digest for item_digest, _ in results]]), True
    return digest, False


def _iter_spans(body: Body) -> Iterator[Definition]:
    yield create_span(body.signature_start, body.end)
    for item in _split_body(body):
        yield from _iter_spans(item) if isinstance(item, Body) else [item]


def _split_body(body: Body) -> Sequence[Body | Definition]:
    """Return the children of `body` and the spans between them, in order."""
    items: list[Body | Definition] = []
    offset = body.start
    for child in body.children:
        items += [create_span(offset, child.start), child]
        offset = child.end
    return [*items, create_span(offset, body.end)]
