"""The contract for an ingester: how a test report becomes outcomes."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from orven_core.api.traces import Instrumentation, Rewrite, TestTrace

Outcome = Literal["pass", "fail", "skip"]

NO_RECORD_VARIABLE = "ORVEN_NO_RECORD"
"""Set this environment variable for a run on mutated or stubbed code: it then records nothing."""


class TestResult(NamedTuple):
    """One entry of a report. If several have the same `id`, the worst outcome is used."""

    id: str
    """The test's full name, including parameters. A claim can always refer to the test by it."""
    outcome: Outcome
    aliases: Sequence[tuple[str, ...]] = ()
    """Other names for the test, each as its segments, outermost first: `("shop", "Cart", "adds")`.

    A claim may omit leading segments, and join the others with any usual separator: `Cart#adds`,
    `shop/Cart > adds`. Give each case of a parametrised test an alias without its parameters.
    If the report omits a case's method, give its class, then the method's annotation with the
    case's number: `("shop", "Cart", "@ParameterizedTest[1]")`.
    """
    file: str = ""
    """The file that defines the test, if known. It may be a path of another machine."""
    trace: TestTrace | None = None
    """What the test used, if a recorder observed it."""
    is_expected_failure: bool = False
    """Whether it failed as expected. Its `outcome` is `skip`, but for a claim it has failed."""


class RunInfo(NamedTuple):
    """Information about the whole test run. A report may yield several."""

    started: datetime | None = None
    """The earliest one is used. It must be naive if the report has no time zone."""
    duration: float | None = None
    """In seconds. The durations of one report are summed."""
    problem: str | None = None
    """A failure outside any test, such as a suite that did not load."""
    environment: str | None = None
    """`linux`, `darwin` or `windows`, then a space and `RUNTIME-VERSION` if that is known."""
    failed_scope: tuple[str, ...] = ()
    """The file, directory, package or class of the `problem`, then any groups within it.

    The tests in it that did not run have failed.
    """
    directory: str | None = None
    """The absolute path of the directory in which the tests ran."""
    host: str | None = None
    """The name of the machine on which the tests ran."""
    rewrites: Collection[Rewrite] = ()
    """The writes by the tests themselves after which a file had its original content."""


class Ingester(ABC):
    """Reads one format of test report. `--format` selects it by its `name`."""

    name: str
    shows_retries: bool = True
    """False if a pass on a retry can look like a pass. A test that may retry then gets none."""
    is_dated: bool = True
    """False if the format has no times, so that a copy of an old report looks like a new one."""

    @abstractmethod
    def recognises(self, head: bytes) -> bool:
        """Return whether a file that starts with `head`, at most 64 KB, has this format."""

    @abstractmethod
    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        """Yield the entries of `report`. Raise `ValueError` to reject the whole report.

        A file with a byte-order mark, UTF-16 included, is converted to UTF-8 without the mark, in
        both `head` and `report`.
        """

    def instrument(
        self, root: Path, paths: Collection[str], test_names: Collection[str], directory: Path
    ) -> Instrumentation | None:
        """Return a recorder to inject into the command of `evidence --run`, if there is one.

        `paths` are the files under `root`, and `test_names` the names that open claims use.
        `directory` is empty, and exists until the run is recorded.
        """
        return None
