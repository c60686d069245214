"""Parsed source files and their symbols."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from orven_core.api.languages import Definition
from orven_core.api.symbols import Symbol

CALLABLE_KINDS = ("function", "method")
TITLED_KINDS = ("test", "suite")
MINOR_KINDS = ("field", *TITLED_KINDS)
LINES_KIND = "lines"
BINARY_PROBE_BYTES = 8000
"""As for git, a file is binary if it has a NUL among this many bytes."""
INVALID_BYTES_PATTERN = "[\udc80-\udcff]+"
CREDENTIAL_REASON = "it may contain credentials"
"""The skip reason of a file whose content is never served."""


class Outline(NamedTuple):
    """The definitions of a file, and its size in bytes and in lines."""

    definitions: Sequence[Definition] = ()
    size: int = 0
    line_count: int = 0
    broken: bool = False
    """Whether the file has a syntax error or a merge conflict."""
    has_conflict: bool = False
    has_secret_values: bool = False
    """Whether its language reports that any value in the file may be a secret."""
    minor_definitions: Sequence[Definition] = ()


class SourceFile:
    """One version of one file. `skip_reason` is set if it should have been parsed but was not."""

    def __init__(
        self,
        path: str,
        content_id: str,
        language: str | None,
        outline: Outline,
        role: str,
        skip_reason: str | None,
        *,
        is_credential_file: bool = False,
    ) -> None:
        self.path = path
        self.content_id = content_id
        self.language = language
        self.definitions, self.minor_definitions = outline.definitions, outline.minor_definitions
        self._size, self._line_count = outline.size, outline.line_count
        self.broken, self.has_conflict = outline.broken, outline.has_conflict
        self.has_secret_values = outline.has_secret_values
        self.role = role
        self.skip_reason = skip_reason
        self.is_credential_file = is_credential_file

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        """By qualified name, in source order."""
        return _build_symbols(self.path, self.definitions)

    @cached_property
    def minor_symbols(self) -> dict[str, Symbol]:
        """The fields and titled tests, by name. They are not in `symbols`."""
        return _build_symbols(self.path, self.minor_definitions)

    @cached_property
    def file_symbol(self) -> Symbol:
        """The file itself as a symbol."""
        end_line = max(self._line_count, 1)
        part = Definition("", "file", 0, self._size, 1, end_line, self.path, broken=self.broken)
        return Symbol.from_parts(self.path, [part])

    def get_symbol(self, name: str) -> Symbol | None:
        """Return the symbol with the qualified `name`, or the file's symbol if it is empty."""
        return self.symbols.get(name) if name else self.file_symbol

    def find_symbol_at_line(self, line: int) -> Symbol | None:
        """Return the innermost symbol that contains `line`."""
        enclosing = [part for part in self.definitions if part.line <= line <= part.end_line]
        innermost = min(enclosing, key=lambda part: part.end - part.start, default=None)
        return self.symbols[innermost.name] if innermost else None

    def find_minor_symbol_at_line(self, line: int) -> Symbol | None:
        """Return the field or titled test that is the innermost symbol on `line`, if one is."""
        if (minor := _find_innermost(self.minor_definitions, line)) is None:
            return None
        if major := _find_innermost(self.definitions, line):
            # A field in a method or in a type's header is an assignment or a parameter.
            is_incidental = major.kind in CALLABLE_KINDS or major.line == minor.line
            if major.start > minor.start or (minor.kind == "field" and is_incidental):
                return None
        return self.minor_symbols[minor.name]

    def find_any_symbol_at_line(self, line: int) -> Symbol | None:
        """Return the innermost symbol, minor or not, whose code or doc comment contains `line`."""
        if symbol := self.find_minor_symbol_at_line(line):
            return symbol
        part = _find_innermost(self.definitions, line)
        return self.symbols[part.name] if part else None

    def get_parent(self, symbol: Symbol) -> Symbol | None:
        return self.symbols.get(symbol.name.rpartition(".")[0])


def _build_symbols(path: str, definitions: Iterable[Definition]) -> dict[str, Symbol]:
    grouped = group_parts(definitions)
    return {name: Symbol.from_parts(path, parts) for name, parts in grouped.items()}


def _find_innermost(definitions: Iterable[Definition], line: int) -> Definition | None:
    parts = (
        item for item in definitions if item.line - item.doc_line_count <= line <= item.end_line
    )
    return min(parts, key=lambda part: part.end - part.start, default=None)


def group_parts(definitions: Iterable[Definition]) -> dict[str, list[Definition]]:
    """Return `definitions` grouped by name. Each group is the parts of one symbol."""
    grouped: dict[str, list[Definition]] = {}
    for definition in definitions:
        grouped.setdefault(definition.name, []).append(definition)
    return grouped


def normalize_source(source: bytes) -> bytes:
    """Return the bytes that parsers expect, and that the offsets of symbols refer to.

    UTF-16 or UTF-32 with a byte-order mark becomes UTF-8. CR becomes LF if `source` has no LF.
    """
    if (encoding := json.detect_encoding(source)) in ("utf-16", "utf-32"):
        with suppress(UnicodeError):  # A binary file may start with the same bytes.
            source = source.decode(encoding).encode()
    return source if b"\n" in source else source.replace(b"\r", b"\n")


def is_binary(source: bytes) -> bool:
    return b"\0" in source[:BINARY_PROBE_BYTES]


def count_lines(source: bytes) -> int:
    return source.count(b"\n") + (not source.endswith(b"\n"))


def decode_text(source: bytes) -> str:
    """Return `source` with LF line endings. Bytes that are not UTF-8 are read as Windows-1252."""
    try:
        text = source.decode("utf-8-sig")
    except UnicodeError:
        text = re.sub(
            INVALID_BYTES_PATTERN,
            lambda match: match[0].encode("ascii", "surrogateescape").decode("cp1252", "replace"),
            source.decode("utf-8-sig", "surrogateescape"),
        )
    return text.replace("\r\n", "\n") if "\r" in text else text


def get_short_name(name: str) -> str:
    return name.rpartition(".")[2]


def filter_by_suffix(name: str, symbols: Iterable[Symbol]) -> list[Symbol]:
    """Return those of `symbols` whose qualified name ends with the segments of `name`."""
    return [symbol for symbol in symbols if f".{symbol.name}".endswith(f".{name}")]


def is_within(selector: str | None, symbol: Symbol) -> bool:
    """Return whether `selector` names `symbol` or one of its members."""
    member_prefix = symbol.selector + ("#" if symbol.kind == "file" else ".")
    return selector == symbol.selector or (selector or "").startswith(member_prefix)
