"""Reading and hashing a whole file in bounded memory, in encoding 1 of fingerprint_encoding.py."""

import codecs
import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

from orven_core.api.errors import FileChangedError
from orven_core.code.codebase import Codebase
from orven_core.code.snapshots import FileOpener, create_blob_hasher

CHUNK_BYTES = 1 << 18


@contextmanager
def open_source(codebase: Codebase, path: str) -> Iterator[BinaryIO]:
    """Open the file `path`. An unparsed one may be large, and is neither loaded nor transcoded.

    Raise `FileChangedError` if it was edited since `codebase` first saw it.
    """
    file = codebase.get_file(path)
    if not file or not file.content_id or (file.language and not file.skip_reason):
        yield io.BytesIO(codebase.read_source(path)[1])
        return
    if not codebase.is_working_tree:
        yield io.BytesIO(codebase.snapshot.read(path) or b"")
        return
    try:
        with FileOpener(codebase.root)(path) as stream:
            yield stream
            hasher = create_blob_hasher(stream.seek(0, io.SEEK_END))
            for chunk in _iter_raw_chunks(stream):
                hasher.update(chunk)
    except OSError as error:
        raise FileChangedError(path) from error
    if hasher.hexdigest() != file.content_id:
        raise FileChangedError(path)


class StreamedText:
    """The content of `stream`, as a fingerprint normalizes it. Each method reads it again."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._has_line_feed = any(b"\n" in chunk for chunk in _iter_raw_chunks(stream))
        self._is_binary = any(b"\0" in chunk for chunk in _iter_raw_chunks(stream))

    def hash_bytes(self) -> str:
        """Return the SHA-256 of the bytes, prefixed with their count."""
        hasher = hashlib.sha256(b"%d:" % sum(map(len, self._iter_chunks())))
        for chunk in self._iter_chunks():
            hasher.update(chunk)
        return hasher.hexdigest()

    def hash_lines(self) -> str:
        """Return the SHA-256 of one part whose tokens are the lines."""
        # A length precedes its line, so first measure the lines that may span several chunks.
        line_count, spanning_lengths = 1, [0]
        for continuation, *lines in self._iter_split_chunks():
            line_count += len(lines)
            spanning_lengths[-1] += len(continuation)
            spanning_lengths += map(len, lines[-1:])
        lengths = iter(spanning_lengths)
        hasher = hashlib.sha256(b"1:%d:%d:" % (line_count, next(lengths)))
        for continuation, *lines in self._iter_split_chunks():
            tokens = [f"{len(line)}:{line}" for line in lines[:-1]]
            tokens += [f"{next(lengths, 0)}:{line}" for line in lines[-1:]]
            hasher.update((continuation + "".join(tokens)).encode("utf-8", "surrogatepass"))
        return hasher.hexdigest()

    def iter_line_batches(self, max_length: int) -> Iterator[list[str]]:
        """Yield the lines in batches. A line may be truncated after `max_length` characters."""
        open_line = ""
        for lines in self._iter_split_chunks():
            lines[0] = open_line + lines[0]
            open_line = lines.pop()[:max_length]
            yield lines
        yield [open_line]

    def _iter_split_chunks(self) -> Iterator[list[str]]:
        texts = codecs.iterdecode(self._iter_chunks(), "utf-8", "surrogateescape")
        return (text.split("\n") for text in texts)

    def _iter_chunks(self) -> Iterator[bytes]:
        prefix, pending = codecs.BOM_UTF8, b""
        for raw_chunk in _iter_raw_chunks(self._stream):
            chunk = raw_chunk if self._has_line_feed else raw_chunk.replace(b"\r", b"\n")
            if not self._is_binary:
                chunk = (pending + chunk.removeprefix(prefix)).replace(b"\r\n", b"\n")
                # The next chunk may start with the LF of a final CR.
                prefix, pending = b"", b"\r" if chunk.endswith(b"\r") else b""
            yield chunk.removesuffix(pending)
        yield pending


def _iter_raw_chunks(stream: BinaryIO) -> Iterator[bytes]:
    stream.seek(0)
    return iter(partial(stream.read, CHUNK_BYTES), b"")
