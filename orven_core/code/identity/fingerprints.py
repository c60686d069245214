"""Fingerprints: hashes of code that ignore comments, formatting and the symbol's own name.

fingerprint_encoding.py specifies what is hashed.
"""

import codecs
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from orven_core.api.errors import FileChangedError, OrvenError
from orven_core.api.languages import Definition
from orven_core.api.links import Scoping
from orven_core.api.semantics import ContextSpan
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity import sketches
from orven_core.code.identity.fingerprint_context import FileContext
from orven_core.code.identity.fingerprint_encoding import (
    DIGEST_LENGTH,
    SymbolEncoder,
    hash_bytes,
    hash_tokens,
)
from orven_core.code.symbols import CALLABLE_KINDS, SourceFile
from orven_core.common.cache import CacheNamespace

ENCODING_VERSION = 2
FEATURES_VERSION = 6  # Increment it when `SymbolFeatures` would differ, to invalidate the cache.
TEXT_METHOD = f"{ENCODING_VERSION} text"
MAX_SKETCHED_LENGTH = 200_000
MAX_STORED_WORDS = 24
MAX_HEADER_WORDS = 10
MIN_FILES_FOR_WORKERS = 300
BASE_KEYS = ("method", "digest", "text")
EXTENSION_KEYS = ("semantic", "untyped", "portable", "origins")
"""The keys that encoding 2 adds to a stored fingerprint."""

StoredFingerprint = tuple[Sequence[str], Sequence[Sequence[str]]]
"""The fields of a `Fingerprint` before `bind_imports`, and the `ImportedName`s for that call."""
StoredFeatures = tuple[StoredFingerprint, str, str, int, str]
FILE_FEATURES = CacheNamespace[dict[str, StoredFeatures]]("features")
"""For one version of a file, the fields of `SymbolFeatures` by symbol name."""
INTERFACE_FINGERPRINTS = CacheNamespace[StoredFingerprint]("interface")


class Fingerprint(NamedTuple):
    """The hashes of a symbol's code. Encoding 1 has only the first three fields."""

    method: str
    """What computed `digest`: the encoding version, the language and its version."""
    digest: str
    """It depends on the content of the symbol's file alone."""
    text: str
    """A hash of the source text, with LF line endings and no byte-order mark."""
    plain: str = ""
    """The `digest` of encoding 1, which covers the symbol's own tokens as they are."""
    untyped: str = ""
    """The digest without type annotations."""
    portable: str = ""
    """The digest without the modules from which the project's own symbols are imported."""
    origins: str = ""
    """Those imports, and any wildcard imports, for `has_rebound_import`."""

    def matches(self, other: Self) -> bool:
        """Return whether both are of the same code, by the older of their encodings."""
        if bool(self.plain) != bool(other.plain):
            # The text hash of encoding 1 omits context that its digest covers, such as `private`.
            is_same_text = self.language != other.language and self.text == other.text
            return self.has_same_body(other) or is_same_text
        # Two methods may tokenize one text differently.
        is_same_text = self.method != other.method and self.text == other.text
        is_relocated = bool(self.portable) and self.portable == other.portable
        return self.digest == other.digest or is_relocated or is_same_text

    def has_same_body(self, other: Self) -> bool:
        """Return whether both symbols have the same code of their own, in any surroundings."""
        if (self.plain or self.digest) == (other.plain or other.digest):
            return True
        return bool(self.plain) == bool(other.plain) and self.matches(other)

    def differs_only_in_annotations(self, other: Self) -> bool:
        return bool(self.untyped) and self.untyped == other.untyped and not self.matches(other)

    @property
    def language(self) -> str:
        return " ".join(self.method.split()[1:2])

    def to_json(self) -> dict[str, str]:
        """Return the stored form. Its `digest` is of encoding 1, which older releases compare."""
        fields = dict(
            zip(BASE_KEYS, (self.method, self.plain or self.digest, self.text), strict=True)
        )
        if not self.plain:
            return fields
        extension = zip(EXTENSION_KEYS, (self.digest, *self[-3:]), strict=True)
        return fields | {key: value for key, value in extension if value}

    @classmethod
    def from_json(cls, data: Mapping[str, str]) -> Self:
        """Invert `to_json`. Raise `TypeError` if a field is missing or is not a string."""
        fields = [data.get(key) for key in BASE_KEYS] + [
            data.get(key, "") for key in EXTENSION_KEYS
        ]
        strings = [value for value in fields if type(value) is str]
        if len(strings) < len(fields):
            raise TypeError("a field of a fingerprint is missing or is not a string")
        method, plain, text, digest, *others = strings
        return cls(method, digest, text, plain, *others) if digest else cls(method, plain, text)


