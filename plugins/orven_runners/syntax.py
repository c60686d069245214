"""What the body of a test does, read from the syntax tree of any language."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from orven_core import (
    DeclaredTest,
    Language,
    Syntax,
    TestBody,
    TestRunner,
    TestSource,
    TreeSitterLanguage,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_BLOCK_TYPES = {"block", "body_statement", "compound_statement", "statement_list", "statements"}
_NAME_TYPE_PATTERN = re.compile(r".*identifier|name|constant|assert|raise|throw")
_ASSERTION_PATTERN = re.compile(
    r"(?i:.*(?:assert|expect|should|verify|require|raise|throw|fail|panic).*)"
    r"|(?:Error|Fatal)f?|to(?:Be|Eq|Strict|Have|Match|Contain|_not).*|to|(?i:(?:is|are|not|deep|strict)*(?:equals?|true|ok))|be|eq"
)
_LIBRARY_WORD_PATTERN = re.compile(
    r"(?i:assert(?:ions)?|expect|require|to|be|is|are|not|deep|strict|equals?|eq|true|truthy|ok|_)+"
)
"""The words of a library's assertions, as opposed to those of a project's helpers."""
_LOGGING_PATTERN = re.compile(
    r"(?i:e?print(?:ln|f)?|logf?|console|logg(?:er|ing)|debug|info|puts|fmt|system|out|writeline)"
    r"|self|this|t|done"
)
# The statement as a whole, without white space: a return, possibly under a constant condition.
_EXIT_PATTERN = re.compile(r"(?:if\(?(?:[Tt]rue|1)\)?[:{]?)?return(?:None|undefined|\(\))?;?\}?")


class SyntaxRunner(TestRunner):
    """A runner whose tests are in a language with a tree-sitter grammar."""

    def inspect_body(self, test: DeclaredTest, file: TestSource) -> TestBody:
        syntax = load_syntax(file)
        block = syntax and test.body and syntax.root.named_descendant_for_byte_range(*test.body)
        if not block:
            return TestBody()
        if block.parent and block.parent.byte_range == block.byte_range:
            block = block.parent  # An indented block has the range of its only statement.
        is_empty, has_assertion, calls = True, False, set()
        for statement in _list_reachable_statements(block):
            leaves = list(_iter_leaves(statement))
            names = {get_text(leaf) for leaf in leaves if _NAME_TYPE_PATTERN.fullmatch(leaf.type)}
            assertions = set(filter(_ASSERTION_PATTERN.fullmatch, names))
            operands = {name for name in names - assertions if not _LOGGING_PATTERN.fullmatch(name)}
            # A helper such as `assert_refund_is_capped()` needs no operand to check something.
            if operands or not all(map(_LIBRARY_WORD_PATTERN.fullmatch, assertions)):
                is_empty = False
                has_assertion |= bool(assertions)
                callees = {get_text(leaf) for leaf, after in pairwise(leaves) if after.type == "("}
                calls |= callees & operands
        return TestBody(is_empty, has_assertion, frozenset(calls))


def load_syntax(file: TestSource) -> Syntax | None:
    return _parse_cached(file.language, file.source)


def get_text(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


@lru_cache(maxsize=4)
def _parse_cached(language: Language, source: bytes) -> Syntax | None:
    return language.syntax(source) if isinstance(language, TreeSitterLanguage) else None


def _list_reachable_statements(node: "Node") -> list["Node"]:
    """Return the statements of the body `node` that come before an unconditional return."""
    node = node.child_by_field_name("body") or node
    statements = [child for child in node.named_children if "comment" not in child.type]
    if len(statements) == 1 and statements[0].type in _BLOCK_TYPES:
        return _list_reachable_statements(statements[0])
    if node.type not in _BLOCK_TYPES | {"statement_block", "function_body"}:
        return [node]
    return list(takewhile(lambda statement: not _is_exit(statement), statements))


def _is_exit(statement: "Node") -> bool:
    return bool(_EXIT_PATTERN.fullmatch("".join(map(get_text, _iter_leaves(statement)))))


def _iter_leaves(node: "Node") -> Iterator["Node"]:
    stack = [node]
    while stack:
        if "comment" not in (node := stack.pop()).type:
            stack += reversed(node.children)
            if not node.child_count:
                yield node
