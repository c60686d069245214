"""An editor for JSON with comments and trailing commas that preserves all unrelated bytes.

In an existing empty container, the first item is inserted directly after the bracket. A container
that `set_value` creates has a line break there. `remove_value` relies on that difference to
preserve the user's empty containers.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

KeyPath = Sequence[str | int]

WHITESPACE = " \t\r\n"
COMMENT_PATTERN = r"//[^\r\n]*+|/\*(?s:.*?)\*/"
TRIVIA_PATTERN = rf"(?:[ \t\r\n]++|(?>{COMMENT_PATTERN}))*+"
SCALAR_PATTERN = r'"(?:[^"\\\n]|\\.)*+"|[\w.+-]+'


class JsonNode(NamedTuple):
    """A parsed value and its offsets in the text."""

    start: int
    """The offset of its key if it has one, otherwise `value_start`."""
    value_start: int
    end: int
    comma: int | None
    """The offset of the comma that follows it."""
    value: Any
    children: dict[str | int, "JsonNode"]


def parse_value(text: str) -> Any:
    return _parse_document(text).value


def set_value(text: str | None, keys: KeyPath, value: object) -> str:
    """Return `text` with `value` at `keys`, creating any missing containers.

    An index past the end of a list appends. With None as `text`, a new document is returned.
    """
    if text is None:
        return json.dumps(_nest_value(keys, value), indent=2) + "\n"
    node = _parse_document(text)
    for depth, key in enumerate(keys):
        expected_type, type_name = (dict, "an object") if isinstance(key, str) else (list, "a list")
        if not isinstance(node.value, expected_type):
            location = ".".join(map(str, keys[:depth])) or "the top level"
            raise ValueError(f"{location} must be {type_name}")
        if key not in node.children:
            return _append_child(text, node, key, _nest_value(keys[depth + 1 :], value))
        node = node.children[key]
    if node.value == value:
        return text
    serialized = _serialize_value(text, value, _get_indent(text, node.start))
    return text[: node.value_start] + serialized + text[node.end :]


def remove_value(text: str, keys: KeyPath) -> str | None:
    """Return `text` without the value at `keys` and the containers that were created for it.

    Return None if nothing else remains.
    """
    nodes = [root := _parse_document(text)]
    for key in keys:
        nodes.append(nodes[-1].children[key])
    while len(nodes) > 1 and _was_created_for(text, *nodes[-2:]):
        nodes.pop()
    if len(nodes) > 1:
        return _remove_child(text, *nodes[-2:])
    result = text[: root.start] + "{}" + text[root.end :]
    return None if result.strip() == "{}" else result


def get_nested_value(value: Any, *keys: str) -> Any:
    """Return the member of `value` that `keys` lead to; None if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def detect_line_ending(text: str) -> str:
    """Return the line ending to use for lines that are added to `text`."""
    # After a final CR, a single LF would form a CRLF that could not be split again on removal.
    return "\r\n" if "\r\n" in text or text.endswith("\r") else "\n"


def _nest_value(keys: KeyPath, value: object) -> object:
    for key in reversed(keys):
        value = {key: value} if isinstance(key, str) else [value]
    return value


def _append_child(text: str, parent: JsonNode, key: str | int, value: object) -> str:
    """Return `text` with `value` as the last item of `parent`, in the style of its siblings."""
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    if not parent.children:
        offset = parent.value_start + 1
        item = label + _serialize_value(text, value, _get_indent(text, offset))
        return text[:offset] + item + text[offset:]
    last_child = max(parent.children.values(), key=lambda child: child.start)
    last_end = last_child.end if last_child.comma is None else last_child.comma + 1
    offset = _skip_pattern(rf"(?:[ \t]*(?:{COMMENT_PATTERN}))*", text, last_end)
    indent = _get_indent(text, last_child.start)
    is_inline = offset == last_end and "\n" not in text[parent.value_start : last_child.start]
    separator = " " if is_inline else detect_line_ending(text) + indent
    item = separator + label + _serialize_value(text, value, indent)
    if last_child.comma is None:
        return f"{text[:last_end]},{text[last_end:offset]}{item}{text[offset:]}"
    return f"{text[:offset]}{item},{text[offset:]}"


