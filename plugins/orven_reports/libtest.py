"""The standard output of `cargo test`, whose structured formats need a nightly compiler."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from orven_core import Ingester, Outcome, RunInfo, TestResult
from orven_reports.parsing import strip_color_codes

_START_PATTERN = re.compile(rb"^running \d+ tests?\r?$", re.MULTILINE)
_RESULT_PATTERN = re.compile(r"test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)(?:,.*)?")
_OUTCOMES: dict[str, Outcome] = {"ok": "pass", "FAILED": "fail", "ignored": "skip"}


class Libtest(Ingester):
    name = "libtest"
    is_dated = False

    def recognises(self, head: bytes) -> bool:
        return bool(_START_PATTERN.match(head.lstrip()))

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        is_running = False
        for raw_line in map(strip_color_codes, report):
            line = raw_line.decode(errors="replace").rstrip()
            if _START_PATTERN.match(raw_line):
                is_running = True
            elif line.startswith("test result: "):
                is_running = False
            elif match := _RESULT_PATTERN.fullmatch(line):
                yield TestResult(match[1], _OUTCOMES[match[2]], [tuple(match[1].split("::"))])
        if is_running:
            raise ValueError("the report is truncated: it has no `test result` line")
