"""Reading of coverage reports through the ingester plugins, and matching them to the code."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from orven_core.api.coverage import CoverageIngester, FileCoverage
from orven_core.api.errors import OrvenError
from orven_core.api.reports import Ingester
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.coverage import Coverage, Report
from orven_core.code.dependencies.layout import Layout, iter_ancestors, join_path
from orven_core.code.graph.graph import Graph
from orven_core.code.roles import get_file_role
from orven_core.common.debug import print_traceback
from orven_core.theory.evidence.reports import HEAD_BYTES, open_as_utf8, stat_report


def read_coverage(
    paths: Sequence[Path], ingesters: Sequence[Ingester], codebase: Codebase
) -> Coverage:
    """Return the coverage reports at `paths`, or raise if any of them is invalid.

    If one does not match `codebase`, the result has a warning and narrows nothing.
    """
    coverage_ingesters = [item for item in ingesters if isinstance(item, CoverageIngester)]
    layout = Layout(codebase.snapshot)
    resolver, reports, warnings = _PathResolver(codebase, layout), [], []
    for path in paths:
        report = defaultdict(list)
        for entry in _read_entries(path, coverage_ingesters):
            if project_path := resolver.resolve_path(entry.path, path):
                report[project_path].append(entry)
        codebase.prefetch_files(report)
        mismatches = (_find_mismatch(codebase, *item) for item in report.items())
        problem = next(filter(None, mismatches), "") if report else "it names no project file"
        if problem:
            warnings.append(f"{path} is coverage of other code, and narrows nothing: {problem}.")
        reports.append(_correct_locality(report, layout))
    return Coverage([] if warnings else reports, warnings)


def _read_entries(path: Path, ingesters: Sequence[CoverageIngester]) -> list[FileCoverage]:
    hint = "Nothing was recorded. Pass a complete coverage report, or omit --coverage."
    try:
        stat_report(path)
        with open_as_utf8(path) as report:
            head = report.read(HEAD_BYTES)
            report.seek(0)
            for ingester in ingesters:
                if ingester.recognises(head):
                    return list(ingester.read_coverage(report))
        cause = f"its format is none of {', '.join(sorted(item.name for item in ingesters))}"
    except OrvenError:
        raise
    except OSError as error:
        cause = str(error.strerror)
    except Exception as error:  # An ingester is a plugin, and may raise anything.
        print_traceback(error)
        cause = str(error) if isinstance(error, ValueError) else f"unexpected structure ({error!r})"
    raise OrvenError("bad-report", f"Cannot read the coverage report {path}: {cause}.", hint)


class _PathResolver:
    """Finds the project file for a path in a report, which may be from another machine."""

    def __init__(self, codebase: Codebase, layout: Layout) -> None:
        self._root = os.path.realpath(codebase.root)
        self._layout = layout
        self._graph = Graph(codebase)

    def resolve_path(self, reported_path: str, report_path: Path) -> str | None:
        """Return the source file that `reported_path` names, or None if it is not certain."""
        path = posixpath.normpath(reported_path.replace("\\", "/"))
        candidates = self._layout.find_by_suffix(posixpath.basename(path))
        candidates = list(filter(self._graph.codebase.get_language, candidates))
        if os.path.isabs(path) and os.path.exists(path):
            return _select_unique({self._make_relative(path)}.intersection(candidates))
        for directory in iter_ancestors(posixpath.dirname(self._make_relative(report_path))):
            if (location := join_path(directory, path)) in candidates:
                return location
        module = posixpath.dirname(path)  # A tool may name a package as its importers do.
        if members := [c for c in candidates if c in self._graph.resolve_module(module, c)]:
            return _select_unique(members)
        if longer := [candidate for candidate in candidates if candidate.endswith(f"/{path}")]:
            return _select_unique(longer)
        return max((c for c in candidates if path.endswith(f"/{c}")), key=len, default=None)

    def _make_relative(self, path: str | Path) -> str:
        """Return `path` relative to the root, or '' if it is outside."""
        real_path = Path(os.path.realpath(path))
        is_inside = real_path.is_relative_to(self._root)
        return real_path.relative_to(self._root).as_posix() if is_inside else ""


def _select_unique(paths: Collection[str]) -> str | None:
    return min(paths) if len(paths) == 1 else None


def _correct_locality(report: Report, layout: Layout) -> Report:
    """Return `report` without `is_local`, if code ran in a directory that has no tests."""
    executed_directories = {
        posixpath.dirname(path)
        for path, entries in report.items()
        if any(item.is_executed for entry in entries if entry.is_local for item in entry.lines)
    }
    listings = (layout.list_files(directory, ["*"]) for directory in executed_directories)
    if all("test" in map(get_file_role, paths) for paths in listings):
        return report
    return {path: [entry._replace(is_local=False) for entry in report[path]] for path in report}


def _find_mismatch(codebase: Codebase, path: str, entries: Sequence[FileCoverage]) -> str:
    """Return why `entries` cannot describe the present file `path`, or '' if they can."""
    file, source = codebase.read_source(path)
    lines = source.decode(errors="replace").split("\n")
    for entry in entries if source.strip() else ():
        if any(not 0 <= item.line <= item.end_line <= len(lines) for item in entry.lines):
            return f"it has more lines than {path}"
        # Some tools list every line, and the others only lines with code.
        numbers = sorted({item.line for item in entry.lines} - {0})
        is_every_line = numbers[-1:] == [len(numbers)]
        for number in () if is_every_line else numbers:
            if not lines[number - 1].strip():
                return f"it has code on line {number} of {path}, which is blank"
        for name, line, _ in entry.functions:
            symbol = file.symbols.get(name)
            is_elsewhere = symbol and not symbol.line <= line <= symbol.end_line
            if is_elsewhere and name not in "".join(lines[line - 1 : line]):
                return f"it has {name} on line {line} of {path}"
    return ""
