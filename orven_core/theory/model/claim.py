"""The results of evaluating a claim."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from orven_core.api.claims import Claim, ClaimStatus, StaleCause

STATUSES = tuple(status.value for status in ClaimStatus)
CAUSE_RANKS: dict[str | None, int] = {cause: rank for rank, cause in enumerate([*StaleCause, None])}
"""The position of each stale cause in a listing: 0 for the most severe, and last for None."""
RESTORING_COMMAND = "orven theory tests --run"
STALE_REMEDIES: dict[str, str] = {
    StaleCause.FAILING: "Fix the code, or refute the claim.",
    StaleCause.CHANGED: "Run its tests, or review it.",
    StaleCause.MISSING: "Point the claim at another subject, or retire it.",
    StaleCause.UNKNOWN: "The reason names what could not be checked.",
    StaleCause.UNTESTED: f"Run its tests with `{RESTORING_COMMAND}`.",
}


class StatusResult(NamedTuple):
    """An evaluated claim, with the data that is needed to record its status."""

    claim: Claim
    fingerprints: list[str]
    """The subjects' current fingerprints; empty if a subject is missing."""
    passes: dict[str, list[str]]
    """For each test that has passed on this code, the `hash_pass` of each pass worth no repeat."""


class ClaimSummary(NamedTuple):
    """The fields of a claim that are needed to count, rank and verify all claims."""

    id: str
    kind: str
    statement: str
    status: str
    stale_cause: str | None
    closed: str | None
    confidence: float
    selectors: str
    """The current or last known selectors of its subjects, joined by newlines."""
    parents: str
    """The ids of the records that it derives from, joined by spaces."""
    recorded: str
    """The statuses of its latest transitions, joined by spaces."""
    admissible: bool
    """Whether it is proposed and open, and its own conditions hold."""
    moved: bool
    """Whether a subject moved or changed since it was last recorded, or can adopt an encoding."""

    @property
    def subjects(self) -> list[str]:
        return self.selectors.split("\n")


def needs_review(claim: Claim | ClaimSummary) -> bool:
    """Return whether `claim` is open, and neither active nor refuted."""
    return claim.status in (ClaimStatus.STALE, ClaimStatus.PROPOSED) and not claim.closed


def count_causes(claims: Iterable[Claim | ClaimSummary]) -> dict[str, int]:
    """Return the number of `claims` with each stale cause that occurs, the most severe first."""
    counts = Counter(claim.stale_cause for claim in claims)
    return {cause: counts[cause] for cause in StaleCause if counts[cause]}
