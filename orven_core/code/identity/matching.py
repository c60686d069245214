"""Scoring candidates, and deciding whether one of them is the subject."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from posixpath import basename
from typing import NamedTuple

from orven_core.api.symbols import Symbol
from orven_core.code.identity.candidates import CandidateFinder
from orven_core.code.identity.fingerprints import SymbolFeatures
from orven_core.code.identity.name_context import (
    NameParts,
    compare_names,
    hash_word,
    parse_siblings,
    split_name,
)
from orven_core.code.identity.sketches import estimate_similarity
from orven_core.code.identity.subjects import IDENTICAL, Subject
from orven_core.code.symbols import CALLABLE_KINDS

NAME_WEIGHT, OWNER_WEIGHT, POSITION_WEIGHT = 0.45, 0.15, 0.15
PROSE_WEIGHT, MEMBER_WEIGHT = 0.2, 0.3
"""The most that each signal adds to a score. An identical body that is not short adds 1."""
MIN_MATCH_SCORE, MIN_IDENTICAL_MATCH_SCORE = 0.75, 0.7
MIN_LEAD = 0.1
MIN_CANDIDATE_SCORE = 0.5
"""From this score on, a symbol is recorded as a lookalike or shown as a candidate."""
CEILING_MARGIN_PERCENT, SIMILARITY_MARGIN_PERCENT = 3, 15
MAX_TRIVIAL_WORDS = 2
MAX_SWAPPED_SIMILARITY = 0.5
MIN_BODY_SIMILARITY, MIN_NAME_SIMILARITY, MIN_PROSE_SIMILARITY = 0.3, 0.8, 0.4
MIN_MEMBER_SIMILARITY, MIN_DISTINCTIVE_MEMBERS = 0.6, 3
MIN_JOINT_BODY_SIMILARITY, MIN_JOINT_NAME_SIMILARITY = 0.15, 0.55
"""Lower similarities that are evidence together."""


class ScoredCandidate(NamedTuple):
    score: float
    similarity: int
    """Of the bodies, in percent; `IDENTICAL` for a matching fingerprint."""
    symbol: Symbol

    @property
    def is_identical(self) -> bool:
        return self.similarity == IDENTICAL


def score_candidates(
    finder: CandidateFinder,
    subject: Subject,
    symbols: Iterable[Symbol],
    features_by_selector: Mapping[str, SymbolFeatures],
) -> list[ScoredCandidate]:
    """Return the `symbols` that are identical or similar to `subject`, the highest score first."""
    subject_name = split_name(subject).name
    is_trivial = subject.weight <= MAX_TRIVIAL_WORDS
    body_weight = 0.35 if is_trivial else min(1, 0.55 + 0.04 * subject.weight)
    candidates = []
    for symbol in symbols:
        fingerprint, sketch, prose, _, _ = features_by_selector[symbol.selector]
        is_identical = fingerprint.has_same_body(subject.fingerprint)
        body_similarity = 1 if is_identical else estimate_similarity(subject.sketch, sketch)
        name_similarity = compare_names(subject_name, symbol.short_name or basename(symbol.path))
        has_prose = subject.prose and prose
        prose_similarity = estimate_similarity(subject.prose, prose) if has_prose else 0
        member_similarity = _compare_members(finder, subject, symbol) if subject.members else 0
        score = 0.0
        # The location alone is no evidence: an unrelated replacement has the same location.
        if (
            (body_similarity >= MIN_BODY_SIMILARITY and not is_trivial)
            or name_similarity >= MIN_NAME_SIMILARITY
            or prose_similarity >= MIN_PROSE_SIMILARITY
            or member_similarity >= MIN_MEMBER_SIMILARITY
            or (
                body_similarity >= MIN_JOINT_BODY_SIMILARITY
                and name_similarity >= MIN_JOINT_NAME_SIMILARITY
            )
        ):
            score = body_weight * body_similarity + PROSE_WEIGHT * prose_similarity
            score += MEMBER_WEIGHT * member_similarity * (1 - body_similarity)
            score += _score_context(finder, subject, symbol, name_similarity)
        if is_identical or score >= MIN_CANDIDATE_SCORE:
            similarity = IDENTICAL if is_identical else round(100 * body_similarity)
            candidates.append(ScoredCandidate(score, similarity, symbol))
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.symbol.selector))


def iter_new_candidates(
    subject: Subject, candidates: Iterable[ScoredCandidate], missing: Mapping[NameParts, int]
) -> Iterator[ScoredCandidate]:
    """Yield the `candidates` that neither coexisted with `subject` nor derive from one that did.

    `missing` has the recorded similarity of each lookalike that no longer exists.
    """
    old, lookalikes = split_name(subject), dict(subject.lookalikes)
    sibling_hashes = parse_siblings(subject).hashes
    for candidate in candidates:
        new = split_name(candidate.symbol)
        if (old_similarity := lookalikes.get(candidate.symbol.selector)) is not None:
            # If the subject replaces a lookalike, that name gains the subject's fingerprint.
            existed = not candidate.is_identical or old_similarity == IDENTICAL
        elif subject.ceiling and 100 * candidate.score <= subject.ceiling + CEILING_MARGIN_PERCENT:
            existed = True
        else:
            is_recorded_sibling = old.is_sibling(new) and hash_word(new.name) in sibling_hashes
            existed = is_recorded_sibling and not candidate.is_identical
        if not existed and not any(
            _is_moved_lookalike(old, new, candidate.similarity, *entry) for entry in missing.items()
        ):
            yield candidate


def is_swap(subject: Subject, occupant: SymbolFeatures, symbol: Symbol) -> bool:
    """Return whether `subject` exchanged names with `symbol`, which now has its code.

    `occupant` describes the code at the subject's selector, which would have been that of `symbol`.
    """
    similarity = estimate_similarity(subject.sketch, occupant.sketch)
    old_similarity = dict(subject.lookalikes).get(symbol.selector)
    if round(100 * similarity) == old_similarity:
        return True
    is_sibling = split_name(subject).is_sibling(split_name(symbol))
    existed = is_sibling and hash_word(symbol.short_name) in parse_siblings(subject).hashes
    return existed and old_similarity != IDENTICAL and similarity < MAX_SWAPPED_SIMILARITY


def select_match(subject: Subject, candidates: Sequence[ScoredCandidate]) -> Symbol | None:
    """Return the best of the sorted `candidates`, if its score and its lead are sufficient."""
    if not candidates:
        return None
    best, *runners_up = candidates
    if best.score < (MIN_IDENTICAL_MATCH_SCORE if best.is_identical else MIN_MATCH_SCORE):
        return None
    outer_functions = []
    for score, _, symbol in runners_up:
        if _is_local_to(best.symbol, symbol):
            outer_functions.append(symbol)
        elif not _is_local_to(symbol, best.symbol) and best.score - score < MIN_LEAD:
            return None
    # A local function has no outside callers, so code reworked into one maps to the outer function.
    was_reachable = subject.kind == "method" or "." not in subject.name
    is_wrapped = outer_functions and was_reachable and not best.is_identical
    return outer_functions[0] if is_wrapped else best.symbol


def _is_local_to(inner: Symbol, outer: Symbol) -> bool:
    return outer.kind in CALLABLE_KINDS and inner.selector.startswith(f"{outer.selector}.")


def _compare_members(finder: CandidateFinder, subject: Subject, symbol: Symbol) -> float:
    """Return the fraction of member names that two types share. Very few names count less."""
    old, new = set(subject.members.split()), set(finder.hash_members(symbol))
    return len(old & new) / max(len(old), len(new), MIN_DISTINCTIVE_MEMBERS)


def _score_context(
    finder: CandidateFinder, subject: Subject, symbol: Symbol, name_similarity: float
) -> float:
    """Return what the name, the owner and the siblings of `symbol` add to its score."""
    old, new = split_name(subject), split_name(symbol)
    siblings_by_name = finder.get_siblings(symbol.path)
    old_siblings, new_siblings = parse_siblings(subject), siblings_by_name[symbol.name]
    are_members = bool(old.owner and new.owner)
    is_trivial = subject.weight <= MAX_TRIVIAL_WORDS
    # A missing class may have been renamed within its file, but a stub is too weak as evidence.
    # While the subject exists, this makes lookalikes of the members that could later gain from it.
    is_owner_replaceable = old.owner not in siblings_by_name or subject.name in siblings_by_name
    may_be_renamed = are_members and old.path == new.path and is_owner_replaceable
    may_be_renamed &= not (is_trivial and any(old_siblings))
    # The confidence that the old enclosing class or file became the new one.
    owner_similarity: float = old.is_sibling(new) or max(
        old_siblings.compute_overlap(new_siblings),
        0.7 * ((old.owner or basename(old.path)) == (new.owner or basename(new.path))),
        may_be_renamed * (0.5 + 0.5 * compare_names(old.owner, new.owner)),
    )
    if are_members or subject.reach > 1 or (is_trivial and not subject.name):
        # A common name is weaker evidence under an unrelated owner.
        name_similarity *= (2 + owner_similarity) / 3
    position_score = POSITION_WEIGHT * old_siblings.compare_position(new_siblings)
    return NAME_WEIGHT * name_similarity + owner_similarity * (OWNER_WEIGHT + position_score)


def _is_moved_lookalike(
    old: NameParts, new: NameParts, similarity: int, lookalike: NameParts, recorded_similarity: int
) -> bool:
    """Return whether `new` is as likely to be the missing `lookalike` as the subject `old`.

    `similarity` is the candidate's to the subject, and `recorded_similarity` the lookalike's.
    """
    is_more_similar = similarity > recorded_similarity + SIMILARITY_MARGIN_PERCENT
    if is_more_similar or similarity == IDENTICAL != recorded_similarity:
        return False
    lead = _compare_name_parts(old, new) - _compare_name_parts(lookalike, new)
    if old.name == lookalike.name == new.name and abs(lead) < MIN_LEAD:
        return False  # Members with the same name were pulled up into one.
    # A lookalike that moved unchanged has exactly its recorded similarity.
    return lead < (3 if similarity == recorded_similarity != IDENTICAL else 1) * MIN_LEAD / 2


def _compare_name_parts(left: NameParts, right: NameParts) -> float:
    path_similarity, owner_similarity, name_similarity = map(compare_names, left, right)
    return name_similarity + owner_similarity / 2 + path_similarity / 2
