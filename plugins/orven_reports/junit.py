"""JUnit XML, in the dialects of the runners that write it."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from orven_core import Ingester, Outcome, OverflowDict, RunInfo, TestResult
from orven_reports.aliases import (
    Aliases,
    NameParts,
    make_aliases,
    parse_failed_hook,
    split_path,
    split_qualifier,
)
from orven_reports.environments import format_environment
from orven_reports.parsing import Attributes, XmlTag, find_root_tag, iter_xml_tags, parse_iso_time

_FAILURE_TAGS = {"failure", "error", "rerunFailure", "rerunError", "flakyFailure", "flakyError"}
_PASSED_STATUSES = {"", "run", "pass", "passed", "success", "completed"}
_FAILED_STATUSES = {"fail", "failed", "failure", "error"}
_JS_PATTERN = re.compile(r"\.[cm]?[jt]sx?$")
# Gradle reports the cases of these JUnit 5 annotations without the name of their method.
_UNNAMED_CASE_PATTERN = re.compile(r"\[(\d+)\](?: .*)?|repetition (\d+) of \d+", re.DOTALL)
_SPACED_METHOD_PATTERN = re.compile(r"(\w[^()]* [^()]*[^() ])\(\)")
"""Matches a Kotlin method whose name is a sentence, as Gradle reports it: `caps a refund()`."""
_UNNAMED_CASE_ANNOTATIONS = {1: "@ParameterizedTest", 2: "@RepeatedTest"}
"""By the group of `_UNNAMED_CASE_PATTERN` that has the case's number."""

_ENVIRONMENT_PROPERTIES = ("os.name", "java.version", "go.version")
# The names of the cases that stand for a JVM class which could not be set up.
_CLASS_FAILURE_NAMES = ("", "initializationError", "classMethod")

ChildElements = dict[str, Attributes]


class JUnit(Ingester):
    name = "junit"
    shows_retries = False

    def recognises(self, head: bytes) -> bool:
        return find_root_tag(head) in (b"testsuites", b"testsuite")

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        tags = iter_xml_tags(report)
        tag, root = next(tags)
        if root is None or tag not in ("testsuites", "testsuite"):
            raise ValueError(f"the root element must be <testsuites> or <testsuite>, got <{tag}>")
        suite = _Suite(root if tag == "testsuite" else {}, None)
        yield _parse_timing(root, with_duration=True)
        properties: dict[str, str] = {}
        for tag, attributes in tags:
            if attributes is None:
                if tag == "testsuite":
                    suite = suite.parent or suite
            elif tag == "testcase":
                yield from suite.parse_case(attributes, _read_child_elements(tags))
            elif tag == "property" and attributes.get("name") in _ENVIRONMENT_PROPERTIES:
                properties[attributes["name"]] = attributes.get("value", "")
            elif tag == "testsuite":
                is_timed_by_parent = suite.parent or "time" in root
                yield _parse_timing(attributes, with_duration=not is_timed_by_parent)
                suite = _Suite(attributes, suite)
            elif tag in _FAILURE_TAGS:
                yield RunInfo(
                    problem=f"the suite {' > '.join(suite.path)} had an error",
                    failed_scope=(suite.name,) if suite.name else (),
                )
        yield RunInfo(environment=_parse_environment(properties))


