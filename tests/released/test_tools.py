"""Every MCP tool's name, annotations and input schema stay as released."""

import pytest

from orven_testing import Scratch
from support.released import load_expected

EXPECTED_TOOLS = load_expected("tools")


def summarize_tool(tool) -> dict:
    """Return the annotations and input schema of `tool` as sent, without descriptions."""
    message = tool.model_dump(by_alias=True, exclude_none=True)
    for property_schema in message["inputSchema"]["properties"].values():
        property_schema.pop("description", None)
    return {"annotations": message["annotations"], **message["inputSchema"]}


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    with Scratch(tmp_path_factory.mktemp("tools")).mcp() as client:
        return {tool.name: summarize_tool(tool) for tool in client.tools()}


def test_tool_names_match_release(tools):
    assert set(tools) == set(EXPECTED_TOOLS)


@pytest.mark.parametrize("name", EXPECTED_TOOLS)
def test_tool_schema_matches_release(name, tools):
    assert tools[name] == EXPECTED_TOOLS[name]
