"""Which function bodies of one file a run never entered, by its line and function coverage."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from orven_core.api.coverage import FileCoverage, FunctionEntry
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.bodies import Body, build_body_tree, iter_bodies

CLOSURE_OPENING_PATTERN = rb"[^;]*(?:=>|->|\)|\w)\s*\{\s*(?:\|[^|]*\|\s*)?|do\s*(?:\|[^|]*\|\s*)?"
"""The first line of an anonymous function whose statements start on the next line."""
EXCLUSION_PATTERN = rb"(?i)no ?cov|ignore (?:next|if|else|start)|_EXCL_"
"""A comment that hides lines from a coverage tool."""


class ExecutedFile:
    """The merged coverage `entries` of the file `path`."""

    def __init__(self, codebase: Codebase, path: str, entries: Sequence[FileCoverage]) -> None:
        file, self.source = codebase.read_source(path)
        self.root = build_body_tree(codebase, file, len(self.source))
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.source.split(b"\n"))]
        self._is_executed = merge_lines(entries)
        self._function_lists = [_group_functions(entry.functions) for entry in entries]
        self._body_counts = defaultdict[int, int](int)
        for body in iter_bodies(self.root):
            self._body_counts[self._get_line(body.signature_start)] += 1

    def find_unentered_bodies(self) -> list[Body]:
        """Return the bodies that certainly did not run, nested ones included."""
        return [body for body in iter_bodies(self.root) if self._is_unentered(body)]

    def _is_unentered(self, body: Body) -> bool:
        first, last = self._get_line(body.start), self._get_line(body.end - 1)
        text = self.source[body.start : body.end]
        # Other code may share the first and the last line.
        if any(self._is_executed.get(line) for line in range(first + 1, last)):
            return False
        if (is_entered := self._is_entered(body)) is not None:
            return not is_entered
        first_text, last_text = text.partition(b"\n")[0], text.rpartition(b"\n")[2]
        opening = rb"\W*" if body.signature_start < body.start else CLOSURE_OPENING_PATTERN
        has_child = any(self._get_line(child.signature_start) == first for child in body.children)
        is_opening = first < last and not has_child and re.fullmatch(opening, first_text)
        is_closing = first < last and not re.search(rb"\w", last_text.removesuffix(b"end"))
        lines = range(first + bool(is_opening), last + 1 - is_closing)
        states = {self._is_executed[line] for line in lines if line in self._is_executed}
        nested_lines = {line for child in body.children for line in self._get_inner_lines(child)}
        has_own_line = any(line in self._is_executed for line in set(lines) - nested_lines)
        return states == {False} and has_own_line and not re.search(EXCLUSION_PATTERN, text)

    def _is_entered(self, body: Body) -> bool | None:
        """Return what the function entries say about `body`, or None if they may be of others."""
        lines = range(self._get_line(body.signature_start), self._get_line(body.start) + 1)
        body_count, states = sum(self._body_counts[line] for line in lines), set()
        for functions in self._function_lists:
            entries = [is_entered for line in lines for is_entered in functions.get(line, ())]
            if len(entries) < body_count:
                return None
            states.update(entries)
        return states.pop() if len(states) == 1 else None

    def _get_inner_lines(self, body: Body) -> range:
        return range(self._get_line(body.start) + 1, self._get_line(body.end - 1) + 1)

    def _get_line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)


def merge_lines(entries: Iterable[FileCoverage]) -> dict[int, bool]:
    """Return for each measured line whether any of `entries` executed it."""
    lines: dict[int, bool] = {}
    for entry in entries:
        for first, last, is_executed in entry.lines:
            for line in range(first, last + 1):
                lines[line] = is_executed or lines.get(line, False)
    return lines


def _group_functions(functions: Iterable[FunctionEntry]) -> Mapping[int, list[bool]]:
    states = defaultdict(list)
    for function in functions:
        states[function.line].append(function.is_entered)
    return states
