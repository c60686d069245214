"""The output of RSpec's `json` formatter."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from orven_core import Ingester, Outcome, RunInfo, TestResult
from orven_reports.aliases import make_title_aliases
from orven_reports.parsing import JsonDocument, has_json_key

_OUTCOMES: dict[str, Outcome] = {"passed": "pass", "failed": "fail"}
_LOAD_ERROR_PATTERN = re.compile(r"error occurred while loading \./(.+)\.$", re.MULTILINE)


class RSpecJson(Ingester):
    name = "rspec-json"

    def recognises(self, head: bytes) -> bool:
        keys = (b"full_description", b"example_count")
        return has_json_key(head, b"examples") and any(has_json_key(head, key) for key in keys)

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        document = JsonDocument(report)
        yield RunInfo(duration=float(document.require_value("summary")["duration"]))
        for message in document.iter_values("messages.item"):
            for path in _LOAD_ERROR_PATTERN.findall(message):
                yield RunInfo(problem=f"{path} did not load", failed_scope=(path,))
        for example in document.iter_values("examples.item"):
            file, full_title = example["file_path"].removeprefix("./"), example["full_description"]
            aliases = make_title_aliases(file, full_title, example["description"])
            outcome = _OUTCOMES.get(example["status"], "skip")
            yield TestResult(f"{file} > {full_title}", outcome, aliases, file)
