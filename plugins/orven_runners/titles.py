"""Tests that are titles in nested calls, such as `describe` and `it`."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from orven_core import DeclaredTest, FileReader, Selection, TestSource
from orven_runners.syntax import SyntaxRunner, load_syntax

if TYPE_CHECKING:
    from tree_sitter import Node

CallMatch = dict[str, list["Node"]]
"""The `@test` captures of one call, from its language's definitions.scm."""

ANY_TEXT = ".*"
_SPECIAL_PATTERN = re.compile(r"[\\^$.*+?()[\]{}|/]")
# The nodes between a call and the calls in it that do not make those conditional.
_TRANSPARENT_TYPES = {"program", "expression_statement", "await_expression", "statement_block"}
_TRANSPARENT_TYPES |= {"body_statement", "do_block", "block", "block_body"}


class TitledCall(NamedTuple):
    """A call that declares a group or a test."""

    is_group: bool
    title: str
    pattern: str
    """A regular expression for the title if it is computed, else ""."""
    body: "Node | None"
    is_skipped: bool = False
    is_expected_failure: bool = False


class TitleRunner(SyntaxRunner):
    """A runner whose tests are calls. The language tells which calls those are."""

    @abstractmethod
    def parse_call(self, match: CallMatch) -> TitledCall:
        """Return the group or the test that the call in `match` declares."""

    def list_tests(self, file: TestSource, read: FileReader) -> Iterable[DeclaredTest]:
        return [test for test, _ in self.iter_tests(file)]

    def iter_tests(self, file: TestSource) -> Iterator[tuple[DeclaredTest, list["Node"]]]:
        """Yield each test of `file` with the nodes of its groups' calls and of its own call."""
        if (syntax := load_syntax(file)) is None:
            return
        calls_by_id = {
            node.id: self.parse_call(match)
            for match in syntax.matches["definitions"]
            for node in match.get("test") or match.get("test.group", [])
        }
        stack: list[tuple[Node, list[tuple[TitledCall, Node]], bool]] = [(syntax.root, [], True)]
        while stack:
            node, groups, is_certain = stack.pop()
            if not (call := calls_by_id.get(node.id)):
                is_certain &= node.type in _TRANSPARENT_TYPES
                stack += [(child, groups, is_certain) for child in reversed(node.named_children)]
            elif not call.is_group:
                calls, nodes = zip(*groups, (call, node), strict=True)
                yield _declare_test(file.path, calls, is_certain), list(nodes)
            elif call.body:
                stack.append((call.body, [*groups, (call, node)], is_certain))


def escape_title(title: str) -> str:
    """Return a pattern for `title` that is valid in Python, JavaScript and Ruby."""
    return _SPECIAL_PATTERN.sub(r"\\\g<0>", title).replace("\n", r"\n")


def list_title_patterns(selection: Selection) -> list[str]:
    """Return a regular expression for each of the parts of `selection`."""
    test = selection.tests[0]
    return list(test.patterns or map(escape_title, test.parts))[: selection.depth]


def _declare_test(path: str, calls: tuple[TitledCall, ...], is_certain: bool) -> DeclaredTest:
    is_computed = any(call.pattern for call in calls)
    patterns = tuple(call.pattern or escape_title(call.title) for call in calls)
    body = calls[-1].body
    test = DeclaredTest(
        path,
        tuple(call.title for call in calls),
        patterns=patterns if is_computed else (),
        body=body and (body.start_byte, body.end_byte),
        case_count=int(is_certain and not is_computed),
    )
    if any(call.is_skipped for call in calls):
        return test._replace(marker="skip")
    return test._replace(marker="expected-failure") if calls[-1].is_expected_failure else test
