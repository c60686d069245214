"""Each client's settings files, and the names of its hook events and tools."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from orven_clients import texts
from orven_clients.hooks import EventNames, HookClient
from orven_core import Edit, JsonHooks, JsonServer, Programs, TomlServer, standard_server

SUBAGENT_TOOLS = (
    "orven_get_context",
    "orven_get_page_table",
    "orven_graph",
    "orven_page_in",
    "orven_search",
    "theory_diff",
    "theory_explain",
    "theory_recall",
)
"""The server's tools that the subagents may call. All of them are read-only."""
SERVER_VARIABLES = ("ORVEN_AGENT_ID", "ORVEN_READ_ONLY", "ORVEN_ROOT")


class ClaudeCode(HookClient):
    name = "claude"
    # Its editor extensions set CLAUDECODE in the user's terminal too, along with their port.
    shell_markers = ("CLAUDE_CODE_CHILD_SESSION", "CLAUDECODE unless CLAUDE_CODE_SSE_PORT")
    next_step = "start it here, and approve the orven server when it asks"
    events = EventNames("SessionStart", "PreToolUse", "PostToolUse")
    read_tools = ("Read",)
    edit_tools = ("Edit", "MultiEdit", "Write")
    server_prefix = "mcp__orven__"

    def edits(self, programs: Programs) -> Sequence[Edit]:
        tools = ", ".join(_list_subagent_tools(self.server_prefix, "Read", "Grep", "Glob"))
        subagent_settings = (f"tools: {tools}", "disallowedTools: Edit, Write, NotebookEdit")
        settings_path = ".claude/settings.json"
        # A separate group, since the user may have edited the matcher of the other, or its hooks.
        group = self.build_hook_group(programs, "worktree", matcher=f"{self.server_prefix}.*")
        return [
            standard_server(programs.server),
            # A CLAUDE.md hides AGENTS.md, so a newly created one imports it.
            texts.build_instructions("CLAUDE.md", opening="@AGENTS.md\n\n"),
            JsonHooks(settings_path, self.build_hook_groups(programs)),
            JsonHooks(settings_path, {"PreToolUse": group}),
            *texts.build_skills(".claude/skills"),
            *texts.build_subagents(".claude/agents/{}.md", *subagent_settings),
        ]

    def answer_worktree_hook(self, payload: Mapping[str, Any]) -> object:
        # A subagent shares its parent's server and roots, even if it has its own worktree.
        is_server_tool = str(payload.get("tool_name")).startswith(self.server_prefix)
        if not is_server_tool or not payload.get("agent_id"):
            return None
        arguments = {**payload["tool_input"], "agent_cwd": payload["cwd"]}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": arguments}}


class Cursor(HookClient):
    name = "cursor"
    shell_markers = ("CURSOR_AGENT",)
    next_step = "switch the orven server on in its MCP settings"
    events = EventNames("sessionStart", None, "postToolUse")
    read_tools = ("Read",)
    edit_tools = ("Write", "Delete")

    def edits(self, programs: Programs) -> Sequence[Edit]:
        # Cursor may start a server outside the project.
        environment = {"ORVEN_ROOT": "${workspaceFolder}"}
        server = {"type": "stdio", "command": programs.server, "args": [], "env": environment}
        return [
            JsonServer(".cursor/mcp.json", "mcpServers", server),
            texts.build_instructions("AGENTS.md"),
            JsonHooks(".cursor/hooks.json", self.build_flat_hooks(programs), beside={"version": 1}),
            *texts.build_skills(".agents/skills"),
            *texts.build_subagents(".cursor/agents/{}.md", "readonly: true"),
        ]

    def answer_hook(self, event: str, payload: Mapping[str, Any], text: str) -> object:
        return {"additional_context": text}


class Codex(HookClient):
    name = "codex"
    shell_markers = ("CODEX_THREAD_ID", "CODEX_SANDBOX")
    next_step = "trust this project, then trust Orven's hooks under /hooks"
    events = EventNames("SessionStart", "PreToolUse", "PostToolUse")
    read_tools = ("Bash",)
    edit_tools = ("apply_patch",)

    def edits(self, programs: Programs) -> Sequence[Edit]:
        # Codex passes a server only the variables that `env_vars` names.
        server = {"command": programs.server, "env_vars": SERVER_VARIABLES}
        return [
            TomlServer(".codex/config.toml", "mcp_servers", server),
            texts.build_instructions("AGENTS.md"),
            JsonHooks(".codex/hooks.json", self.build_hook_groups(programs)),
            *texts.build_skills(".agents/skills"),
            *texts.build_toml_subagents(".codex/agents/{}.toml"),
        ]


class VsCode(HookClient):
    name = "vscode"
    shell_markers = ("COPILOT_AGENT", "COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "VSCODE_AGENT")
    next_step = "trust the orven server when the chat first starts it"
    events = EventNames("SessionStart", "PreToolUse", "PostToolUse")
    read_tools = ("Read", "read_file", "view")
    edit_tools = (
        "Edit",
        "Write",
        "apply_patch",
        "create",
        "create_file",
        "edit",
        "editFiles",
        "insert_edit_into_file",
        "multi_replace_string_in_file",
        "replace_string_in_file",
    )

    def edits(self, programs: Programs) -> Sequence[Edit]:
        # VS Code migrates this entry to .mcp.json only if the entry there is equivalent.
        server = {"type": "stdio", **standard_server(programs.server).entry}
        tools = json.dumps(_list_subagent_tools("orven/", "read", "search"))
        return [
            JsonServer(".vscode/mcp.json", "servers", server),
            standard_server(programs.server),  # Copilot CLI reads only this one.
            texts.build_instructions("AGENTS.md"),
            JsonHooks(".github/hooks/orven.json", self.build_flat_hooks(programs, type="command")),
            *texts.build_skills(".github/skills"),
            *texts.build_subagents(".github/agents/{}.agent.md", f"tools: {tools}"),
        ]


class GeminiCli(HookClient):
    name = "gemini"
    shell_markers = ("GEMINI_CLI",)
    next_step = "trust this folder, which lets it load the server and the hooks"
    events = EventNames("SessionStart", None, "AfterTool")
    read_tools = ("read_file",)
    edit_tools = ("replace", "write_file")
    timeout = HookClient.timeout * 1000  # Milliseconds.

    def edits(self, programs: Programs) -> Sequence[Edit]:
        settings_path = ".gemini/settings.json"
        tools = json.dumps(_list_subagent_tools("mcp_orven_", "read_file", "grep_search", "glob"))
        return [
            JsonServer(settings_path, "mcpServers", {"command": programs.server, "args": []}),
            texts.build_instructions("GEMINI.md"),
            JsonHooks(settings_path, self.build_hook_groups(programs)),
            *texts.build_skills(".agents/skills"),
            *texts.build_subagents(".gemini/agents/{}.md", f"tools: {tools}"),
        ]


def _list_subagent_tools(server_prefix: str, *client_tools: str) -> list[str]:
    """Return `client_tools`, and `SUBAGENT_TOOLS` with the client's `server_prefix`."""
    return [*client_tools, *(server_prefix + name for name in SUBAGENT_TOOLS)]
