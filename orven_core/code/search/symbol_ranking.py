"""Ranking the symbols of one file."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from orven_core.api.languages import Definition
from orven_core.api.symbols import Symbol
from orven_core.code.index.tokenizer import fold_text, make_name_key
from orven_core.code.roles import get_file_role
from orven_core.code.search.query import NO_MATCH, SearchQuery
from orven_core.code.symbols import MINOR_KINDS, SourceFile, get_short_name, group_parts

NAME_WEIGHT, HEADING_WEIGHT, BODY_WEIGHT, SUBSTRING_WEIGHT = 2.0, 1.5, 1.0, 1.5
"""The most that each kind of match adds, on the scale of the file scores."""
TYPICAL_TEXT_LENGTH = 600
SMALL_SYMBOL_BYTES = 100
SUMMARY_LENGTH = 200
SECONDARY_KINDS = ("declaration", *MINOR_KINDS)
SECONDARY_FACTOR = 0.5
"""Applied to `SECONDARY_KINDS`, and to tests inside a source file."""
MIN_SHORTLIST_SIZE = 8


class Passage(NamedTuple):
    """The case-folded text of a symbol."""

    name: str
    key: str
    heading: str
    """The qualified name, the signature and the start of the documentation."""
    text: str
    """The heading, and the symbol's source without that of its nested symbols."""
    importance: float
    """A factor on the score: low for a one-liner, a declaration, or a test in a source file."""
    parts: list[Definition]


class SymbolMatch(NamedTuple):
    exactness: int
    """The result of `SearchQuery.match_name`."""
    score: float
    symbol: Symbol


def build_passages(file: SourceFile, source: bytes) -> list[Passage]:
    # The text of a minor symbol also counts for the symbol that contains it.
    chunks = split_source(file.definitions, source) | split_source(file.minor_definitions, source)
    parts_by_name = group_parts([*file.definitions, *file.minor_definitions])
    modules = (name for name, parts in parts_by_name.items() if parts[0].kind == "module")
    test_prefixes = tuple(
        f"{name}." for name in modules if get_file_role(f"{get_short_name(name)}/") == "test"
    )
    passages = []
    for name, parts in parts_by_name.items():
        first_part = parts[0]
        heading = fold_text(f"{name} {first_part.signature} {first_part.doc[:SUMMARY_LENGTH]}")
        if first_part.secret:
            body = " ".join(part.keywords for part in parts)
        else:
            body = b" ".join(chunks[name]).decode(errors="replace")
        text = f"{heading} {fold_text(first_part.doc[SUMMARY_LENGTH:] + body)}"
        size = parts[-1].end - first_part.start
        importance = (size + SMALL_SYMBOL_BYTES) / (size + 2 * SMALL_SYMBOL_BYTES)
        if first_part.kind in SECONDARY_KINDS or f"{name}.".startswith(test_prefixes):
            importance *= SECONDARY_FACTOR
        key = make_name_key(get_short_name(name))
        passages.append(Passage(name, key, heading, text, importance, parts))
    return passages


def rank_passages(
    path: str,
    passages: list[Passage],
    query: SearchQuery,
    weights: Sequence[float],
    bonuses: Mapping[str, float],
    limit: int,
) -> list[SymbolMatch]:
    """Return the best `limit` matches among the `passages` of the file `path`, the best first.

    `weights` are those of the query's words, and `bonuses` are by qualified name. Substring tests
    select a shortlist, and only that is given to the slower `SearchQuery.score_name`.
    """
    weighted_words = zip(query.words, weights, strict=True)
    substrings = [(word.root, word.min_prefix, weight) for word, weight in weighted_words]
    estimates = []
    for passage in passages:
        name, key, heading, text, importance, _ = passage
        score = name_estimate = 0.0
        for root, prefix, weight in substrings:
            if root in text:
                count = text.count(root)
                density = count / (count + 0.5 + len(text) / TYPICAL_TEXT_LENGTH)
                score += weight * (BODY_WEIGHT * density + HEADING_WEIGHT * (root in heading))
            if prefix in key:
                name_estimate += weight * len(root if root in key else prefix) / len(key)
        if query.key and query.key in key:
            score += SUBSTRING_WEIGHT * (1 + len(query.key) / len(key)) / 2
        score = score * importance + bonuses.get(name, 0)
        exactness = query.match_name(path, name) if key in query.name_keys else NO_MATCH
        if score or name_estimate or exactness:
            estimate = score + name_estimate * NAME_WEIGHT * importance
            estimates.append((exactness, estimate, score, passage))
    matches = []
    for exactness, _, score, passage in heapq.nlargest(max(limit, MIN_SHORTLIST_SIZE), estimates):
        name_score = query.score_name(get_short_name(passage.name), weights)
        score += passage.importance * NAME_WEIGHT * name_score
        if score or exactness:
            matches.append(SymbolMatch(exactness, score, Symbol.from_parts(path, passage.parts)))
    matches.sort(key=lambda match: (-match.exactness, -match.score, match.symbol.line))
    return matches[:limit]


def split_source(definitions: Sequence[Definition], source: bytes) -> dict[str, list[bytes]]:
    """Return the chunks of `source` by the name of the innermost definition that contains each."""
    chunks: defaultdict[str, list[bytes]] = defaultdict(list)
    stack: list[Definition] = []
    offset = 0
    for part in [*definitions, Definition("", "", len(source), len(source), 0, 0)]:
        while stack:
            owner = stack[-1]
            end = max(offset, min(part.start, owner.end))
            chunks[owner.name].append(source[offset:end])
            offset = end
            if owner.end > part.start:
                break
            stack.pop()
        stack.append(part)
        offset = part.start
    return chunks
