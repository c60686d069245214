"""The result files of NUnit 3 and later."""

from collections.abc import Iterator
from typing import BinaryIO

from orven_core import Ingester, Outcome, RunInfo, TestResult
from orven_reports.aliases import make_dotnet_aliases
from orven_reports.environments import format_environment
from orven_reports.parsing import Attributes, find_root_tag, iter_xml_tags, parse_iso_time

_OUTCOMES: dict[str, Outcome] = {"Passed": "pass", "Failed": "fail"}


class NUnit(Ingester):
    name = "nunit"

    def recognises(self, head: bytes) -> bool:
        return find_root_tag(head) == b"test-run"

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        tags = iter_xml_tags(report)
        tag, root = next(tags)
        if root is None or tag != "test-run":
            raise ValueError(f"the root element must be <test-run>, got <{tag}>")
        yield RunInfo(parse_iso_time(root.get("start-time", "")))
        for tag, attributes in tags:
            if attributes is None:
                continue
            if tag == "test-case":
                yield _parse_case(attributes)
            elif tag == "test-suite" and _has_own_failure(attributes):
                yield RunInfo(
                    problem=f"the suite {attributes.get('name', '')} had an error",
                    failed_scope=(attributes.get("fullname", ""),),
                )
            elif tag == "environment":
                system, version = attributes.get("os-version", ""), attributes.get("clr-version")
                yield RunInfo(environment=format_environment(system, "dotnet", version))


def _parse_case(case: Attributes) -> TestResult:
    name = case.get("name", "")
    full_name = case.get("fullname", name)
    class_name = case.get("classname") or full_name.removesuffix(name)
    aliases = make_dotnet_aliases(class_name, name, case.get("methodname", ""))
    return TestResult(full_name, _OUTCOMES.get(case.get("result", ""), "skip"), aliases)


def _has_own_failure(suite: Attributes) -> bool:
    """Return whether `suite` did not load, or failed in its one-time setup or teardown."""
    is_invalid = suite.get("label") == "Invalid"
    is_fixture_failure = suite.get("site") in ("SetUp", "TearDown")
    return suite.get("result") == "Failed" and (is_invalid or is_fixture_failure)
