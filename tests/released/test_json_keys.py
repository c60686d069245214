"""The keys of every `--json` result, `theory_*` tool result and gate record stay as released.

One scenario runs each command and tool on a sample project. It is arranged so that every list of
objects has an element, and every optional object is present, in at least one call.
"""

import io
import json
import sys
from collections import defaultdict
from contextlib import closing
from typing import Any

import pytest

from orven_core import Workspace
from orven_testing import Scratch
from support.released import (
    GATE_RECORD_TYPES,
    collect_commands,
    collect_json_keys,
    install_plugin,
    load_expected,
)

EXPECTED_KEYS = load_expected("json_keys")
SAMPLE_FILES = {
    "shop/__init__.py": "",
    "shop/prices.py": (
        "import os\n\nfrom shop import web\n\n\n"
        'def get_rate():\n    return int(os.environ["TAX_RATE"])\n\n\n'
        "def add_tax(cents):\n"
        '    """Add the tax."""\n    return cents + cents * get_rate() // 100\n\n\n'
        "def round_down(cents):\n    remainder = cents % 5\n    return cents - remainder\n"
    ),
    "shop/web.py": (
        "from flask import Flask\n\nfrom shop.prices import add_tax\n\napp = Flask(__name__)\n\n\n"
        '@app.route("/total")\ndef show_total():\n    return add_tax(100)\n'
    ),
    "tests/test_prices.py": (
        "from shop.prices import add_tax, get_rate\n\n\n"
        "def test_tax():\n    assert add_tax(0) == 0\n    assert get_rate() > 0\n"
    ),
    **{f"vendor_api/v{version}.py": "def send_request(url): ...\n" for version in range(20)},
    "Dockerfile": "FROM python\nENV TAX_RATE=20\n",
    "oversized.py": "#" * 1_500_001,
}
TEST_ID = "tests/test_prices.py::test_tax"
JUNIT_REPORT = (
    '<testsuite><testcase classname="tests.test_prices" name="test_tax">{}</testcase></testsuite>'
)
PYTHON = f'"{sys.executable}" -S'
CONTRACT = f"""\
goal = "No price is negative"
scope = ["floor.py"]
protect = ["check.py"]

[[criteria]]
statement = "A negative price becomes 0."
subjects = ["floor.py#clamp"]
run = '{PYTHON} check.py'
"""


class RecordingProject(Scratch):
    """A project that accumulates the JSON keys of its results, by command or tool name."""

    def __init__(self, root, keys_by_name):
        super().__init__(root)
        self.keys_by_name = keys_by_name
        self.git("init", "-q", "-b", "main")

    def record_keys(self, name: str, document: Any) -> Any:
        for path, keys in collect_json_keys(document).items():
            self.keys_by_name[name].setdefault(path, set()).update(keys)
        return document

    def record_command(self, command: str, *arguments: object, status: int = 0) -> Any:
        document = self(*command.split(), *arguments, status=status)
        return self.record_keys(f"orven {command}", document)

    def propose_claim(self, subject: str, statement: str, *options: str) -> str:
        arguments = ("--kind=invariant", "--subject", subject, "--statement", statement, *options)
        return self.record_command("theory propose", *arguments, "--verify")["claims"][0]["id"]

    def write_sample_files(self) -> None:
        for path, content in SAMPLE_FILES.items():
            self.write(path, content)
        self.commit()

    def delete_record(self, record_id: str) -> None:
        (record_file,) = self.root.glob(f".orven/theory/records/*/{record_id}*.json")
        record_file.unlink()


def run_code_commands(project: RecordingProject) -> None:
    project.propose_claim("add_tax", "Tax is added once.")
    project.propose_claim("shop/prices.py", "Prices ignore the web.", "--check=no-import:json")
    project.edit("shop/prices.py", "import os\n", "import json\nimport os\n")
    project.record_command("init")
    project.record_command("status")
    project.record_command("map")
    project.record_command("map", "--budget", 100)
    project.record_command("show", "add_tax")
    project.record_command("search", "tax")
    project.record_command("grep", "get_rate", "--context", 1)
    project.record_command("context", "Round the result of add_tax")
    for question in ("callers", "callees", "impact"):
        project.record_command(f"graph {question}", "add_tax")
    project.record_command("graph callees", "get_rate")
    project.record_command("graph flow", "show_total", "get_rate")
    for question in ("entrypoints", "config", "architecture"):
        project.record_command(f"graph {question}")
    project.record_keys("error", project("show", "no_such_symbol", status=2))


