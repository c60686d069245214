"""A Python file is broken exactly if the interpreter rejects its indentation."""

import ast

import pytest

from support.languages import parse_source

SOURCE = """\
import os; import sys

@decorator
class Cart:
    def total(self):
  # A comment may be anywhere.
        try:
            value = compute(
    1); other = 2
        except OSError: return 0
        else:
            match value:
                case 1:
                    pass
        return value
"""


def is_valid_python(source):
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def test_file_is_broken_if_python_rejects_a_shifted_line():
    lines = SOURCE.splitlines(keepends=True)
    for index, line in enumerate(lines):
        for shifted_line in (line, f" {line}", f"    {line}", line.removeprefix("    ")):
            source = "".join([*lines[:index], shifted_line, *lines[index + 1 :]])
            assert parse_source("python", source).broken != is_valid_python(source), source


@pytest.mark.parametrize("source", ["", "# Empty.\n", "\ufeffa = 1\n", "a = 1\n\fb = 2\n"])
def test_valid_file_is_not_broken(source):
    assert not parse_source("python", source).broken


def test_only_the_misaligned_definition_is_broken():
    parse = parse_source("python", "def a():\n    x = 1\n      return x\ndef b():\n    pass\n")
    assert {part.name: part.broken for part in parse.definitions} == {"a": True, "b": False}
