"""The reports of pytest-json-report and pytest-reportlog."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from orven_core import Ingester, Outcome, RunInfo, TestResult
from orven_reports.aliases import make_pytest_aliases
from orven_reports.environments import format_environment
from orven_reports.parsing import JsonDocument, has_json_key, parse_epoch_time, parse_json_line

_OUTCOMES: dict[str, Outcome] = {
    **dict.fromkeys(("passed", "xpassed"), "pass"),
    **dict.fromkeys(("failed", "error", "rerun", "subtests failed"), "fail"),
}
_PROBLEMS_BY_EXIT_CODE = {
    2: "the run was interrupted",
    3: "pytest had an internal error",
    4: "pytest had a usage error",
    5: "no test was collected",
}


class PytestJson(Ingester):
    name = "pytest-json"

    def recognises(self, head: bytes) -> bool:
        return has_json_key(head, b"exitcode") and has_json_key(head, b"root")

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        document = JsonDocument(report)
        exit_code, duration = document.require_value("exitcode"), document.require_value("duration")
        start_time = parse_epoch_time(document.require_value("created") - duration)
        yield RunInfo(start_time, float(duration), _PROBLEMS_BY_EXIT_CODE.get(exit_code))
        yield _parse_origin(document)
        has_subtests = False
        is_exit_code_explained = exit_code != 1
        for test in document.iter_values("tests.item"):
            if test["outcome"] == "subtests passed":
                has_subtests = True
                continue
            is_exit_code_explained |= test["outcome"] in ("failed", "error")
            yield _make_result(test["nodeid"], _get_outcome(test), test["outcome"] == "xfailed")
        for collector in document.iter_values("collectors.item") if exit_code else ():
            if collector["outcome"] == "failed":
                is_exit_code_explained = True
                yield _describe_load_failure(collector["nodeid"])
        # "subtests passed" is reported even if a subtest failed, so only exit code 0 confirms it.
        unconfirmed_outcome: Outcome = "skip" if is_exit_code_explained else "fail"
        for test in document.iter_values("tests.item") if has_subtests else ():
            if test["outcome"] == "subtests passed":
                yield _make_result(test["nodeid"], unconfirmed_outcome if exit_code else "pass")


class PytestReportLog(Ingester):
    name = "pytest-reportlog"

    def recognises(self, head: bytes) -> bool:
        return has_json_key(head, b"$report_type")

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        is_finished = False
        setup_only_ids: set[str] = set()
        start_time = math.inf
        for line_number, line in enumerate(report, 1):
            if line.isspace():
                continue
            entry = parse_json_line(line_number, line)
            kind, outcome = entry["$report_type"], entry.get("outcome", "")
            is_finished = kind == "SessionFinish" or (is_finished and kind == "WarningMessage")
            if kind == "SessionFinish":
                yield RunInfo(problem=_PROBLEMS_BY_EXIT_CODE.get(entry["exitstatus"]))
            elif kind == "CollectReport" and outcome == "failed":
                yield _describe_load_failure(entry["nodeid"])
            elif kind not in ("TestReport", "SubTestReport"):
                continue
            elif outcome != "passed" or (kind == "TestReport" and entry["when"] == "call"):
                setup_only_ids.discard(entry["nodeid"])
                is_xfail = outcome == "skipped" and "wasxfail" in entry
                yield _make_result(entry["nodeid"], _OUTCOMES.get(outcome, "skip"), is_xfail)
            elif entry["when"] == "setup":
                setup_only_ids.add(entry["nodeid"])
                start_time = min(start_time, entry.get("start") or math.inf)
        if not is_finished:
            raise ValueError("the report is truncated: it does not end with a SessionFinish entry")
        yield from (_make_result(node_id, "skip") for node_id in setup_only_ids)
        if start_time < math.inf:
            yield RunInfo(parse_epoch_time(start_time))


def _parse_origin(document: JsonDocument) -> RunInfo:
    metadata = next(document.iter_values("environment"), None) or {}
    environment = format_environment(metadata.get("Platform", ""), "python", metadata.get("Python"))
    return RunInfo(environment=environment, directory=document.require_value("root"))


def _get_outcome(test: Mapping[str, Any]) -> Outcome:
    # `--setup-plan` and `--setup-only` report a pass without calling the test.
    is_uncalled = "setup" in test and "call" not in test
    outcome = _OUTCOMES.get(test["outcome"], "skip")
    return "skip" if outcome == "pass" and is_uncalled else outcome


def _describe_load_failure(node_id: str) -> RunInfo:
    return RunInfo(problem=f"{node_id} did not load", failed_scope=tuple(node_id.split("::")))


def _make_result(node_id: str, outcome: Outcome, is_expected_failure: bool = False) -> TestResult:
    aliases, path = make_pytest_aliases(node_id), node_id.partition("::")[0]
    return TestResult(node_id, outcome, aliases, path, is_expected_failure=is_expected_failure)
