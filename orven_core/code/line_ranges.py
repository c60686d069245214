"""Ranges of a text file's lines, as symbols whose selectors have the form `path:10-40`."""

import re

from orven_core.api.errors import InvalidArgumentError, NotFoundError, OrvenError
from orven_core.api.languages import Definition
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.symbols import CREDENTIAL_REASON, LINES_KIND, SourceFile

LOCATION_PATTERN = re.compile(r"(?s)(.+):([0-9]{1,12})(?:-([0-9]{1,12}))?")
"""A path, a line and an optional last line."""
MAX_LINE_COUNT = 2000


def build_line_range(codebase: Codebase, file: SourceFile, first: int, last: int) -> Symbol:
    """Return the lines `first` to `last` of `file`, up to its end and up to `MAX_LINE_COUNT`."""
    if not 1 <= first <= last:
        message = f"{first}-{last} is not a range of lines"
        raise InvalidArgumentError(message, "Give the first line, from 1, and then the last.")
    source = _read_text_source(codebase, file)
    line_count = _count_lines(file, source, first)
    return _slice_lines(file, source, first, min(last, first + MAX_LINE_COUNT - 1), line_count)


def build_line_context(codebase: Codebase, file: SourceFile, line: int, radius: int) -> Symbol:
    """Return `line` of `file`, with up to `radius` lines on each side."""
    source = _read_text_source(codebase, file)
    line_count = _count_lines(file, source, line)
    return _slice_lines(file, source, max(1, line - radius), line + radius, line_count)


def make_skipped_error(path: str, reason: str) -> NotFoundError:
    return NotFoundError(f"{path} is skipped: {reason}", "`orven status` lists the skipped files.")


def _slice_lines(file: SourceFile, source: bytes, first: int, last: int, line_count: int) -> Symbol:
    last = min(last, line_count)
    start = len(source) - len(source.split(b"\n", first - 1)[-1])
    text = b"\n".join(source[start:].split(b"\n", last - first + 1)[: last - first + 1])
    end = start + len(text.removesuffix(b"\r"))
    part = Definition(
        "", LINES_KIND, start, end, first, last, f"lines {first}-{last} of {line_count:,}"
    )
    selector = f"{file.path}:{first}-{last}"
    return Symbol(selector, file.path, "", LINES_KIND, part.signature, first, last, [part])


def _count_lines(file: SourceFile, source: bytes, required_line: int) -> int:
    """Return the number of lines in `source`. Raise if `required_line` is not one of them."""
    line_count = source.count(b"\n") + (not source.endswith(b"\n"))
    if not 1 <= required_line <= line_count:
        message = f"{file.path} has no line {required_line}: it ends at line {line_count}"
        raise NotFoundError(message, f"Give a line from 1 to {line_count}.")
    return line_count


def _read_text_source(codebase: Codebase, file: SourceFile) -> bytes:
    """Return the content of `file`, even if it is too large to parse. Raise if it is withheld."""
    skip_reason = None if file.content_id else file.skip_reason
    if file.content_id and file.skip_reason:
        # A file that was skipped, as for its size, has not been checked for credentials.
        (text_file,) = codebase.iter_text_files([file.path])
        skip_reason = CREDENTIAL_REASON if text_file.may_have_credentials else text_file.skip_reason
    if skip_reason:
        raise make_skipped_error(file.path, skip_reason)
    if b"\0" in (source := codebase.read_source(file.path)[1]):
        message = f"{file.path} cannot be shown: it is binary"
        raise OrvenError("not-text", message, "Open it with another tool.")
    return source
