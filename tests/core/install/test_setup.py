"""The `setup` command, and how `remove` reverts it."""

import json
import os
import subprocess
import tomllib

import pytest
import yaml

from orven_clients.clients import SUBAGENT_TOOLS, ClaudeCode
from orven_core import Block, OwnFile, Programs
from orven_core.edits import jsonc
from support.installation import read_tree, remove_orven_from_path

SKILL_PATH = ".claude/skills/orven/SKILL.md"
SETTINGS = """\
{
    // Ours.
    "hooks": {
        "PostToolUse": [
            {"matcher": "Edit", "hooks": [{"type": "command", "command": "lint"}]}, // on edits
        ],
    },
}
"""
USER_FILES = {
    ".claude/settings.json": SETTINGS,
    ".claude/agents/orven-explorer.md": "My own explorer.\n",
    ".codex/config.toml": "# Ours\r\nmodel = 'a'",
    ".cursor/hooks.json": '{"version": 1, "hooks": {}}',
    ".cursor/mcp.json": '{\n  "mcpServers": {}\n}\n',
    ".gemini/settings.json": "{}",
    ".vscode/mcp.json": '\ufeff{\r\n\t"servers": {\r\n\t\t"a": {"command": "b"}\r\n\t}\r\n}',
    "AGENTS.md": "Never write <!-- orven:begin --> yourself.\n\n## Orven\n\nOur rules.",
    "GEMINI.md": b"Caf\xe9\n",
}


@pytest.mark.parametrize("files", [{}, USER_FILES], ids=["empty", "user files"])
def test_remove_in_clone_restores_original_bytes(orven, files):
    for path, text in files.items():
        orven.write(path, text)
    original_tree = read_tree(orven)
    planned_changes = orven("setup", "all", "--dry-run")["changes"]
    assert read_tree(orven) == original_tree
    assert orven("setup", "all")["changes"] == planned_changes
    assert orven("setup", "all")["changes"] == []
    orven("init")
    orven.commit()
    orven.git("clone", "-q", ".", "../clone")
    clone = orven.at(orven.root.parent / "clone")
    clone("remove")
    assert read_tree(clone) == original_tree
    assert not (clone.root / ".orven").exists()


def test_setup_writes_parsable_files(orven):
    paths = [change["path"] for change in orven("setup", "all")["changes"]]
    assert {".mcp.json", ".codex/config.toml", ".agents/skills/orven/SKILL.md"} <= set(paths)
    for path in paths:
        text = orven.read(path)
        if path.endswith((".json", ".toml")):
            assert (json if path.endswith(".json") else tomllib).loads(text) != {}
        elif "/" in path:
            front_matter = yaml.safe_load(text.split("---\n")[1])
            assert front_matter["name"] in path
            assert front_matter["description"].strip() != ""
    assert json.loads(orven.read(".cursor/hooks.json"))["version"] == 1


def test_setup_replaces_outdated_entries(orven, monkeypatch):
    orven("setup", "all")
    expected_tree = read_tree(orven)
    orven("remove")
    with monkeypatch.context() as patch:
        remove_orven_from_path(patch)
        orven("setup", "all")
    assert os.path.isabs(json.loads(orven.read(".mcp.json"))["mcpServers"]["orven"]["command"])
    orven.write("AGENTS.md", Block("AGENTS.md", "Older words.\n").add(None))
    orven.write(SKILL_PATH, OwnFile(SKILL_PATH, "Older words.\n").add(None))
    orven.edit(".claude/settings.json", "; exit 0", "")
    orven.write(".codex/config.toml", orven.read(".codex/config.toml").partition("env_vars")[0])
    orven("setup", "all")
    assert read_tree(orven) == expected_tree


def test_setup_preserves_portable_commands_when_not_on_path(orven, monkeypatch):
    orven("setup", "all")
    remove_orven_from_path(monkeypatch)
    assert orven("setup", "all")["changes"] == []


def test_user_hook_in_same_group_is_preserved(orven):
    orven("setup", "claude")
    settings = json.loads(orven.read(".claude/settings.json"))
    settings["hooks"]["PreToolUse"][0]["hooks"].append({"type": "command", "command": "lint"})
    orven.write(".claude/settings.json", json.dumps(settings, indent=2))
    assert orven("setup", "claude")["changes"] == []
    orven("remove")
    ((group,),) = json.loads(orven.read(".claude/settings.json"))["hooks"].values()
    assert group["hooks"] == [{"type": "command", "command": "lint"}]


