"""The contract for a coverage ingester: how a coverage report becomes executed lines."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple, NoReturn

from orven_core.api.reports import Ingester


class LineRange(NamedTuple):
    """Lines of code that were measured together. They count from 1, and include `end_line`."""

    line: int
    end_line: int
    is_executed: bool


class FunctionEntry(NamedTuple):
    """Whether the function that starts on `line` was entered. `name` may be empty."""

    name: str
    line: int
    is_entered: bool


class FileCoverage(NamedTuple):
    """What a run executed in one file. Several entries for the same file are merged."""

    path: str
    """As the report has it: absolute, or relative to any directory or package root."""
    lines: Sequence[LineRange]
    functions: Sequence[FunctionEntry] = ()
    is_local: bool = False
    """Whether the tool may have measured only the tests in the file's own directory.

    It is ignored if the report shows otherwise: code ran in a directory that has no tests.
    """
    misses_exceptions: bool = False
    """Whether the tool reports a line as not executed if an exception interrupted it."""


class CoverageIngester(Ingester):
    """Reads one format of coverage report, for `--coverage`. `orven_ingesters` returns it."""

    @abstractmethod
    def read_coverage(self, report: BinaryIO) -> Iterator[FileCoverage]:
        """Yield the files of `report`. Raise `ValueError` if it is truncated or malformed."""

    def read(self, report: BinaryIO) -> NoReturn:
        """Reject `report`, which was passed as a test report."""
        raise ValueError("it is a coverage report, which belongs after --coverage")
