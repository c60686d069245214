"""The contract for a test runner: which tests a file declares, and the command that runs them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import attrs

from orven_core.api.languages import Definition, Language

FileReader = Callable[[str], bytes | None]
"""Returns the bytes of a project's file, or None if there is no such file."""


class TestSource(NamedTuple):
    """A file that may declare tests."""

    path: str
    source: bytes
    language: Language
    definitions: Sequence[Definition]


class DeclaredTest(NamedTuple):
    """A test as its source declares it, which shows what a report omits."""

    path: str
    parts: tuple[str, ...]
    """The names of its enclosing classes or groups, outermost first, then its own name."""
    qualifier: tuple[str, ...] = ()
    """The segments of the module, package or namespace that reports put before `parts`."""
    patterns: tuple[str, ...] = ()
    """If any of `parts` is computed, a regular expression for each. Only these can match it."""
    body: tuple[int, int] | None = None
    """The start and end offsets of its body; None if its body is elsewhere."""
    case_count: int = 1
    """The least number of results in a run of the whole test; 0 if a run may omit the test."""
    marker: Literal["", "skip", "expected-failure"] = ""
    """`skip` also stands for a test that is yet to be written."""
    may_retry: bool = False
    """Whether the runner repeats it after a failure."""


class TestBody(NamedTuple):
    """What the reachable statements of a test do."""

    is_empty: bool = False
    """Whether they use nothing but literals, logging and assertions on those."""
    has_assertion: bool = True
    calls: frozenset[str] = frozenset()
    """The names of the functions that they call, except for logging and assertions."""


class Selection(NamedTuple):
    """A file, a group or a test that a claim names, and the tests in it."""

    tests: Sequence[DeclaredTest]
    """At least one, all in the same file."""
    depth: int
    """How many of a test's `parts` name the selection: 0 for the whole file."""

    @property
    def path(self) -> str:
        return self.tests[0].path

    @property
    def parts(self) -> tuple[str, ...]:
        return self.tests[0].parts[: self.depth]

    @property
    def is_group(self) -> bool:
        return self.depth < len(self.tests[0].parts)


class Invocation(NamedTuple):
    """One process of a runner. Orven quotes the arguments."""

    arguments: Sequence[str]
    """`{report}` in an argument stands for the path of the report to write."""
    directory: str = ""
    """The working directory, from the project's root."""
    report: str = ""
    """A glob pattern from `directory` or `{report}`, if the runner names its own reports.

    If neither this nor an argument names a report, the standard output is the report.
    """


class TestRunner(ABC):
    """Describes one test runner. Its methods only read files."""

    name: str

    @abstractmethod
    def recognises(self, path: str, read: FileReader) -> bool:
        """Return whether this runner would run the tests in the file `path`."""

    @abstractmethod
    def list_tests(self, file: TestSource, read: FileReader) -> Iterable[DeclaredTest]:
        """Return the tests that `file` declares."""

    @abstractmethod
    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterable[Invocation]:
        """Return the processes that run `selections`, and as few other tests as possible."""

    def inspect_body(self, test: DeclaredTest, file: TestSource) -> TestBody:
        """Return what `test` does in `file`. By default every test is trusted."""
        return TestBody()


class TestCommand(NamedTuple):
    """A shell command for the project's root, and the reports that it writes."""

    command: str
    reports: Sequence[str]
    """Paths or glob patterns from the root. Orven's own are in `local_folder("reports")`."""
    test_names: Sequence[str]


@attrs.frozen
class TestPlan:
    """Tests that claims name, and how to run them."""

    test_names: Sequence[str]
    test_commands: Sequence[str]
    """For each runner, a command line that runs its tests and records the result."""
    runner_commands: Sequence[TestCommand] = attrs.field(default=(), metadata={"json": "omit"})
    """The same commands without the recording."""
    warnings: Sequence[str] = attrs.field(default=(), metadata={"json": "omit"})
