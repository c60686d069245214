"""pytest, which also runs the tests of `unittest`."""

import ast
import math
import re
import textwrap
from collections.abc import Iterator, Sequence

from orven_core import DeclaredTest, FileReader, Invocation, Selection, TestSource
from orven_runners.definitions import declare_function, get_header, list_functions
from orven_runners.layout import format_path
from orven_runners.syntax import SyntaxRunner

_FILE_PATTERN = re.compile(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$")
_COLLECTED_FILE_PATTERN = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$")
_COLLECTED_CLASS_PATTERN = re.compile(r"class\s+(?:Test|\w+\s*\([^)]*TestCase\b)")


class Pytest(SyntaxRunner):
    name = "pytest"

    def recognises(self, path: str, read: FileReader) -> bool:
        return bool(_FILE_PATTERN.search(path))

    def list_tests(self, file: TestSource, read: FileReader) -> Iterator[DeclaredTest]:
        module = tuple(file.path.removesuffix(".py").split("/"))
        classes = {part.name: part for part in file.definitions if part.kind == "class"}
        is_collected = _COLLECTED_FILE_PATTERN.search(file.path) and b"__test__" not in file.source
        for function in list_functions(file):
            owner, _, name = function.name.rpartition(".")
            if not name.startswith("test") or (owner and owner not in classes):
                continue
            if re.search(r"@[\w.]*fixture\b", header := get_header(file, function)):
                continue
            if owner:  # A mixin's tests run only in its subclasses.
                class_header = get_header(file, classes[owner])
                is_test_class = bool(_COLLECTED_CLASS_PATTERN.search(class_header))
                is_certain = is_test_class and "." not in owner
            else:  # An indented function is defined under a condition.
                is_certain = file.source[function.start - 1 : function.start] not in (b" ", b"\t")
            case_count = _count_cases(header) if is_collected and is_certain else 0
            yield declare_function(file, function, module, case_count)

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        node_ids = dict.fromkeys(map(_format_node_id, selections))
        yield Invocation(
            ["pytest", "--continue-on-collection-errors", "--junitxml={report}", *node_ids]
        )


def _format_node_id(selection: Selection) -> str:
    """Return the node id of `selection`, or that of its file if pytest may not collect it."""
    parts = selection.parts if any(test.case_count for test in selection.tests) else ()
    return "::".join((format_path(selection.path, ""), *parts))


def _count_cases(header: str) -> int:
    """Return the least number of cases that the `parametrize` decorators in `header` generate."""
    decorators = header[header.find("@") :].rpartition("def ")[0]
    if "parametrize" not in decorators:
        return 1
    try:
        tree = ast.parse(re.sub(r"(?m)^\s*(?:@|async\s*$)", "", textwrap.dedent(decorators)))
    except (SyntaxError, ValueError):
        return 1
    return math.prod(
        max(sum(not isinstance(item, ast.Starred) for item in node.args[1].elts), 1)
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("mark.parametrize")
        if len(node.args) > 1 and isinstance(node.args[1], ast.List | ast.Tuple)
    )