class SymbolFeatures(NamedTuple):
    """The values that are derived from a symbol's tokens."""

    fingerprint: Fingerprint
    sketch: str
    prose: str
    """A sketch of the documentation."""
    weight: int
    """The number of words, not counting the first `MAX_HEADER_WORDS` of the header."""
    words: str
    """The longest words, separated by spaces."""


def compute_fingerprint(codebase: Codebase, symbol: Symbol) -> Fingerprint:
    """Return the fingerprint of `symbol`, which may be a whole file of any type."""
    return compute_features(codebase, [symbol])[symbol.selector].fingerprint


def compute_features(codebase: Codebase, symbols: Iterable[Symbol]) -> dict[str, SymbolFeatures]:
    """Return the features of `symbols` by selector. A file is parsed once, on a cache miss."""
    return {
        symbol.selector: SymbolFeatures(_bind_imports(codebase, symbol.path, entry[0]), *entry[1:])
        for symbol, entry in _load_features(codebase, symbols)
    }


def compute_local_fingerprints(
    codebase: Codebase, symbols: Iterable[Symbol]
) -> dict[str, Fingerprint]:
    """Return by selector the fields that depend on one file alone, without reading any other."""
    return {
        symbol.selector: Fingerprint(*entry[0][0])._replace(portable="")
        for symbol, entry in _load_features(codebase, symbols)
    }


def is_oversized(symbol: Symbol) -> bool:
    """Return whether `symbol` is too large for its features to be computed speculatively."""
    return sum(part.end - part.start for part in symbol.parts) > MAX_SKETCHED_LENGTH


def prefetch_features(codebase: Codebase, names: Mapping[str, Iterable[str] | None]) -> None:
    """Cache features in worker processes, if enough files are uncached to justify starting them.

    `names` has the symbol names for each path, or None for all symbols that are not oversized.
    """
    if len(names) < MIN_FILES_FOR_WORKERS or not codebase.is_working_tree:
        return
    jobs = [
        (path, list(names[path] or ()))
        for path in filter(codebase.snapshot.get_content_id, names)
        if not codebase.disk_cache.has_key(FILE_FEATURES, get_cache_key(codebase, path))
    ]
    if len(jobs) >= MIN_FILES_FOR_WORKERS:
        from orven_core.code.identity.worker_pool import run_workers  # noqa: PLC0415

        run_workers("orven_core.code.identity.fingerprint_worker", codebase.root, jobs)


def compute_interface_fingerprint(codebase: Codebase, symbol: Symbol) -> Fingerprint:
    """Return the fingerprint of the code of `symbol` that is outside function bodies."""
    if symbol.parts[0].end and _is_unparsed(codebase, symbol.path):
        return compute_fingerprint(codebase, symbol)
    key = f"{get_cache_key(codebase, symbol.path)}#{symbol.name}"
    if not (entry := codebase.disk_cache.get(INTERFACE_FINGERPRINTS, key)):
        file, source = codebase.read_source(symbol.path)
        functions = (item.parts for item in file.symbols.values() if item.kind in CALLABLE_KINDS)
        bodies = sorted((part.body, part.end) for item in functions for part in item if part.body)
        parts = _get_parts(symbol, source)
        spans = [span for part in parts for span in subtract_ranges(part, bodies)]
        fingerprinter = FileFingerprinter(codebase, file, source, parts, spans)
        entry = fingerprinter.build_fingerprint(parts, spans)
        codebase.disk_cache.put(INTERFACE_FINGERPRINTS, key, entry)
    return _bind_imports(codebase, symbol.path, entry)


def compute_remainder_fingerprint(
    codebase: Codebase, symbol: Symbol, ranges: Sequence[tuple[int, int]]
) -> Fingerprint:
    """Return the fingerprint of `symbol` outside the sorted byte `ranges`, of any count."""
    file, source = codebase.read_source(symbol.path)
    spans = [span for part in symbol.parts for span in subtract_ranges(part, ranges)]
    method, token_lists = tokenize_parts(codebase, file, source, spans)
    tokens = [token for tokens in token_lists for token in tokens if token >= "\t"]
    text = _hash_texts(_extract_text(source, span) for span in spans)
    return Fingerprint(method, hash_tokens([tokens]), text)


