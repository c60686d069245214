"""The `init` and `remove` commands."""

import io
import json
import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

from orven_core import Workspace
from orven_core.common.config import Config
from support.installation import read_tree, remove_orven_from_path

PROPOSE = ("theory", "propose", "--kind", "invariant", "--subject", "a.py#f", "--statement")


@pytest.fixture
def orven(orven):
    orven.write("a.py", "def f():\n    return 1\n")
    return orven


def list_untracked_paths(project, pathspec="."):
    return project.git("ls-files", "--others", "--exclude-standard", pathspec).splitlines()


def read_server_command(project):
    return json.loads(project.read(".mcp.json"))["mcpServers"]["orven"]["command"]


def test_init_registers_server(orven):
    assert orven("init") == orven("status")
    assert read_server_command(orven) == "orven-mcp"
    expected_paths = [
        ".gitignore",
        ".mcp.json",
        ".orven/theory/.gitattributes",
        ".orven/theory/.gitignore",
        "a.py",
    ]
    assert list_untracked_paths(orven) == expected_paths


def test_repeated_init_reindexes_without_changing_files(orven):
    orven("init")
    orven.write(".orven/config.json", '{"reindexEnabled": false, "daemonEnabled": true}')
    orven.write("b.py", "def g(): ...\n")
    original_tree, original_config = read_tree(orven), orven.read(".orven/config.json")
    assert orven("init")["symbols"] == 2
    assert read_tree(orven) == original_tree
    assert orven.read(".orven/config.json") == original_config


def test_init_without_git_writes_no_ignore_rules(project_without_git):
    project_without_git("init")
    assert list(read_tree(project_without_git)) == [".mcp.json"]
    project_without_git("uninstall")
    assert list(project_without_git.root.iterdir()) == []


@pytest.mark.parametrize("ignore_file", [".gitignore", ".git/info/exclude"])
@pytest.mark.parametrize("rule", [".orven/", ".orven", ".*", ".orven/**", "log/\n*.json\n*.toml"])
def test_ignore_rule_stays_overridden_while_theory_exists(orven, ignore_file, rule):
    orven.write(ignore_file, rule)
    orven("init")
    orven(*PROPOSE, "Pure.")
    orven.write(".orven/tasks/refund.toml", 'goal = "x"\n')
    orven.write(".orven/project.toml", "")
    visible_paths = list_untracked_paths(orven, ".orven")
    entry_names = {path.split("/")[:3][-1] for path in visible_paths}
    assert entry_names == {
        ".gitattributes",
        ".gitignore",
        "log",
        "records",
        "refund.toml",
        "project.toml",
    }
    orven("remove")
    assert list_untracked_paths(orven, ".orven") == visible_paths


def test_init_overrides_later_ignore_rule(orven):
    orven("init")
    orven.write(".gitignore", orven.read(".gitignore") + ".orven/\n")
    orven("init")
    assert ".orven/theory/.gitignore" in list_untracked_paths(orven)


def test_init_rejects_ignore_rule_it_cannot_override(orven):
    orven.write(".orven/.gitignore", "theory\n")
    error = orven.error("init")
    assert error["code"] == "ignored"
    assert ".orven/.gitignore:1:theory" in error["message"]
    assert list(read_tree(orven)) == ["a.py"]
    assert not (orven.root / ".orven/theory").exists()


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"mcpServers": []}', '{"a": 1} x', "{'a': 1}", "{}".encode("utf-16")]
)
def test_init_rejects_malformed_mcp_json(orven, text):
    orven.write(".mcp.json", text)
    original_tree = read_tree(orven)
    error = orven.error("init")
    assert error["code"] == "bad-config"
    assert error["message"].startswith(".mcp.json: ")
    assert read_tree(orven) == original_tree
    assert not (orven.root / ".orven/config.json").exists()


def test_init_writes_absolute_command_when_not_on_path(orven, monkeypatch):
    remove_orven_from_path(monkeypatch)
    assert "not on the PATH" in orven.run("init").err
    command = read_server_command(orven)
    assert os.path.isabs(command)
    assert os.path.isfile(command)


@pytest.mark.parametrize("command", ["uv", ".venv/bin/orven-mcp"])
def test_user_server_entry_is_preserved(orven, command):
    text = json.dumps({"mcpServers": {"orven": {"command": command}}})
    orven.write(".mcp.json", text)
    orven("init")
    orven("remove")
    assert orven.read(".mcp.json") == text


def test_remove_preserves_claims(orven):
    orven("init")
    orven(*PROPOSE, "Pure.", "--verify")
    orven(*PROPOSE, "Mine.", "--local", "--verify")
    assert orven("remove")["kept"] == [".orven/theory", ".git/orven/project/theory"]
    assert not (orven.root / ".orven/local").exists()
    untracked_prefixes = {tuple(path.split("/")[:2]) for path in list_untracked_paths(orven)}
    assert untracked_prefixes == {(".orven", "theory"), ("a.py",)}
    assert orven("status")["claims"]["active"] == 2