def run_theory_commands(project: RecordingProject) -> None:
    project.record_command("theory suggest")
    tested_id = project.propose_claim("add_tax", "Zero has no tax.", "--test", TEST_ID)
    project.write("junit.xml", JUNIT_REPORT.format(""))
    evidence_id = project.record_command("theory evidence", "--report", "junit.xml")["id"]
    project.record_command("theory evidence", "--list")
    derived_id = project.propose_claim(
        "round_down", "Cash is rounded.", "--derived-from", tested_id, "--evidence", evidence_id
    )
    project.record_command("theory attest", derived_id, "--note", "Checked by hand.")
    base_commit = project.commit()
    project.record_command("theory anchor")
    project.record_command("theory publish")

    project.edit("shop/prices.py", "// 100", "// 1000")
    project.edit("shop/prices.py", "round_down", "round_cash")
    project.record_command("theory review")
    project.record_command("theory recall", "--status", "all")
    project.record_command("theory verify")
    project.record_command("theory tests")
    project.record_command("theory explain", "round_cash")
    project.record_command("theory explain", "get_rate")
    project.record_command("theory diff")
    project.record_command("theory diff", base_commit, "--fail-on", "stale", status=1)
    project.record_command("theory trace", tested_id)
    project.record_command("theory trace", derived_id)
    project.edit("shop/prices.py", "// 1000", "// 100")
    project.record_command("theory verify")
    project.record_command("theory export")
    project.record_command("theory render")
    project.record_command("theory render", "--html", project.root.parent / "theory.html")

    project.write(".orven/local/copy.txt", "Zero has no tax.\n")
    project.write("junit.xml", JUNIT_REPORT.format("<system-out/>"))
    rerun_id = project.record_command("theory evidence", "--report", "junit.xml")["id"]
    project.record_command("theory forget", evidence_id, rerun_id)
    project.record_command("theory forget", tested_id, status=1)
    project.record_command("theory diff", base_commit, "--fail-on", "regression")
    lost_id = project.propose_claim("get_rate", "The rate is a percentage.")
    project.delete_record(lost_id)
    project.record_command("theory check", status=1)
    project.record_command("theory set-aside", lost_id)


def run_swap_commands(project: RecordingProject) -> None:
    log_file = project.write("run.log", "add_tax() failed")
    entry_id = project.record_command("swap add", log_file)["id"]
    project.record_command("swap list")
    project.record_command("swap show", entry_id)
    project.record_command("swap drop", entry_id)
    project.record_command("reset")
    project.record_command("purge")


def run_install_commands(project: RecordingProject) -> None:
    plugin_directory = project.root.parent / "site"
    install_plugin(plugin_directory, "broken_plugin", "raise ValueError", ["orven.checkers"])
    environment = {"PYTHONPATH": str(plugin_directory)}
    for command in ("plugins", "init", "status"):
        _, stdout, _ = project.process(command, "--json", env=environment)
        project.record_keys(f"orven {command}", json.loads(stdout))
    project.record_command("plugins new", "sample", "--kind", "checker")
    project.record_command("plugins inspect", project.root / "shop/web.py")
    project.record_command("setup", "claude")
    payload = {"hook_event_name": "SessionStart", "session_id": "1", "source": "startup"}
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode())))
        project.record_command("hook", "SessionStart")
    project.write(".mcp.json", "{")
    project.record_command("doctor", status=1)
    (project.root / ".mcp.json").unlink()
    project.record_command("remove")
    project.record_command("init")
    project.record_command("uninstall")


