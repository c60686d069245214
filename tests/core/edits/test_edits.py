"""Properties of a file edit: `add` is idempotent, and `remove` restores the original bytes."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orven_core import Block, JsonHooks, JsonServer, OwnFile, TomlServer
from orven_core.edits import jsonc

SERVER_EDIT = JsonServer("f", "servers", {"command": "orven-mcp", "args": []})
HOOK_GROUP = {"matcher": "Edit", "hooks": [{"command": "orven hook After"}]}
HOOKS_EDIT = JsonHooks(
    "f", {"Start": {"command": "orven hook Start"}, "After": HOOK_GROUP}, {"version": 1}
)
TOML_EDIT = TomlServer("f", "servers", {"command": "orven-mcp"})
BLOCK_EDIT = Block("f", "Use Orven.\n")
MARKDOWN_LINES = ["", " ", "# Rules", "See <!-- orven:begin --> above.", "é"]
TOML_LINES = ["", "# note", 'model = "a" # b', "[servers.other]", "[servers]", "[z]"]
property_settings = settings(derandomize=True, max_examples=250, deadline=None, database=None)

# The whitespace and comments that JSONC allows between tokens.
trivia = st.sampled_from(
    ["", "", " ", "\n", "\n  ", "\r\n\t", ' // a, "b" }\n', " /* ] */ ", "\n\n"]
)
values = st.sampled_from(["1", "null", '"http://a/*b"', '"é\\""', '{"command": "lint"}'])


@st.composite
def generate_container(draw, brackets, items):
    padded_items = [draw(trivia) + item + draw(trivia) for item in draw(items)]
    trailing_comma = "," if padded_items and draw(st.booleans()) else ""
    return brackets[0] + ",".join(padded_items) + trailing_comma + draw(trivia) + brackets[1]


def generate_object(**optional_members):
    items = st.fixed_dictionaries({}, optional=optional_members).map(
        lambda members: [f'"{key}": {value}' for key, value in members.items()]
    )
    return generate_container("{}", items.flatmap(st.permutations))


@st.composite
def generate_text(draw, line_choices, line_endings):
    lines = draw(st.lists(st.sampled_from(line_choices), unique=True))
    line_ending = draw(st.sampled_from(line_endings))
    return line_ending.join(lines) + (line_ending if draw(st.booleans()) else "")


arrays = generate_container("[]", st.lists(values, max_size=2))
settings_objects = generate_object(
    servers=generate_object(a=values),
    hooks=generate_object(Start=arrays, Stop=arrays),
    version=values,
)
settings_files = st.tuples(trivia, settings_objects, trivia).map("".join)


@property_settings
@given(st.none() | settings_files)
def test_json_edits_are_reversible(text):
    edited_text = HOOKS_EDIT.add(SERVER_EDIT.add(text))
    assert HOOKS_EDIT.add(SERVER_EDIT.add(edited_text)) == edited_text
    document = jsonc.parse_value(edited_text)
    assert document["servers"]["orven"] == SERVER_EDIT.entry
    assert document["hooks"]["After"] == [HOOK_GROUP]
    assert SERVER_EDIT.remove(HOOKS_EDIT.remove(edited_text)) == text
    assert HOOKS_EDIT.remove(SERVER_EDIT.remove(edited_text)) == text


@property_settings
@given(st.none() | generate_text(MARKDOWN_LINES, ["\n", "\r\n", "\r"]))
def test_block_edit_is_reversible(text):
    edited_text = BLOCK_EDIT.add(text)
    outdated_edit = BLOCK_EDIT._replace(body="Older words.\n")
    assert BLOCK_EDIT.add(outdated_edit.add(text)) == edited_text
    assert BLOCK_EDIT.remove(edited_text) == text


@property_settings
@given(st.none() | generate_text(TOML_LINES, ["\n", "\r\n"]))
def test_toml_edit_is_reversible(text):
    edited_text = TOML_EDIT.add(text)
    outdated_edit = TOML_EDIT._replace(entry={"command": "C:\\a b\\orven-mcp.exe"})
    assert TOML_EDIT.add(outdated_edit.add(text)) == edited_text
    assert tomllib.loads(edited_text)["servers"]["orven"] == TOML_EDIT.entry
    assert TOML_EDIT.remove(edited_text) == text


def test_json_edit_preserves_strict_formatting():
    document = {"hooks": {"Start": [{"command": "lint"}]}, "servers": {"a": 1}, "version": 1}
    edited_text = HOOKS_EDIT.add(SERVER_EDIT.add(json.dumps(document, indent="\t")))
    assert edited_text == json.dumps(json.loads(edited_text), indent="\t")


def test_toml_removal_preserves_later_tables():
    later_tables = '[servers.orven.env]\nA = "1"\n\n# Mine\n[servers.mine]\ncommand = "x"\n'
    remaining_text = TOML_EDIT.remove(TOML_EDIT.add("a = 1\n") + later_tables)
    assert remaining_text == 'a = 1\n\n# Mine\n[servers.mine]\ncommand = "x"\n'


def test_json_removal_after_line_comment_leaves_valid_document():
    text = '{"servers": {"a": 1, // mine\n "orven": {"command": "orven-mcp"}}}'
    assert jsonc.parse_value(SERVER_EDIT.remove(text)) == {"servers": {"a": 1}}


@pytest.mark.parametrize(
    "command", ["uv run orven hook Start", ".venv/bin/orven hook Start", "orven hook Start && lint"]
)
def test_hook_removal_preserves_user_command(command):
    text = json.dumps({"hooks": {"Start": [{"command": command}]}})
    assert HOOKS_EDIT.remove(HOOKS_EDIT.add(text)) == text


def test_text_without_checksum_is_updated_only_if_no_line_is_lost():
    file_edit = OwnFile("f", "First.\nSecond.\n")
    for edit, template in (
        (
            BLOCK_EDIT._replace(body=file_edit.content),
            "<!-- orven:begin -->\n{}<!-- orven:end -->\n",
        ),
        (file_edit, "{}\n<!-- Written by `orven setup`. Delete this line. -->\n"),
    ):
        assert edit.add(template.format("First.\n")) == edit.add(None)
        assert edit.add(template.format("Mine.\n")) == template.format("Mine.\n")
