"""The event stream of `go test -json`."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from orven_core import Ingester, Outcome, RunInfo, TestResult
from orven_reports.aliases import make_aliases, split_qualifier
from orven_reports.parsing import parse_iso_time, parse_json_line

_EVENT_PATTERN = re.compile(rb'^\{.*"Action"\s*:', re.MULTILINE)
_OUTCOMES: dict[str, Outcome] = {"pass": "pass", "fail": "fail", "skip": "skip"}


class GoJson(Ingester):
    name = "go-json"

    def recognises(self, head: bytes) -> bool:
        return bool(_EVENT_PATTERN.search(head))

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        running_tests: dict[str, set[str]] = {}
        packages_with_failures, packages_with_tests = set(), set()
        for event in _iter_status_events(report):
            action, package, test = event["Action"], event.get("Package", ""), event.get("Test")
            if package not in running_tests:
                running_tests[package] = set()
                yield RunInfo(parse_iso_time(event.get("Time", "")))
            if action == "run":
                running_tests[package].add(event["Test"])
                packages_with_tests.add(package)
            elif action in _OUTCOMES and test:
                running_tests[package].discard(test)
                if action == "fail":
                    packages_with_failures.add(package)
                yield _make_result(package, test, _OUTCOMES[action])
            elif action in _OUTCOMES:
                unfinished_tests = running_tests.pop(package)
                yield from (_make_result(package, name, "skip") for name in unfinished_tests)
                if action == "fail" and (unfinished_tests or package not in packages_with_failures):
                    yield RunInfo(problem=f"{package} did not build or finish")
                if action == "fail" and package not in packages_with_tests:
                    yield RunInfo(failed_scope=(package,))
                for name in unfinished_tests if action == "fail" else ():  # They crashed.
                    yield RunInfo(failed_scope=(package, name.partition("/")[0]))
        if running_tests:
            raise ValueError(f"the report is truncated: package {min(running_tests)} has no result")


def _iter_status_events(report: BinaryIO) -> Iterator[Any]:
    """Yield the events of tests and packages, without output events and build events."""
    has_events = False
    for line_number, line in enumerate(report, 1):
        if not line.startswith(b'{"') or (b'"Output":' in line and line.endswith(b"}\n")):
            continue
        event = parse_json_line(line_number, line)
        has_events = has_events or "Action" in event
        if "Action" in event and "Output" not in event and "ImportPath" not in event:
            yield event
    if not has_events:
        raise ValueError("the report has no events")


def _make_result(package: str, test: str, outcome: Outcome) -> TestResult:
    test_id = f"{package}.{test}" if package else test
    return TestResult(test_id, outcome, make_aliases(split_qualifier(package), test))