class FileFingerprinter:
    """Tokenizes `parts` of `file` with their context, and also `spans`, in one parse."""

    def __init__(
        self,
        codebase: Codebase,
        file: SourceFile,
        source: bytes,
        parts: Sequence[Definition],
        spans: Sequence[Definition],
    ) -> None:
        self._source = source
        self._context = context = _load_context(codebase, file, source)
        context_parts = map(context.to_definition, context.select_spans(source, parts))
        all_parts = list(dict.fromkeys([*parts, *spans, *context_parts]))
        self._method, token_lists = tokenize_parts(codebase, file, source, all_parts)
        self.tokens = dict(zip(all_parts, token_lists, strict=True))
        self._encoder = SymbolEncoder(context, self.tokens, with_annotations=True)
        self._untyped_encoder = SymbolEncoder(context, self.tokens, with_annotations=False)

    def build_fingerprint(
        self, parts: Sequence[Definition], spans: Sequence[Definition]
    ) -> StoredFingerprint:
        """Return the fingerprint of the `spans` of the symbol that has `parts`."""
        encoded = untyped = self._encoder.encode_symbol(parts, spans)
        if encoded.has_annotations:
            untyped = self._untyped_encoder.encode_symbol(parts, spans)
        outer_spans = [
            span
            for span in encoded.context
            if not any(part.start <= span.start < part.end for part in parts)
        ]
        texts = [_extract_text(self._source, span) for span in spans]
        texts += [_extract_text(self._source, span) for span in outer_spans]
        texts += [" ".join(entry).encode() for entry in encoded.imports if parts[0].name]
        text = _hash_texts(texts)
        plain = hash_tokens([self.tokens[span] for span in spans])
        fields = self._method, encoded.digest, text, plain, untyped.digest, encoded.portable
        return fields, list(dict.fromkeys([*encoded.imports, *self._context.wildcard_imports]))


def _load_features(
    codebase: Codebase, symbols: Iterable[Symbol]
) -> Iterator[tuple[Symbol, StoredFeatures]]:
    symbols_by_path: defaultdict[str, dict[str, Symbol]] = defaultdict(dict)
    for symbol in symbols:
        symbols_by_path[symbol.path][symbol.name] = symbol
    prefetch_features(codebase, symbols_by_path)
    for path, file_symbols in symbols_by_path.items():
        key = get_cache_key(codebase, path)
        entries = codebase.disk_cache.get(FILE_FEATURES, key) or {}
        if uncached := [symbol for name, symbol in file_symbols.items() if name not in entries]:
            features = dict(_extract_features(codebase, path, uncached))
            if (file := codebase.get_file(path)) and file.is_credential_file:
                # Sketches and words would disclose parts of the content.
                features = {name: _build_features(entry[0], "") for name, entry in features.items()}
            entries.update(features)
            codebase.disk_cache.put(FILE_FEATURES, key, entries)
        yield from ((symbol, entries[name]) for name, symbol in file_symbols.items())


def _bind_imports(codebase: Codebase, path: str, entry: StoredFingerprint) -> Fingerprint:
    fingerprint, imports = Fingerprint(*entry[0]), entry[1]
    if not imports:
        return fingerprint
    # Resolving imports needs the graph, which is slow to import.
    from orven_core.code.identity.fingerprint_imports import bind_imports  # noqa: PLC0415

    portable, origins = bind_imports(codebase, path, fingerprint.portable, imports)
    return fingerprint._replace(portable=portable, origins=origins)


def _load_context(codebase: Codebase, file: SourceFile, source: bytes) -> FileContext:
    if not file.skip_reason and (language := codebase.get_language(file.path)):
        imports = codebase.get_links(file.path).imports
        with suppress(OrvenError), codebase.guard_language(language), suppress(TimeoutError):
            spans = language.find_context_spans(file.path, source)
            return FileContext(file, spans, imports, language.scoping)
    return FileContext(file, (), (), Scoping())


def _extract_features(
    codebase: Codebase, path: str, symbols: Sequence[Symbol]
) -> Iterator[tuple[str, StoredFeatures]]:
    """Parse the file at `path`, and yield the name and the features of each of `symbols`."""
    if _is_unparsed(codebase, path):
        yield "", _extract_text_features(codebase, path)
        return
    file, source = codebase.read_source(path)
    part_lists = [_get_parts(symbol, source) for symbol in symbols]
    all_parts = [part for parts in part_lists for part in parts]
    headers = {part: part._replace(end=part.body) for part in all_parts if part.body}
    fingerprinter = FileFingerprinter(codebase, file, source, all_parts, list(headers.values()))
    tokens = fingerprinter.tokens
    for symbol, parts in zip(symbols, part_lists, strict=True):
        fingerprint = fingerprinter.build_fingerprint(parts, parts)
        text = _join_tokens(tokens[part] for part in parts)
        header = _join_tokens(tokens[headers[part]] for part in parts if part.body)
        doc = " ".join(part.doc for part in parts if part.doc)
        yield symbol.name, _build_features(fingerprint, text, header, doc)


