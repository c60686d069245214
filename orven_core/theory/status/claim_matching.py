"""Building `ClaimContext`s: choosing the location of each subject of a baseline."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.file_groups import iter_group_paths
from orven_core.code.identity import groups
from orven_core.code.identity.locator import locate_subjects
from orven_core.code.identity.subjects import Doubt, Location, Subject
from orven_core.theory.model.history import (
    ClaimBaseline,
    ClaimHistory,
)
from orven_core.theory.model.records import EventType
from orven_core.theory.status.claim_context import ClaimContext, SubjectMatch
from orven_core.theory.status.evaluation_context import EvaluationContext
from orven_core.theory.status.input_keys import ALL_FILES, FILE_PREFIX, GROUP_PREFIX, SOURCE_FILES


def build_claim_context(
    context: EvaluationContext,
    history: ClaimHistory,
    symbols: Sequence[Symbol],
    subjects: Mapping[str, Subject],
    conditions: Sequence[str],
) -> ClaimContext:
    """Return the context of a claim that is about to be proposed or affirmed for `symbols`.

    `subjects` is the result of `EvaluationContext.describe_symbols` for them.
    """
    matches = []
    for symbol in symbols:
        if (subject := subjects.get(symbol.selector)) is None:
            with_content = _needs_group_content(context, history, conditions)
            subject = groups.describe_group(context.codebase, symbol, with_content=with_content)
        location = Location(symbol, subject.fingerprint, unchanged=True)
        matches.append(SubjectMatch(subject, subject, location))
    baseline = ClaimBaseline([match.subject for match in matches], {}, None)
    return ClaimContext(history, baseline, matches, context)


def match_claims(
    context: EvaluationContext, histories: Sequence[ClaimHistory]
) -> list[list[ClaimContext]]:
    """Locate the subjects of `histories`. Return, for each claim, one context per baseline."""
    plans = [
        [(baseline, history.get_last_locations(baseline)) for baseline in history.get_baselines()]
        for history in histories
    ]
    versions = (item for plan in plans for _, last_locations in plan for item in last_locations)
    subjects = dict.fromkeys(chain.from_iterable(versions))
    locations = context.locate_subjects([subject for subject in subjects if not subject.is_group])
    # Read the file of each test once for all claims.
    outcomes = (step for history in histories for step in history.filter_steps(EventType.OUTCOME))
    test_selectors = {selector for step in outcomes for selector in step.event["homes"]}
    context.codebase.prefetch_files(Selector.parse(selector).path for selector in test_selectors)
    context.get_fingerprints(filter(None, map(context.codebase.get_symbol, test_selectors)))
    match_baseline = partial(_match_baseline, context, locations)
    return [
        [match_baseline(history, baseline, last_locations) for baseline, last_locations in plan]
        for history, plan in zip(histories, plans, strict=True)
    ]


def _match_baseline(
    context: EvaluationContext,
    locations: Mapping[Subject, Location],
    history: ClaimHistory,
    baseline: ClaimBaseline,
    last_locations: list[list[Subject]],
) -> ClaimContext:
    """Return a context with the best match of each subject, among its `last_locations`."""
    matches, input_keys = [], set()
    for subject, versions in zip(baseline.subjects, last_locations, strict=True):
        if subject.is_group:
            with_content = _needs_group_content(context, history, history.get_conditions())
            location = groups.locate_group(context.codebase, subject, with_content=with_content)
            matches.append(SubjectMatch(subject, subject, location))
            input_keys.add(_get_group_key(context, subject, with_content))
            continue
        candidates = [SubjectMatch(subject, version, locations[version]) for version in versions]
        for _, last_seen, location, _ in candidates:
            input_keys.add(FILE_PREFIX + last_seen.path)
            if not location.symbol or location.symbol.selector != last_seen.selector:
                input_keys.add(SOURCE_FILES if last_seen.name else ALL_FILES)
        best_match = min(candidates, key=_rank_match)
        if best_match.changed and subject.selector != best_match.last_seen.selector:
            # The recorded move may have been reverted.
            input_keys.add(FILE_PREFIX + subject.path)
            (origin,) = locate_subjects(context.codebase, [subject], search=False)
            is_back = origin.symbol is not None and origin.symbol.selector == subject.selector
            if is_back and (origin.unchanged or best_match.doubt == Doubt.COPIED):
                best_match = best_match._replace(location=origin._replace(unchanged=False))
        matches.append(_check_imports(context, best_match, input_keys))
    claim_context = ClaimContext(history, baseline, matches, context)
    claim_context.input_keys |= input_keys
    return claim_context


def _check_imports(
    context: EvaluationContext, match: SubjectMatch, input_keys: set[str]
) -> SubjectMatch:
    """Return `match` with `is_rebound` set, and add what that reads to `input_keys`."""
    symbol, current, old = match.location.symbol, match.fingerprint, match.subject.fingerprint
    if (
        not symbol
        or not current
        or match.changed
        or not old.plain
        or current.origins == old.origins
    ):
        return match
    # It imports the graph, which is slow.
    from orven_core.code.identity.fingerprint_origins import has_rebound_import  # noqa: PLC0415

    input_keys.add(SOURCE_FILES)
    is_rebound = has_rebound_import(context.codebase, match.subject, symbol.path, current.origins)
    return match._replace(is_rebound=is_rebound)


def _needs_group_content(
    context: EvaluationContext, history: ClaimHistory, conditions: Sequence[str]
) -> bool:
    """Return whether `conditions` compare a group's files. The default `unchanged` does not."""
    implicit_conditions = {"unchanged"}.difference(history.record["conditions"])
    return context.compares_fingerprints(set(conditions) - implicit_conditions)


def _get_group_key(context: EvaluationContext, group: Subject, with_content: bool) -> str:
    """Return the input that the location of `group` depends on. One file proves that it exists."""
    path = next(iter_group_paths(context.codebase, group.selector), None)
    return GROUP_PREFIX + group.selector if with_content or not path else FILE_PREFIX + path


def _rank_match(match: SubjectMatch) -> tuple[bool, bool, bool]:
    return not match.location.symbol, match.changed, not match.is_up_to_date
