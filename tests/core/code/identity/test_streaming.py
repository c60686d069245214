"""A file that is hashed as a stream has the fingerprint that the encoding specifies."""

import codecs
import hashlib
import io
import random

import pytest

from orven_core.api.errors import FileChangedError
from orven_core.code.identity import streaming
from orven_core.code.identity.fingerprint_encoding import hash_tokens
from orven_core.code.identity.fingerprints import compute_fingerprint

FRAGMENTS = [
    b"\n",
    b"\r",
    b"\r\n",
    b"\0",
    b"\xff",
    b"\xe2\x82",
    "€".encode(),
    codecs.BOM_UTF8,
    b"ab",
]


def normalize_content(content):
    text = content if b"\n" in content else content.replace(b"\r", b"\n")
    return text if b"\0" in text else text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


@pytest.mark.parametrize("chunk_bytes", [3, 4, 7, 1000])
def test_streamed_hashes_equal_in_memory_hashes(chunk_bytes, monkeypatch):
    monkeypatch.setattr(streaming, "CHUNK_BYTES", chunk_bytes)
    generator = random.Random(chunk_bytes)
    for _ in range(500):
        content = b"".join(generator.choices(FRAGMENTS, k=generator.randrange(14)))
        text, streamed = normalize_content(content), streaming.StreamedText(io.BytesIO(content))
        lines = text.decode("utf-8", "surrogateescape").split("\n")
        assert streamed.hash_lines().startswith(hash_tokens([lines])), content
        assert streamed.hash_bytes() == hashlib.sha256(b"%d:%b" % (len(text), text)).hexdigest()
        assert [line for batch in streamed.iter_line_batches(99) for line in batch] == lines


def test_large_file_edited_after_indexing_is_not_fingerprinted(orven):
    orven.write("data.bin", b"a" * 2_000_000)
    codebase = orven.project().open_codebase()
    symbol = codebase.get_symbol("data.bin")
    orven.write("data.bin", b"b" * 2_000_000)
    with pytest.raises(FileChangedError):
        compute_fingerprint(codebase, symbol)


def test_unparsed_utf16_file_is_hashed_byte_by_byte(orven):
    content = "one\r\ntwo\r\n".encode("utf-16")
    orven.write("names.dat", content)
    project = orven.project()
    for codebase in (project.open_codebase(orven.commit()), project.open_codebase()):
        with streaming.open_source(codebase, "names.dat") as stream:
            assert stream.read() == content
