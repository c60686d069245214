"""The `hook` command, which adds claims to an agent's context."""

import io
import json
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest

from support.sample_code import read_database_bytes
from support.verified_claims import add_verified_claim

PAY_SOURCE = "def refund(x):\n    return x - 1\n\n\ndef charge(x):\n    return x + 1\n"
TEST_ID = "test_pay.py::test_refund"
PATCH = "*** Begin Patch\n*** Update File: pay.py\n@@\n-a\n+b\n*** End Patch"
READ_STATEMENTS = {"REFUND", "CHARGE", "FILE"}


@pytest.fixture
def project(orven, monkeypatch):
    monkeypatch.setattr("orven_cli.hook.TIMEOUT_SECONDS", 60)
    orven.write("pay.py", PAY_SOURCE)
    orven.write("test_pay.py", "def test_refund():\n    assert refund(2) == 1\n")
    add_verified_claim(orven, "pay.py#refund", "--test", TEST_ID, statement="REFUND")
    add_verified_claim(orven, "pay.py#charge", kind="decision", statement="CHARGE")
    add_verified_claim(orven, "pay.py", "--check", "exists", kind="decision", statement="FILE")
    add_verified_claim(orven, "pay.py#charge", kind="observation", statement="OBSERVED")
    record_passing_test(orven)
    return orven


def record_passing_test(project):
    options = ("--kind", "ci-run", "--source", "ci", "--summary", "ok")
    project("theory", "evidence", *options, "--test", f"{TEST_ID}=pass")


def run_hook(project, event, tool_name=None, tool_input=None, **payload_fields):
    """Return the text that the hook for `event` adds to the context, in any client's format."""
    payload = {
        "session_id": "s",
        "cwd": str(project.root),
        "tool_name": tool_name,
        "tool_input": tool_input or {"file_path": str(project.root / "pay.py")},
        **payload_fields,
    }
    with patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))):
        result = project.run("hook", event)
    assert (result.status, result.err) == (0, "")
    if not result.out:
        return ""
    response = json.loads(result.out)
    if event[0].islower():
        return response["additional_context"]
    assert response["hookSpecificOutput"].pop("hookEventName") == event
    (text,) = response.pop("hookSpecificOutput").values()
    assert response == ({"additionalContext": text} if "timestamp" in payload else {})
    return text


def find_statements(text):
    """Return the statements of the project's claims that occur in `text`."""
    return {statement for statement in (*READ_STATEMENTS, "OBSERVED") if statement in text}


def test_read_reports_claims_once_per_context_window(project):
    def read_file(**payload_fields):
        return run_hook(project, "PostToolUse", "Read", **payload_fields)

    assert find_statements(read_file()) == READ_STATEMENTS
    assert read_file() == run_hook(project, "PreToolUse", "Edit") == ""
    assert find_statements(read_file(session_id="other")) == READ_STATEMENTS
    assert find_statements(read_file(session_id="copilot", timestamp="now")) == READ_STATEMENTS
    assert find_statements(read_file(agent_id="subagent")) == READ_STATEMENTS
    run_hook(project, "SessionStart", source="compact")
    assert find_statements(read_file()) == READ_STATEMENTS


@pytest.mark.parametrize(
    ("event", "tool_name", "tool_input", "expected"),
    [
        ("PostToolUse", "Read", {"file_path": "pay.py", "offset": 5}, {"CHARGE"}),
        ("PostToolUse", "Read", {"file_path": "pay.py", "limit": 2}, {"REFUND"}),
        ("PreToolUse", "Edit", {"file_path": "pay.py", "old_string": "x + 1"}, {"CHARGE"}),
        ("postToolUse", "Read", {"file_path": "pay.py"}, {"REFUND", "CHARGE"}),
        ("PreToolUse", "apply_patch", {"command": PATCH}, {"REFUND", "CHARGE"}),
        ("PostToolUse", "Bash", {"command": "ls&&sed -n '1,9p' pay.py|wc"}, {"REFUND", "CHARGE"}),
        ("PostToolUse", "read_file", {"filePath": "pay.py", "endLine": 2}, {"REFUND"}),
        ("PreToolUse", "editFiles", {"files": ["pay.py"]}, {"REFUND", "CHARGE"}),
        ("PostToolUse", "Read", {"path": "pay.py", "view_range": [5, -1]}, {"CHARGE"}),
        ("PreToolUse", "Edit", {"path": "pay.py", "old_str": "x - 1"}, {"REFUND"}),
        ("PreToolUse", "Edit", PATCH, {"REFUND", "CHARGE"}),
        ("AfterTool", "read_file", {"file_path": "pay.py", "start_line": 5}, {"CHARGE"}),
    ],
)
def test_hook_reports_claims_on_accessed_lines(project, event, tool_name, tool_input, expected):
    assert find_statements(run_hook(project, event, tool_name, tool_input)) == expected | {"FILE"}


