"""Reading of test reports through the ingester plugins, into one outcome for each test."""

import codecs
import json
import os
import platform
import re
import sqlite3
import stat
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from orven_core.api.coverage import CoverageIngester
from orven_core.api.errors import OrvenError
from orven_core.api.overflow import OverflowDict
from orven_core.api.reports import Ingester, Outcome, RunInfo, TestResult
from orven_core.api.traces import Rewrite
from orven_core.common.debug import print_traceback
from orven_core.theory.evidence.run_times import RunTimes

MAX_REPORT_BYTES = 500_000_000
HEAD_BYTES = 65_536
OUTCOMES: tuple[Outcome, ...] = ("pass", "fail", "skip")
OUTCOME_SEVERITY: dict[Outcome, int] = {"pass": 0, "skip": 1, "fail": 2}

_MAX_PROBLEMS = 10_000
_DECLARED_ENCODING_PATTERN = re.compile(r"""\A(<\?xml[^>]*\sencoding\s*=\s*["'])[\w.-]+""")


class ReportedRun(NamedTuple):
    """The merged content of one or more reports. Times are in seconds since the epoch."""

    results: Mapping[str, TestResult]
    counts: Counter[Outcome]
    formats: list[str]
    shows_retries: bool
    is_dated: bool
    problems: list[str]
    """The failures that belong to no test."""
    failed_scopes: set[tuple[str, ...]]
    environment: str
    directories: set[str]
    """The directories of the report files, and those in which they say that the tests ran."""
    hosts: set[str]
    rewrites: set[Rewrite]
    start_time: float
    has_stated_start: bool
    arrival_time: float
    """When the first of the report files was written or moved to its path."""

    def get_totals(self) -> dict[str, int]:
        return {outcome: self.counts[outcome] for outcome in OUTCOMES}


def get_local_environment() -> str:
    """Return the environment of a run whose report states none."""
    return platform.system().lower()


def get_claim_outcome(test: TestResult) -> Outcome:
    """Return the outcome of `test` for a claim, where an expected failure is a failure."""
    return "fail" if test.is_expected_failure else test.outcome


def select_worst_outcome(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=OUTCOME_SEVERITY.__getitem__)


def count_outcomes(outcomes: Iterable[Outcome]) -> dict[str, int]:
    counts = Counter(outcomes)
    return {outcome: counts[outcome] for outcome in OUTCOMES}


def describe_totals(totals: Mapping[str, int]) -> str:
    """Return `totals` in words. This is also the default summary of a stored run."""
    return "{pass:,} passed, {fail:,} failed, {skip:,} skipped".format_map(totals)


def read_reports(
    paths: Sequence[Path], ingesters: Sequence[Ingester], format_name: str | None = None
) -> ReportedRun:
    """Return the merged reports at `paths`, or raise if any of them is invalid.

    Without `format_name`, the format of each is detected from its content.
    """
    forced_ingester = _get_ingester(format_name, ingesters) if format_name else None
    merger = _ReportMerger()
    used_ingesters, start_times, arrival_times, has_stated_start = {}, [], [], False
    for path in paths:
        try:
            file_stat = stat_report(path)
            with open_as_utf8(path) as report:
                head = report.read(HEAD_BYTES)
                report.seek(0)
                ingester = forced_ingester or _detect_ingester(path, head, ingesters)
                run_times = merger.add_report(path, ingester, report)
        except OSError as error:
            message = f"Cannot read the report {path}: {error.strerror}."
            raise OrvenError("bad-report", message, "Check the path of the report.") from error
        used_ingesters[ingester.name] = ingester
        has_stated_start |= run_times.has_start
        start_times.append(run_times.estimate_start(file_stat.st_mtime_ns / 1e9))
        arrival_times.append(max(file_stat.st_mtime_ns, file_stat.st_ctime_ns) / 1e9)
    return ReportedRun(
        merger.results,
        merger.counts,
        sorted(used_ingesters),
        all(ingester.shows_retries for ingester in used_ingesters.values()),
        all(ingester.is_dated for ingester in used_ingesters.values()),
        [*merger.problems],
        merger.failed_scopes,
        " + ".join(sorted(merger.environments)) or get_local_environment(),
        merger.directories | {str(path.resolve().parent) for path in paths},
        merger.hosts,
        merger.rewrites,
        min(start_times),
        has_stated_start,
        min(arrival_times),
    )


