"""Streaming XML and JSON parsers, and timestamp parsers.

Invalid input raises `ValueError`, whose message is shown after "Cannot read PATH as FORMAT:".
"""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, BinaryIO

Attributes = Mapping[str, str]
XmlTag = tuple[str, Attributes | None]
"""The name and attributes of a start tag, or the name of an end tag and None."""

_XML_COMMENT_PATTERN = re.compile(rb"<!--.*?-->", re.DOTALL)
_XML_TAG_PATTERN = re.compile(rb"<(\w[\w-]*)")
_XML_CHUNK_BYTES = 1 << 20
_COLOR_CODE_PATTERN = re.compile(rb"(?:\x1b|&#27;|&#x0*1[bB];)\[[\d;]{0,32}m")
_CONTROLS_TO_SPACES = bytes(byte if byte > 31 or byte in b"\t\n\r" else 32 for byte in range(256))
_CHARACTER_REFERENCE_PATTERN = re.compile(rb"&#(?:(\d{1,8})|x([\da-fA-F]{1,8}));")
_LAST_ESCAPE_PATTERN = re.compile(rb"[&\x1b][^&\x1b]*\Z")
_NON_FINITE_PATTERN = re.compile(rb"NaN|Infinity")


def find_root_tag(head: bytes) -> bytes:
    """Return the name of the first XML element in `head`, or b"" if `head` is not XML."""
    is_xml = head.lstrip().startswith(b"<")
    match = _XML_TAG_PATTERN.search(_XML_COMMENT_PATTERN.sub(b"", head)) if is_xml else None
    return match[1] if match else b""


def iter_xml_tags(report: BinaryIO) -> Iterator[XmlTag]:
    """Yield each start tag and end tag in `report`. Discard text, and reject entities."""
    from xml.parsers import expat  # noqa: PLC0415

    def reject_entity(name: str, *_: object) -> None:
        raise ValueError(f"XML entities are not allowed, got the entity {name!r}")

    def reject_external_dtd(_name: str, system_id: str | None, *_: object) -> None:
        if system_id:
            reject_entity(system_id)

    tags: list[XmlTag] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: tags.append((tag, attributes))
    parser.EndElementHandler = lambda tag: tags.append((tag, None))
    parser.EntityDeclHandler = parser.SkippedEntityHandler = reject_entity
    parser.StartDoctypeDeclHandler = reject_external_dtd
    try:
        for chunk in _iter_xml_chunks(report):
            parser.Parse(chunk)
            yield from tags
            tags.clear()
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise ValueError(f"the XML is truncated or malformed ({error})") from error
    yield from tags


def _iter_xml_chunks(report: BinaryIO) -> Iterator[bytes]:
    """Yield `report` without the characters that XML forbids, which runners copy from output."""
    pending = b""
    while data := pending + report.read(_XML_CHUNK_BYTES):
        # An escape at the end may continue in the next chunk.
        match = _LAST_ESCAPE_PATTERN.search(data, max(len(data) - 64, 1))
        chunk, pending = (data[: match.start()], match[0]) if match else (data, b"")
        chunk = strip_color_codes(chunk).translate(_CONTROLS_TO_SPACES)
        yield _CHARACTER_REFERENCE_PATTERN.sub(_replace_forbidden_reference, chunk)


def _replace_forbidden_reference(match: re.Match[bytes]) -> bytes:
    code = int(match[1]) if match[1] else int(match[2], 16)
    is_control = code < 32 and code not in b"\t\n\r"
    return b" " if is_control or 0xD800 <= code <= 0xDFFF or code in (0xFFFE, 0xFFFF) else match[0]


def strip_color_codes(text: bytes) -> bytes:
    return _COLOR_CODE_PATTERN.sub(b"", text) if b"\x1b" in text or b"&#" in text else text


def has_json_key(head: bytes, key: bytes) -> bool:
    """Return whether `head` starts a JSON object and contains `key` at any depth."""
    return head.lstrip().startswith(b"{") and bool(re.search(rb'"%b"\s*:' % re.escape(key), head))


def parse_json_line(line_number: int, line: bytes) -> Any:
    try:
        return json.loads(line.decode())
    except ValueError as error:
        raise ValueError(f"line {line_number} is truncated or is not JSON") from error


class JsonDocument:
    """A JSON document that is streamed, so that only the requested values are in memory.

    Several iterators over it may be in use at the same time.
    """

    def __init__(self, report: BinaryIO) -> None:
        self._report = report
        self._start_offset = report.tell()

    def iter_values(self, path: str) -> Iterator[Any]:
        """Yield the values at the dotted `path`, in which `item` matches each list element."""
        return self._stream_json(path)

    def iter_events(self) -> Iterator[tuple[str, str, Any]]:
        """Yield the path, event type and value of each token."""
        return self._stream_json(None)

    def require_value(self, path: str) -> Any:
        """Return the first value at `path`, reading no further. Raise `ValueError` if absent."""
        for value in self.iter_values(path):
            return value
        raise ValueError(f"the key {path!r} is missing")

    def _stream_json(self, path: str | None) -> Iterator[Any]:
        """Yield the values at `path`, or all parser events if `path` is None."""
        import ijson  # noqa: PLC0415

        cursor = _JsonCursor(self._report, self._start_offset)
        try:
            yield from ijson.parse(cursor) if path is None else ijson.items(cursor, path)
        except ijson.JSONError as error:
            cause = str(error).splitlines()[0]
            raise ValueError(f"the JSON is truncated or malformed ({cause})") from error


class _JsonCursor:
    """An independent read position in a JSON file that other readers share.

    It reads `NaN` and `Infinity` as 0: Python's `json` writes them, and ijson rejects them.
    """

    def __init__(self, file: BinaryIO, offset: int) -> None:
        self._file = file
        self._offset = offset
        self._quote_count = 0

    def read(self, size: int) -> bytes:
        self._file.seek(self._offset)
        data = self._file.read(size)
        data = data.rstrip(b"\\NaInfity") or data  # Do not split an escape or a constant.
        self._offset += len(data)
        # With these equivalent escapes, every remaining quote delimits a string.
        data = data.replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")
        if b"NaN" in data or b"Infinity" in data:
            parts, unquoted = data.split(b'"'), slice(self._quote_count % 2, None, 2)
            parts[unquoted] = [_NON_FINITE_PATTERN.sub(b"0", part) for part in parts[unquoted]]
            data = b'"'.join(parts)
        self._quote_count += data.count(b'"')
        return data


def parse_epoch_time(seconds: float) -> datetime | None:
    """Return the Unix time `seconds` as a datetime, or None for 0, which means unknown."""
    return datetime.fromtimestamp(float(seconds), UTC) if seconds > 0 else None


def parse_iso_time(text: str) -> datetime | None:
    """Return the ISO 8601 timestamp `text` as a datetime, or None if it is invalid."""
    try:
        return datetime.fromisoformat(re.sub(r" ?(UTC|GMT)$", "Z", text))
    except ValueError:
        return None