def test_edit_reports_newly_stale_claim_with_remedy(project):
    project.edit("pay.py", "x + 1", "x + 2")
    assert "3 stale (2 changed, 1 untested)" in run_hook(project, "SessionStart")
    run_hook(project, "PostToolUse", "Read")
    for old_text, new_text in (("x - 1", "x - 2"), ("x - 2", "x - 3")):
        project.edit("pay.py", old_text, new_text)
        text = run_hook(project, "PostToolUse", "Edit")
        assert find_statements(text) == {"REFUND"}
        assert f"a recorded pass of {TEST_ID}" in text
        assert run_hook(project, "PostToolUse", "Edit") == ""
        record_passing_test(project)


def test_untested_claims_take_one_line_until_their_cause_is_worse(project):
    project.write("pay.py", "import rates\n" + PAY_SOURCE)
    project.write("rates.py", "RATE = 1\n")
    record_passing_test(project)
    run_hook(project, "SessionStart")
    project.write("rates.py", "RATE = 2\n")
    (line,) = run_hook(project, "PostToolUse", "Edit", {"file_path": "rates.py"}).splitlines()
    assert "1 claim untested" in line
    assert "`orven theory tests --run`" in line
    assert run_hook(project, "PostToolUse", "Edit", {"file_path": "rates.py"}) == ""
    assert "1 untested)" in run_hook(project, "SessionStart")
    project.edit("pay.py", "x - 1", "x - 2")
    assert "left 1 claim stale" in run_hook(project, "PostToolUse", "Edit")


def test_hook_reports_removed_assertion_or_deleted_subject(project):
    project.edit("test_pay.py", "assert ", "")
    text = run_hook(project, "PostToolUse", "Edit", {"file_path": "test_pay.py"})
    assert find_statements(text) == {"REFUND"}
    (project.root / "pay.py").unlink()
    text = run_hook(project, "PostToolUse", "apply_patch", {"command": PATCH})
    assert find_statements(text) == {"CHARGE", "FILE", "OBSERVED"}


def test_hook_follows_subject_to_another_file(project):
    split_offset = PAY_SOURCE.index("def charge")
    project.write("fees.py", PAY_SOURCE[split_offset:])
    project.write("pay.py", PAY_SOURCE[:split_offset])
    text = run_hook(project, "PostToolUse", "Read", {"file_path": "fees.py"})
    assert find_statements(text) == {"CHARGE"}
    assert "claim stale" not in run_hook(project, "PostToolUse", "Edit")


def test_session_start_restores_working_set(project):
    with project.connect_mcp() as call_tool:
        call_tool("orven_page_in", symbols=["refund"])
        call_tool("orven_write_scratch", key="plan", text="Round last.")
    text = run_hook(project, "SessionStart", source="compact")
    for expected in ("pay.py#refund", "Round last.", "4 active, 0 stale"):
        assert expected in text


def test_session_start_does_not_build_missing_index(project, monkeypatch):
    monkeypatch.setattr("orven_core.operations.clients.hook.MAX_PARSED_FILES", 0)
    assert "4 active" in run_hook(project, "SessionStart")
    shutil.rmtree(project.root / ".orven/local")
    assert "not yet checked" in run_hook(project, "SessionStart")
    assert find_statements(run_hook(project, "PostToolUse", "Read")) == READ_STATEMENTS


def test_long_claims_are_spread_over_bounded_responses(project):
    for number in range(9):
        add_verified_claim(project, "pay.py#charge", statement=f"{number} \x1b[2J" + "語" * 3000)
    texts = [run_hook(project, "PostToolUse", "Read") for _ in range(6)]
    for text in texts:
        assert len(text.encode()) < 8000
        assert "\x1b" not in text
    assert "".join(texts).count("[2J") == 9


def test_hook_state_contains_no_statement(project):
    assert "REFUND" in run_hook(project, "PostToolUse", "Read")
    assert b"REFUND" not in read_database_bytes(project, "hooks")


def test_hook_prints_nothing_without_relevant_claims(project):
    for path in ("test_pay.py", "missing.py", "../pay.py", "."):
        assert run_hook(project, "PostToolUse", "Read", {"file_path": path}) == ""
    assert run_hook(project, "PostToolUse", "Grep") == run_hook(project, "Stop") == ""


@pytest.mark.parametrize(
    ("arguments", "stdin_data"),
    [
        (["hook"], ""),
        (["hook", "PostToolUse", "--nonsense", "-C"], "[" * 100_000),
        (["-C", "missing", "hook", "SessionStart"], "{}"),
        (
            ["hook", "PostToolUse", "--json"],
            '{"tool_name": "Read", "tool_input": {"path": "\\u0000"}}',
        ),
    ],
    ids=["no event", "bad usage", "bad root", "bad path"],
)
def test_hook_exits_zero_on_invalid_input(project_without_git, arguments, stdin_data):
    result = project_without_git.process(*arguments, feed=stdin_data)
    assert (result.status, result.out) == (0, "")
    assert list(project_without_git.root.iterdir()) == []


def test_hook_exits_zero_on_invalid_config_or_open_stdin(project_without_git):
    project_without_git.write(".orven/config.json", "{")
    result = project_without_git.process("hook", "SessionStart", feed="{}")
    assert (result.status, result.out) == (0, "")
    command = [sys.executable, "-P", "-m", "orven_cli", "hook", "SessionStart"]
    with subprocess.Popen(command, cwd=project_without_git.root, stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=60) == 0
