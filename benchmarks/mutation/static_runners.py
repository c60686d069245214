"""Runners whose results get static dependency sets, with or without coverage reports."""

import json
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal

from benchmarks.harness import Command, Measurement, limit_resources, measure_process, run_orven
from orven_core import Workspace

MAX_MUTANT_CPU_SECONDS = 60
MAX_TEST_SECONDS = 0.5

CoverageMode = Literal["none", "run", "test"]
"""No coverage report, one for a run of all the claims' tests, or one for each test."""


class StaticRunner(ABC):
    suffix: str

    def __init__(self, root: Path, coverage_mode: CoverageMode) -> None:
        self._root, self._coverage_mode = root, coverage_mode
        self._report = root.parent / "report.json"
        self._coverage_report = root.parent / "coverage" / "lcov.info"
        self._coverage_report.parent.mkdir(exist_ok=True)

    @abstractmethod
    def build_command(self, tests: Sequence[str], *, has_coverage: bool) -> Command:
        """Return the command that runs `tests`, or all tests if there are none."""

    @abstractmethod
    def iter_outcomes(self) -> Iterator[tuple[str, bool, float]]:
        """Yield the name of each test in the report, whether it passed, and its seconds."""

    def list_passing_tests(self) -> list[str]:
        """Return the fast tests whose name is unique."""
        self.run_suite()
        outcomes = defaultdict(list)
        for name, has_passed, seconds in self.iter_outcomes():
            outcomes[name].append(has_passed and seconds < MAX_TEST_SECONDS)
        return sorted(name for name in outcomes if outcomes[name] == [True])

    def find_failures(self, tests: Sequence[str]) -> Collection[str] | None:
        self._run_tests(tests)
        if not self._report.exists():
            return None
        return set(tests) - {name for name, has_passed, _ in self.iter_outcomes() if has_passed}

    def record_suite(self) -> Measurement:
        with closing(Workspace.find(self._root)) as workspace:
            tests = [claim.statement for claim in workspace.claims()]
        has_coverage = self._coverage_mode != "none"
        options = ["--coverage", self._coverage_report] if has_coverage else []
        cpu_seconds = 0.0
        for batch in [[test] for test in tests] if self._coverage_mode == "test" else [tests]:
            cpu_seconds += self._run_tests(batch, has_coverage=has_coverage).cpu_seconds
            result = run_orven(self._root, "theory", "evidence", "--report", self._report, *options)
            cpu_seconds += result.cpu_seconds
        return result._replace(cpu_seconds=cpu_seconds)

    def run_suite(self) -> Measurement:
        return measure_process(self._root, self.build_command([], has_coverage=False))

    def _run_tests(self, tests: Sequence[str], *, has_coverage: bool = False) -> Measurement:
        self._report.unlink(missing_ok=True)
        command = self.build_command(tests, has_coverage=has_coverage)
        return measure_process(self._root, limit_resources(command, MAX_MUTANT_CPU_SECONDS))


class VitestRunner(StaticRunner):
    suffix = ".ts"

    def build_command(self, tests: Sequence[str], *, has_coverage: bool) -> Command:
        paths = sorted({test.partition(" > ")[0] for test in tests})
        titles = (" ".join(test.split(" > ")[1:]) for test in tests)
        command = ["vitest", "run", *paths, "--reporter=json", f"--outputFile={self._report}"]
        if tests:
            command += ["-t", f"^({'|'.join(map(re.escape, titles))})$"]
        if has_coverage:
            command += ["--coverage", "--coverage.reporter=lcovonly"]
            command += [f"--coverage.reportsDirectory={self._coverage_report.parent}"]
        return command

    def iter_outcomes(self) -> Iterator[tuple[str, bool, float]]:
        for suite in json.loads(self._report.read_text())["testResults"]:
            path = Path(suite["name"]).relative_to(self._root).as_posix()
            for test in suite["assertionResults"]:
                name = " > ".join([path, *test["ancestorTitles"], test["title"]])
                yield name, test["status"] == "passed", (test.get("duration") or 0) / 1000


class GoRunner(StaticRunner):
    suffix = ".go"

    def build_command(self, tests: Sequence[str], *, has_coverage: bool) -> Command:
        command = ["go", "test", "-json", "-vet=off", "./..."]
        if tests:
            command += ["-timeout=5s", "-run", f"^({'|'.join(tests)})$"]
        if has_coverage:
            command += ["-coverpkg=./...", f"-coverprofile={self._coverage_report}"]
        return ["sh", "-c", 'exec "$@" > "$0"', self._report, *command]

    def find_failures(self, tests: Sequence[str]) -> Collection[str] | None:
        """Run again the tests that did not start, since a panic ends a package's tests."""
        failures, pending = set[str](), set(tests)
        while pending:
            unpassed = set(super().find_failures(sorted(pending)) or ())
            started = {name for name, _, _ in self.iter_outcomes()}
            if "panic: test timed out" in self._report.read_text():
                return None
            failures |= unpassed & started if started else unpassed
            pending = unpassed - failures
        return failures

    def iter_outcomes(self) -> Iterator[tuple[str, bool, float]]:
        outcomes = {}
        for event in map(json.loads, self._report.read_text().splitlines()):
            if "/" not in event.get("Test", "/") and event["Action"] in ("run", "pass"):
                outcome = event["Test"], event["Action"] == "pass", event.get("Elapsed", 0)
                outcomes[event["Package"], event["Test"]] = outcome
        return iter(outcomes.values())


_COVERAGE_MODES: dict[str, CoverageMode] = {"": "none", "-run": "run", "-test": "test"}
STATIC_RUNNERS = {
    f"{name}{suffix and '-coverage'}{suffix}": partial(runner, coverage_mode=mode)
    for name, runner in {"vitest": VitestRunner, "go": GoRunner}.items()
    for suffix, mode in _COVERAGE_MODES.items()
}
