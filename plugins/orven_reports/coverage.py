"""The built-in ingesters of coverage reports."""

from __future__ import annotations

import io
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from orven_core import CoverageIngester, FileCoverage, FunctionEntry, LineRange
from orven_reports.parsing import find_root_tag

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

GO_BLOCK_PATTERN = r"(.+):(\d+)\.(\d+),(\d+)\.(\d+)\s+(\d+)\s+(\d+)"
LCOV_FUNCTION_PATTERN = r"(\d+),(?:\d+,)?(.*)"


class Lcov(CoverageIngester):
    """The tracefile that `geninfo(1)` specifies."""

    name = "lcov"

    def recognises(self, head: bytes) -> bool:
        return bool(re.match(rb"(?:\s*(?:TN:|#)[^\r\n]*[\r\n])*\s*SF:", head))

    def read_coverage(self, report: BinaryIO) -> Iterator[FileCoverage]:
        record: list[tuple[str, str]] = []
        for _, line in _iter_lines(report):
            if line == "end_of_record":
                yield _parse_lcov_record(record)
                record = []
            elif not line.startswith("#"):
                key, _, value = line.partition(":")
                record.append((key, value))
        if record:
            raise ValueError("it is truncated: the last record has no end_of_record")


class GoProfile(CoverageIngester):
    """The output of `go test -coverprofile`."""

    name = "go-cover"

    def recognises(self, head: bytes) -> bool:
        return bool(re.match(rb"\s*mode: (?:set|count|atomic)\b", head))

    def read_coverage(self, report: BinaryIO) -> Iterator[FileCoverage]:
        blocks = defaultdict[str, Counter[tuple[str, ...]]](Counter)
        ranges = defaultdict[str, set[LineRange]](set)
        for line_number, line in _iter_lines(report):
            if line.startswith("mode:"):  # Profiles may have been concatenated.
                yield from _convert_go_profile(blocks, ranges)
                blocks.clear()
                ranges.clear()
            elif match := re.fullmatch(GO_BLOCK_PATTERN, line):
                path, first, _, last, *_, count = match.groups()
                blocks[path][match.group(2, 3, 4, 5)] += 1
                ranges[path].add(LineRange(int(first), int(last), int(count) > 0))
            else:
                raise ValueError(f"line {line_number} is truncated or is not a block")
        yield from _convert_go_profile(blocks, ranges)


class Cobertura(CoverageIngester):
    """Cobertura XML, as coverage.py, Istanbul, Coverlet and gcovr write it."""

    name = "cobertura"

    def recognises(self, head: bytes) -> bool:
        # Clover has the same root element, without a rate.
        return find_root_tag(head) == b"coverage" and b"line-rate" in head

    def read_coverage(self, report: BinaryIO) -> Iterator[FileCoverage]:
        sources = []
        for element in _iter_elements(report, "source", "class"):
            if element.tag == "source":
                sources.append((element.text or "").strip())
                continue
            path = element.attrib["filename"].replace("\\", "/")
            if len(sources) == 1 and not re.match(r"\w:/", path):
                path = posixpath.join(sources[0], path)
            lines = [
                _create_line(line.attrib["number"], line.attrib["hits"])
                for line in element.iterfind("lines/line")
            ]
            # Only a method with its own `hits` gives the line of its signature.
            functions = [
                FunctionEntry("", int(line.attrib["number"]), float(method.attrib["hits"]) != 0)
                for method in element.iterfind("methods/method[@hits]")
                for line in method.findall("lines/line")[:1]
            ]
            yield FileCoverage(path, lines, functions)


class Jacoco(CoverageIngester):
    """JaCoCo's XML report, which Kover writes too."""

    name = "jacoco"

    def recognises(self, head: bytes) -> bool:
        has_content = re.search(rb"JACOCO|<(?:sessioninfo|package|group)\s", head)
        return find_root_tag(head) == b"report" and bool(has_content)

    def read_coverage(self, report: BinaryIO) -> Iterator[FileCoverage]:
        for package in _iter_elements(report, "package"):
            for file in package.iterfind("sourcefile"):
                path = posixpath.join(package.attrib["name"], file.attrib["name"])
                lines = [
                    _create_line(line.attrib["nr"], line.attrib["ci"])
                    for line in file.iterfind("line")
                ]
                yield FileCoverage(path, lines, misses_exceptions=True)


COVERAGE_INGESTERS = (Lcov(), GoProfile(), Cobertura(), Jacoco())


def _parse_lcov_record(record: list[tuple[str, str]]) -> FileCoverage:
    paths = [value for key, value in record if key == "SF"]
    if len(paths) != 1:
        raise ValueError(f"it is truncated or malformed: a record has {len(paths)} SF lines")
    lines, function_lines, counted_names, entered_names = [], [], set(), set()
    for key, value in record:
        first_field, _, other_fields = value.partition(",")
        if key == "DA":
            lines.append(_create_line(first_field, other_fields.partition(",")[0]))
        elif key == "FN" and (match := re.fullmatch(LCOV_FUNCTION_PATTERN, value)):
            function_lines.append((match[2], int(match[1])))
        elif key == "FNDA":
            counted_names.add(other_fields)
            if float(first_field):
                entered_names.add(other_fields)
    functions = [
        FunctionEntry(name, line, name in entered_names)
        for name, line in function_lines
        if name in counted_names
    ]
    return FileCoverage(paths[0], lines, functions)


def _convert_go_profile(
    blocks: dict[str, Counter[tuple[str, ...]]], ranges: dict[str, set[LineRange]]
) -> Iterator[FileCoverage]:
    """Yield each file. With `-coverpkg`, every test binary that links it repeats its `blocks`."""
    is_local = all(min(block_counts.values()) == 1 for block_counts in blocks.values())
    for path, block_counts in blocks.items():
        if min(block_counts.values()) + 1 == max(block_counts.values()):
            raise ValueError(f"it is truncated in the blocks of {path}")
        yield FileCoverage(path, sorted(ranges[path]), is_local=is_local)


def _create_line(number: str, hit_count: str) -> LineRange:
    return LineRange(int(number), int(number), float(hit_count) != 0)


def _iter_lines(report: BinaryIO) -> Iterator[tuple[int, str]]:
    """Yield the number and the stripped text of each line that is not blank."""
    with io.TextIOWrapper(report, "utf-8", "replace") as lines:
        yield from ((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())


def _iter_elements(report: BinaryIO, *tags: str) -> Iterator[Element]:
    """Yield the complete elements with one of `tags`. The DTD that a report names is not read."""
    from xml.etree import ElementTree  # noqa: PLC0415

    try:
        for _, element in ElementTree.iterparse(report):
            if element.tag in tags:
                yield element
                element.clear()
    except ElementTree.ParseError as error:
        raise ValueError(f"the XML is truncated or malformed ({error})") from error
