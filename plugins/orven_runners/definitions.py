"""Tests that are functions or methods, as opposed to titles in calls."""

import re

from orven_core import DeclaredTest, Definition, TestSource

_ATTRIBUTE_PREFIXES = (b"#[", b"/*", b"*", b"//")
_NAMESPACE_PATTERN = re.compile(rb"(?m)^(?:<\?php\s+)?(?:package|namespace)\s+([\w.\\]+)")


def list_functions(file: TestSource) -> list[Definition]:
    return [part for part in file.definitions if part.kind in ("function", "method")]


def get_header(file: TestSource, definition: Definition) -> str:
    """Return the text of `definition` before its body, with its attributes and its comment."""
    source = file.source
    start = source.rfind(b"\n", 0, definition.start) + 1
    if source[start : definition.start].strip():
        start = definition.start  # What precedes it belongs to another definition on its line.
    while start and source[start - 1] == ord("\n"):
        line_start = source.rfind(b"\n", 0, start - 1) + 1
        if not source[line_start:start].lstrip().startswith(_ATTRIBUTE_PREFIXES):
            break
        start = line_start
    return source[start : definition.body or definition.end].decode(errors="replace")


def get_class_header(file: TestSource, method: Definition) -> str:
    """Return the header of the definition that contains `method`, or "" if there is none."""
    name = method.name.rpartition(".")[0]
    return next((get_header(file, part) for part in file.definitions if part.name == name), "")


def find_namespace(file: TestSource) -> tuple[str, ...]:
    """Return the segments of the first package or namespace that `file` declares."""
    match = _NAMESPACE_PATTERN.search(file.source)
    return tuple(re.findall(r"\w+", match[1].decode())) if match else ()


def declare_function(
    file: TestSource, function: Definition, qualifier: tuple[str, ...], case_count: int
) -> DeclaredTest:
    name = function.name.removeprefix(".".join(qualifier) + ".")
    text = file.source[function.body : function.end]
    body = (function.end - len(text.lstrip()), function.end) if function.body else None
    parts = tuple(name.split("."))
    return DeclaredTest(file.path, parts, qualifier, body=body, case_count=case_count)
