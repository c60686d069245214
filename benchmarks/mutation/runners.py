"""The test runners that the benchmark can drive."""

import re
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from benchmarks.harness import ENVIRONMENT, Measurement, limit_resources, measure_process
from benchmarks.mutation.static_runners import STATIC_RUNNERS

MAX_MUTANT_CPU_SECONDS = 20


class Runner(Protocol):
    """Runs the tests of the project at a root. A test's name is the one that its claim uses."""

    suffix: str
    """Of the source files to mutate."""

    def list_passing_tests(self) -> list[str]:
        """Run the whole suite, and return the tests that pass."""

    def find_failures(self, tests: Sequence[str]) -> Collection[str] | None:
        """Run `tests` without Orven, and return those that do not pass; None after a timeout."""

    def record_suite(self) -> Measurement:
        """Run the whole suite, and record it as evidence."""

    def run_suite(self) -> Measurement:
        """Run the whole suite without Orven."""


class PytestRunner:
    suffix = ".py"

    def __init__(self, root: Path) -> None:
        self._root = root
        self._command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider"]
        self._environment = ENVIRONMENT | {"PYTHONPATH": str(root / "src")}

    def list_passing_tests(self) -> list[str]:
        result = self._run_pytest("-rA")
        if not (tests := self._parse_passes(result.output)):
            raise RuntimeError(f"no test passes: {result.output}{result.error}")
        return sorted(tests)

    def find_failures(self, tests: Sequence[str]) -> Collection[str] | None:
        # With node ids, one file that does not load would end the run.
        paths = sorted({test.partition("::")[0] for test in tests})
        names = [test.rpartition("::")[2] for test in tests]
        selection = ["-o", f"python_functions={' '.join(names)}", "-k", " or ".join(names)]
        options = ["-rA", "--continue-on-collection-errors", *selection, *paths]
        command = limit_resources([*self._command, *options], MAX_MUTANT_CPU_SECONDS, 1000)
        environment = self._environment | {"PYTHONDONTWRITEBYTECODE": "1"}
        result = measure_process(self._root, command, environment)
        is_killed = "status -" in result.error
        return None if is_killed else set(tests) - self._parse_passes(result.output)

    def record_suite(self) -> Measurement:
        return self._run_pytest("--orven")

    def run_suite(self) -> Measurement:
        return self._run_pytest()

    def _run_pytest(self, *options: str) -> Measurement:
        return measure_process(self._root, [*self._command, *options], self._environment)

    @staticmethod
    def _parse_passes(output: str) -> set[str]:
        """Return the tests in the summary of `-rA` of which a case passed, and none failed."""
        lines = re.findall(r"^(PASSED|FAILED|ERROR|XFAIL) (\S+\.py::[\w:]+)", output, re.MULTILINE)
        failures = {test for outcome, test in lines if outcome != "PASSED"}
        return {test for _, test in lines} - failures


RUNNERS: Mapping[str, Callable[[Path], Runner]] = {"pytest": PytestRunner, **STATIC_RUNNERS}
