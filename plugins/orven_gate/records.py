"""The records that the gate stores in the theory. Field names are part of the stored format."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Generic, Literal, NamedTuple, TypeVar

import attrs
import cattrs

from orven_core import Record, Workspace
from orven_gate.contracts import Contract

NextStep = Literal["retry", "replan", "wait", "escalate"]
QUOTATION_PATTERN = re.compile(r' \("(?:[^"\\]|\\.)*"\)')


@attrs.frozen
class FileContent:
    """A file's content: UTF-8 text, which a pull request can show, or base64 if `binary`."""

    content: str
    binary: bool = False
    executable: bool = False

    @classmethod
    def from_bytes(cls, content: bytes, executable: bool = False) -> "FileContent":
        try:
            return cls(content.decode(), False, executable)
        except UnicodeDecodeError:
            return cls(base64.b64encode(content).decode(), True, executable)

    def to_bytes(self) -> bytes:
        return base64.b64decode(self.content) if self.binary else self.content.encode()

    def matches(self, content: bytes | None) -> bool:
        return content is not None and is_same_text(content, self.to_bytes())


@attrs.frozen
class BaselineRun:
    """The result of running a criterion at approval."""

    tests: tuple[str, ...] = ()
    """The ids of the tests that passed or failed."""
    skipped: tuple[str, ...] = ()
    skips: int = 0
    """The number of skipped tests, including those known only from a summary line."""
    accounted: bool = False
    """Whether the command produced a test report or a summary line."""


@attrs.frozen
class Approval:
    """A contract that a person approved, with the content of its protected `files`."""

    task: str
    contract: Contract
    files: Mapping[str, FileContent]
    before: tuple[BaselineRun, ...]
    """One baseline per criterion."""
    resolved: Mapping[str, str]
    """The full form of each selector and claim id in the contract."""

    def resolve_references(self, references: tuple[str, ...]) -> list[str]:
        """Return the full form of `references`, which are selectors or claim id prefixes."""
        return [self.resolved.get(reference, reference) for reference in references]


@attrs.frozen
class Question:
    task: str
    id: str
    text: str


@attrs.frozen
class Answer:
    """A person's answer to the question `id`. `claim` is the decision that records it."""

    task: str
    id: str
    question: str
    text: str
    claim: str | None


@attrs.frozen
class GateFinding:
    """One reason for a rejection. `detail` is hashed into `Verdict.failure`."""

    code: str
    detail: str
    next: NextStep
    output: str = ""

    def strip_quotations(self) -> "GateFinding":
        """Return a copy without text quoted from other records, which may be forgotten later."""
        return attrs.evolve(self, detail=QUOTATION_PATTERN.sub("", self.detail))


@attrs.frozen
class Verdict:
    """The gate's result for one commit, as described by schemas/verdict.json."""

    task: str
    verdict: Literal["accepted", "rejected"]
    findings: tuple[GateFinding, ...]
    next: NextStep | None
    commit: str
    base: str | None = None
    approval: str | None = None
    failure: str = ""
    """A hash of the findings, which identifies a repeated failure."""
    evidence: str | None = None
    claims: tuple[str, ...] = ()
    versions: tuple[str | None, ...] = attrs.field(default=(), metadata={"json": "omit"})
    """The accepted version of each subject, which identifies the work without `commit`."""


@attrs.frozen
class Lane:
    """The git worktree and branch of one approval of a task."""

    task: str
    approval: str
    branch: str
    path: str
    origin: str
    """The user's commit that the branch started from. It contains the approval."""
    base: str
    """`origin` plus the accepted work of the task's dependencies and its protected files."""


RECORD_TYPES: Mapping[type, str] = {
    Approval: "gate.approval",
    Question: "gate.question",
    Answer: "gate.answer",
    Verdict: "gate.verdict",
    Lane: "gate.lane",
}
T = TypeVar("T", bound=Approval | Question | Answer | Verdict | Lane)


class LoadedRecord(NamedTuple, Generic[T]):
    """A record of the theory, and its `data` converted to one of the classes above."""

    record: Record
    value: T


def load_records(
    workspace: Workspace, record_class: type[T], task: str | None = None
) -> Iterator[LoadedRecord[T]]:
    """Yield the records of `record_class` for `task`, or for all tasks, newest first.

    Malformed records are skipped, as are approvals and answers whose author is not human.
    """
    for record in workspace.records(RECORD_TYPES[record_class]):
        authorized = record_class not in (Approval, Answer) or record.author.startswith("human:")
        if authorized and task in (None, record.data.get("task")):
            with suppress(cattrs.BaseValidationError):
                yield LoadedRecord(record, cattrs.structure(record.data, record_class))


def save_record(workspace: Workspace, value: T, *, local: bool = False) -> str:
    """Add `value` to the theory and return the record's id."""
    stored_value: attrs.AttrsInstance = value
    if isinstance(value, Verdict):
        findings = tuple(finding.strip_quotations() for finding in value.findings)
        stored_value = attrs.evolve(value, findings=findings)
    return workspace.add_record(
        RECORD_TYPES[type(value)],
        attrs.asdict(stored_value),
        local=local,
        derived_from=[value.claim] if isinstance(value, Answer) and value.claim else [],
        verbatim=local or isinstance(value, Approval),
    )


def format_quotation(text: str) -> str:
    """Format `text` for a finding's detail, in the form that `QUOTATION_PATTERN` matches."""
    return f" ({json.dumps(text, ensure_ascii=False)})"


def hash_values(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:10]


def is_same_text(left: bytes, right: bytes) -> bool:
    """Compare two texts, ignoring line endings, which git may have converted."""
    return left.replace(b"\r\n", b"\n") == right.replace(b"\r\n", b"\n")
