"""What coverage reports say about the project's files, and which bodies they let a set omit."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from orven_core.api.coverage import FileCoverage
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.dependencies.bodies import Body, iter_bodies
from orven_core.code.dependencies.executed_file import ExecutedFile, merge_lines
from orven_core.code.symbols import CALLABLE_KINDS

Report = Mapping[str, Sequence[FileCoverage]]
"""The entries of one coverage report, by the path of a project file."""


class Coverage(NamedTuple):
    """The coverage reports of one run."""

    reports: Sequence[Report]
    warnings: Sequence[str] = ()
    """Why a report narrows nothing."""


class CoverageNarrower:
    """Decides which bodies a static set omits. Each file is analysed once."""

    def __init__(self, codebase: Codebase, coverage: Coverage) -> None:
        self._codebase, self._reports = codebase, coverage.reports
        self._unentered: dict[str, tuple[ExecutedFile, list[Body]]] = {}

    def find_omitted_bodies(
        self, paths: Collection[str], symbols: Sequence[Symbol], test_paths: Iterable[str]
    ) -> dict[str, frozenset[str]]:
        """Return by path the names of the bodies that the run for `symbols` did not depend on."""
        test_directories = set(map(posixpath.dirname, test_paths))
        reports = [report for report in self._reports if _has_entered(report, symbols)]
        bodies = {
            path: [
                body
                for body in self._load_unentered(path)
                if not _is_in_symbols(body, path, symbols)
            ]
            for path in paths
            if any(
                not entry.is_local or test_directories == {posixpath.dirname(path)}
                for report in reports
                for entry in report.get(path, ())
            )
        }
        entries = (entry for report in reports for path in bodies for entry in report.get(path, ()))
        if any(entry.misses_exceptions for entry in entries):
            self._restore_called_bodies(paths, bodies)
        return {path: self._select_names(path, bodies[path]) for path in bodies}

    def _load_unentered(self, path: str) -> list[Body]:
        if path not in self._unentered:
            entries = [entry for report in self._reports for entry in report.get(path, ())]
            file = ExecutedFile(self._codebase, path, entries)
            language = self._codebase.get_language(path)
            rules = language.dependency_rules if language else None
            pattern = rules.unmeasured.encode() if rules else b""
            unmeasured = {
                nested.start
                for body in iter_bodies(file.root)
                if pattern and re.search(pattern, file.source[body.signature_start : body.start])
                for nested in (body, *iter_bodies(body))
            }
            bodies = [body for body in file.find_unentered_bodies() if body.start not in unmeasured]
            self._unentered[path] = file, bodies
        return self._unentered[path][1]

    def _restore_called_bodies(self, paths: Iterable[str], bodies: dict[str, list[Body]]) -> None:
        """Remove from `bodies` those that the remaining code names, and all anonymous ones."""
        for path in bodies:
            bodies[path] = [body for body in bodies[path] if body.signature_start < body.start]
        called_names: set[str] = set()
        pending = set(paths)
        while pending:
            for path in pending:
                called_names.update(self._iter_called_names(path, bodies.get(path, [])))
            pending = set()
            for path, unentered in bodies.items():
                bodies[path] = [b for b in unentered if b.name.split(".")[-1] not in called_names]
                if len(bodies[path]) < len(unentered):
                    pending.add(path)

    def _iter_called_names(self, path: str, omitted: Sequence[Body]) -> Iterator[str]:
        for reference in self._codebase.get_links(path).references:
            if not any(body.start <= reference.at < body.end for body in omitted):
                yield from re.findall(r"\w+", reference.target)

    def _select_names(self, path: str, bodies: Sequence[Body]) -> frozenset[str]:
        """Return the names of the outermost `bodies`. Overloads share a name, so all must be."""
        root, ranges = self._unentered[path][0].root, {(body.start, body.end) for body in bodies}
        retained_names = {
            body.name for body in iter_bodies(root) if (body.start, body.end) not in ranges
        }
        names, queue = set(), list(root.children)
        for body in queue:
            if body.name in retained_names:
                queue += body.children
            else:
                names.add(body.name)
        return frozenset(names)


def _has_entered(report: Report, symbols: Sequence[Symbol]) -> bool:
    """Return whether `report` can be of a run of `symbols`: it executes each that it measures."""
    states = []
    for symbol in symbols:
        if symbol.kind in CALLABLE_KINDS:
            lines = merge_lines(report.get(symbol.path, ()))
            # The first line may run when the function is defined.
            first = min(symbol.line + 1, symbol.end_line)
            measured = [lines[line] for line in range(first, symbol.end_line + 1) if line in lines]
            states += [any(measured)] if measured else []
    if states:
        return any(states)
    ranges = (item for entries in report.values() for entry in entries for item in entry.lines)
    return any(item.is_executed for item in ranges)


def _is_in_symbols(body: Body, path: str, symbols: Sequence[Symbol]) -> bool:
    parts = (part for symbol in symbols if symbol.path == path for part in symbol.parts)
    return any(part.start < body.end and body.start < part.end for part in parts)