def test_setup_adds_worktree_hook_beside_edited_group(orven):
    hooks = [{"type": "command", "command": "orven hook PreToolUse; exit 0", "timeout": 77}]
    edited_group = {"matcher": "Write", "hooks": hooks}
    orven.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [edited_group]}}))
    orven("setup", "claude")
    first, second = json.loads(orven.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    assert first == edited_group
    assert second["matcher"] == "mcp__orven__.*"
    assert second["hooks"][0]["command"] == "orven hook worktree; exit 0"
    assert orven("setup", "claude")["changes"] == []


def test_setup_preserves_user_content(orven):
    orven.write(".claude/settings.json", SETTINGS)
    orven.write("CLAUDE.md", "Above.\n")
    orven("setup", "claude")
    groups = jsonc.parse_value(orven.read(".claude/settings.json"))["hooks"]["PostToolUse"]
    commands = [group["hooks"][0]["command"] for group in groups]
    assert commands == ["lint", "orven hook PostToolUse; exit 0"]
    orven.write("CLAUDE.md", orven.read("CLAUDE.md") + "Below.\n")
    orven("remove")
    assert orven.read("CLAUDE.md") == "Above.\nBelow.\n"


def test_only_new_claude_md_imports_agents_md(orven):
    orven("setup", "claude")
    assert "\n@AGENTS.md\n" in orven.read("CLAUDE.md")
    orven.write("CLAUDE.md", "Ours.\n")
    orven("setup", "claude")
    assert "@AGENTS.md" not in orven.read("CLAUDE.md")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".gemini/settings.json", '{"a": '),
        (".gemini/settings.json", '{"hooks": {"AfterTool": {}}}'),
        (".codex/config.toml", "a = "),
        (".codex/config.toml", "mcp_servers = {}"),
        (".codex/config.toml", "mcp_servers = 1"),
        (".gemini", "not a directory"),
        ("AGENTS.md", "<!-- orven:begin -->\nOur rules.\n"),
    ],
)
def test_setup_changes_nothing_if_any_file_is_invalid(orven, path, text):
    orven.write(path, text)
    original_tree = read_tree(orven)
    error = orven.error("setup", "all")
    assert error["code"] == "bad-config"
    assert error["message"].startswith(path)
    assert read_tree(orven) == original_tree


def test_setup_rejects_unknown_client(orven):
    error = orven.error("setup", "claude", "vim")
    assert error["code"] == "not-found"
    assert "vim" in error["message"]
    assert "cursor" in error["hint"]


@pytest.mark.skipif(os.name == "nt", reason="creating a symbolic link needs a privilege")
def test_setup_follows_symlinks_only_inside_project(orven):
    orven.write("AGENTS.md", "Ours.\n")
    (orven.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (orven.root / "GEMINI.md").symlink_to("../outside.md")
    error = orven.error("setup", "all")
    assert error["code"] == "bad-config"
    assert "GEMINI.md" in error["message"]
    orven("setup", "claude", "codex")
    assert orven.read("AGENTS.md").count("orven:begin") == 1
    orven("remove")
    assert (orven.root / "CLAUDE.md").is_symlink()
    assert orven.read("AGENTS.md") == "Ours.\n"


def test_setup_ignores_markers_in_code_fence(orven):
    text = "Such a block:\n\n```md\n<!-- orven:begin -->\nmine\n<!-- orven:end -->\n```\n"
    file = orven.write("GEMINI.md", text)
    orven("setup", "gemini")
    assert file.read_text().startswith(f"{text}\n<!-- orven:begin -->")
    orven("remove")
    assert file.read_text() == text


def test_setup_and_remove_preserve_manual_edits(orven):
    orven("setup", "claude")
    orven.edit(".claude/settings.json", '"timeout": 10', '"timeout": 77')
    orven.edit(".claude/settings.json", "Read|Edit|MultiEdit|Write", "Edit")
    orven.edit(".claude/agents/orven-explorer.md", "Give the answer first. ", "")
    orven.edit("CLAUDE.md", "## Orven\n", "## Orven\nMy rule.\n")
    orven.write(SKILL_PATH, orven.read(SKILL_PATH) + "My rule.\n")
    expected_tree = read_tree(orven)
    orven.edit(".claude/settings.json", "; exit 0", "")
    assert SKILL_PATH in str(orven("setup", "claude")["notes"])
    assert read_tree(orven) == expected_tree
    assert set(orven("remove")["kept"]) == {SKILL_PATH, ".claude/agents/orven-explorer.md"}
    assert orven.read("CLAUDE.md") == "My rule.\n"
    assert read_tree(orven)[SKILL_PATH] == expected_tree[SKILL_PATH]


def test_setup_restricts_subagents_and_forwards_variables(orven):
    orven("setup", "all")
    with orven.connect_mcp() as client:
        read_only_tools = {tool.name for tool in client.tools() if tool.annotations.read_only_hint}
    assert set(SUBAGENT_TOOLS) <= read_only_tools
    for path in orven.root.glob(".*/agents/*.md"):
        front_matter = yaml.safe_load(path.read_text("utf-8").split("---\n")[1])
        assert front_matter.get("readonly") or "theory_recall" in str(front_matter["tools"])
    codex_entry = tomllib.loads(orven.read(".codex/config.toml"))["mcp_servers"]["orven"]
    assert {"ORVEN_AGENT_ID", "ORVEN_READ_ONLY"} <= set(codex_entry["env_vars"])
    standard_entry = json.loads(orven.read(".mcp.json"))["mcpServers"]["orven"]
    vscode_entry = json.loads(orven.read(".vscode/mcp.json"))["servers"]["orven"]
    assert vscode_entry == standard_entry | {"type": "stdio"}


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize("path", ["C:/José O'Neil/orven.exe", "C:/bin/orven.exe"])
def test_hook_command_runs_windows_path_and_succeeds_without_it(project_without_git, path):
    project = project_without_git
    edit, _ = [
        edit
        for edit in ClaudeCode().edits(Programs(cli=path.replace("/", "\\")))
        if edit.path == ".claude/settings.json"
    ]
    command = edit.items["PreToolUse"]["hooks"][0]["command"]
    assert command.startswith("C:/")  # PowerShell rejects a command that starts with a quote.
    assert edit.remove(edit.add(None)) is None
    assert subprocess.run(["sh", "-c", command], cwd=project.root).returncode == 0
    project.write(path, '#!/bin/sh\necho "$@"\n').chmod(0o755)
    assert subprocess.check_output(["sh", "-c", command], cwd=project.root) == b"hook PreToolUse\n"
