"""The checkout that the server selects from the client's roots."""

import json

import pytest
from mcp import types

from orven_mcp.root_selector import RootSelector


@pytest.fixture
def worktree(orven):
    orven.write("api/pay.py", "def rate():\n    return 1\n")
    orven.write(".gitignore", "trees/\n")
    orven.commit()
    orven.git("worktree", "add", "-q", "trees/new feature é", "-b", "feature")
    return orven.at(orven.root / "trees/new feature é")


def connect_with_roots(project, directories, **options):
    async def list_roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=path.as_uri()) for path in directories])

    return project.mcp(list_roots_callback=list_roots, **options)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_server_follows_client_into_worktree_and_back(orven, worktree, mode):
    directories, claim = [orven.root], {"kind": "invariant", "subjects": ["rate"], "verify": True}
    with connect_with_roots(orven, directories, mode=mode) as call_tool:
        assert "return 1" in call_tool("orven_page_in", symbols=["rate"])
        call_tool("orven_write_scratch", key="plan", text="before the worktree")
        directories[0] = worktree.root
        call_tool("theory_propose", statement="It is one.", **claim)
        assert (worktree.root / ".orven/theory").exists()
        assert not (orven.root / ".orven/theory").exists()

        worktree.edit("api/pay.py", "return 1", "return 2")
        assert "rate changed since you read it" in call_tool("orven_get_page_table")
        response = call_tool("orven_page_in", symbols=["rate"])
        assert "return 2" in response
        assert "stale" in response
        assert "before the worktree" in call_tool("orven_inspect_swap")
        entry_id = worktree("swap", "add", worktree.write("log", "a log"))["id"]
        assert call_tool("orven_inspect_swap", id=entry_id) == "a log"
        call_tool("orven_write_scratch", key="finding", text="in the worktree")

        orven.git("worktree", "remove", "--force", str(worktree.root))
        assert call_tool.tools()
        directories[0] = orven.root
        assert "return 1" in call_tool("orven_page_in", symbols=["rate"])
        assert call_tool("orven_inspect_swap", id="finding") == "in the worktree"
    assert not worktree.root.exists()


def test_explicit_root_overrides_client_roots_but_not_worktree_argument(orven, worktree):
    worktree.edit("api/pay.py", "return 1", "return 2")
    env = {"ORVEN_ROOT": str(orven.root)}
    with connect_with_roots(orven, [worktree.root], env=env) as call_tool:
        path = str(worktree.root / "api")
        assert "return 2" in call_tool("orven_page_in", symbols=["rate"], worktree=path)
        for path in (str(orven.root.parent), "absent", "\0"):
            error = call_tool("theory_verify", worktree=path, is_error=True)
            assert error["code"] == "invalid-argument"
        assert "return 1" in call_tool("orven_page_in", symbols=["rate"])


def run_worktree_hook(project, **payload_fields):
    payload = {"cwd": str(project.root), "tool_input": {"symbols": ["rate"]}, **payload_fields}
    result = project.process("hook", "worktree", feed=json.dumps(payload))
    assert (result.status, result.err) == (0, "")
    return result.out and json.loads(result.out)["hookSpecificOutput"]


def test_hook_selects_worktree_of_subagent(orven, worktree):
    tool_name = "mcp__orven__orven_page_in"
    assert run_worktree_hook(worktree, tool_name=tool_name) == ""
    assert run_worktree_hook(worktree, tool_name="mcp__other__read", agent_id="a") == ""
    output = run_worktree_hook(worktree, tool_name=tool_name, agent_id="a")
    assert output.keys() == {"hookEventName", "updatedInput"}  # It grants no permission.
    assert not (worktree.root / ".orven").exists()

    worktree.edit("api/pay.py", "return 1", "return 2")
    worktree.git("init", "-q", "nested")
    with connect_with_roots(orven, [orven.root]) as call_tool:

        def page_in(**arguments):
            return call_tool("orven_page_in", **output["updatedInput"] | arguments)

        assert "return 2" in page_in()
        assert "return 2" in page_in(agent_cwd=str(worktree.root / "nested"))
        assert "return 1" in page_in(worktree=str(orven.root))
        for agent_cwd in (None, str(orven.root.parent), "\0"):
            assert "return 1" in page_in(agent_cwd=agent_cwd)


def test_server_started_outside_project_serves_client_root(orven, worktree, tmp_path):
    outside = orven.at(tmp_path / "outside")
    with connect_with_roots(outside, [worktree.root / "api"]) as call_tool:
        call_tool.tools()
        assert "api/pay.py#rate" in call_tool("orven_page_in", symbols=["rate"])
    assert list(outside.root.iterdir()) == []


def test_project_in_subdirectory_keeps_its_path_in_worktree(orven, worktree):
    orven.write("api/.orven/config.json", "{}")
    selector = RootSelector(orven.root / "api")
    assert selector.select_root([orven.root]) == orven.root / "api"
    assert selector.select_root([worktree.root]) == worktree.root / "api"
    assert selector.select_root([orven.root.parent]) == orven.root / "api"


def test_other_project_is_selected_only_after_client_leaves_this_one(orven, tmp_path):
    other = orven.at(tmp_path / "other")
    other.git("init", "-q")
    selector = RootSelector(orven.root)
    assert selector.select_root([other.root]) == orven.root
    assert selector.select_root([other.root, orven.root]) == orven.root
    assert selector.select_root([other.root]) == other.root
