"""Symbols and their source text, as operations return them."""

from collections.abc import Sequence

import attrs

from orven_core.api.claims import Claim
from orven_core.api.languages import Definition


@attrs.frozen
class Symbol:
    """The definitions of one qualified name in one file, or a whole file."""

    selector: str
    path: str
    name: str
    """Qualified within the file; empty for a whole file."""
    kind: str
    signature: str
    line: int
    end_line: int
    parts: Sequence[Definition] = attrs.field(repr=False, eq=False, metadata={"json": "omit"})
    """Overloads, or a getter and its setter, are several parts."""

    @classmethod
    def from_parts(cls, path: str, parts: Sequence[Definition]) -> "Symbol":
        """Return the symbol for `parts`, the definitions of one name in the file `path`."""
        first = parts[0]
        name, end_line = first.name, max(part.end_line for part in parts)
        selector = f"{path}#{name}" if name else path
        return cls(selector, path, name, first.kind, first.signature, first.line, end_line, parts)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def doc_line(self) -> int:
        """The first line of its doc comment, or `line` if none precedes it."""
        return self.line - self.parts[0].doc_line_count

    @property
    def doc(self) -> str:
        return next((part.doc for part in self.parts if part.doc), "")

    def extract_text(self, source: bytes, *, with_doc_comment: bool = False) -> str:
        """Return the text of each part in the file `source`, with its first line's indentation."""
        chunks: list[bytes] = []
        offset = 0
        for part in self.parts:
            start = part.start - part.doc_size if with_doc_comment else part.start
            line_start = source.rfind(b"\n", 0, start) + 1
            start = start if source[line_start:start].strip() else line_start
            if chunks and part.end > offset:
                gap = source[offset:start]
                chunks.append(b"\n\n" if gap.strip() else gap)
            chunks.append(source[max(start, offset) : part.end])
            offset = max(offset, part.end)
        return b"".join(chunks).decode("utf-8-sig", "replace")


@attrs.frozen
class Body:
    """A symbol with its source text and its open claims."""

    symbol: Symbol = attrs.field(metadata={"json": "inline"})
    body: str
    version: str
    """A short hash of the selector and the text."""
    claims: Sequence[Claim]
    body_line: int = 0
    """The line on which `body` starts. It is before `symbol.line` if a doc comment is."""