class _Suite:
    """An open `<testsuite>` element, which qualifies the names of its cases."""

    def __init__(self, attributes: Attributes, parent: "_Suite | None") -> None:
        self.parent = parent
        self.name = attributes.get("name", "")
        self.is_pytest = self.name == "pytest"
        # `pytest --setup-plan` lists the tests, and runs none.
        self._is_dry_run = self.is_pytest and attributes.get("tests") == "0"
        segment = (self.name,) if self.name and not self.is_pytest else ()
        self.path: NameParts = (parent.path if parent else ()) + segment
        self.file: str = attributes.get("file") or (parent.file if parent else "")
        self._id_counts: OverflowDict[int] = OverflowDict()

    def parse_case(
        self, case: Attributes, children: ChildElements
    ) -> Iterator[TestResult | RunInfo]:
        """Yield the result of a `<testcase>` if it represents a test, and any scope that failed."""
        name, classname = case.get("name", "").strip(), case.get("classname", "").strip()
        outcome = _get_outcome(case, children)
        if outcome == "fail":
            file = case.get("file") or self.file
            if scope := self._find_failed_scope(name, classname, file, children):
                yield RunInfo(failed_scope=scope)
            if self._is_placeholder(name, classname, children):
                yield RunInfo(problem=f"{classname or name} did not load or finish")
                return
        result = self._parse_result(case, name, classname, outcome)
        if _is_expected_failure(children):
            result = result._replace(is_expected_failure=True)
        yield result

    def _find_failed_scope(
        self, name: str, classname: str, file: str, children: ChildElements
    ) -> NameParts:
        """Return the file, package, class or group that a failed case stands for, if any."""
        if children.get("error", {}).get("message") == "collection failure":
            return (f"{classname}.{name}".lstrip("."),)
        if "Test suite failed to run" in (classname, name):
            return (file or (name if _JS_PATTERN.search(name) else self.name),)
        if name == "TestMain" or name in _CLASS_FAILURE_NAMES or (name == classname == self.name):
            return (classname or self.name,)
        if _JS_PATTERN.search(name) and classname == "test":  # `node --test`
            return (name,)
        if _JS_PATTERN.search(classname):  # Vitest reports a group whose hook failed as a case.
            return (classname, name)
        full_title = name if name.startswith(f"{self.name} ") else f"{classname} {name}"
        return (file, *groups) if (groups := parse_failed_hook(full_title)) else ()

    def _parse_result(
        self, case: Attributes, name: str, classname: str, outcome: Outcome
    ) -> TestResult:
        if self._is_dry_run and outcome == "pass":
            outcome = "skip"
        if classname == "test" and not self.is_pytest:  # `node --test` writes this for every case.
            classname = ""
        suites = tuple(part for part in self.path if part != classname)
        is_full_name = not classname or f" {name}".endswith(f" {classname}")
        id_parts = (*self.path, name) if is_full_name else (*suites, f"{classname}.{name}")
        test_id = " > ".join(id_parts)
        if self.is_pytest:
            # pytest-rerunfailures writes a failed attempt as a case with no failure element.
            outcome = "fail" if self._count_id(test_id) > 1 and outcome == "pass" else outcome
        file = case.get("file") or self.file or (classname if _JS_PATTERN.search(classname) else "")
        aliases = self._list_aliases(suites, classname, name, file)
        if (match := _UNNAMED_CASE_PATTERN.fullmatch(name)) and (group := match.lastindex):
            annotation = f"{_UNNAMED_CASE_ANNOTATIONS[group]}[{match[group]}]"
            aliases.append((*suites, *split_qualifier(classname), annotation))
            if (id_count := self._count_id(test_id)) > 1:  # It is a case of another method.
                test_id += f" ({id_count})"
        return TestResult(test_id, outcome, aliases, file)

    def _count_id(self, test_id: str) -> int:
        """Count an occurrence of `test_id`, and return how many the suite has had."""
        self._id_counts[test_id] = id_count = self._id_counts.get(test_id, 0) + 1
        return id_count

    def _is_placeholder(self, name: str, classname: str, children: ChildElements) -> bool:
        """Return whether a case represents a file or package that failed outside any test."""
        return (
            children.get("error", {}).get("message") == "collection failure"
            or name == "TestMain"
            or "Test suite failed to run" in (classname, name)
            or (name == classname == self.name and bool(_JS_PATTERN.search(name)))
        )

    def _list_aliases(self, suites: NameParts, classname: str, name: str, file: str) -> Aliases:
        file_parts = split_path(file)
        if classname and classname == file:  # Vitest
            return make_aliases(file_parts, name)
        if not classname:
            return make_aliases(file_parts + self.path, name)
        if name.endswith(f" {classname}"):  # Mocha: `name` is the full title, `classname` its end
            outer_titles = name.removesuffix(classname).removesuffix(f"{self.name} ").strip()
            titles = filter(None, (outer_titles, self.name, classname))
            return [(*file_parts, name), (*file_parts, *titles), (classname, name)]
        if classname != name:
            parents = suites + split_qualifier(classname)
            method = _SPACED_METHOD_PATTERN.fullmatch(name)
            return make_aliases(parents, name) + ([(*parents, method[1])] if method else [])
        if name.startswith(f"{self.name} "):  # Jest: the suite is the outermost `describe`
            title = name.removeprefix(f"{self.name} ")
            return [(*file_parts, name), (*file_parts, self.name, title)]
        return make_aliases(file_parts, name)


def _read_child_elements(tags: Iterator[XmlTag]) -> ChildElements:
    """Consume `tags` up to `</testcase>`, and return the attributes of each element by name."""
    children: ChildElements = {}
    for tag, attributes in tags:
        if attributes is not None:
            children[tag] = attributes
        elif tag == "testcase":
            break
    return children


def _get_outcome(case: Attributes, children: ChildElements) -> Outcome:
    if "skipped" in children and children["skipped"].get("type") == "todo":
        return "skip"
    status = case.get("status", "").lower()
    if status in _FAILED_STATUSES or not _FAILURE_TAGS.isdisjoint(children):
        return "fail"
    return "pass" if status in _PASSED_STATUSES and "skipped" not in children else "skip"


def _is_expected_failure(children: ChildElements) -> bool:
    skip_type = children.get("skipped", {}).get("type")
    return skip_type == "pytest.xfail" or (skip_type == "todo" and "failure" in children)


def _parse_environment(properties: Attributes) -> str | None:
    """Return the environment in the `properties` that Surefire and gotestsum write."""
    if version := properties.get("go.version"):  # Such as "go1.22.1 linux/amd64".
        number, _, system = version.removeprefix("go").partition(" ")
        return format_environment(system, "go", number)
    major_version = properties.get("java.version", "").partition(".")[0]
    return format_environment(properties.get("os.name", ""), "java", major_version)


def _parse_timing(suite: Attributes, *, with_duration: bool) -> RunInfo:
    seconds = re.fullmatch(r"\d+(\.\d*)?([eE]-?\d+)?", suite.get("time", "").replace(",", ""))
    timestamp = parse_iso_time(suite.get("timestamp", ""))
    # pytest's timestamp is the start of the run. Another runner's may be the end, and then the
    # duration is needed to compute the start.
    needs_duration = with_duration and not (timestamp and suite.get("name") == "pytest")
    duration = float(seconds[0]) if seconds and needs_duration else None
    host = suite.get("hostname")
    return RunInfo(timestamp, duration, host=None if host == "localhost" else host)
