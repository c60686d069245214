"""Checking the call graph against annotations in sample source.

An annotation lists every target that its line calls, as in `x.f()  # -> a.py#A.f`.
A `?` before a target marks a call that is matched by name and not resolved.
"""

import re
from collections.abc import Mapping

from orven_core.operations.code.graph import find_callees, find_callers
from orven_testing import Scratch
from support.sample_code import write_sources

ANNOTATION_PATTERN = re.compile(r"(?:#|//) ->(.*)")


def assert_annotated_calls(scratch: Scratch, sources: Mapping[str, str]) -> None:
    """Write `sources`, and assert that callee and caller queries agree with each annotation."""
    write_sources(scratch, sources)
    project = scratch.project()
    annotation_count = 0
    for path in sources:
        calls = [edge for edge in find_callees(project, path).edges if edge.kind == "call"]
        for line_number, line in enumerate(scratch.read(path).splitlines(), 1):
            if not (annotation := ANNOTATION_PATTERN.search(line)):
                continue
            annotation_count += 1
            line_calls = [call for call in calls if call.line == line_number]
            targets = {"?" * (call.basis == "by-name") + call.selector for call in line_calls}
            assert targets == set(annotation[1].split()), f"{path}:{line_number}: {line}"
            for call in line_calls:
                caller_edges = find_callers(project, call.selector).edges
                call_sites = [(edge.path, edge.line, edge.basis) for edge in caller_edges]
                assert (path, line_number, call.basis) in call_sites, f"no caller edge for {call}"
    assert annotation_count > 0
