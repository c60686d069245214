"""Which events are kept when the result files of a directory are merged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from orven_core.theory.model.records import Event, EventType, get_branch_id, hash_json

MAX_SETS_PER_TEST = 16


def prune_events(events: Sequence[Event]) -> list[Event]:
    """Return `events`, oldest first, without the old ones whose loss costs at most a test run."""
    events_by_test = defaultdict(list)
    for event in sorted(events, key=lambda event: event["at"], reverse=True):
        events_by_test[event["claim"], event.get("test"), event.get("environment")].append(event)
    kept_events = (event for group in events_by_test.values() for event in _prune_test(group))
    return sorted(kept_events, key=lambda event: event["at"])


def _prune_test(events: Sequence[Event]) -> Iterator[Event]:
    """Yield those of one test's `events`, which are newest first, that must be kept.

    A dependency set keeps all of its outcomes or none, so that no test becomes or ceases to be
    flaky. Transitions have no test and no set, and each counts as a set of its own.
    """
    events_by_set = defaultdict(list)
    for event in events:
        events_by_set[event.get("dependencies", event["at"])].append(event)
    newest_by_branch = {get_branch_id(event): event for event in reversed(events)}
    failures = [event for event in events if _can_count(event, newest_by_branch)]
    groups = list(events_by_set.values())
    recent_events = [event for group in groups[:MAX_SETS_PER_TEST] for event in group]
    failures += (event for event in recent_events if event.get("outcome") == "fail")
    failure_ids = set(map(hash_json, failures))

    def is_required(event: Event) -> bool:
        """Return whether `event` is a failure that is kept, or a pass that ended one."""
        is_pass = event.get("outcome") == "pass"
        return not failure_ids.isdisjoint(
            event.get("follows", ()) if is_pass else [hash_json(event)]
        )

    yield from recent_events
    for group in groups[MAX_SETS_PER_TEST:]:
        if any(map(is_required, group)):
            yield from group


def _can_count(event: Event, newest_by_branch: dict[str | None, Event]) -> bool:
    """Return whether `event` is not a pass, and could decide a status however old it is.

    It cannot if it is the only outcome on code that was never committed, and its branch has run
    the test since.
    """
    if event["type"] != EventType.OUTCOME or event["outcome"] == "pass":
        return False
    branch_id = get_branch_id(event)
    return (
        branch_id is None
        or newest_by_branch[branch_id] is event
        or "commit" in event["origin"]
        or "dependencies" not in event
        or event.get("overrides", False)
    )
