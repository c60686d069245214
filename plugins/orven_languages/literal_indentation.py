"""Multi-line literals whose common indentation is not part of their value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orven_core import TreeSitterLanguage, source_text

if TYPE_CHECKING:
    from tree_sitter import Node


class IndentedLiteralLanguage(TreeSitterLanguage):
    def dedent_literal(self, node: Node) -> list[str]:
        """Return the lines of the literal `node` without its closing delimiter's indentation."""
        first_line, *lines = source_text(node.text).split("\n")
        last_line = lines[-1] if lines else ""
        indentation = last_line[: len(last_line) - len(last_line.lstrip())]
        return ["".join(first_line.split()), *(line.removeprefix(indentation) for line in lines)]
