"""The signals that rank the symbols of the best files."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from orven_core.api.symbols import Symbol
from orven_core.code.index.tokenizer import extract_terms
from orven_core.code.localization import scoring
from orven_core.code.localization.path_matching import PathMatcher
from orven_core.code.localization.task import TaskText, count_keywords, iter_phrases, remove_spaces
from orven_core.code.search.bm25 import compute_idf, compute_length_norms
from orven_core.code.search.query import WORD_PATTERN
from orven_core.code.search.symbol_ranking import split_source
from orven_core.code.symbols import CALLABLE_KINDS, SourceFile, get_short_name

STRING_PATTERN = re.compile(r"""(["'`])([^\n"'`]{16,400})\1""")
TYPICAL_SYMBOL_LENGTH = 2000


class Candidate(NamedTuple):
    """A symbol with the forms of its text that are compared with a task."""

    symbol: Symbol
    terms: Mapping[str, int]
    words: frozenset[str]
    quotable_texts: frozenset[str]
    """Its lines without spaces, and the phrases in its string literals."""
    text_length: int
    line_count: int


def build_candidates(file: SourceFile, source: bytes) -> list[Candidate]:
    """Return the symbols of `file`. A function includes those nested in it; a class does not."""
    chunks = split_source(file.definitions, source)
    texts: dict[str, list[bytes]] = defaultdict(list)
    for name, symbol in file.symbols.items():
        functions = (
            entry for entry in _iter_ancestors(file, symbol) if entry.kind in CALLABLE_KINDS
        )
        *_, owner = symbol, *functions
        if not symbol.parts[0].secret:
            texts[owner.name] += chunks[name]
    return [_build_candidate(file.symbols[name], b" ".join(texts[name])) for name in texts]


def compute_symbol_signals(
    task: TaskText, candidates: Sequence[Candidate], path_matcher: PathMatcher
) -> dict[str, dict[int, float]]:
    """Return, by the name of each signal, its value for each index of `candidates`."""
    postings: dict[str, dict[int, int]] = {term: {} for term in task.terms}
    for index, candidate in enumerate(candidates):
        for term in candidate.terms.keys() & postings.keys():
            postings[term][index] = candidate.terms[term]
    entries = dict(enumerate(candidates))
    symbols = {index: entry.symbol for index, entry in entries.items()}
    norms = compute_length_norms({i: sum(c.terms.values()) for i, c in entries.items()})
    idfs = {term: compute_idf(len(postings[term]), len(norms)) for term in postings}
    names = {index: symbol.short_name for index, symbol in symbols.items()}
    owners = {i: get_short_name(symbol.name.rpartition(".")[0]) for i, symbol in symbols.items()}
    quotations = task.lines | task.phrases
    return {
        "body": scoring.score_bm25(postings, norms, task.terms),
        "title body": scoring.score_bm25(postings, norms, task.title_terms),
        "name": _score_names(names, task.terms, idfs),
        "title name": _score_names(names, task.title_terms, idfs),
        "owner": _score_names(owners, task.terms, idfs),
        "qualified name": {
            i: 1 for i in names if owners[i] and f"{owners[i]}.{names[i]}" in task.text
        },
        "identifiers": _score_identifiers(task, candidates),
        "quotation": {
            i: min(1, len(c.quotable_texts & quotations) / 2) for i, c in entries.items()
        },
        "stack": _score_frames(task, symbols, path_matcher),
        "length": {index: math.log(entry.line_count) / 5 for index, entry in entries.items()},
        "callable": {i: 1 for i, symbol in symbols.items() if symbol.kind in CALLABLE_KINDS},
    }


def _iter_ancestors(file: SourceFile, symbol: Symbol) -> Iterator[Symbol]:
    while parent := file.get_parent(symbol):
        yield (symbol := parent)


def _build_candidate(symbol: Symbol, source: bytes) -> Candidate:
    text = source.decode(errors="replace")
    lines = set(map(remove_spaces, text.split("\n")))
    phrases = (phrase for _, body in STRING_PATTERN.findall(text) for phrase in iter_phrases(body))
    terms = count_keywords(source + b" " + symbol.parts[0].doc.encode(errors="replace"))
    words = frozenset(WORD_PATTERN.findall(text))
    return Candidate(symbol, terms, words, frozenset(lines.union(phrases)), len(text), len(lines))


def _score_names(
    names: Mapping[int, str], query: Mapping[str, float], idfs: Mapping[str, float]
) -> dict[int, float]:
    """Score `names` by their terms that are in `query`, and by how few others they have."""
    scores = {}
    for name in set(names.values()):
        terms = set(extract_terms(name))
        matches = sorted(terms & query.keys())
        weight = sum(query[term] * idfs[term] for term in matches)
        scores[name] = weight * len(matches) / max(1, len(terms))
    return scoring.scale_to_unit({index: scores[name] for index, name in names.items()})


def _score_identifiers(task: TaskText, candidates: Sequence[Candidate]) -> dict[int, float]:
    """Score `candidates` by the task's identifiers that they use with the exact spelling."""
    uses = [candidate.words & task.identifiers for candidate in candidates]
    weights = {
        word: math.log(len(candidates) / count) * (1 + (word in task.title_identifiers))
        for word, count in Counter(word for words in uses for word in words).items()
    }
    scores = {
        index: math.fsum(weights[word] for word in words)
        / math.sqrt(1 + candidates[index].text_length / TYPICAL_SYMBOL_LENGTH)
        for index, words in enumerate(uses)
    }
    return scoring.scale_to_unit(scores)


def _score_frames(
    task: TaskText, symbols: Mapping[int, Symbol], path_matcher: PathMatcher
) -> dict[int, float]:
    """Score the `symbols` that are in a stack trace, the innermost highest."""
    depths: dict[tuple[str, str], int] = {}
    frames = ((path_matcher.find_files(frame.path), frame.words) for frame in task.frames)
    for depth, (paths, words) in enumerate((entry for entry in frames if entry[0]), 1):
        for key in ((path, word) for path in paths for word in words):
            depths.setdefault(key, depth)
    keys = ((index, (symbol.path, symbol.short_name)) for index, symbol in symbols.items())
    return {index: 1 / math.sqrt(depths[key]) for index, key in keys if key in depths}
