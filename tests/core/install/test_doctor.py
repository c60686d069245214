"""The `doctor` command."""

import json
import os

import pytest

from orven_core import Block
from support.installation import remove_orven_from_path


def find_problems_by_code(project):
    return {problem["code"]: problem for problem in project("doctor", status=1)["problems"]}


def test_doctor_passes_for_configured_clients(orven):
    orven("init")
    orven("setup", "claude", "codex")
    details = {check["name"]: check["detail"] for check in orven("doctor")["passed"]}
    assert "tools, for .mcp.json, .codex/config.toml" in details["server"]
    assert {"claude", "codex", "cursor", "vscode", "gemini"} & set(details) == {"claude", "codex"}


def test_doctor_reports_action_for_each_problem(orven, monkeypatch):
    assert "orven init" in find_problems_by_code(orven)["unregistered"]["action"]
    orven("setup", "claude", "cursor")
    orven.write(".gitignore", ".orven\n")
    orven.write("CLAUDE.md", Block("CLAUDE.md", "Older.\n").add(None))
    orven.write(".cursor/hooks.json", orven.read(".cursor/hooks.json")[:-5])
    remove_orven_from_path(monkeypatch)
    problems = find_problems_by_code(orven)
    assert ".gitignore:1:.orven" in problems["ignored"]["detail"]
    assert "CLAUDE.md" in problems["outdated"]["detail"]
    assert "orven setup claude" in problems["outdated"]["action"]
    assert ".cursor/hooks.json" in problems["bad-config"]["detail"]
    assert "PATH" in problems["not-found"]["action"]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_doctor_starts_only_server_found_on_path(orven, monkeypatch):
    script = orven.write("bin/orven-mcp", "#!/bin/sh\ntouch ran; echo 'No module named mcp' >&2\n")
    script.chmod(0o755)
    orven.write(".mcp.json", json.dumps({"mcpServers": {"orven": {"command": str(script)}}}))
    orven("doctor")
    assert not (orven.root / "ran").exists()
    orven("init")
    monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)
    assert "No module named mcp" in find_problems_by_code(orven)["server-failed"]["detail"]


def test_invalid_config_blocks_neither_doctor_nor_remove(orven):
    orven("init")
    orven.write(".orven/config.json", "{broken")
    problems = orven("doctor", status=1)["problems"]
    assert problems[0]["code"] == "bad-config"
    assert ".orven/config.json" in problems[0]["detail"]
    orven("remove")
    assert orven.read(".orven/config.json") == "{broken"
    assert not (orven.root / ".mcp.json").exists()


def test_doctor_reports_old_sqlite(orven, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version", "3.7.17")
    assert "SQLite is version 3.7.17" in find_problems_by_code(orven)["old-version"]["detail"]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_doctor_reports_old_git(orven, monkeypatch):
    script = orven.write("../bin/git", "#!/bin/sh\necho 'git version 2.9.5 (Apple Git-128)'\n")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)
    assert "git is version 2.9.5" in find_problems_by_code(orven)["old-version"]["detail"]