def run_task_commands(project: RecordingProject) -> None:
    project.write("floor.py", "def clamp(cents):\n    return cents\n")
    project.write("check.py", "from floor import clamp\n\nassert clamp(-1) == 0\n")
    project.write(".gitignore", "__pycache__/\n")
    project.commit()
    project.record_command("task new", "floor", "No price is negative")
    project.write(".orven/tasks/floor.toml", CONTRACT)
    project.record_command("task approve", "floor", "--yes")
    project.commit()
    project.record_command("task start", "floor")
    project.record_command("task run", "--worker", "exit 0", "--rounds", 1, status=1)
    project.record_command("task ask", "floor", "Is zero allowed?")
    project.record_command("task answer", "floor", "Yes.")
    project.record_command("task ask", "floor", "Is there a maximum?")
    project.record_command("task list")
    project.record_command("task brief", "floor")
    project.record_command("task gate", "floor", status=1)
    with closing(Workspace.find(project.root)) as workspace:
        for record_type in GATE_RECORD_TYPES:
            for record in workspace.records(record_type):
                project.record_keys(f"record {record_type}", dict(record.data))


def run_theory_tools(project: RecordingProject) -> None:
    with project.connect_mcp() as client:

        def record_tool(name: str, **arguments: object) -> Any:
            # Calling `client` itself would strip the envelope, whose keys are released too.
            (content,) = client.portal.call(client.client.call_tool, name, arguments).content
            return project.record_keys(name, json.loads(content.text)).get("result")

        def propose_claim(subject: str, statement: str, **arguments: object) -> str:
            arguments |= {"kind": "invariant", "subjects": [subject], "statement": statement}
            return record_tool("theory_propose", verify=True, **arguments)["claims"][0]["id"]

        tested_id = propose_claim("add_tax", "Zero has no tax.", tests=[TEST_ID])
        project.write("junit.xml", JUNIT_REPORT.format(""))
        evidence_id = record_tool("theory_evidence", report="junit.xml")["id"]
        record_tool("theory_evidence_list")
        rate_id = propose_claim("get_rate", "The rate is a percentage.")
        record_tool("theory_anchor")
        project.edit("shop/prices.py", "int(os", "float(os")
        record_tool("theory_recall")
        record_tool("theory_explain", symbol="get_rate")
        record_tool("theory_verify")
        record_tool("theory_diff")
        record_tool("theory_attest", claim=rate_id)
        project.write("junit.xml", JUNIT_REPORT.format("<system-out/>"))
        rerun_id = record_tool("theory_evidence", report="junit.xml")["id"]
        record_tool("theory_forget", ids=[evidence_id, rerun_id])
        project.write(".orven/local/copy.txt", "Zero has no tax.\n")
        record_tool("theory_forget", ids=[tested_id])
        record_tool("theory_diff")
        for digit in "12":  # Together these exceed one page, so the result has a cursor.
            propose_claim("round_down", digit * 4000)
        record_tool("theory_recall", budget=0)
        project.delete_record(rate_id)
        record_tool("theory_check")
        record_tool("theory_explain", symbol="no_such_symbol")


@pytest.fixture(scope="module")
def recorded_keys(tmp_path_factory):
    """The keys that the scenario produced, by command or tool name and then by jq path."""
    directory = tmp_path_factory.mktemp("json_keys")
    keys_by_name = defaultdict(dict)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(directory)  # `plugins new` writes to the working directory.
        project = RecordingProject(directory / "commands", keys_by_name)
        project.write_sample_files()
        run_code_commands(project)
        run_theory_commands(project)
        run_swap_commands(project)
        run_install_commands(project)
        run_task_commands(RecordingProject(directory / "tasks", keys_by_name))
        project = RecordingProject(directory / "tools", keys_by_name)
        project.write_sample_files()
        run_theory_tools(project)
    return dict(keys_by_name)


@pytest.mark.parametrize("name", EXPECTED_KEYS)
def test_json_keys_match_release(name, recorded_keys):
    expected = {path: set(keys.split()) for path, keys in EXPECTED_KEYS[name].items()}
    assert recorded_keys[name] == expected


def test_every_command_has_pinned_keys():
    runnable_commands = {
        path
        for path, command in collect_commands().items()
        if getattr(command, "invoke_without_command", True)
    }
    assert {name for name in EXPECTED_KEYS if name.startswith("orven ")} == runnable_commands


def test_every_theory_tool_has_pinned_keys():
    pinned_tools = {name for name in EXPECTED_KEYS if name.startswith("theory_")}
    assert pinned_tools == {name for name in load_expected("tools") if name.startswith("theory_")}
