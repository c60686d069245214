"""The digests of the symbols that an entry with the extent `only` names."""

from collections.abc import Collection, Mapping, Sequence

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.bodies import create_span
from orven_core.code.dependencies.sets import MODULE_CODE
from orven_core.code.dependencies.traced_spans import LoadCode, Span, list_gaps
from orven_core.code.identity.fingerprint_encoding import hash_tokens
from orven_core.code.identity.fingerprints import get_cache_key, tokenize_parts
from orven_core.code.symbols import CALLABLE_KINDS, SourceFile
from orven_core.common.cache import CacheNamespace

EXISTS_PREFIX = "?"
"""Before a name in `FileParts.names`: only whether the file defines that name counts."""
SYMBOL_DIGESTS = CacheNamespace[dict[str, str]]("symbol-digests")


def hash_symbols(codebase: Codebase, file: SourceFile, names: Collection[str]) -> dict[str, str]:
    """Return the digest of each of `names` that `file` has."""
    key = get_cache_key(codebase, file.path)
    digests = codebase.disk_cache.get(SYMBOL_DIGESTS, key) or {}
    # Other entries name other symbols of the file, so one parse serves them all.
    symbols = [] if file.symbols.keys().isdisjoint(names) else list(file.symbols.values())
    if MODULE_CODE not in digests or len(digests) <= len(symbols):
        digests = _compute_digests(codebase, file, symbols)
        codebase.disk_cache.put(SYMBOL_DIGESTS, key, digests)
    present_names = (name for name in names if name.removeprefix(EXISTS_PREFIX) in file.symbols)
    return {name: digests.get(name, "") for name in {*present_names, *{MODULE_CODE} & {*names}}}


def list_own_spans(symbol: Symbol, bodies: Sequence[Span]) -> list[Span]:
    """Return all of a function, or any other `symbol` without the sorted function `bodies`."""
    spans = [(part.start, part.end) for part in symbol.parts]
    if symbol.kind in CALLABLE_KINDS or not any(part.body for part in symbol.parts):
        return spans
    return [gap for span in spans for gap in list_gaps(span, bodies)]


def list_function_bodies(file: SourceFile) -> list[Span]:
    functions = (part for part in file.definitions if part.kind in CALLABLE_KINDS)
    return sorted((part.body, part.end) for part in functions if part.body)


def _compute_digests(
    codebase: Codebase, file: SourceFile, symbols: Sequence[Symbol]
) -> dict[str, str]:
    source, bodies = codebase.read_source(file.path)[1], list_function_bodies(file)
    load_code = LoadCode(file.definitions, codebase.get_links(file.path))
    spans_by_name: Mapping[str, list[Span]] = {
        MODULE_CODE: load_code.list_spans(len(source)),
        **{symbol.name: list_own_spans(symbol, bodies) for symbol in symbols},
    }
    spans = list({span: None for spans in spans_by_name.values() for span in spans})
    parts = [create_span(*span) for span in spans]
    token_lists = tokenize_parts(codebase, file, source, parts)[1] if parts else []
    tokens_by_span = dict(zip(spans, token_lists, strict=True))
    digests = {
        name: hash_tokens([[token for span in spans for token in tokens_by_span[span]]])
        for name, spans in spans_by_name.items()
    }
    # An unbound name fails the import, even in the signature of a function that never runs.
    language = codebase.get_language(file.path)
    unbound_names = load_code.find_unbound_names(len(source), bodies)
    if unbound_names := unbound_names.difference(language.scoping.builtins if language else ()):
        digests[MODULE_CODE] = hash_tokens([[digests[MODULE_CODE], *sorted(unbound_names)]])
    return digests
