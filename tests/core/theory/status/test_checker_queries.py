"""What third-party checkers can read, when they run again, and their time limit."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from orven_core import Workspace
from support.theory import Sample, TheoryProject

PLUGIN_SOURCE = """
import threading
from orven_core import Checker, Finding, hookimpl

CALLS, RELEASE = [], threading.Event()

class Probe(Checker):
    name, pure = "probe", True

    def check(self, claim, argument):
        CALLS.append(argument)
        method, _, parameter = argument.partition("=")
        return Finding("fails", repr(getattr(claim, method)(parameter)))

class Impure(Checker):
    name = "impure"

    def check(self, claim, argument):
        CALLS.append(argument)
        if argument.startswith("block"):
            RELEASE.wait()
        while argument == "spin" or (argument == "poll" and claim.subjects):
            pass
        return Finding("holds")

@hookimpl
def orven_checkers():
    return [Probe(), Impure()]
"""
FILES = {
    "tax.py": "def get_rate(): ...\n",
    "app.py": "from flask import Flask\napp = Flask('a')\n@app.get('/a')\ndef show(): ...\n",
    "conf/a.txt": "one\r\n",
    "conf/.env": "TOKEN=abc123\n",
}
CALLERS, ROUTES = "find_callers=tax.py#get_rate", "find_entrypoints="
LISTING, TEXT, ABSENT = "list_files=conf", "read_file=conf/a.txt", "read_file=conf/b.txt"
CART_SOURCE = "import tax\ndef get_total():\n    tax.get_rate()\n"
LOCAL_SOURCE = "import tax\nclass Cart:\n  def add(self):\n    owner = {}\n    owner.get_rate()\n"
EDITS = [
    ("other.py", "def get_other(): ...\n", {}),
    ("cart.py", CART_SOURCE, {CALLERS: "cart.py#get_total"}),
    ("cart.py", f"{CART_SOURCE}    print(1)\n", {}),
    ("cart.py", f"\n{CART_SOURCE}", {CALLERS: "line=4"}),
    ("cart.py", f"\n{CART_SOURCE}def get_net():\n    tax.get_rate()\n", {CALLERS: "get_net"}),
    ("cart.py", LOCAL_SOURCE.format("tax"), {CALLERS: "line=5"}),
    ("cart.py", LOCAL_SOURCE.format("[]"), {CALLERS: "QueryResult([]"}),
    ("cart.py", "import tax\nalias = tax.get_rate\n", {CALLERS: "line=2"}),
    ("other.py", "import cart\ncart.alias()\n", {CALLERS: "other.py"}),
    ("other.py", "import cart\ncart.alias()\ncart.alias()\n", {CALLERS: "line=3"}),
    ("app.py", FILES["app.py"].replace("...", "pass"), {}),
    ("api.py", "from app import app\n@app.post('/b')\ndef save(): ...\n", {ROUTES: "POST /b"}),
    ("conf/a.txt", "two", {TEXT: "'two'"}),
    ("conf/b.txt", "new", {ABSENT: "'new'", LISTING: "['conf/a.txt', 'conf/b.txt']"}),
    (
        "pyproject.toml",
        '[project.scripts]\nt = "tax:get_rate"\n',
        {CALLERS: "link", ROUTES: "script"},
    ),
]


@pytest.fixture
def plugin(project_without_git, monkeypatch):
    """The module of an installed plugin with the checkers `probe` and `impure`."""
    site = project_without_git
    site.write("probes.py", PLUGIN_SOURCE)
    site.write("probes-1.dist-info/METADATA", "Name: probes\nVersion: 1\n")
    site.write("probes-1.dist-info/entry_points.txt", "[orven.checkers]\nprobes = probes\n")
    monkeypatch.syspath_prepend(site.root)
    module = __import__("probes")
    yield module
    module.RELEASE.set()
    del sys.modules["probes"]


@pytest.fixture
def project(orven):
    return TheoryProject(orven.root, Sample(FILES, "tax.py#get_rate", "")).write_sample_files()


def propose_conditions(project, checker_name, arguments):
    """Propose one claim for each of `arguments`, which is also its statement."""
    fields = {"kind": "invariant", "subjects": [project.sample.subject]}
    proposals = [
        fields | {"statement": argument, "checks": [f"{checker_name}:{argument}"]}
        for argument in arguments
    ]
    project("theory", "propose", "--from", project.write_proposals(proposals), "--verify")


def get_reasons(project):
    return {key: claim["reason"] for key, claim in project.get_claims("statement").items()}


def test_pure_checker_runs_again_exactly_when_its_answer_changes(project, plugin):
    propose_conditions(project, "probe", [CALLERS, ROUTES, LISTING, TEXT, ABSENT])
    commit, initial_reasons = project.commit(), get_reasons(project)
    assert (initial_reasons[TEXT], initial_reasons[ABSENT]) == (r"'one\n'", "None")
    for path, source, expected_answers in EDITS:
        plugin.CALLS.clear()
        project.write(path, source)
        reasons = get_reasons(project)
        assert sorted(plugin.CALLS) == sorted(expected_answers), (path, source)
        assert all(text in reasons[key] for key, text in expected_answers.items()), reasons
    with Workspace.find(project.root) as workspace:
        claims = workspace.at(commit).claims()
    assert {claim.statement: claim.reason for claim in claims} == initial_reasons


def test_checker_reads_no_credential_file_or_outside_path(project, plugin):
    outside_file = project.write("../outside.txt", "abc123")
    paths = ["conf/.env", "../outside.txt", "conf/../../outside.txt", outside_file]
    propose_conditions(project, "probe", [f"read_file={path}" for path in paths])
    reasons = get_reasons(project).values()
    assert ["could not be checked" in reason for reason in reasons] == [True] * len(paths)
    assert "abc123" not in str(reasons)


def test_impure_checker_runs_once_in_each_command(project, plugin):
    claim_id = project.propose_claim("--check", "impure:quick")
    assert plugin.CALLS == ["quick"]
    for command in (["show", "get_rate"], ["theory", "recall"], ["theory", "attest", claim_id]):
        plugin.CALLS.clear()
        project(*command)
        assert plugin.CALLS == ["quick"], command


def test_hanging_checker_is_not_awaited_for_each_claim(project, plugin):
    project.write(".orven/config.json", json.dumps({"checkerTimeoutMs": 100}))
    propose_conditions(project, "impure", [f"block {index}" for index in range(20)])
    assert len(plugin.CALLS) <= 3
    with ThreadPoolExecutor() as executor:  # A server too evaluates claims off the main thread.
        reasons = executor.submit(get_reasons, project).result()
    assert ["timed out" in reason for reason in reasons.values()] == [True] * 20
    plugin.RELEASE.set()
    project.write(".orven/config.json", json.dumps({"checkerTimeoutMs": 0}))
    assert len(project("theory", "verify")["transitions"]) == 20


@pytest.mark.parametrize("argument", ["spin", "poll"])
def test_looping_checker_is_stopped(project, plugin, argument):
    project.write(".orven/config.json", json.dumps({"checkerTimeoutMs": 50}))
    (claim,) = project(*project.build_proposal("--check", f"impure:{argument}"))["claims"]
    assert "timed out" in claim["reason"]
    for thread in threading.enumerate():
        if thread.name == "orven-checker":
            thread.join(30)
            assert not thread.is_alive()
