"""Swift, whose grammar cannot parse the empty tuple as a value, or `#warning` among members."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from orven_languages.directives import PreprocessedLanguage
from orven_languages.literal_indentation import IndentedLiteralLanguage

if TYPE_CHECKING:
    from tree_sitter import Range, Tree

EMPTY_TUPLE_PATTERN = re.compile(
    rb"(?:(?<=\()|(?<=[:,=] )|(?<=\breturn ))\(\)(?=\s*[),]|[ \t]*[\r\n;}])"
)
WARNING_PATTERN = re.compile(rb"^([ \t]*)#w(?=arning\(.*\))", re.MULTILINE)


class Swift(IndentedLiteralLanguage, PreprocessedLanguage):
    def tree(self, source: bytes, ranges: Sequence[Range] = ()) -> Tree:
        """Parse with each empty tuple replaced by a name, and each `#warning` by a comment."""
        patched = WARNING_PATTERN.sub(rb"\1//", EMPTY_TUPLE_PATTERN.sub(b"__", source))
        return super().tree(patched, ranges)
