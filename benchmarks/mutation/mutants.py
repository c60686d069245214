"""Small edits of Python, TypeScript and Go source, chosen from the syntax tree."""

import os
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node
from tree_sitter_language_pack import get_parser

from benchmarks.harness import GRAMMARS

_OPPOSITES = {"==": "!=", "===": "!==", "<": ">=", ">": "<=", "+": "-", "*": "/", "+=": "-="}
_OPPOSITES |= {"and": "or", "&&": "||", "is": "is not", "in": "not in"}
_OPPOSITES |= {"True": "False", "true": "false", "break": "continue"}
_OPPOSITES |= {opposite: text for text, opposite in _OPPOSITES.items()}
_OPERATIONS = {"binary_operator", "boolean_operator", "comparison_operator", "binary_expression"}
_OPERATIONS |= {"augmented_assignment", "augmented_assignment_expression", "assignment_statement"}
_KEYWORDS = {"true", "false", "break", "continue"}
_INTEGERS = {"integer", "number", "int_literal"}
_STRING_CONTENTS = {"string_content", "string_fragment", "interpreted_string_literal_content"}
_SKIPPED = {"comment", "import_statement", "import_from_statement", "import_declaration"}
_SKIPPED |= {"type", "type_annotation", "type_alias_declaration", "interface_declaration"}
_BLOCKS = {"module", "block", "expression_statement"}


class Mutant(NamedTuple):
    """Replaces the bytes from `start` to `end` of the file `path`, which are on `line`."""

    path: str
    line: int
    start: int
    end: int
    replacement: str


def sample_mutants(root: Path, paths: Iterable[str], count: int, seed: int) -> list[Mutant]:
    """Return `count` of the possible mutants of `paths`. A larger `count` extends the list."""
    mutants = [mutant for path in sorted(paths) for mutant in _iter_mutants(root, path)]
    random.Random(seed).shuffle(mutants)
    return mutants[:count]


@contextmanager
def apply_mutant(root: Path, mutant: Mutant) -> Iterator[None]:
    file = root / mutant.path
    source, file_stat = file.read_bytes(), file.stat()
    file.write_bytes(source[: mutant.start] + mutant.replacement.encode() + source[mutant.end :])
    try:
        yield
    finally:
        file.write_bytes(source)
        # The runner's compiled files for the original stay valid.
        os.utime(file, ns=(file_stat.st_atime_ns, file_stat.st_mtime_ns))


def _iter_mutants(root: Path, path: str) -> Iterator[Mutant]:
    grammar = GRAMMARS[Path(path).suffix]
    tree = get_parser(grammar).parse((root / path).read_bytes())  # type: ignore[arg-type]
    nodes = [tree.root_node]
    for node in nodes:
        is_docstring = node.type == "string" and node.parent and node.parent.type in _BLOCKS
        if node.type not in _SKIPPED and not is_docstring:
            nodes += node.children
            for target, replacement in _iter_replacements(node, grammar):
                line = target.start_point.row + 1
                yield Mutant(path, line, target.start_byte, target.end_byte, replacement)


def _iter_replacements(node: Node, grammar: str) -> Iterator[tuple[Node, str]]:
    """Yield the nodes at or directly below `node` that can be mutated, with their new text."""
    if node.type in _OPERATIONS:
        operators = (child for child in node.children if not child.is_named)
        yield from ((item, _OPPOSITES[item.type]) for item in operators if item.type in _OPPOSITES)
    elif node.type in _KEYWORDS and not node.child_count:
        yield node, _OPPOSITES[_get_text(node)]
    elif node.type in _INTEGERS and _get_text(node).isdecimal():
        yield node, str(int(_get_text(node)) + 1)
    elif node.type in _STRING_CONTENTS:
        yield node, f"X{_get_text(node)}"
    elif node.type == "if_statement" and (condition := node.child_by_field_name("condition")):
        template = "not ({})" if grammar == "python" else "(!({}))"
        yield condition, template.format(_get_text(condition))
    elif node.type == "return_statement" and node.named_children and grammar != "go":
        yield node, "return None" if grammar == "python" else "return undefined as any;"


def _get_text(node: Node) -> str:
    return (node.text or b"").decode()
