"""Calls of checkers in one request: at most one for each claim, and under a time limit."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from orven_core.api.checkers import Checker, ClaimView, Finding
from orven_core.plugins.manager import PluginManager
from orven_core.theory.status.checker_thread import CheckerThread, CheckerTimeoutError, ViewCall

MAX_TIMEOUTS = 3
"""After this many timeouts, a checker is not called again in the request."""
RETRY_TIMEOUT_RATIO = 0.1
"""The share of the limit that a checker gets after a timeout: it may hang on one claim only."""


class CheckerRun(NamedTuple):
    """The outcome of `Checker.check`, with a hash of what each call of the view returned."""

    outcome: Finding | BaseException
    reads: list[tuple[ViewCall, int]]


class CheckerRunner:
    """Calls third-party checkers in threads. A `timeout_ms` of 0 is no limit.

    The built-in checkers are called directly: they always end, and cost less than a thread.
    """

    def __init__(self, plugins: PluginManager, timeout_ms: int) -> None:
        self._plugins = plugins
        self._timeout_seconds = timeout_ms / 1000
        self._timeout_counts = Counter[tuple[str, str]]()
        self._runs: dict[tuple[str, str, str], list[CheckerRun]] = defaultdict(list)

    def run_check(self, checker: Checker, claim_id: str, view: ClaimView, argument: str) -> Finding:
        """Return the result of `checker.check`, or of an earlier call that read the same values."""
        if self._is_built_in(checker):
            return checker.check(view, argument)
        runs = self._runs[claim_id, checker.name, argument]
        run = next((run for run in runs if _has_same_reads(run, view)), None)
        if run is None:
            runs.append(run := CheckerRun(*self._call_method(checker, "check", view, argument)))
        if isinstance(run.outcome, BaseException):
            raise run.outcome
        return run.outcome

    def run_baseline(self, checker: Checker, view: ClaimView, argument: str) -> Mapping[str, str]:
        if self._is_built_in(checker):
            return checker.baseline(view, argument)
        outcome, _ = self._call_method(checker, "baseline", view, argument)
        if isinstance(outcome, BaseException):
            raise outcome
        return dict(outcome)

    def _is_built_in(self, checker: Checker) -> bool:
        return self._plugins.list_descriptors("checker")[checker.name].built_in

    def _call_method(
        self, checker: Checker, method_name: str, view: ClaimView, argument: str
    ) -> tuple[Any, list[tuple[ViewCall, int]]]:
        """Return the method's result or exception, and what it read from `view`."""
        timeout_count = self._timeout_counts[key := (checker.name, method_name)]
        seconds = self._timeout_seconds * (RETRY_TIMEOUT_RATIO if timeout_count else 1)
        setting = f"checkerTimeoutMs is {self._timeout_seconds * 1000:.0f}"
        if timeout_count >= MAX_TIMEOUTS:
            return TimeoutError(f"{checker.name} timed out on other claims ({setting})"), []
        method = getattr(checker, method_name)
        thread = CheckerThread(view, lambda proxy: method(proxy, argument))
        try:
            return thread.wait_for_outcome(seconds or None), thread.list_reads()
        except CheckerTimeoutError:
            self._timeout_counts[key] += 1
            return TimeoutError(f"{checker.name} timed out after {seconds:g} s ({setting})"), []


def _has_same_reads(run: CheckerRun, view: ClaimView) -> bool:
    """Repeat the calls of `run` on `view`, which thereby records them as its own inputs."""
    return all(hash(repr(call.apply_to(view))) == expected for call, expected in run.reads)
