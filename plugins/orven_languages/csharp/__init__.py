"""C#, whose grammar parses only the first branch of an `#if`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from orven_core import source_text
from orven_languages.directives import PreprocessedLanguage

if TYPE_CHECKING:
    from tree_sitter import Node, Range, Tree

ELSE_PATTERN = rb"(?m)^([ \t]*#[ \t]*)el(?:se|if)\b"
TOKEN_PATTERN = r"""(?s)("{3,}).*?\1|@\$?"(?:""|[^"])*"|"(?:\\.|[^"\\])*"|'\\?.'|\w+|\+\+|--|\S"""


class CSharp(PreprocessedLanguage):
    def tree(self, source: bytes, ranges: Sequence[Range] = ()) -> Tree:
        """Parse with each `#else` and `#elif` as an `#if`, unless that gives a syntax error."""
        patched = re.sub(ELSE_PATTERN, _replace_else, source) if b"#" in source else source
        tree = super().tree(patched, ranges)
        if tree.root_node.has_error and patched != source:
            return super().tree(source, ranges)
        return tree

    def tokenize_skipped_branch(self, branch: Node) -> list[str]:
        """Return the tokens of `branch`, which the grammar left unparsed."""
        return [match[0] for match in re.finditer(TOKEN_PATTERN, source_text(branch.text))]


def _replace_else(directive: re.Match[bytes]) -> bytes:
    return directive[1] + (b"if _" if directive[0].endswith(b"else") else b"if  ")
