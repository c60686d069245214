"""The TRX files of `dotnet test` and Visual Studio."""

from collections.abc import Iterator
from typing import BinaryIO

from orven_core import Ingester, Outcome, OverflowDict, RunInfo, TestResult
from orven_reports.aliases import make_dotnet_aliases
from orven_reports.parsing import Attributes, find_root_tag, iter_xml_tags, parse_iso_time

_ABORTED_OUTCOMES = {"Error", "Timeout", "Aborted", "PassedButRunAborted"}
_FAILED_OUTCOMES = {"Failed", *_ABORTED_OUTCOMES}


class Trx(Ingester):
    name = "trx"

    def recognises(self, head: bytes) -> bool:
        return find_root_tag(head) == b"TestRun"

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        tags = iter_xml_tags(report)
        if (root_tag := next(tags)[0]) != "TestRun":
            raise ValueError(f"the root element must be <TestRun>, got <{root_tag}>")
        # Results come before the test definitions, which have the class names.
        results: OverflowDict[tuple[str, str, Outcome]] = OverflowDict()
        methods: OverflowDict[tuple[str, str]] = OverflowDict()
        definition_id = ""
        for tag, attributes in tags:
            if attributes is None:
                continue
            if tag == "UnitTestResult":
                name = attributes.get("testName", "")
                result = attributes.get("testId", ""), name, _get_outcome(attributes)
                results[" ".join(result)] = result
            elif tag == "UnitTest":
                definition_id = attributes.get("id", "")
            elif tag == "TestMethod":
                class_name = attributes.get("className", "").partition(",")[0]
                methods[definition_id] = (class_name, attributes.get("name", ""))
            elif tag == "Times":
                yield RunInfo(parse_iso_time(attributes.get("start", "")))
            elif tag == "ResultSummary" and attributes.get("outcome") in _ABORTED_OUTCOMES:
                yield RunInfo(problem="the run was aborted")
        for _, (definition_id, name, outcome) in results.items():
            yield _make_result(name, outcome, *methods.get(definition_id, ("", "")))


def _get_outcome(result: Attributes) -> Outcome:
    outcome = result.get("outcome")
    return "pass" if outcome == "Passed" else "fail" if outcome in _FAILED_OUTCOMES else "skip"


def _make_result(name: str, outcome: Outcome, class_name: str, method: str) -> TestResult | RunInfo:
    """Return the result of the test `name`, or a problem if it represents a failed cleanup."""
    if not class_name and "Cleanup Failure" in name:
        return RunInfo(problem=name)
    class_name = class_name or name.partition("(")[0].rpartition(".")[0]
    title = name.removeprefix(f"{class_name}.")
    aliases = make_dotnet_aliases(class_name, title, method)
    return TestResult(f"{class_name}.{title}" if class_name else title, outcome, aliases)
