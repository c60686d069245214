"""The report that Orven's own observer of pytest writes, with the traces of the named tests."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from orven_core import Execution, Ingester, Instrumentation, Outcome, RunInfo, TestResult, TestTrace
from orven_reports.parsing import has_json_key, parse_epoch_time
from orven_reports.pytest import _PROBLEMS_BY_EXIT_CODE, _make_result

_OUTCOMES: dict[str, Outcome] = {"passed": "pass", "failed": "fail"}
_PAIR_FIELDS = ("functions", "lookups", "unobserved_names", "cache_writers")
_EMPTY_TRACE = TestTrace(Execution(is_complete=False))
"""For a test that was not traced. A pass repeats its last one, and a failure gets a static set."""


class PytestTrace(Ingester):
    name = "pytest-trace"

    def recognises(self, head: bytes) -> bool:
        return has_json_key(head, b"orven_trace")

    def read(self, report: BinaryIO) -> Iterator[TestResult | RunInfo]:
        document = json.load(report)
        yield RunInfo(
            parse_epoch_time(document["start_time"]),
            problem=_PROBLEMS_BY_EXIT_CODE.get(document["exit_code"]),
            environment=document["environment"],
        )
        for scope in document["failed_scopes"]:
            yield RunInfo(problem=f"{'::'.join(scope)} did not load", failed_scope=tuple(scope))
        traces = {}
        for process in document["processes"]:
            traces.update(_read_traces(process))
            yield RunInfo(
                rewrites=[(path, tuple(old), tuple(new)) for path, old, new in process["rewrites"]]
            )
        for node_id, outcome in document["outcomes"].items():
            yield _make_result(node_id, _OUTCOMES.get(outcome, "skip"))._replace(
                trace=traces.get(node_id, _EMPTY_TRACE), is_expected_failure=outcome == "xfailed"
            )

    def instrument(
        self, root: Path, paths: Collection[str], test_names: Collection[str], directory: Path
    ) -> Instrumentation | None:
        if not test_names or not any(path.endswith(".py") for path in paths):
            return None
        from orven_pytest.instrumentation import PytestInstrumentation  # noqa: PLC0415

        return PytestInstrumentation(root, paths, test_names, directory)


def _read_traces(process: dict[str, Any]) -> dict[str, TestTrace]:
    """Return the traces of one pytest `process` by node id."""
    shared_trace = TestTrace(
        Execution(),
        {path: data and _read_execution(data) for path, data in process["imports"].items()},
        {(path, line): paths for path, line, paths in process["file_reads"]},
    )
    return {
        node_id: shared_trace._replace(execution=_read_execution(data))
        for node_id, data in process["tests"].items()
    }


def _read_execution(data: dict[str, Any]) -> Execution:
    pairs: dict[str, Any] = {name: list(map(tuple, data[name])) for name in _PAIR_FIELDS}
    return Execution(**data | pairs)
