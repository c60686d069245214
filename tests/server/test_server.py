"""The MCP server's tool list, error responses and process lifetime."""

import json
import subprocess
import sys

import pytest
from filelock import FileLock
from mcp import MCPError, types

from orven_mcp.server import INSTRUCTIONS
from orven_mcp.session import Session
from support.sample_code import write_numbered_modules
from support.timing import wait_until

INITIALIZE_PARAMS = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


def start_server(project):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-m", "orven_mcp"], cwd=project.root, **pipes)


def send_message(server, **message):
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


def test_tool_list_meets_client_constraints(orven):
    with orven.mcp() as call_tool:
        tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in call_tool.tools()]
    assert len(tools) > 0
    tools_json = json.dumps(tools)
    assert len(tools_json) + len(INSTRUCTIONS) < 11_000
    for keyword in ("anyOf", "$ref", "oneOf", "outputSchema"):
        assert keyword not in tools_json
    for tool in tools:
        assert len(tool["description"]) > 40
        assert {"readOnlyHint", "destructiveHint"} <= tool["annotations"].keys()
        assert tool["annotations"]["openWorldHint"] is False


def test_server_continues_after_invalid_request_or_config(orven):
    with orven.mcp() as call_tool:
        error_text = call_tool("orven_page_in", symbols="a", is_error=True)
        assert error_text.startswith("error (invalid-argument)")
        assert "symbols" in error_text.splitlines()[0]
        assert call_tool("theory_recall", budget="x", is_error=True)["code"] == "invalid-argument"
        with pytest.raises(MCPError, match="theory_absent") as raised:
            call_tool("theory_absent")
        assert raised.value.code == types.INVALID_PARAMS
        assert "budjet" in call_tool("orven_get_page_table", budjet=1, is_error=True)
        orven.write(".orven/config.json", "{")
        assert "config.json" in call_tool("orven_get_page_table", is_error=True)
        orven.write(".orven/config.json", "{}")
        assert call_tool("orven_get_page_table", path=None) == "No symbols here."
        assert call_tool("orven_get_page_table", wait_for_previous=True) == "No symbols here."


def test_cancelled_write_is_not_recorded_and_blocks_no_read(orven):
    def call_tool(request_id, name, **arguments):
        params = {"name": name, "arguments": arguments}
        send_message(server, id=request_id, method="tools/call", params=params)

    def read_response_id():
        return json.loads(server.stdout.readline())["id"]

    orven.write("a.py", "def f(): pass\n")
    orven("theory", "anchor")
    claim = {"kind": "invariant", "subjects": ["f"]}
    with start_server(orven) as server:
        send_message(server, id=1, method="initialize", params=INITIALIZE_PARAMS)
        assert read_response_id() == 1
        send_message(server, method="notifications/initialized")
        with FileLock(orven.root / ".orven/local/theory.lock"):
            call_tool(2, "theory_propose", statement="Cancelled.", **claim)
            call_tool(3, "orven_page_in", symbols=["f"])
            assert read_response_id() == 3
            send_message(server, method="notifications/cancelled", params={"requestId": 2})
            call_tool(4, "orven_page_in", symbols=["f"])
            assert read_response_id() == 4
        call_tool(5, "theory_propose", statement="Recorded.", **claim)
        assert read_response_id() == 5
    claims = orven("theory", "recall", "--status", "all")["claims"]
    assert [claim["statement"] for claim in claims] == ["Recorded."]


def test_call_is_served_if_client_never_lists_its_roots(orven):
    params = INITIALIZE_PARAMS | {"capabilities": {"roots": {}}}
    with start_server(orven) as server:
        send_message(server, id="start", method="initialize", params=params)
        server.stdout.readline()
        send_message(server, method="notifications/initialized")
        send_message(server, id="call", method="tools/call", params={"name": "theory_recall"})
        messages = map(json.loads, server.stdout)
        response = next(message for message in messages if message.get("id") == "call")
    assert response["result"]["isError"] is False


@pytest.mark.parametrize("is_probe_answered", [False, True])
def test_initialize_is_accepted_after_abandoned_probe(orven, is_probe_answered):
    def read_result(request_id):
        messages = map(json.loads, server.stdout)
        return next(message for message in messages if message.get("id") == request_id)["result"]

    metadata = {
        types.PROTOCOL_VERSION_META_KEY: "2026-07-28",
        types.CLIENT_INFO_META_KEY: INITIALIZE_PARAMS["clientInfo"],
        types.CLIENT_CAPABILITIES_META_KEY: {},
    }
    with start_server(orven) as server:
        send_message(server, id=1, method="server/discover", params={"_meta": metadata})
        if is_probe_answered:
            assert "2026-07-28" in read_result(1)["supportedVersions"]
        send_message(server, id=2, method="initialize", params=INITIALIZE_PARAMS)
        assert read_result(2)["protocolVersion"] == INITIALIZE_PARAMS["protocolVersion"]
        send_message(server, method="notifications/initialized")
        send_message(server, id=3, method="tools/list")
        assert "orven_search" in {tool["name"] for tool in read_result(3)["tools"]}
        _, stderr = server.communicate(timeout=60)
    assert (server.returncode, stderr) == (0, b"")


def test_server_stops_workers_when_client_disconnects(orven):
    for number in range(1500):
        orven.write(f"m{number}.py", "def f(): pass\n" * 40)
    lock_file = orven.root / ".orven/local/index.lock"
    with start_server(orven) as server:
        send_message(server, id=1, method="initialize", params=INITIALIZE_PARAMS)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "orven"
        assert not (orven.root / ".orven/local/index.db").exists()
        send_message(server, method="notifications/initialized")
        send_message(server, id=2, method="tools/call", params={"name": "orven_get_page_table"})
        wait_until(lambda: lock_file.exists() or server.poll() is not None)
        assert server.poll() is None
        # The workers inherit stderr, so it closes only after they have exited too.
        stdout, stderr = server.communicate(timeout=60)
    # The pending call may go unanswered, but stdout must carry nothing except JSON-RPC.
    assert {json.loads(line)["jsonrpc"] for line in stdout.splitlines()} <= {"2.0"}
    assert (server.returncode, stderr) == (0, b"")


def test_closed_stdout_causes_no_traceback(orven):
    with start_server(orven) as server:
        server.stdout.close()
        send_message(server, id=1, method="initialize", params=INITIALIZE_PARAMS)
        server.stdin.close()
        assert server.stderr.read() == b""


def test_tool_call_returns_partial_result_while_indexing(orven, monkeypatch):
    def call_tool(name, **arguments):
        return session.call_tool(name, arguments, "test").text

    write_numbered_modules(orven, 450)
    monkeypatch.setenv("ORVEN_ROOT", str(orven.root))
    session = Session(timeout_seconds=0)
    assert "450 files are still being indexed" in call_tool("orven_get_page_table")
    assert "def f7" in call_tool("orven_page_in", symbols=["pkg/m7.py#f7"])
    session = Session(timeout_seconds=600)
    assert "incomplete" not in call_tool("orven_get_page_table")
