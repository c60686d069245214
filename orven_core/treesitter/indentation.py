"""Indented blocks of source, and patches that blank or close them without moving any byte."""

from typing import NamedTuple

from orven_core.treesitter.brackets import OpenBracket, measure_indent

BLANKING_TABLE = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))


class SourcePatch(NamedTuple):
    """Overwrites `len(text)` bytes at `start`, so that no offset or line number changes."""

    start: int
    text: bytes


def blank(text: bytes) -> bytes:
    """Return `text` with every byte except line endings replaced by a space."""
    return text.translate(BLANKING_TABLE)


class IndentedSource:
    """Source lines, grouped into blocks by indentation. Rows are counted from 0."""

    def __init__(self, source: bytes) -> None:
        self._lines = source.split(b"\n")

    def find_previous_row(self, row: int) -> int:
        """Return the nearest non-blank row above `row`, or `row` if there is none."""
        return next((index for index in reversed(range(row)) if self._lines[index].strip()), row)

    def build_blanking_patch(self, row: int) -> SourcePatch:
        """Return a patch that blanks the block that starts at `row`."""
        block = b"\n".join(self._lines[row : self._find_block_end(row) + 1])
        return SourcePatch(self._get_offset(row) + measure_indent(block), blank(block.strip()))

    def build_closing_patch(self, bracket: OpenBracket) -> SourcePatch:
        """Return a patch that closes `bracket` on the last line of its block.

        If the bracket does not end its line, or has no indented block, blank the block instead.
        """
        last_row = self._find_block_end(bracket.row)
        last_line = self._lines[last_row]
        indent = measure_indent(last_line)
        line_end = self._get_offset(bracket.row) + len(self._lines[bracket.row].rstrip())
        if line_end != bracket.offset + 1 or indent <= bracket.indent:
            return self.build_blanking_patch(bracket.row)
        text = last_line.strip()
        text = text if text[:1] in b"}])" else blank(text)
        return SourcePatch(self._get_offset(last_row) + indent - 1, text + bracket.closer.encode())

    def _find_block_end(self, row: int) -> int:
        """Return the last row of the block at `row`: deeper lines, and brackets at its level."""
        last_row, block_indent = row, measure_indent(self._lines[row])
        for index in range(row + 1, len(self._lines)):
            if text := self._lines[index].strip():
                indent = measure_indent(self._lines[index])
                if indent < block_indent or (indent == block_indent and text[:1] not in b"{}])"):
                    break
                last_row = index
        return last_row

    def _get_offset(self, row: int) -> int:
        return sum(map(len, self._lines[:row])) + row
