"""The Test Anything Protocol, versions 12 to 14, and Vitest's subtests in braces."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO, Literal

from orven_core import Ingester, Outcome, OverflowDict, RunInfo, TestResult
from orven_reports.aliases import parse_failed_hook, split_path
from orven_reports.parsing import strip_color_codes

_TAP_LINE_PATTERN = re.compile(rb"^(TAP version \d|1\.\.\d|(not )?ok( \d| -|\r?$))", re.MULTILINE)
_PLAN_PATTERN = re.compile(r"1\.\.(\d+)\s*(#.*)?")
_TEST_POINT_PATTERN = re.compile(r"(not )?ok(?:\s+(\d+))?(?:\s+-)?(\s.*)?")
_DIRECTIVE_PATTERN = re.compile(r"(?:\s|(?<!\\)(?:\\\\)+)#\s*(skip|todo|time=)", re.IGNORECASE)
_ESCAPE_PATTERN = re.compile(r"\\([\\#])")
_SCRIPT_PATTERN = re.compile(r"\S+\.([cm]?[jt]sx?|t)")

_Status = Outcome | Literal["expected-failure"]
_Point = tuple[str, _Status]
"""A test point: its name, qualified by the parents that are known so far, and its outcome."""


class Tap(Ingester):
    name = "tap"
    shows_retries = False
    is_dated = False

    def recognises(self, head: bytes) -> bool:
        return bool(_TAP_LINE_PATTERN.search(strip_color_codes(head)))

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        tree = _SubtestTree()
        plans: list[int] = []
        for indent, line in _iter_lines(report):
            if point_match := _TEST_POINT_PATTERN.fullmatch(line):
                results = tree.add_point(indent, point_match)
                yield from results if line.endswith("{") else _add_failed_scope(results)
            elif line == "}":
                tree.close_brace(indent)
            elif line.lower().startswith("bail out!"):
                yield RunInfo(problem=f"the run stopped early: {line}")
                return
            elif not indent and (plan_match := _PLAN_PATTERN.fullmatch(line)):
                plans.append(int(plan_match[1]))
        if not plans:
            raise ValueError("the report is truncated: it has no plan such as 1..5")
        if tree.has_open_subtest():
            raise ValueError("the report is truncated: it ends inside a subtest")
        if tree.top_level_count != sum(plans):
            counts = f"{tree.top_level_count} of {sum(plans)} planned tests"
            raise ValueError(f"the report is truncated or inconsistent: it has {counts}")


class _SubtestTree:
    """Qualifies each test point with the names of its parents.

    A parent comes after its subtests, or before them if it opens a brace.
    """

    def __init__(self) -> None:
        self.top_level_count = 0
        self._open_braces: list[tuple[int, str]] = []
        """The indentation and name of each parent whose brace is open."""
        self._pending_subtests: dict[int, OverflowDict[_Point]] = {}
        """The points whose parent has not been read yet, by increasing indentation.

        A point's key is its name and outcome, so that a repeat with another outcome is not lost.
        """

    def add_point(self, indent: int, point_match: re.Match[str]) -> Iterator[TestResult]:
        """Add a test point, and yield each result whose parents are now all known."""
        negation, number, text = point_match.groups("")
        self.top_level_count += not indent
        description, *directives = _DIRECTIVE_PATTERN.split(text)
        outcome: _Status = "fail" if negation else "pass"
        if any(directive.lower() != "time=" for directive in directives[::2]):
            outcome = "expected-failure" if negation and directives[0].lower() == "todo" else "skip"
        name = _ESCAPE_PATTERN.sub(r"\1", description.strip()) or number
        name = name or str(self.top_level_count)
        points = chain([(name, outcome)], self._pop_subtests(indent, name))
        if indent > (self._open_braces[-1][0] + 4 if self._open_braces else 0):
            self._push_subtests(indent, points)
        else:
            prefix = "".join(f"{parent} > " for _, parent in self._open_braces)
            yield from (_make_result(prefix + path, outcome) for path, outcome in points)
        if text.endswith(" {") and directives:
            self._open_braces.append((indent, name))

    def _pop_subtests(self, indent: int, parent: str) -> Iterator[_Point]:
        """Remove the pending points deeper than `indent`, and return them qualified by `parent`."""
        child_indents = [key for key in reversed(self._pending_subtests) if key > indent]
        levels = [self._pending_subtests.pop(child_indent) for child_indent in child_indents]
        points = (point for level in levels for _, point in level.items())
        return ((f"{parent} > {path}", outcome) for path, outcome in points)

    def _push_subtests(self, indent: int, points: Iterator[_Point]) -> None:
        level = self._pending_subtests.setdefault(indent, OverflowDict())
        for point in points:
            level[" ".join(point)] = point

    def close_brace(self, indent: int) -> None:
        if self._open_braces and self._open_braces[-1][0] == indent:
            self._open_braces.pop()

    def has_open_subtest(self) -> bool:
        return bool(self._open_braces or self._pending_subtests)


def _iter_lines(report: BinaryIO) -> Iterator[tuple[int, str]]:
    """Yield each line's indentation and text.

    Skip comments, and YAML blocks, whose text can look like a test point.
    """
    yaml_indent = 0
    follows_point = False
    for raw_line in report:
        line = strip_color_codes(raw_line).decode(errors="replace").rstrip()
        text = line.lstrip()
        indent = len(line) - len(text)
        if yaml_indent and (not text or indent >= yaml_indent):
            yaml_indent = 0 if text == "..." and indent == yaml_indent else yaml_indent
            continue
        yaml_indent = indent if follows_point and text == "---" else 0
        if text and not text.startswith("#"):
            follows_point = text.startswith(("ok", "not ok"))
            yield indent, text


def _add_failed_scope(results: Iterator[TestResult]) -> Iterator[TestResult | RunInfo]:
    """Yield `results`, then a failed scope if they are one failure of a file or of a hook."""
    leading_results = list(islice(results, 2))
    yield from chain(leading_results, results)
    if [result.outcome for result in leading_results] == ["fail"]:
        (failure,) = leading_results
        if failure.id == failure.file:
            yield RunInfo(failed_scope=(failure.file,))
        elif groups := parse_failed_hook(failure.id):
            yield RunInfo(failed_scope=("", *groups))


def _make_result(test_id: str, status: _Status) -> TestResult:
    """Return a result whose aliases include the name of each of its parents.

    A parent reports `ok` even if all its subtests were skipped, so its name must match them too.
    """
    # Vitest's flat reporter puts the whole path on one line.
    root, *titles = test_id.split(" > ")
    file = root if _SCRIPT_PATTERN.fullmatch(root) else ""
    root_parts = split_path(file) or (root,)
    aliases = [(*root_parts, *titles[:depth]) for depth in range(len(titles), -1, -1)]
    if status == "expected-failure":
        return TestResult(test_id, "skip", aliases, file, is_expected_failure=True)
    return TestResult(test_id, status, aliases, file)
