"""The pytest hooks that record an observed run as evidence."""

import tempfile
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pytest

from orven_core import OrvenError, Symbol, Workspace
from orven_pytest.instrumentation import PytestInstrumentation
from orven_pytest.tracing import REQUEST_VARIABLE
from orven_pytest.tracing.garbage_collection import defer_garbage_collection
from orven_pytest.tracing.observer import register_observer
from orven_pytest.tracing.report import ENVIRONMENT

_RECORDER_NAME = "orven-recorder"


def register_recorder(config: pytest.Config, *, is_stale_only: bool) -> "RunRecorder":
    """Return the recorder of `config`, which the first call registers."""
    recorder = config.pluginmanager.get_plugin(_RECORDER_NAME)
    if not isinstance(recorder, RunRecorder):
        try:
            recorder = RunRecorder(config, is_stale_only)
        except OrvenError as error:
            raise pytest.UsageError(f"--orven: {error.message} {error.hint}") from error
        config.pluginmanager.register(recorder, _RECORDER_NAME)
    return recorder


class RunRecorder:
    """Starts the observer in the controlling process, and records its report at the end."""

    def __init__(self, config: pytest.Config, is_stale_only: bool) -> None:
        self._resources = resources = ExitStack()
        config.add_cleanup(resources.close)
        workspace = resources.enter_context(closing(Workspace.find(config.rootpath)))
        directory = Path(resources.enter_context(tempfile.TemporaryDirectory()))
        self._test_run = workspace.begin_test_run()
        self._instrumentation = PytestInstrumentation(
            workspace.root, workspace.paths(), self._test_run.test_names, directory
        )
        current_names = list(self._test_run.list_current_names(ENVIRONMENT))
        request = self._instrumentation.request._replace(current_names=current_names)
        if is_stale_only:
            stale_tests = workspace.list_stale_tests()
            request = request._replace(
                selected_names=list(stale_tests), selected_paths=_find_test_paths(stale_tests)
            )
        self._is_selection_empty = request.selected_names == []
        self._summary = ""
        resources.enter_context(pytest.MonkeyPatch.context()).setenv(
            REQUEST_VARIABLE, request.save()
        )
        self._observer = register_observer(config.pluginmanager, request)

    def record_startup_failure(self, error: Exception) -> None:
        """Record that a conftest did not load, which ends pytest before it starts a session."""
        self._observer.report_startup_failure(error)
        self._record_run()
        self._resources.close()
        print(self._summary, end=self._summary and "\n")

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self) -> pytest.ExitCode | None:
        if not self._is_selection_empty:
            return None
        self._observer.close()
        self._resources.close()
        print("No test would restore or admit a claim.")
        return pytest.ExitCode.OK

    # The innermost wrapper, so that it follows the observer and precedes the terminal's summary.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        yield
        if not self._record_run():
            session.exitstatus = session.exitstatus or pytest.ExitCode.INTERNAL_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        lines = self._summary.splitlines()
        if count := self._instrumentation.deleted_bytecode_count:
            lines.append(f"Deleted outdated bytecode from __pycache__: {count:,} .pyc file(s).")
        if lines:
            terminalreporter.section("orven")
            terminalreporter.line("\n".join(lines))

    @defer_garbage_collection()
    def _record_run(self) -> bool:
        """Record the observer's report, if there is one. Return False on an error."""
        if not (reports := self._instrumentation.list_reports()):
            return True
        find_copy = self._instrumentation.find_copy
        try:
            evidence = self._test_run.record(reports, source="pytest --orven", elsewhere=find_copy)
        except OrvenError as error:
            self._summary = f"Not recorded: {error.message} {error.hint}"
            return False
        heading = f"Recorded {evidence.id[:10]}." if evidence.id else "Nothing new to record."
        changes = (f"{change.claim[:10]} is now {change.to}" for change in evidence.transitions)
        self._summary = "\n".join([heading, *changes, *evidence.warnings])
        return True


def _find_test_paths(tests: Mapping[str, Sequence[Symbol]]) -> list[str] | None:
    """Return the files in which pytest finds `tests`, or None if it may find them in any file.

    A class in another file may inherit a method, and a test without a definition may be generated.
    """
    for name, symbols in tests.items():
        is_ambiguous = not symbols or any(symbol.kind == "method" for symbol in symbols)
        if is_ambiguous and ".py" not in name:
            return None
    return sorted({symbol.path for symbols in tests.values() for symbol in symbols})
