"""Commands that a third-party plugin adds to the CLI and the MCP server."""

import json
import os

import pytest

PLUGIN_SOURCE = '''
from dataclasses import dataclass, field
from typing import Annotated
from orven_core import Command, hookimpl

@dataclass
class Count:
    """Count a file's symbols."""
    path: Annotated[str, "The file."]
    times: int = field(default=1, kw_only=True)

@dataclass
class Odd:
    value: bytes | int

@dataclass
class Total:
    count: int

def count(workspace, arguments):
    print("noise")
    return Total(len(workspace.symbols(arguments.path)) * arguments.times)

@hookimpl
def orven_commands():
    return [
        Command("count", Count, count, lambda total: f"{total.count} symbols", tool=True),
        Command("crash", Count, lambda *_: 1 / 0, str, tool=True),
        Command("odd", Odd, count, str, tool=True),
        Command("status", Count, count, str),
        Command("theory count", Count, count, str),
    ]
'''


@pytest.fixture
def plugin_env(orven, tmp_path):
    """Variables that install the plugin and a broken one. Loading the first creates `loaded`."""
    site = orven.at(tmp_path / "site")
    marker_source = f"open({str(tmp_path / 'loaded')!r}, 'w').close()\n"
    sources = {"counting": marker_source + PLUGIN_SOURCE, "broken": "raise SystemExit(3)"}
    for name, source in sources.items():
        site.write(f"{name}.py", source)
        site.write(f"{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1\n")
        site.write(f"{name}-1.dist-info/entry_points.txt", f"[orven.commands]\n{name} = {name}\n")
    orven.write("a.py", "def one(): ...\n")
    return {"PYTHONPATH": os.pathsep.join([str(site.root), os.environ.get("PYTHONPATH", "")])}


def test_help_lists_only_valid_plugin_commands(orven, plugin_env, tmp_path):
    help_text = orven.process("--help", env=plugin_env).out
    assert "Count a file's" in help_text
    assert "task" in help_text
    assert "odd" not in help_text
    assert (tmp_path / "loaded").exists()
    assert not (orven.root / ".orven").exists()


def test_cli_loads_plugin_only_for_its_commands(orven, plugin_env, tmp_path):
    assert "symbols" in json.loads(orven.process("status", "--json", env=plugin_env).out)
    result = orven.process("count", "a.py", "--times", 2, "--json", env=plugin_env)
    assert json.loads(result.out) == {"count": 2}
    result = orven.process("crash", "a.py", "--json", env=plugin_env)
    assert json.loads(result.out)["error"]["code"] == "plugin-failed"
    (tmp_path / "loaded").unlink()
    assert orven.process("task", "list", env=plugin_env).status == 0
    assert not (tmp_path / "loaded").exists()


def test_plugin_adds_command_to_theory_group(orven, plugin_env):
    result = orven.process("theory", "count", "a.py", "--json", env=plugin_env)
    assert json.loads(result.out) == {"count": 1}


@pytest.mark.parametrize("name", ["status", "graph count", "theory", "theory recall"])
def test_clash_with_built_in_command_is_reported(orven, project_without_git, monkeypatch, name):
    site, module = project_without_git, f"clash_{name.replace(' ', '_')}"
    site.write(f"{module}.py", PLUGIN_SOURCE.replace('"status"', repr(name)))
    site.write(f"{module}-1.dist-info/METADATA", f"Name: {module}\nVersion: 1\n")
    site.write(f"{module}-1.dist-info/entry_points.txt", f"[orven.commands]\nclash = {module}\n")
    monkeypatch.syspath_prepend(site.root)
    (plugin,) = (plugin for plugin in orven("plugins")["plugins"] if plugin["error"])
    assert f"command {name!r} clashes with the built-in" in plugin["error"]


def test_server_offers_valid_plugin_commands_as_tools(orven, plugin_env):
    with orven.mcp(plugin_env) as client:
        names = {tool.name for tool in client.tools()}
        assert names & {"orven_count", "orven_task", "orven_odd"} == {"orven_count", "orven_task"}
        assert "plugin-failed" in client("orven_crash", path="a.py", is_error=True)
        assert client("orven_count", path="a.py") == "1 symbols"
