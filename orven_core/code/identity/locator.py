"""Describing and locating subjects. No result depends on the other subjects in its batch."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity.candidates import CandidateFinder, CandidateFinderCache
from orven_core.code.identity.fingerprints import FEATURES_VERSION, compute_features, is_oversized
from orven_core.code.identity.matching import (
    ScoredCandidate,
    is_swap,
    iter_new_candidates,
    score_candidates,
    select_match,
)
from orven_core.code.identity.name_context import hash_word, split_name
from orven_core.code.identity.subjects import Location, Subject
from orven_core.common.cache import CacheNamespace

SEARCH_VERSION = 7  # Increment it when a search would answer differently, to invalidate the cache.
MAX_LOOKALIKES = 10
MAX_SHOWN_CANDIDATES = 5

Resolution = tuple[tuple[str, str] | None, list[str]]
"""The current path and name of a subject; or None, and the selectors of its candidates."""
SEARCH_CACHE = CacheNamespace[Resolution]("located")


def describe_subjects(
    codebase: Codebase, symbols: Sequence[Symbol], finders: CandidateFinderCache | None = None
) -> list[Subject]:
    """Return, for each of `symbols`, the `Subject` that a claim stores to locate it later."""
    # The other symbols of each file are candidates, and one parse serves them all.
    files = filter(None, map(codebase.get_file, {symbol.path for symbol in symbols if symbol.name}))
    file_symbols = (symbol for file in files for symbol in file.symbols.values())
    features = compute_features(codebase, [*symbols, *filterfalse(is_oversized, file_symbols)])
    drafts = (
        Subject(symbol.selector, symbol.name, symbol.kind, *features[symbol.selector][:4])
        for symbol in symbols
    )
    subjects = {}
    for finder, batch in (finders or CandidateFinderCache(codebase)).group_subjects(drafts).items():
        queries = [_add_search_keys(finder, item, features[item.selector].words) for item in batch]
        for subject, candidates in _score_batch(finder, queries):
            subjects[subject.selector] = _add_lookalikes(finder, subject, candidates)
    return [subjects[symbol.selector] for symbol in symbols]


def locate_subjects(
    codebase: Codebase,
    subjects: Sequence[Subject],
    finders: CandidateFinderCache | None = None,
    *,
    search: bool = True,
) -> list[Location]:
    """Return the location of each of `subjects`. Without `search`, only its own file is read."""
    finders = finders or CandidateFinderCache(codebase)
    codebase.prefetch_files({subject.path for subject in subjects})
    locations = _build_locations(
        codebase, {subject: ((subject.path, subject.name), []) for subject in subjects}
    )
    changed = [
        subject for subject in locations if subject.name and not locations[subject].unchanged
    ]
    for finder, batch in finders.group_subjects(changed).items():
        locations |= _build_locations(codebase, _search_own_files(finder, batch))
    missing = [subject for subject in locations if search and not locations[subject].symbol]
    for finder, batch in finders.group_subjects(missing).items():
        locations |= _build_locations(codebase, _search_all_files(finder, batch))
    return [locations[subject] for subject in subjects]


def _add_search_keys(finder: CandidateFinder, subject: Subject, words: str) -> Subject:
    """Return `subject` with its siblings and members, and a rule with `anchors` from `words`."""
    before, after = finder.get_siblings(subject.path)[subject.name]
    subject = subject._replace(before=" ".join(before), after=" ".join(after))
    subject = subject._replace(members=" ".join(finder.hash_members(subject)))
    return finder.choose_rule(subject, list(map(hash_word, words.split())))


def _add_lookalikes(
    finder: CandidateFinder, subject: Subject, candidates: Sequence[ScoredCandidate]
) -> Subject:
    """Return `subject` with `lookalikes`: the top `candidates`, then symbols that mention it."""
    similarities = {symbol.selector: similarity for _, similarity, symbol in candidates}
    for selector in sorted(user.selector for user in finder.find_users(subject)):
        similarities.setdefault(selector, 0)
    lookalikes = tuple(sorted(list(similarities.items())[:MAX_LOOKALIKES]))
    omitted = candidates[MAX_LOOKALIKES:]
    ceiling = math.ceil(100 * omitted[0].score) if omitted else 0
    return subject._replace(lookalikes=lookalikes, ceiling=ceiling)


def _score_batch(
    finder: CandidateFinder, subjects: Sequence[Subject], *, all_files: bool = True
) -> Iterator[tuple[Subject, list[ScoredCandidate]]]:
    """Yield each of `subjects` with its candidates, whose features are computed together."""
    symbol_lists = [finder.find_candidates(subject, all_files=all_files) for subject in subjects]
    all_symbols = (symbol for symbols in symbol_lists for symbol in symbols)
    features = compute_features(finder.codebase, all_symbols)
    for subject, symbols in zip(subjects, symbol_lists, strict=True):
        yield subject, score_candidates(finder, subject, symbols, features)


def _search_own_files(finder: CandidateFinder, batch: list[Subject]) -> dict[Subject, Resolution]:
    """Return the subjects in `batch` that were only renamed, or that swapped names with another."""
    resolutions: dict[Subject, Resolution] = {}
    for subject, candidates in _score_batch(finder, batch, all_files=False):
        identical = _filter_identical(candidates)
        if occupant := _get_symbol(finder.codebase, subject.path, subject.name):
            features = compute_features(finder.codebase, [occupant])[occupant.selector]
            identical = [item for item in identical if is_swap(subject, features, item.symbol)]
            match = select_match(subject, identical)
        else:
            match = select_match(subject, _filter_new(finder.codebase, subject, identical))
        if match:
            resolutions[subject] = (match.path, match.name), []
    return resolutions


def _search_all_files(finder: CandidateFinder, batch: list[Subject]) -> dict[Subject, Resolution]:
    key_prefix = f"{SEARCH_VERSION} {FEATURES_VERSION} {finder.digest}"
    resolutions, uncached_keys = {}, {}
    for subject in batch:
        key = f"{key_prefix} {hashlib.sha256(repr(subject).encode()).hexdigest()}"
        if resolution := finder.codebase.disk_cache.get(SEARCH_CACHE, key):
            resolutions[subject] = resolution
        else:
            uncached_keys[subject] = key
    for subject, candidates in _score_batch(finder, list(uncached_keys)):
        resolutions[subject] = _resolve_subject(finder.codebase, subject, candidates)
        finder.codebase.disk_cache.put(SEARCH_CACHE, uncached_keys[subject], resolutions[subject])
    return resolutions


def _resolve_subject(
    codebase: Codebase, subject: Subject, candidates: Sequence[ScoredCandidate]
) -> Resolution:
    """Resolve a missing `subject` to the candidate with its code, or else to the best match."""
    new_candidates = _filter_new(codebase, subject, candidates)
    match = select_match(subject, _filter_identical(new_candidates))
    if match := match or select_match(subject, new_candidates):
        return (match.path, match.name), []
    selectors = (candidate.symbol.selector for candidate in (*new_candidates, *candidates))
    return None, list(dict.fromkeys(selectors))[:MAX_SHOWN_CANDIDATES]


def _filter_new(
    codebase: Codebase, subject: Subject, candidates: Sequence[ScoredCandidate]
) -> list[ScoredCandidate]:
    missing_lookalikes = {
        split_name(Selector.parse(selector) if subject.name else Selector(selector)): similarity
        for selector, similarity in subject.lookalikes
        if candidates and not codebase.get_symbol(selector)
    }
    return list(iter_new_candidates(subject, candidates, missing_lookalikes))


def _filter_identical(candidates: Sequence[ScoredCandidate]) -> list[ScoredCandidate]:
    return [candidate for candidate in candidates if candidate.is_identical]


def _build_locations(
    codebase: Codebase, resolutions: dict[Subject, Resolution]
) -> dict[Subject, Location]:
    symbols = [target and _get_symbol(codebase, *target) for target, _ in resolutions.values()]
    features = compute_features(codebase, filter(None, symbols))
    locations = {}
    for symbol, (subject, (_, candidates)) in zip(symbols, resolutions.items(), strict=True):
        fingerprint = features[symbol.selector].fingerprint if symbol else None
        unchanged = fingerprint is not None and fingerprint.matches(subject.fingerprint)
        locations[subject] = Location(symbol, fingerprint, unchanged, tuple(candidates))
    return locations


def _get_symbol(codebase: Codebase, path: str, name: str) -> Symbol | None:
    file = codebase.get_file(path)
    return file.get_symbol(name) if file and file.content_id else None