class _ReportMerger:
    """Accumulates the worst result of each test, and the failures that belong to no test."""

    def __init__(self) -> None:
        self.results: OverflowDict[TestResult] = OverflowDict()
        self.counts: Counter[Outcome] = Counter()
        self.problems: dict[str, None] = {}
        self.failed_scopes: set[tuple[str, ...]] = set()
        self.environments: set[str] = set()
        self.directories: set[str] = set()
        self.hosts: set[str] = set()
        self.rewrites: set[Rewrite] = set()
        self._last_file = ""

    def add_report(self, path: Path, ingester: Ingester, report: BinaryIO) -> RunTimes:
        """Merge the entries of `report`, and return the times that it states."""
        run_times = RunTimes()
        try:
            for entry in ingester.read(report):
                if isinstance(entry, RunInfo):
                    run_times.add_info(entry)
                    self._add_info(entry)
                else:
                    self._add_result(entry)
        except sqlite3.OperationalError as error:
            message = f"Cannot store the results of {path} in a temporary file: {error}."
            hint = "Free some space in the temporary directory."
            raise OrvenError("too-large", message, hint) from error
        except Exception as error:
            cause = error if isinstance(error, ValueError) else f"unexpected structure ({error!r})"
            message = f"Cannot read {path} as {ingester.name}: {cause}."
            hint = "Nothing was recorded. Run the tests again, and pass the complete report."
            raise OrvenError("bad-report", message, hint) from error
        return run_times

    def _add_info(self, info: RunInfo) -> None:
        if info.problem and len(self.problems) < _MAX_PROBLEMS:
            self.problems[info.problem] = None
        if info.failed_scope:
            self.failed_scopes.add(info.failed_scope)
        if info.environment:
            self.environments.add(info.environment)
        if info.directory:
            self.directories.add(info.directory)
        if info.host:
            self.hosts.add(info.host)
        self.rewrites.update(info.rewrites)

    def _add_result(self, test: TestResult) -> None:
        if test.file != self._last_file and os.path.isabs(test.file):
            self.directories.add(os.path.dirname(test.file))
        self._last_file, severity = test.file, _get_severity(test)
        if previous := self.results.get(test.id):
            if severity <= _get_severity(previous):
                return
            self.counts[previous.outcome] -= 1
        self.results[test.id] = test
        self.counts[test.outcome] += 1


def _get_severity(test: TestResult) -> tuple[int, bool]:
    return OUTCOME_SEVERITY[test.outcome], test.is_expected_failure


def _get_ingester(format_name: str, ingesters: Sequence[Ingester]) -> Ingester:
    for ingester in ingesters:
        if ingester.name == format_name:
            return ingester
    message = f"Unknown report format {format_name!r}."
    raise OrvenError("unknown-format", message, _describe_formats(ingesters))


def _detect_ingester(path: Path, head: bytes, ingesters: Sequence[Ingester]) -> Ingester:
    message = f"The format of {path} is not recognised."
    for ingester in ingesters:
        try:
            if ingester.recognises(head):
                return ingester
        except Exception as error:  # One broken plugin must not stop the others.
            print_traceback(error)
            message += f" The ingester {ingester.name} failed: {error!r}."
    hint = f"Pass a complete test report, or its format. {_describe_formats(ingesters)}"
    raise OrvenError("bad-report", message, hint)


def _describe_formats(ingesters: Sequence[Ingester]) -> str:
    names = (ingester.name for ingester in ingesters if not isinstance(ingester, CoverageIngester))
    return f"The formats are {', '.join(sorted(names))}."


def stat_report(path: Path) -> os.stat_result:
    """Return the `stat` of `path`, which must be a non-empty regular file within the limit."""
    file_stat = path.stat()
    if not stat.S_ISREG(file_stat.st_mode):
        hint = "Pass a report file, or a pattern such as 'reports/*'."
        raise OrvenError("bad-report", f"The report {path} is not a regular file.", hint)
    if file_stat.st_size > MAX_REPORT_BYTES:
        message = f"The report {path} is over the limit of {MAX_REPORT_BYTES // 10**6} MB."
        raise OrvenError("too-large", message, "Configure the runner to omit the tests' output.")
    if not file_stat.st_size:
        raise OrvenError("bad-report", f"The report {path} is empty.", "Run the tests again.")
    return file_stat


@contextmanager
def open_as_utf8(path: Path) -> Iterator[BinaryIO]:
    """Open `path` or, if it has a byte-order mark, a temporary copy in UTF-8 without the mark."""
    with path.open("rb") as report:
        if (encoding := json.detect_encoding(report.peek(4))) == "utf-8":
            yield report
            return
        texts = codecs.iterdecode(iter(lambda: report.read(HEAD_BYTES), b""), encoding, "replace")
        with tempfile.TemporaryFile() as copy:
            copy.write(_DECLARED_ENCODING_PATTERN.sub(r"\1UTF-8", next(texts, "")).encode())
            copy.writelines(map(str.encode, texts))
            copy.seek(0)
            yield cast("BinaryIO", copy)  # On Windows it is a wrapper.
