"""The output of `jest --json` and of Vitest's `json` reporter."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, BinaryIO

from orven_core import Ingester, Outcome, RunInfo, TestResult
from orven_reports.aliases import split_path
from orven_reports.parsing import JsonDocument, has_json_key, parse_epoch_time

_SUITE_PATH = "testResults.item"
_TESTS_PATH = f"{_SUITE_PATH}.assertionResults"
_TEST_PATH = f"{_TESTS_PATH}.item"
_USED_PATHS = {_SUITE_PATH, f"{_SUITE_PATH}.name", f"{_SUITE_PATH}.status", _TESTS_PATH, _TEST_PATH}


class JestJson(Ingester):
    name = "jest-json"

    def recognises(self, head: bytes) -> bool:
        return has_json_key(head, b"numTotalTests")

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        document = JsonDocument(report)
        document.require_value("numTotalTests")
        yield RunInfo(parse_epoch_time(next(document.iter_values("startTime"), 0) / 1000))
        tests = document.iter_values(_TEST_PATH)
        for suite in _iter_suites(document):
            file = suite.get("name", "")
            has_failed_test = False
            for test in islice(tests, suite["test_count"]):
                has_failed_test |= test["status"] == "failed"
                titles = (*filter(None, test.get("ancestorTitles", ())), test["title"])
                aliases = [split_path(file) + titles]
                result = TestResult(" > ".join((file, *titles)), _get_outcome(test), aliases, file)
                # Jest reports a `test.failing` that failed as passed.
                if test.get("failing") and result.outcome == "pass":
                    result = result._replace(outcome="skip", is_expected_failure=True)
                yield result
            if suite.get("status") == "failed" and not has_failed_test:
                yield RunInfo(problem=f"{file} did not load or finish", failed_scope=(file,))


def _iter_suites(document: JsonDocument) -> Iterator[dict[str, Any]]:
    """Yield the `name`, `status` and `test_count` of each suite.

    This takes a separate pass, because a suite's name and status come after its tests.
    """
    suite: dict[str, Any] = {}
    for path, event, value in document.iter_events():
        if path not in _USED_PATHS:
            continue
        if path == _TESTS_PATH:
            suite.setdefault("test_count", 0)
        elif path == _TEST_PATH:
            suite["test_count"] += event == "start_map"
        elif path != _SUITE_PATH:
            suite[path.rpartition(".")[2]] = value
        elif event not in ("start_map", "map_key"):
            yield suite
            suite = {}


def _get_outcome(test: Mapping[str, Any]) -> Outcome:
    """Return the outcome of `test`. A pass after a retry counts as a failure."""
    if test["status"] != "passed":
        return "fail" if test["status"] == "failed" else "skip"
    was_retried = (test.get("invocations") or 1) > 1 or test.get("failureMessages")
    return "fail" if was_retried else "pass"
