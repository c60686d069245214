"""The confidence score of a claim. docs/claims.md explains the formula."""

from collections.abc import Sequence

from orven_core.api.claims import ClaimStatus
from orven_core.theory.model.authorization import is_human
from orven_core.theory.model.history import ClaimHistory, extract_fingerprints, is_same_code
from orven_core.theory.model.records import EventType, hash_json
from orven_core.theory.model.runs import is_pass

# Confidence is 1 minus the uncertainty, which each applicable factor multiplies.
INITIAL_UNCERTAINTY = 0.5
TEST_PASSED_FACTOR = 0.6
HUMAN_AFFIRMED_FACTOR = 0.7
EVIDENCE_KIND_FACTOR = 0.9
VERIFIED_CHANGE_FACTOR = 0.85
REVERTED_CHANGE_FACTOR = 0.95


class _CodeVersions:
    """Assigns a number to each distinct state of the subjects' code."""

    def __init__(self) -> None:
        self._versions: list[Sequence[str]] = []

    def get_number(self, fingerprints: Sequence[str]) -> int:
        for number, version in enumerate(self._versions):
            if is_same_code(version, fingerprints):
                return number
        self._versions.append(fingerprints)
        return len(self._versions) - 1


def compute_confidence(
    history: ClaimHistory, fingerprints: Sequence[str], *, holds: bool, is_failing: bool
) -> tuple[float, int]:
    """Return a claim's confidence, and the number of code changes that it has survived.

    `fingerprints` are the current ones of its subjects.
    """
    versions = _CodeVersions()
    admissions = history.filter_steps(EventType.ADMIT)
    initial = {versions.get_number(extract_fingerprints(history.record["subjects"]))}
    initial |= {versions.get_number(step.event["code"]) for step in admissions}
    tested, retested = _find_tested_versions(history, versions)
    if is_failing:
        tested.discard(versions.get_number(fingerprints))
    affirmations = [
        (versions.get_number(extract_fingerprints(step.event["subjects"])), step.author)
        for step in history.filter_steps(EventType.AFFIRM)
    ]
    human_affirmed = {version for version, author in affirmations if is_human(author)}
    verified = ((tested & retested) | human_affirmed) - initial
    reverted = _find_reverted_versions(history, versions, fingerprints if holds else ())
    reverted -= verified | initial
    survived = (tested | reverted | {version for version, _ in affirmations}) - initial
    evidence = [history.records[record_id] for record_id in history.list_cited_evidence()]
    kinds = {record.get("kind") for record in evidence if not record.get("totals", {}).get("fail")}
    uncertainty = (
        INITIAL_UNCERTAINTY
        * (TEST_PASSED_FACTOR if tested else 1)
        * (HUMAN_AFFIRMED_FACTOR if human_affirmed else 1)
        * EVIDENCE_KIND_FACTOR ** len(kinds)
        * VERIFIED_CHANGE_FACTOR ** len(verified)
        * REVERTED_CHANGE_FACTOR ** len(reverted)
    )
    confidence = 0.0 if history.get_refutation() else min(round(1 - uncertainty, 4), 0.9999)
    return confidence, len(survived)


def _find_tested_versions(
    history: ClaimHistory, versions: _CodeVersions
) -> tuple[set[int], set[int]]:
    """Return the versions that passed all of the claim's tests, and those that did so unedited.

    A test is unedited if it had the same code in an earlier pass on another version.
    """
    passes = list(filter(is_pass, history.filter_steps(EventType.OUTCOME)))
    tested: list[set[int]] = []
    retested: list[set[int]] = []
    for test_hash in map(hash_json, history.list_test_names()):
        tested.append(set())
        retested.append(set())
        first_versions: dict[int, int] = {}
        for event in (step.event for step in passes if step.event["test"] == test_hash):
            version = versions.get_number(event["code"])
            test_version = versions.get_number([*event["homes"].values()])
            tested[-1].add(version)
            if first_versions.setdefault(test_version, version) != version:
                retested[-1].add(version)
    return (set.intersection(*tested), set.intersection(*retested)) if tested else (set(), set())


def _find_reverted_versions(
    history: ClaimHistory, versions: _CodeVersions, current_fingerprints: Sequence[str]
) -> set[int]:
    """Return the versions that made the claim stale and were then reverted."""
    events = (step.event for step in history.filter_steps(EventType.TRANSITION))
    states = [(event["status"], event["code"]) for event in events]
    active: set[int] = set()
    inactive: set[int] = set()
    reverted: set[int] = set()
    for status, fingerprints in [*states, (ClaimStatus.ACTIVE, current_fingerprints)]:
        if not fingerprints:
            continue
        version = versions.get_number(fingerprints)
        if status == ClaimStatus.ACTIVE:
            reverted |= inactive if version in active else set()
            active.add(version)
            inactive = set()
        elif version not in active:
            inactive.add(version)
    return reverted