def _was_created_for(text: str, parent: JsonNode, child: JsonNode) -> bool:
    """Return whether `parent` contains only `child`, laid out as `set_value` creates it."""
    prefix = text[parent.value_start + 1 : child.start]
    return prefix.isspace() and not text[child.end : parent.end - 1].strip(WHITESPACE + ",")


def _remove_child(text: str, parent: JsonNode, child: JsonNode) -> str:
    """Return `text` without `child` and its comma. Comments are preserved."""
    siblings = parent.children.values()
    earlier_commas = [node.comma for node in siblings if node.comma and node.end < child.start]
    trivia_start = max(earlier_commas, default=parent.value_start) + 1
    prefix, trivia = text[:trivia_start], text[trivia_start : child.start]
    suffix = text[child.end :]
    if child.comma is not None:
        suffix = text[child.end : child.comma] + text[child.comma + 1 :]
        if not trivia and not earlier_commas and not suffix.lstrip(WHITESPACE).startswith("/"):
            suffix = suffix.lstrip(WHITESPACE)  # The next item moves up to the bracket.
    elif earlier_commas:
        prefix = prefix.removesuffix(",")
    # The suffix must not become part of a line comment that precedes the child.
    comments = ["", *re.findall(COMMENT_PATTERN, trivia)]
    if comments[-1].startswith("//") and not re.match(r"[ \t]*\r?\n", suffix):
        return prefix + trivia + suffix
    return prefix + trivia.rstrip(WHITESPACE) + suffix


def _serialize_value(text: str, value: object, indent: str) -> str:
    """Return `value` as JSON at `indent`, with the indentation unit and line ending of `text`."""
    unit_match = re.search(r'(?m)^[ \t]+(?=")', text)
    serialized = json.dumps(value, indent=unit_match[0] if unit_match else 2)
    return serialized.replace("\n", detect_line_ending(text) + indent)


def _get_indent(text: str, offset: int) -> str:
    line_start = text.rfind("\n", 0, offset) + 1
    return text[line_start : _skip_pattern(r"[ \t]*", text, line_start)]


def _skip_pattern(pattern: str, text: str, offset: int) -> int:
    """Return the end of the match of `pattern` at `offset`; `offset` if it does not match."""
    match = re.compile(pattern).match(text, offset)
    return match.end() if match else offset


def _skip_trivia(text: str, offset: int) -> int:
    return _skip_pattern(TRIVIA_PATTERN, text, offset)


def _parse_document(text: str) -> JsonNode:
    root = _parse_node(text, _skip_trivia(text, 0))
    if (end := _skip_trivia(text, root.end)) < len(text):
        raise json.JSONDecodeError("unexpected text after the top-level value", text, end)
    return root


def _parse_node(text: str, start: int) -> JsonNode:
    if closing_bracket := {"{": "}", "[": "]"}.get(text[start : start + 1]):
        return _parse_container(text, start, closing_bracket)
    end = _skip_pattern(SCALAR_PATTERN, text, start)
    try:
        return JsonNode(start, start, end, None, json.loads(text[start:end]), {})
    except ValueError:
        raise json.JSONDecodeError("expected a JSON value", text, start) from None


def _parse_container(text: str, start: int, closing_bracket: str) -> JsonNode:
    children: dict[str | int, JsonNode] = {}
    offset = _skip_trivia(text, start + 1)
    while not text.startswith(closing_bracket, offset):
        key: str | int = len(children)
        child = _parse_node(text, offset)
        if closing_bracket == "}":
            key, colon = child.value, _skip_trivia(text, child.end)
            if not isinstance(key, str) or not text.startswith(":", colon):
                raise json.JSONDecodeError("expected a quoted key and a colon", text, offset)
            child = _parse_node(text, _skip_trivia(text, colon + 1))._replace(start=offset)
        offset = _skip_trivia(text, child.end)
        if text.startswith(",", offset):
            child, offset = child._replace(comma=offset), _skip_trivia(text, offset + 1)
        elif not text.startswith(closing_bracket, offset):
            raise json.JSONDecodeError(f"expected a comma or {closing_bracket}", text, offset)
        children[key] = child
    values = {key: child.value for key, child in children.items()}
    value = values if closing_bracket == "}" else list(values.values())
    return JsonNode(start, start, offset + 1, None, value, children)
