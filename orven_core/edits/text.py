"""Edits to plain text: a marked block in the user's file, and a file that Orven generates.

Both end with a checksum, which distinguishes an outdated text from one that the user modified.
"""

import re
import zlib
from typing import NamedTuple

from orven_core.edits.jsonc import detect_line_ending

Span = tuple[int, int]

SIGNATURE = "Written by `orven setup`."
CHECKSUM_LABEL = "orven:checksum"
CODE_FENCE_PATTERN = r"(?P<fence>```+|~~~+)[^`\n]*\n(?:.*\n)*?(?P=fence)[`~ \t]*\r?$"


class Block(NamedTuple):
    """An edit that keeps `body` between two marker lines. A new block is appended to the file.

    A block that the user modified is not updated, and its removal leaves the user's lines.
    """

    path: str
    body: str
    comment: str = "<!-- {} -->"
    opening: str = ""
    """Inserted before `body` in a file that is created for the block."""

    def add(self, text: str | None) -> str:
        if text is None:
            return self._format_block(self.opening, "")
        if not (spans := self._find_spans(text)):
            return append_lines(text, self._format_block("", text))
        if is_modified(self, text):
            return text
        (start, end), *duplicates = spans
        text = remove_spans(text, duplicates) or ""
        return text[:start] + self._format_block("" if start else self.opening, text) + text[end:]

    def remove(self, text: str) -> str | None:
        for start, end in reversed(self._find_spans(text)):
            if user_text := self._extract_user_text(text[start:end]):
                text = text[:start] + user_text + text[end:]
        return remove_spans(text, self._find_spans(text))

    @property
    def _markers(self) -> list[str]:
        return [self.comment.format(f"orven:{side}") for side in ("begin", "end")]

    def _format_block(self, opening: str, text: str) -> str:
        """Return the block with its markers, using the line ending of `text`."""
        begin, end = self._markers
        body = opening + self.body
        checksum_line = self.comment.format(_format_checksum(body))
        return f"{begin}\n{body}{checksum_line}\n{end}\n".replace("\n", detect_line_ending(text))

    def _has_modified_block(self, text: str) -> bool:
        bodies = (_strip_markers(text[start:end]) for start, end in self._find_spans(text))
        return not all(_is_generated(body, self.opening + self.body) for body in bodies)

    def _extract_user_text(self, block: str) -> str:
        body, generated_text = _strip_markers(block), self.opening + self.body
        return "" if _is_generated(body, generated_text) else _subtract_lines(body, generated_text)

    def _find_spans(self, text: str) -> list[Span]:
        """Return the span of each block. Markers inside a Markdown code fence are ignored."""
        begin, end = self._markers
        marker_pattern = rf"({re.escape(begin)}|{re.escape(end)})[ \t]*(?:\r?\n|\Z)"
        matches = re.finditer(f"(?m)^(?:{marker_pattern}|{CODE_FENCE_PATTERN})", text)
        markers = [match for match in matches if match[1]]
        if [marker[1] for marker in markers] != [begin, end] * (len(markers) // 2):
            raise ValueError(f"the marker lines {begin} and {end} must occur in pairs")
        pairs = zip(markers[::2], markers[1::2], strict=True)
        return [(begin_match.start(), end_match.end()) for begin_match, end_match in pairs]


class OwnFile(NamedTuple):
    """An edit that writes a whole file. A file that the user wrote or modified is not changed."""

    path: str
    content: str
    comment: str = "<!-- {} -->"

    def add(self, text: str | None) -> str:
        if text is not None and self.remove(text) is not None:
            return text
        signature_line = self.comment.format(f"{SIGNATURE} {_format_checksum(self.content)}")
        return f"{self.content}\n{signature_line}\n".replace("\n", detect_line_ending(text or ""))

    def remove(self, text: str) -> str | None:
        return None if SIGNATURE in text and not is_modified(self, text) else text


def is_modified(edit: object, text: str) -> bool:
    """Return whether `text` contains the block or file of `edit` with changes by the user."""
    if isinstance(edit, OwnFile):
        return SIGNATURE in text and not _is_generated(text, edit.content)
    return isinstance(edit, Block) and edit._has_modified_block(text)


def append_lines(text: str, lines: str) -> str:
    """Return `text`, a line ending and `lines`.

    The line ending is always added, so that `remove_spans` can restore how `text` ended.
    """
    return text + detect_line_ending(text) + lines


def remove_spans(text: str, spans: list[Span]) -> str | None:
    """Undo `append_lines` for each of the sorted `spans`. Return None if no text remains."""
    for start, end in reversed(spans):
        prefix, suffix = text[:start], text[end:]
        if not prefix:
            return suffix or None
        trimmed = prefix.removesuffix("\n").removesuffix("\r")
        would_join_lines = suffix and trimmed and not trimmed.endswith("\n")
        text = (prefix if would_join_lines else trimmed) + suffix
    return text


def _is_generated(text: str, current_text: str) -> bool:
    """Return whether `text` matches its checksum; without one, if `current_text` has its lines."""
    if CHECKSUM_LABEL in text:
        return _format_checksum(_subtract_lines(text, "")) in text
    return not _subtract_lines(text, current_text)


def _subtract_lines(text: str, excluded_text: str) -> str:
    """Return `text` without blank lines, the checksum line and the lines of `excluded_text`."""
    excluded_lines = {"", *map(str.strip, excluded_text.splitlines())}
    return "".join(
        line
        for line in text.splitlines(keepends=True)
        if line.strip() not in excluded_lines
        and SIGNATURE not in line
        and CHECKSUM_LABEL not in line
    )


def _strip_markers(block: str) -> str:
    return "".join(block.splitlines(keepends=True)[1:-1])


def _format_checksum(text: str) -> str:
    """Return the labelled CRC-32 of the words of `text`, so that a formatter does not change it."""
    return f"{CHECKSUM_LABEL} {zlib.crc32(ascii(text.split()).encode()):08x}"
