"""Running a checker in a thread that can be abandoned.

The thread only has a proxy of the `ClaimView`, whose calls run in the waiting thread. An abandoned
checker therefore holds no lock or transaction of Orven's, and cannot reach its state.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from orven_core.api.checkers import ClaimView
from orven_core.api.errors import FileChangedError, IndexNotReadyError

RETRYABLE_ERRORS = (FileChangedError, IndexNotReadyError, sqlite3.DatabaseError)
"""They concern the whole operation, so a checker must not handle them."""


class CheckerTimeoutError(Exception):
    """The checker did not return within its time limit."""


class ViewCall(NamedTuple):
    """A call of a method of `ClaimView`, or an access to a property if `arguments` is None."""

    name: str
    arguments: tuple[Any, ...] | None
    keywords: dict[str, Any]

    def apply_to(self, view: ClaimView) -> Any:
        """Return the result of the call, or the exception that it raises."""
        try:
            member = getattr(view, self.name)
            return member if self.arguments is None else member(*self.arguments, **self.keywords)
        except RETRYABLE_ERRORS:
            raise
        except Exception as error:
            return error


Message = tuple[Any, SimpleQueue[Any] | None]
"""A `ViewCall` with a queue for its result, or the checker's outcome with None."""


class CheckerThread:
    """Runs `function` on a proxy of `view`."""

    def __init__(self, view: ClaimView, function: Callable[[Any], object]) -> None:
        self._view = view
        self._function = function
        self._messages = SimpleQueue[Message]()
        self._reads: dict[str, tuple[ViewCall, int]] = {}
        self._is_closed = False

    def wait_for_outcome(self, timeout_seconds: float | None) -> Any:
        """Return the function's result or exception. Raise `CheckerTimeoutError` after the limit.

        The time of the view's own work, such as indexing, counts only for a repeated call.
        """
        thread = threading.Thread(target=self._run_function, name="orven-checker", daemon=True)
        expires_at = time.monotonic() + (timeout_seconds or threading.TIMEOUT_MAX)
        thread.start()
        try:
            while (remaining_seconds := expires_at - time.monotonic()) > 0:
                value, replies = self._messages.get(timeout=min(remaining_seconds, 3600))
                if replies is None:
                    return value
                expires_at += self._execute_call(value, replies)
            raise Empty
        except BaseException as error:
            _request_exit(thread)
            raise CheckerTimeoutError if isinstance(error, Empty) else error from None
        finally:
            self._close()

    def list_reads(self) -> list[tuple[ViewCall, int]]:
        """Return each distinct call with a hash of its result, except reads of the time."""
        return [read for read in self._reads.values() if read[0].name != "now"]

    def _execute_call(self, call: ViewCall, replies: SimpleQueue[Any]) -> float:
        """Put the result of `call` in `replies`. Return the seconds to add to the time limit."""
        started_at, result = time.monotonic(), SystemExit()
        try:
            result = call.apply_to(self._view)
            is_repeated = (key := repr(call)) in self._reads
            if not is_repeated:
                self._reads[key] = call, hash(repr(result))
        finally:
            replies.put(result)
        return 0 if is_repeated else time.monotonic() - started_at

    def _close(self) -> None:
        self._is_closed = True
        while not self._messages.empty():
            if replies := self._messages.get()[1]:
                replies.put(SystemExit())

    def _run_function(self) -> None:
        try:
            outcome = self._function(_ViewProxy(self._send_call))
        except BaseException as error:
            outcome = error
        self._messages.put((outcome, None))

    def _send_call(self, call: ViewCall) -> Any:
        if self._is_closed:
            raise RuntimeError("a ClaimView cannot be used after its checker returned or timed out")
        self._messages.put((call, replies := SimpleQueue[Any]()))
        if isinstance(result := replies.get(), BaseException):
            raise result
        return result


class _ViewProxy:
    def __init__(self, send_call: Callable[[ViewCall], Any]) -> None:
        self._send_call = send_call

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in vars(ClaimView):
            raise AttributeError(f"ClaimView has no attribute {name!r}")
        if isinstance(vars(ClaimView)[name], property):
            return self._send_call(ViewCall(name, None, {}))
        return lambda *arguments, **keywords: self._send_call(ViewCall(name, arguments, keywords))


def _request_exit(thread: threading.Thread) -> None:
    """Raise `SystemExit` in `thread` at its next bytecode instruction, so that a loop ends."""
    import ctypes  # noqa: PLC0415

    if thread.is_alive():
        thread_id, exception = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, exception)
