"""The interpreter's notifications of calls. Neither kind uses the hook of coverage.py or pdb."""

import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, Protocol

CallHandler = Callable[[CodeType], bool]
"""Receives code that starts or resumes, and returns False if that code never matters."""
ExitHandler = Callable[[CodeType], None]

_UNRESERVED_TOOL_IDS = (4, 3)


class CallHook(Protocol):
    """Reports the calls of all threads while it is enabled."""

    disturbance_count: int
    """Increases whenever calls may have been missed, because another tool took the hook."""

    def set_enabled(self, is_enabled: bool) -> None:
        """Start or stop reporting calls, after checking for a disturbance."""

    def watch_exit(self, module_code: CodeType) -> None:
        """Report to the `ExitHandler` when `module_code` returns or raises."""

    def handle_profiler_change(self) -> None:
        """Take note that `sys.setprofile` is being called."""

    def close(self) -> None:
        """Release the hook."""


def create_call_hook(on_call: CallHandler, on_exit: ExitHandler) -> CallHook:
    hook_type = _MonitoringHook if hasattr(sys, "monitoring") else _ProfileHook
    return hook_type(on_call, on_exit)


class _ProfileHook:
    """Uses `sys.setprofile`. Other threads keep the hook, since it cannot be set from outside."""

    def __init__(self, on_call: CallHandler, on_exit: ExitHandler) -> None:
        ignored_files: set[object] = set()
        module_frames: set[FrameType] = set()

        # Reading `f_code` is slow, since it is an audited operation.
        def handle_event(frame: FrameType, event: str, argument: object) -> None:
            if event == "call":
                if (file := frame.f_globals.get("__file__")) in ignored_files:
                    return
                if on_call(code := frame.f_code):
                    module_frames.update([frame] if code.co_name == "<module>" else ())
                elif file == code.co_filename:
                    ignored_files.add(file)
            elif frame in module_frames and event == "return":
                module_frames.remove(frame)
                on_exit(frame.f_code)

        self.disturbance_count = 0
        self._profile = handle_event
        self._thread_id = threading.get_ident()
        self._is_enabled = False
        if threading.getprofile() is None:
            threading.setprofile(handle_event)

    def set_enabled(self, is_enabled: bool) -> None:
        if threading.get_ident() != self._thread_id:
            return
        current_hook = sys.getprofile()
        is_available = current_hook is None or current_hook is self._profile
        is_lost = self._is_enabled and current_hook is not self._profile
        if is_lost or not is_available or threading.getprofile() is not self._profile:
            self.disturbance_count += 1
        self._is_enabled = False
        if is_available:
            sys.setprofile(self._profile if is_enabled else None)
        self._is_enabled = is_enabled

    def watch_exit(self, module_code: CodeType) -> None:
        """Do nothing, since the hook receives every exit."""

    def handle_profiler_change(self) -> None:
        self.disturbance_count += self._is_enabled and threading.get_ident() == self._thread_id

    def close(self) -> None:
        self.set_enabled(False)
        if threading.getprofile() is self._profile:
            threading.setprofile(None)


class _MonitoringHook:
    """Uses `sys.monitoring`.

    The project's code is never disabled, since `restart_events` would affect every other tool.
    """

    def __init__(self, on_call: CallHandler, on_exit: ExitHandler) -> None:
        monitoring: Any = vars(sys)["monitoring"]
        events, disable = monitoring.events, monitoring.DISABLE

        def handle_start(code: CodeType, offset: int) -> object:
            return None if on_call(code) else disable

        def handle_exit(code: CodeType, offset: int, value: object) -> None:
            on_exit(code)

        self.disturbance_count = 0
        self._monitoring = monitoring
        self._global_events = events.PY_START | events.PY_RESUME | events.PY_UNWIND
        self._expected_events = 0
        free_ids = [tool_id for tool_id in _UNRESERVED_TOOL_IDS if not monitoring.get_tool(tool_id)]
        self._tool_id = free_ids[0] if free_ids else None
        if free_ids:
            monitoring.use_tool_id(self._tool_id, __name__)
            monitoring.register_callback(self._tool_id, events.PY_START, handle_start)
            monitoring.register_callback(self._tool_id, events.PY_RESUME, handle_start)
            monitoring.register_callback(self._tool_id, events.PY_RETURN, handle_exit)
            monitoring.register_callback(self._tool_id, events.PY_UNWIND, handle_exit)

    def set_enabled(self, is_enabled: bool) -> None:
        if not self._has_tool_id():
            self.disturbance_count += 1
            return
        current_events = self._monitoring.get_events(self._tool_id)
        self.disturbance_count += current_events != self._expected_events
        self._expected_events = self._global_events if is_enabled else 0
        if current_events != self._expected_events:
            self._monitoring.set_events(self._tool_id, self._expected_events)

    def watch_exit(self, module_code: CodeType) -> None:
        if self._has_tool_id():
            event = self._monitoring.events.PY_RETURN
            self._monitoring.set_local_events(self._tool_id, module_code, event)

    def handle_profiler_change(self) -> None:
        """Do nothing, since a profile hook is another tool."""

    def close(self) -> None:
        self.set_enabled(False)
        if self._has_tool_id():
            self._monitoring.free_tool_id(self._tool_id)

    def _has_tool_id(self) -> bool:
        return self._tool_id is not None and self._monitoring.get_tool(self._tool_id) == __name__
