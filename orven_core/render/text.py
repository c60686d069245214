"""Helpers for all text output."""

import re

# Control characters, bidirectional overrides, surrogates, and a CR that would overwrite a line.
CONTROL_PATTERN = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)"
)


def escape_control_characters(text: str) -> str:
    """Return `text` with backslash escapes for the characters that a terminal would interpret."""
    return CONTROL_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text)


def to_single_line(text: str, width: int = 0) -> str:
    """Return `text` with its whitespace collapsed, truncated to `width` unless that is 0."""
    line = " ".join(text.split())
    return line[: width - 1] + "…" if 0 < width < len(line) else line


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
