"""The contract for a checker: how a condition of a claim is evaluated."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from orven_core.api.queries import EdgeEnd, Entrypoint, QueryResult

TestStanding = Literal[
    "passed",
    "failed",
    "flaky",
    "unreached",
    "untested",
    "test-changed",
    "code-changed",
    "never-run",
]
"""The state of a test's evidence for the current code.

It is `unreached` if the test passed without entering a subject, and `untested` if it passed on the
current subjects and test, but other code that it depends on has changed.
"""

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}


class Finding(NamedTuple):
    """The result of a checker. Only the `answer` `holds` can make a claim active."""

    answer: Literal["holds", "fails", "unknown"]
    reason: str = ""
    """A sentence that explains why the claim is not active."""
    trigger: str = ""
    """A code such as `code-changed` for the log, which stores no free text."""
    until: float | None = None
    """When the result expires even if nothing changes, in seconds since the epoch."""


class SubjectView(NamedTuple):
    """A subject at its current location. A checker is called only if it exists and parses."""

    selector: str
    path: str
    kind: str
    signature: str
    fingerprint: str
    """Compare two with `ClaimView.same`."""
    changed: bool
    """Whether its code has changed since the claim was proposed or last affirmed."""
    renamed: bool = False
    """Whether its own name has changed since then."""
    group: str = ""
    """The directory or glob that makes this file a subject. Such a file may not parse, and
    `changed` is true if any file of the group was edited, added or deleted."""
    annotations_only: bool = False
    """Whether it has changed, and only in its type annotations."""


class ImportView(NamedTuple):
    """An import of `name` from `module` as written, with the project's `paths` it resolves to."""

    module: str
    name: str
    paths: Sequence[str]
    line: int


class Affirmation(NamedTuple):
    """A person's latest attestation that a claim holds."""

    at: float
    """In seconds since the epoch."""
    lasts: float | None
    """The number of seconds for which it is valid; None if the person set no limit."""
    changed: bool
    """Whether a subject has changed since `at`."""


class ClaimView(Protocol):
    """A checker's read-only view of one claim, and of the working tree or revision being checked.

    What a checker reads through it is recorded. It is valid until the checker's method returns.
    """

    @property
    def subjects(self) -> Sequence[SubjectView]: ...

    @property
    def baseline(self) -> Mapping[str, str]:
        """The result of `Checker.baseline` when the claim was proposed or last affirmed."""

    @property
    def now(self) -> float:
        """The time of this evaluation. A result that depends on it must set `Finding.until`."""

    def same(self, one: str, other: str) -> bool:
        """Return whether the fingerprints `one` and `other` identify the same code."""

    def text(self, subject: SubjectView) -> str:
        """Return the source text of `subject`, with LF line endings.

        Raise `ValueError` if Orven cannot read it, as for a pointer of Git LFS.
        """

    def interface(self, subject: SubjectView) -> str:
        """Return the fingerprint of `subject` without its body."""

    def callees(self, subject: SubjectView, depth: int = 1) -> Mapping[str, str]:
        """Return by selector the fingerprints of the callees of `subject`, up to `depth` calls."""

    def fingerprint_declarations(self, subject: SubjectView, depth: int = 1) -> Mapping[str, str]:
        """Return by description the fingerprints of the fields and external imports that `subject`
        and its `callees` use."""

    def imports(self, subject: SubjectView) -> Sequence[ImportView] | None:
        """Return the imports in the file of `subject`, or None if they cannot be determined."""

    def list_qualified_names(self, subject: SubjectView) -> Sequence[ImportView]:
        """Return the uses in the file of `subject` that reach into a module, with imports expanded.

        Examples are `util.io.File` without an import, and `os.path` after `import os`.
        """

    def find_callers(self, subject: SubjectView | str) -> QueryResult[EdgeEnd]:
        """Return the references to `subject`, or to the symbol or file with that selector.

        They include those from tests, and no `by-text` edges. `incomplete` lists the source files
        that have the name but were skipped or do not parse. Raise `ValueError` for an unknown
        selector.
        """

    def find_entrypoints(self, scope: str = "") -> QueryResult[Entrypoint]:
        """Return the routes, scripts, main functions and handlers in the directory or glob `scope`.

        `incomplete` lists all source files that were skipped or do not parse.
        """

    def list_files(self, glob: str = "") -> Sequence[str]:
        """Return the sorted paths that match `glob`, by default all, without credential files.

        `glob` is a directory, or a pattern with the syntax of `.gitignore`.
        """

    def read_file(self, path: str) -> str | None:
        """Return the text of `path` with LF line endings, or None if the project has no such file.

        `path` is relative to the project's root. Raise `ValueError` for a path outside it, a
        credential file, or content that Orven cannot read.
        """

    def read_symbol(self, selector: str) -> str | None:
        """Return the text of a symbol, with its decorators, as `read_file` does for a file."""

    def get_file_role(self, path: str) -> str:
        """Return the role that `path` implies: `test`, `example`, `document`, `generated`,
        `vendored` or else `source`."""

    def test(self, name: str) -> TestStanding:
        """Return the state of the evidence for the test `name`, which the claim must name."""

    def list_test_details(self, name: str) -> Sequence[str]:
        """Return the names that explain `test(name)`; there may be none.

        They are the environments in which it `failed`, the subjects that it left `unreached`, or
        the changed dependencies that make it `untested`.
        """

    def affirmations(self) -> Sequence[Affirmation]:
        """Return the latest affirmation, or one for each merged branch that had its own."""


class Checker(ABC):
    """Evaluates the condition `name` or `name:argument`.

    An exception counts as `unknown`, as does a call that exceeds the setting `checkerTimeoutMs`.
    """

    name: str
    pure: bool = False
    """Whether the result of `check` depends only on its arguments. It is then cached until
    something that it read from the `ClaimView` changes; otherwise it runs once in each command."""
    uses_fingerprints: bool = True
    """Whether it reads `SubjectView.fingerprint` or `changed`. If no checker of a claim does, the
    files of a directory or glob are not fingerprinted, and count as unchanged."""

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        """Return the values to store when `claim` is proposed or affirmed.

        Return fingerprints, never source text. Raise `ValueError` to reject `argument`.
        """
        return {}

    @abstractmethod
    def check(self, claim: ClaimView, argument: str) -> Finding:
        """Evaluate the condition with `argument` against the current code of `claim`."""


def seconds_in(duration: str) -> int:
    """Return the seconds in a `duration` such as `90d`. Raise `ValueError` if it is invalid."""
    match = re.fullmatch(r"(\d{1,9})([smhdwy])", duration.strip())
    seconds = int(match[1]) * _UNIT_SECONDS[match[2]] if match else 0
    if not 0 < seconds <= 1000 * _UNIT_SECONDS["y"]:
        raise ValueError(f"{duration!r} is not a duration: use a number and s, m, h, d, w or y")
    return seconds
