"""The text of a symbol as its author sees it, whatever the encoding of its file."""

import json
import re
from contextlib import suppress

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.symbols import decode_text

PLACEHOLDER_PATTERN = re.compile(
    rb"version https://(?:git-lfs|hawser)\.github\.com/spec/|/annex/objects/|\0GITCRYPT\0"
)
"""The start of what Git LFS, git-annex or git-crypt stores in place of a file's content."""


def read_text(codebase: Codebase, symbol: Symbol) -> str:
    """Return the text of `symbol` with LF line endings. Raise `ValueError` if it is unavailable."""
    file, source = codebase.read_source(symbol.path)
    if not file.content_id:
        raise ValueError(f"{file.path} is skipped: {file.skip_reason}")
    if PLACEHOLDER_PATTERN.match(source):
        raise ValueError(
            f"{file.path} is a pointer or is encrypted; its content is not checked out"
        )
    text = symbol.extract_text(source) if symbol.name else _decode(source)
    return text.replace("\r\n", "\n")


def _decode(source: bytes) -> str:
    """Decode UTF-16 or UTF-32 without a byte-order mark, or else UTF-8 mixed with Windows-1252."""
    if source.count(0) > len(source) // 4:
        with suppress(UnicodeError):  # A binary file may have as many NUL bytes.
            return source.decode(json.detect_encoding(source))
    return decode_text(source)
