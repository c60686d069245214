"""Rules about the runs of one test, which are the steps with an `outcome` event."""

from collections.abc import Iterable, Sequence

from orven_core.theory.model.history import HistoryStep, filter_latest
from orven_core.theory.model.records import Event, hash_json

MIN_FLAKY_FLIPS = 2
PASSES_TO_CLEAR_FLAKINESS = 3
BASES = ("static", "covered", "traced")
"""The values of an outcome's `basis`, from the widest dependency set to the narrowest."""


def is_pass(run: HistoryStep) -> bool:
    return run.event["outcome"] == "pass"


def is_failure(run: HistoryStep) -> bool:
    return run.event["outcome"] == "fail"


def get_environment(run: HistoryStep) -> str:
    return run.event.get("environment", "")


def get_precision(event: Event) -> int:
    """Return a number that is higher for an outcome with a narrower kind of dependency set."""
    return BASES.index(basis) if (basis := event.get("basis")) in BASES else 0


def hash_pass(test_selectors: Iterable[str], environment: str, basis: str) -> str:
    """Return a hash that is equal for two passes on the same code if the second adds nothing."""
    return hash_json([sorted(test_selectors), environment, basis])


def is_same_environment(first: str, second: str) -> bool:
    """Return whether two environments may be one. A report need not name the runtime."""
    first_words, second_words = set(first.split()), set(second.split())
    return first_words <= second_words or second_words <= first_words


def is_flaky(runs: Sequence[HistoryStep], affirmations: Sequence[HistoryStep]) -> bool:
    """Return whether `runs`, which are on one dependency set, flip in one environment.

    The runs that precede one of a human's `affirmations` are excused.
    """
    runs = [run for run in runs if not run.is_before_any(affirmations)]
    if not any(map(is_failure, runs)):
        return False
    return any(
        _has_flipped([run for run in runs if is_same_environment(get_environment(run), name)])
        for name in _list_specific_environments(runs)
    )


def _list_specific_environments(runs: Sequence[HistoryStep]) -> list[str]:
    """Return the environments of `runs`, without those that another one refines."""
    words = {name: set(name.split()) for name in map(get_environment, runs)}
    return [name for name in words if not any(words[name] < other for other in words.values())]


def _has_flipped(runs: Sequence[HistoryStep]) -> bool:
    """Return whether a path through `runs` flips too often since its last series of passes."""
    flip_counts: dict[int, int] = {}
    pass_counts: dict[int, int] = {}
    for index, run in enumerate(runs):
        parents = filter_latest([earlier for earlier in runs[:index] if run.is_after(earlier)])
        earlier_passes = min((pass_counts[parent.bit] for parent in parents), default=0)
        pass_counts[run.bit] = 0 if is_failure(run) else earlier_passes + 1
        counts = (flip_counts[step.bit] + (is_failure(step) != is_failure(run)) for step in parents)
        is_cleared = pass_counts[run.bit] >= PASSES_TO_CLEAR_FLAKINESS
        flip_counts[run.bit] = 0 if is_cleared else max(counts, default=0)
    return any(flip_counts[run.bit] >= MIN_FLAKY_FLIPS for run in filter_latest(runs))
