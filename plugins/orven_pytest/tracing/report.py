"""The report of an observed run, which the `pytest-trace` ingester reads."""

import json
import os
import platform
import sys
import tempfile
import time
from typing import Any

import pytest

ENVIRONMENT = "{} python-{}.{}".format(platform.system().lower(), *sys.version_info)

_OUTCOMES_BY_SEVERITY = ("passed", "skipped", "xfailed", "failed")


class RunReport:
    """The outcomes and traces of a run, saved as a new file in `directory`."""

    def __init__(self, directory: str) -> None:
        self._directory = directory
        self._start_time = time.time()
        self._outcomes: dict[str, str] = {}
        self._started_ids: set[str] = set()
        self.pending_ids: set[str] = set()
        """The named tests that were collected, and the named classes that were not."""
        self.failed_scopes: list[list[str]] = []
        """For each collector that failed, its path and the names of its classes."""
        self.modules: set[tuple[str, str]] = set()
        """The name and the file of each imported module."""
        self.processes: list[dict[str, Any]] = []
        """The traces of each process that ran tests."""

    def add_phase(self, report: pytest.TestReport) -> None:
        """Keep the worst outcome of a test. Only its call can pass, and a rerun has failed."""
        self._started_ids.add(report.nodeid)
        outcome: str = report.outcome if report.outcome in _OUTCOMES_BY_SEVERITY else "failed"
        if report.skipped and hasattr(report, "wasxfail"):
            outcome = "xfailed"
        is_subtest = hasattr(report, "context")
        if outcome != "passed" or (report.when == "call" and not is_subtest):
            outcomes = (outcome, self._outcomes.get(report.nodeid, outcome))
            self._outcomes[report.nodeid] = max(outcomes, key=_OUTCOMES_BY_SEVERITY.index)

    def get_worker_output(self) -> str:
        """Return what xdist does not itself forward to the controller."""
        lists = [*self.pending_ids], self.failed_scopes, [*self.modules], self.processes
        return json.dumps(lists)

    def merge_worker_output(self, output: str) -> None:
        pending_ids, failed_scopes, modules, processes = json.loads(output)
        self.pending_ids.update(pending_ids)
        self.failed_scopes += [scope for scope in failed_scopes if scope not in self.failed_scopes]
        self.modules.update(map(tuple, modules))
        self.processes += processes

    def save(self, exit_code: int) -> None:
        """Write the report, unless no test ran or failed to load."""
        if not (self._started_ids or self.failed_scopes):
            return
        # xdist appends a test's group as `@name`.
        run_ids = self._started_ids | {node_id.rpartition("@")[0] for node_id in self._started_ids}
        unfinished_ids = sorted(self._started_ids | self.pending_ids - run_ids)
        report = {
            "orven_trace": 1,
            "exit_code": exit_code,
            "start_time": self._start_time,
            "environment": ENVIRONMENT,
            "outcomes": dict.fromkeys(unfinished_ids, "skipped") | self._outcomes,
            "failed_scopes": self.failed_scopes,
            "modules": sorted(self.modules),
            "processes": self.processes,
        }
        descriptor, _ = tempfile.mkstemp(".json", "report-", self._directory)
        with os.fdopen(descriptor, "w", encoding="ascii") as file:
            file.write(json.dumps(report))
