"""Detecting an agent from the environment variables that its client sets."""

import pytest


@pytest.mark.parametrize(
    ("variables", "expected_prefix"),
    [
        (["CLAUDECODE"], "agent:claude"),
        (["CLAUDECODE", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_CHILD_SESSION"], "agent:claude"),
        (["CLAUDECODE", "CLAUDE_CODE_SSE_PORT"], "human:"),
        (["CODEX_THREAD_ID"], "agent:codex"),
        (["CURSOR_AGENT"], "agent:cursor"),
        (["COPILOT_AGENT"], "agent:vscode"),
        (["COPILOT_CLI"], "agent:vscode"),
        (["COPILOT_AGENT_SESSION_ID"], "agent:vscode"),
        (["GEMINI_CLI"], "agent:gemini"),
        (["CURSOR_TRACE_ID", "VSCODE_PID", "GEMINI_CLI_IDE_SERVER_PORT"], "human:"),
    ],
)
def test_principal_is_agent_only_in_agent_shell(
    project_without_git, monkeypatch, variables, expected_prefix
):
    for name in variables:
        monkeypatch.setenv(name, "1")
    assert project_without_git.project().request.principal.startswith(expected_prefix)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".orven/project.toml", 'disabledPlugins = ["clients"]'),
        (".orven/project.toml", 'disabledPlugins = ["orven"]'),
        (".orven/config.json", '{"disabledPlugins": ["orven"]}'),
    ],
)
def test_disabled_client_plugin_still_identifies_agent(orven, monkeypatch, path, text):
    orven.write(path, text)
    orven.write(".orven/local/.gitignore", "*\n")
    assert "claude" not in orven.project().plugins.list_descriptors("client")
    assert orven.project().request.principal.startswith("human:")
    monkeypatch.setenv("CLAUDECODE", "1")
    assert orven.project().request.principal == "agent:claude"
