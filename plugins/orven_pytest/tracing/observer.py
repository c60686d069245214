"""The pytest hooks that collect the outcomes of a run, and write its report."""

import os
import posixpath
from collections.abc import Generator
from typing import Any

import pytest

from . import REQUEST_VARIABLE
from .collector import TraceCollector
from .name_filter import NameFilter
from .project_files import ProjectFiles, get_loaded_modules
from .report import RunReport
from .request import TraceRequest
from .selection import TestSelector

_OBSERVER_NAME, _COLLECTOR_NAME = "orven-observer", "orven-collector"
_WORKER_OUTPUT_KEY = "orven"


def register_observer(manager: pytest.PytestPluginManager, request: TraceRequest) -> "RunObserver":
    """Register an observer for `request`, in place of an earlier one."""
    if previous_observer := manager.unregister(name=_OBSERVER_NAME):
        previous_observer.close()
    manager.register(observer := RunObserver(manager, request), _OBSERVER_NAME)
    return observer


def observe_inherited_request(manager: pytest.PytestPluginManager) -> None:
    """Register an observer for the request of a parent process, unless there is one already."""
    request_file = os.environ.get(REQUEST_VARIABLE)
    if request_file and not manager.has_plugin(_OBSERVER_NAME):
        register_observer(manager, TraceRequest.load(request_file))


class RunObserver:
    """Runs in every pytest process. An xdist worker sends its observations to the controller."""

    def __init__(self, manager: pytest.PytestPluginManager, request: TraceRequest) -> None:
        self._manager = manager
        self._project_files = project_files = ProjectFiles(request.root, request.paths)
        if request.selected_names is not None:
            manager.register(TestSelector(project_files, request))
        self._name_filter = NameFilter(request.test_names)
        self._report = RunReport(request.report_directory)
        self._collector: TraceCollector | None = None
        if traced_names := set(request.test_names).difference(request.current_names):
            self._collector = TraceCollector(project_files, NameFilter(traced_names))
            manager.register(self._collector, _COLLECTOR_NAME)

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, object, object]:
        try:
            return (yield)
        except Exception as error:
            self.report_startup_failure(error)
            raise

    def report_startup_failure(self, error: Exception) -> None:
        """Report the tests below a conftest as failed, if `error` says that it did not load."""
        if path := self._project_files.find_file(str(getattr(error, "path", ""))):
            self._report.failed_scopes.append([posixpath.dirname(path) or "."])
            self._report.save(int(pytest.ExitCode.USAGE_ERROR))
        self.close()

    # The innermost wrapper, so that it sees the tests before any is deselected.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if report.failed:
            path = self._project_files.resolve_path(str(collector.path))
            groups = collector.nodeid.split("::")[1:]
            self._report.failed_scopes.append([collector.nodeid if path is None else path, *groups])
        elif not isinstance(collector, pytest.Directory | pytest.Session):
            self._report.pending_ids.discard(collector.nodeid)
            nodes = filter(self._name_filter.matches_node, report.result or ())
            self._report.pending_ids.update(node.nodeid for node in nodes)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._report.add_phase(report)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if output := getattr(node, "workeroutput", {}).get(_WORKER_OUTPUT_KEY):
            self._report.merge_worker_output(output)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.close()
        self._report.modules |= get_loaded_modules()
        if self._collector:
            self._report.processes.append(self._collector.serialize_traces(session.config))
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput[_WORKER_OUTPUT_KEY] = self._report.get_worker_output()
        else:
            self._report.save(int(session.exitstatus))

    def close(self) -> None:
        if self._collector:
            self._manager.unregister(name=_COLLECTOR_NAME)
            self._collector.close()

    def pytest_unconfigure(self) -> None:
        self.close()
