"""Claims and their changes of status, as operations return them."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple, get_args

ClaimKind = Literal[
    "intent", "invariant", "observation", "inference", "assumption", "decision", "procedure"
]
EvidenceKind = Literal["ci-run", "trace", "commit", "document", "benchmark"]

_LEADING_KINDS = ("intent", "decision", "invariant", "assumption", "procedure")
CLAIM_KINDS: tuple[str, ...] = tuple(dict.fromkeys(_LEADING_KINDS + get_args(ClaimKind)))
"""In the order in which `explain` lists a symbol's claims."""
EVIDENCE_KINDS: tuple[str, ...] = get_args(EvidenceKind)


class ClaimStatus(StrEnum):
    """The status of a claim. Each member equals its string."""

    PROPOSED = "proposed"
    ACTIVE = "active"
    STALE = "stale"
    REFUTED = "refuted"


class StaleCause(StrEnum):
    """Why a claim is stale, the most severe first. Each member equals its string."""

    FAILING = "failing"
    CHANGED = "changed"
    MISSING = "missing"
    UNKNOWN = "unknown"
    UNTESTED = "untested"


class Trigger(StrEnum):
    """The codes that the core and the built-in checkers give as the cause of a status.

    Each member equals its string. A plugin's checker may return codes of its own.
    """

    AFFIRMED = "affirmed"
    ATTESTATION_EXPIRED = "attestation-expired"
    ATTESTED = "attested"
    CHECKER_FAILED = "checker-failed"
    CODE_CHANGED = "code-changed"
    CONDITIONS_HOLD = "conditions-hold"
    CONTENT_UNAVAILABLE = "content-unavailable"
    DEPENDENCY_CHANGED = "dependency-changed"
    FLAKY = "flaky"
    IMPORT_FOUND = "import-found"
    NO_EVIDENCE = "no-evidence"
    NOT_ATTESTED = "not-attested"
    PATTERN_FOUND = "pattern-found"
    PATTERN_MISSING = "pattern-missing"
    PREMISE_LOST = "premise-lost"
    REFUTED = "refuted"
    REMOVED = "removed"
    SIGNATURE_CHANGED = "signature-changed"
    STORE_DAMAGED = "store-damaged"
    SUBJECT_MISSING = "subject-missing"
    SYNTAX_ERROR = "syntax-error"
    TEST_CHANGED = "test-changed"
    TEST_FAILED = "test-failed"
    TEST_PASSED = "test-passed"
    TEST_UNRELATED = "test-unrelated"
    UNTESTED = "untested"


class SubjectLocation(NamedTuple):
    """Where a subject of a claim is."""

    selector: str | None
    """The current selector; None if the subject is missing."""
    recorded_as: str
    """The selector when the claim was proposed or last affirmed."""
    candidates: tuple[str, ...] = ()
    """The symbols that a missing subject may have become."""

    @property
    def name(self) -> str:
        """The current selector, or the recorded one while the subject is missing."""
        return self.selector or self.recorded_as


class Claim(NamedTuple):
    """A claim, evaluated against one state of the code."""

    id: str
    kind: str
    statement: str
    status: ClaimStatus
    reason: str | None
    """Why the claim is not active."""
    closed: str | None
    """`superseded`, `retired` or `expired`."""
    confidence: float
    survivals: int
    """The number of changes to its subjects after which the claim held again."""
    author: str
    subjects: tuple[SubjectLocation, ...]
    conditions: tuple[str, ...]
    derived_from: tuple[str, ...]
    local: bool
    trigger: str = ""
    """The cause of the status as a code, such as a `Trigger`. `--json` does not print it."""
    stale_cause: StaleCause | None = None
    """None unless the claim is open and stale, or is proposed and its test fails."""


class Transition(NamedTuple):
    """A change of status. `from_` is None for a new claim, and `to` for a removed one."""

    claim: str
    from_: str | None
    to: str | None
    trigger: str
    reason: str
    statement: str = ""
    closed: str | None = None
    stale_cause: StaleCause | None = None


class RecordedEvidence(NamedTuple):
    """The result of recording evidence."""

    id: str | None
    """None if nothing was stored."""
    tests: Mapping[str, int]
    """The number of tests by outcome."""
    transitions: Sequence[Transition]
    warnings: Sequence[str]
