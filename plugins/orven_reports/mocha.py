"""The output of Mocha's `json` reporter."""

from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from orven_core import Ingester, Outcome, RunInfo, TestResult
from orven_reports.aliases import make_title_aliases, parse_failed_hook
from orven_reports.parsing import JsonDocument, has_json_key, parse_iso_time

_OUTCOMES_BY_LIST: dict[str, Outcome] = {"passes": "pass", "pending": "skip", "failures": "fail"}


class MochaJson(Ingester):
    name = "mocha-json"

    def recognises(self, head: bytes) -> bool:
        has_lists = all(has_json_key(head, key) for key in (b"stats", b"passes", b"pending"))
        return has_lists and not has_json_key(head, b"results")

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        document = JsonDocument(report)
        yield RunInfo(parse_iso_time(document.require_value("stats").get("start", "")))
        for key, outcome in _OUTCOMES_BY_LIST.items():
            for test in document.iter_values(f"{key}.item"):
                # A pass after a retry counts as a failure.
                result = _make_result(test, "fail" if test.get("currentRetry") else outcome)
                yield result
                if outcome == "fail" and (groups := parse_failed_hook(test["fullTitle"])):
                    yield RunInfo(failed_scope=(result.file, *groups))


def _make_result(test: Mapping[str, Any], outcome: Outcome) -> TestResult:
    file, full_title = test.get("file") or "", test["fullTitle"]
    aliases = make_title_aliases(file, full_title, test["title"])
    return TestResult(" > ".join(filter(None, (file, full_title))), outcome, aliases, file)