def _extract_text_features(codebase: Codebase, path: str) -> StoredFeatures:
    """Return the features of the whole unparsed file `path`, which may not fit in memory."""
    from orven_core.code.identity.streaming import StreamedText, open_source  # noqa: PLC0415

    with open_source(codebase, path) as stream:
        content, text = StreamedText(stream), ""
        digest, text_digest = content.hash_lines(), content.hash_bytes()
        for lines in content.iter_line_batches(MAX_SKETCHED_LENGTH):
            if len(text := _join_tokens([[text], lines])) == MAX_SKETCHED_LENGTH:
                break
    digests = (value[:DIGEST_LENGTH] for value in (digest, text_digest, digest))
    return _build_features(((TEXT_METHOD, *digests), ()), text)


def _build_features(
    fingerprint: StoredFingerprint, text: str, header: str = "", doc: str = ""
) -> StoredFeatures:
    words = sketches.WORD_PATTERN.findall(text)
    # In a symbol without a body, the assigned value counts as the body.
    header_words = sketches.WORD_PATTERN.findall(header or text[: text.find(" = ") + 1])
    return (
        fingerprint,
        sketches.compute_code_sketch(text),
        sketches.compute_prose_sketch(doc),
        len(words) - min(len(header_words), MAX_HEADER_WORDS),
        " ".join(sorted(sorted(set(words)), key=len)[-MAX_STORED_WORDS:]),
    )


def _join_tokens(parts: Iterable[Sequence[str]]) -> str:
    """Return the text to sketch. Structural tokens (control characters) add little, and are cut."""
    text = " ".join([token for tokens in parts for token in tokens if token >= "\t"])
    return text[:MAX_SKETCHED_LENGTH]


def tokenize_parts(
    codebase: Codebase, file: SourceFile, source: bytes, parts: Sequence[Definition]
) -> tuple[str, list[list[str]]]:
    """Return the method and the tokens of each of `parts`: lines, if no language parses `file`."""
    if not file.skip_reason and (language := codebase.get_language(file.path)):
        with suppress(OrvenError), codebase.guard_language(language), suppress(TimeoutError):
            # `strict` reports a wrong number of token lists as a failure of the language.
            pairs = zip(parts, language.tokens(file.path, source, parts), strict=True)
            return _get_method(codebase, file), [tokens for _, tokens in pairs]
    texts = (_extract_text(source, part).decode("utf-8", "surrogateescape") for part in parts)
    return TEXT_METHOD, [text.split("\n") for text in texts]


def _get_method(codebase: Codebase, file: SourceFile) -> str:
    if not file.language or file.skip_reason:
        return TEXT_METHOD
    return f"{ENCODING_VERSION} {file.language} {codebase.get_language_version(file.language)}"


def _is_unparsed(codebase: Codebase, path: str) -> bool:
    """Return whether no language parses the file `path`, so that it is its only symbol."""
    file = codebase.get_file(path)
    return file is not None and _get_method(codebase, file) == TEXT_METHOD


def get_cache_key(codebase: Codebase, path: str) -> str:
    if (file := codebase.get_file(path)) is None:
        raise FileChangedError(path)
    return f"{FEATURES_VERSION} {file.content_id} {_get_method(codebase, file)}"


def _get_parts(symbol: Symbol, source: bytes) -> Sequence[Definition]:
    """Return the parts of `symbol`. A whole file has one, which ends where `source` does."""
    return symbol.parts if symbol.name else [symbol.parts[0]._replace(end=len(source))]


def subtract_ranges(part: Definition, ranges: Iterable[tuple[int, int]]) -> Iterator[Definition]:
    """Yield the spans of `part` that are outside the sorted byte `ranges`."""
    offset = part.start
    for start, end in ranges:
        if offset <= start < part.end:
            yield part._replace(start=offset, end=start)
            offset = end
    if offset < part.end:
        yield part._replace(start=offset)


def _extract_text(source: bytes, part: Definition | ContextSpan) -> bytes:
    """Return the bytes of `part`: unless binary, with LF line endings and no byte-order mark."""
    text = source[part.start : part.end]
    return text if b"\0" in text else text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _hash_texts(texts: Iterable[bytes]) -> str:
    return hash_bytes(b"".join(b"%d:%b" % (len(text), text) for text in texts))