def test_remove_deletes_reports_of_planned_test_runs(orven):
    orven.write("test_a.py", "def test_a(): ...\n")
    with closing(Workspace.find(orven.root)) as workspace:
        (command,) = workspace.plan_tests(["test_a.py::test_a"]).runner_commands
    orven.write(command.reports[0], "<testsuite/>")
    assert orven("remove")["kept"] == []
    assert not (orven.root / ".orven").exists()


def test_purge_theory_preserves_tasks(orven, monkeypatch):
    orven(*PROPOSE, "Pure.")
    orven.write(".orven/tasks/refund.toml", 'goal = "x"\n')
    with monkeypatch.context() as patch:
        patch.setenv("ORVEN_READ_ONLY", "1")
        assert orven.error("remove", "--purge-theory")["code"] == "read-only"
    orven("remove", "--purge-theory", "--yes")
    assert os.listdir(orven.root / ".orven") == ["tasks"]


def test_init_removes_generated_defaults(orven):
    orven.write(".gitignore", "# orven:begin\n!/.orven/\n.orven/*\n!.orven/mine\n# orven:end\n")
    orven.write(".orven/project.toml", "maxFileBytes = 5\n")
    orven.write(".orven/config.json", Config(l1_token_budget=7).to_json())
    assert [entry["path"] for entry in orven("init")["skipped"] if entry["path"] == "a.py"] != []
    assert json.loads(orven.read(".orven/config.json")) == {"l1TokenBudget": 7}
    assert ".orven/project.toml" in list_untracked_paths(orven)
    assert "!.orven/mine" in orven.read(".gitignore")
    orven.write(".orven/config.json", Config().to_json())
    orven("init")
    assert not (orven.root / ".orven/config.json").exists()


def test_remove_preserves_unrecoverable_files_until_purge(orven):
    orven("init")
    orven.project().services.swap.write_note("plan", "Round last.", "session")
    orven.write(".orven/config.json", '{"l1TokenBudget": 7}')
    orven.write(".orven/local/plugin-data/state", "Only copy.")
    expected_paths = [".git/orven/project/swap", ".orven/local/plugin-data", ".orven/config.json"]
    assert orven("remove")["kept"] == expected_paths
    assert orven.project().services.swap.read_note("plan")[1] == "Round last."
    assert list_untracked_paths(orven, ".orven") == []
    result = orven("remove", "--purge-theory", "--yes")
    assert result["kept"] == [expected_paths.pop(1)]
    assert "every worktree" in result["notes"][0]
    assert not (orven.root / ".git/orven").exists()
    assert set(expected_paths) <= {change["path"] for change in result["changes"]}


def test_purge_requires_confirmation(orven, monkeypatch):
    orven(*PROPOSE, "Only copy.", "--local")
    for answer, is_terminal in (("y\n", False), ("n\n", True), ("y\n", True)):
        monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
        monkeypatch.setattr(sys.stdin, "isatty", is_terminal.__bool__)
        if (answer, is_terminal) != ("y\n", True):
            error = orven.error("remove", "--purge-theory")
            assert error["code"] == "confirmation-required"
            assert "Only copy." in error["message"]
    assert (
        "deleted .git/orven/project/theory\nDeleted 1 claim."
        in orven.run("remove", "--purge-theory").out
    )
    assert not (orven.root / ".orven").exists()


def test_agent_purges_only_what_agents_wrote(orven, monkeypatch):
    orven.write(".orven/config.json", '{"l1TokenBudget": 7}')
    monkeypatch.setenv("ORVEN_AGENT_ID", "agent:bot")
    orven(*PROPOSE, "By an agent.")
    assert orven("remove", "--purge-theory", "--yes")["kept"] == [".orven/config.json"]
    monkeypatch.setenv("ORVEN_AGENT_ID", "human:ann")
    orven(*PROPOSE, "By a person.", "--local")
    monkeypatch.setenv("ORVEN_AGENT_ID", "agent:bot")
    assert orven.error("remove", "--purge-theory", "--yes")["code"] == "forbidden"
    assert "By a person." in orven.run("theory", "recall", "--status", "all").out


def test_remove_completes_while_cache_is_locked(orven, monkeypatch):
    def unlink_unless_locked(path, missing_ok=False, unlink=Path.unlink):
        if path.name == "frames.db":
            raise PermissionError("the file is being used by another process")
        unlink(path, missing_ok)

    orven("init")
    orven.write(".orven/local/frames.db", "")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", unlink_unless_locked)
        assert orven("remove")["kept"] == [".orven/local/frames.db"]
    assert list_untracked_paths(orven) == ["a.py"]
    orven("remove")
    assert not (orven.root / ".orven").exists()
