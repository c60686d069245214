"""The hook protocol that the built-in clients share, with small variations."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from orven_clients.file_accesses import get_first_value, parse_file_accesses
from orven_core import Client, HookEvent, Programs

HooksByEvent = dict[str, dict[str, Any]]


class EventNames(NamedTuple):
    """A client's names for the hook events."""

    session_start: str
    before_tool: str | None
    """None if the client cannot add context before a tool runs."""
    after_tool: str


class HookClient(Client):
    """A client with hooks, described by the names of its events and tools."""

    events: EventNames
    read_tools: Sequence[str]
    edit_tools: Sequence[str]
    timeout = 10
    """In the unit that the client expects; seconds for most."""

    def read_hook(self, event: str, payload: Mapping[str, Any]) -> HookEvent | None:
        event, tool = _get_event_name(event, payload), payload.get("tool_name")
        session_id = get_first_value(payload, "session_id", "sessionId", "conversation_id")
        conversation = f"{session_id} {payload.get('agent_id')}"
        if event == self.events.session_start:
            return HookEvent("start", conversation)
        if event not in self.events or tool not in (*self.read_tools, *self.edit_tools):
            return None
        is_edit = event == self.events.after_tool and tool in self.edit_tools
        accesses = parse_file_accesses(payload.get("tool_input"))
        return HookEvent("edit" if is_edit else "read", conversation, accesses)

    def answer_hook(self, event: str, payload: Mapping[str, Any], text: str) -> object:
        output = {"hookEventName": _get_event_name(event, payload), "additionalContext": text}
        # Copilot, which also runs Claude Code's hooks, reads a top-level key that Codex rejects.
        # Its payloads have a timestamp, and those of Codex do not.
        top_level_output = {"additionalContext": text} if "timestamp" in payload else {}
        return {"hookSpecificOutput": output, **top_level_output}

    def build_matchers(self) -> HooksByEvent:
        """Return for each event the setting that selects the tools for which its hook runs."""
        matchers: HooksByEvent = {self.events.session_start: {}}
        if self.events.before_tool:
            matchers[self.events.before_tool] = {"matcher": "|".join(self.edit_tools)}
        all_tools = (*self.read_tools, *self.edit_tools)
        return matchers | {self.events.after_tool: {"matcher": "|".join(all_tools)}}

    def build_command(self, programs: Programs, event: str) -> dict[str, Any]:
        # Copilot denies a tool call if its hook fails, as it does where Orven is not installed.
        command = f"{_quote_program(programs.cli)} hook {event}; exit 0"
        return {"command": command, "timeout": self.timeout}

    def build_flat_hooks(self, programs: Programs, **settings: str) -> HooksByEvent:
        """Return for each event one object with `settings`, the command and the matcher."""
        return {
            event: settings | self.build_command(programs, event) | matcher
            for event, matcher in self.build_matchers().items()
        }

    def build_hook_groups(self, programs: Programs) -> HooksByEvent:
        """Return for each event its matcher, with the command in a nested `hooks` list."""
        return {
            event: self.build_hook_group(programs, event, **matcher)
            for event, matcher in self.build_matchers().items()
        }

    def build_hook_group(self, programs: Programs, event: str, **settings: str) -> dict[str, Any]:
        return settings | {"hooks": [{"type": "command"} | self.build_command(programs, event)]}


def _quote_program(path: str) -> str:
    """Quote `path` for a POSIX shell and, if it is a Windows path, for PowerShell and cmd too."""
    if not (windows_path := PureWindowsPath(path)).drive:
        return shlex.quote(path)
    # PowerShell parses a command that starts with a quote as a string, so the drive is unquoted.
    drive, _, relative_path = windows_path.as_posix().partition("/")
    is_safe = shlex.quote(relative_path) == relative_path
    return f"{drive}/{relative_path}" if is_safe else f'{drive}/"{relative_path}"'


def _get_event_name(default: str, payload: Mapping[str, Any]) -> str:
    """Return the event that `payload` names, if any, as one client may run another's hooks."""
    return str(get_first_value(payload, "hook_event_name", "hookEventName") or default)
