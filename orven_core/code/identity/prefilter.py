"""Keys that show, without fingerprinting, that a subject is not among given symbols.

`CandidateFinder.find_candidates` selects by file, by name, by owner and by anchors. So a symbol
that shares no key with a subject is never a candidate for it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity.name_context import hash_word
from orven_core.code.identity.subjects import get_subject_path
from orven_core.code.identity.word_index import hash_words, join_parts


def get_subject_keys(subject: Mapping[str, Any]) -> set[str]:
    """Return the keys of `subject`, which is a result of `Subject.to_json`."""
    name, anchors = subject["name"], subject["anchors"].split()
    # A symbol with `quorum` anchors contains one of the first `len(anchors) - quorum + 1`.
    key_anchors = anchors[: len(anchors) - subject["quorum"] + 1]
    path = get_subject_path(subject["selector"], name)
    return {path, *_hash_names(name), *key_anchors}


def compute_symbol_keys(codebase: Codebase, symbols: Sequence[Symbol]) -> set[str]:
    """Return the keys of `symbols`, which must not be whole files: those have other rules."""
    sources = {path: codebase.read_source(path)[1] for path in {symbol.path for symbol in symbols}}
    text = b" ".join(join_parts(symbol, sources[symbol.path]) for symbol in symbols)
    name_hashes = (key for symbol in symbols for key in _hash_names(symbol.name))
    return {*sources, *name_hashes, *hash_words(text)}


def _hash_names(qualified_name: str) -> list[str]:
    """Return the keys for the name of a symbol, and for that of its owner."""
    return [hash_word(name.lstrip("_")) for name in qualified_name.split(".")[-2:]]
