"""Removes the values that may be secrets from the searchable text of a shell script."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import TYPE_CHECKING

from orven_core import Syntax

if TYPE_CHECKING:
    from tree_sitter import Node

CREDENTIAL_PATTERN = re.compile(
    rb"(?i)pass(?:\b|w|phrase)|secret|token|key\b|auth(?:\b|oriz|entic)|login|credential|^--user$"
)
QUOTED_ASSIGNMENT_PATTERN = re.compile(rb"""["']\w+=([^"'$\n]+)""")
CAPTURING_TYPES = ("command_substitution", "pipeline", "process_substitution")
CODE_TYPES = ("command_substitution", "expansion", "simple_expansion")
# The group is a value. These forms also occur where the syntax tree has no value: in a comment,
# inside a word, and in a syntax error.
VALUE_PATTERN = re.compile(
    rb"""(?ix)
    (?: \w= | :// | \$\{\w+:?[-=] | (?:pass(?:word|wd)?|secret|token|key)["']?:[ \t]*
      | (?:bearer|--[\w-]*(?:pass\w*|secret|token|key))[ \t]+
      | (?<!\S)(?<!mkdir\ )-[pua][ \t]*+(?!-) )
    (?!["']?\$[({]?\w) ((?:"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\\.|[^\s;])+)
    """
)


def redact_script(syntax: Syntax) -> bytes:
    """Return the source with a space for each byte of a value, so that no offset changes."""
    text = bytearray(syntax.source)
    for node in _iter_value_nodes(syntax):
        for start, end in _iter_literal_spans(node):
            text[start:end] = b" " * (end - start)
    for pattern in (VALUE_PATTERN, QUOTED_ASSIGNMENT_PATTERN):
        for match in pattern.finditer(syntax.source):
            text[match.start(1) : match.end()] = b" " * len(match[1])
    return bytes(text)


def redact_comment(comment: str) -> str:
    """Return `comment` without the values of the settings that it comments out."""
    return VALUE_PATTERN.sub(
        lambda match: match[0].removesuffix(match[1]), comment.encode()
    ).decode()


def _iter_value_nodes(syntax: Syntax) -> Iterator[Node]:
    """Yield each `@value`, and each operand of a `@command` that is data or a credential."""
    for match in syntax.matches["facts"]:
        yield from match.get("value", ())
        for command in match.get("command", ()):
            if _is_data_output(command):
                yield from command.children_by_field_name("argument")
            words = list(dropwhile(_lacks_credential_name, command.named_children))
            # A string can hold both the name and the value, as in "Authorization: Basic ...".
            operands = words[1:] if words and words[0].type in ("command_name", "word") else words
            yield from (word for word in operands if not (word.text or b"").startswith(b"-"))


def _is_data_output(command: Node) -> bool:
    """Return whether `command` prints to a variable, a program or a file instead of to the user."""
    if not re.match(rb"(?:echo|printf)\b", text := command.text or b""):
        return False
    node = command.parent
    while node and node.type not in CAPTURING_TYPES:
        redirects = node.children_by_field_name("redirect")
        if any(re.match(rb"[1&]?>(?!&)", redirect.text or b"") for redirect in redirects):
            return True
        node = node.parent
    return node is not None or text.startswith(b"printf -v")


def _lacks_credential_name(word: Node) -> bool:
    return word.type == "variable_assignment" or not CREDENTIAL_PATTERN.search(word.text or b"")


def _iter_literal_spans(value: Node) -> Iterator[tuple[int, int]]:
    """Yield the byte ranges of `value` outside its expansions and command substitutions."""
    start, stack = value.start_byte, [value]
    while stack:
        node = stack.pop()
        if node.type in CODE_TYPES:
            yield start, node.start_byte
            start = node.end_byte
        else:
            stack += reversed(node.named_children)
    yield start, value.end_byte
