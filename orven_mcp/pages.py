"""Splitting a tool's result into pages that no client truncates."""

import json
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from orven_core.api.errors import OrvenError
from orven_core.render.data import error_to_json

PROTOCOL = "protocol/1"
PAGE_BYTES = 8000
CURSOR_BYTES = 80
CLOSING_LINES_BYTES = 700
MAX_NON_LIST_BYTES = 3000
"""For the fields of a JSON result that are repeated on every page."""
MAX_ERROR_FIELD_BYTES = 1200
MAX_JSON_ERROR_BYTES = 7000
TRUNCATION_NOTICE = b"\n[shortened: ask for this one alone to page through it]"
CURSOR_PATTERN = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9a-f]{1,8})")


class PagedText(NamedTuple):
    """A text result as a list of items, between which a page may end."""

    items: Sequence[str]
    record_delivery: Callable[[Sequence[int]], list[str]] = lambda indices: []
    """Takes a page's `completed_indices`. Returns closing lines, the most important first."""
    divisible: bool = False
    """Whether an oversized item is split into several, each repeating its first line."""


class TextPage(NamedTuple):
    content: bytes
    completed_indices: Sequence[int]
    """The items that the client has in full once it receives this page."""
    next_cursor: str | None

    def format_response(self, closing_lines: Sequence[str]) -> str:
        """Return the content, as many of `closing_lines` as fit, and the next cursor."""
        footer = f"\n[more: call again with cursor={self.next_cursor}]" if self.next_cursor else ""
        lines = [line.encode(errors="replace") for line in closing_lines]
        lines = lines[: _count_fitting(lines, PAGE_BYTES - len(self.content) - len(footer) - 1)]
        return b"\n".join(filter(None, [self.content, *lines])).decode(errors="replace") + footer


def build_text_page(text: PagedText, cursor: str) -> TextPage:
    """Return the page of `text` that starts at `cursor`, leaving space for closing lines."""
    max_bytes = PAGE_BYTES - CURSOR_BYTES - CLOSING_LINES_BYTES
    items = [item.encode(errors="replace") for item in text.items]
    if text.divisible:
        items = [part for item in items for part in _split_under_heading(item, max_bytes - 1)]
    start, offset = _parse_cursor(cursor, items)
    end = start if offset else start + _count_fitting(items[start:], max_bytes)
    content, completed_indices = b"\n".join(items[start:end]), list(range(start, end))
    if end == start < len(items):  # The first item is larger than a page.
        content = _truncate_text(items[start][offset:], max_bytes - len(TRUNCATION_NOTICE))
        offset += len(content)
        if len(items) > 1:
            content, end, offset = content + TRUNCATION_NOTICE, end + 1, 0
        elif offset >= len(items[start]):
            completed_indices, end = [start], end + 1
    elif end < len(items) and len(items[end]) >= max_bytes > 2 * len(content):
        # The next item would be truncated on a page of its own too, so this saves a call.
        remaining_bytes = max_bytes - len(content) - len(TRUNCATION_NOTICE) - 1
        content += b"\n" + _truncate_text(items[end], remaining_bytes) + TRUNCATION_NOTICE
        end += 1
    return TextPage(content, completed_indices, _make_cursor(items, end, offset))


def build_json_page(result: dict[str, Any], cursor: str) -> tuple[str, str | None]:
    """Return `result` with the list items from `cursor` on that fit a page, and the next cursor."""
    lists = {key: value for key, value in result.items() if isinstance(value, list)}
    template = next(_split_json(result | {key: [] for key in lists}, MAX_NON_LIST_BYTES))
    max_bytes = PAGE_BYTES - CURSOR_BYTES - len(_format_success(template).encode())
    entries = [(key, item) for key, items in lists.items() for item in items]
    if len(entries) == 1:  # A single item is paged through instead of shortened.
        [(key, item)] = entries
        entries = [(key, part) for part in _split_json(item, max_bytes - 1)]
    items = [_dump_json(item).encode() for _, item in entries]
    start, _ = _parse_cursor(cursor, items)
    end = start + max(1, _count_fitting(items[start:], max_bytes))
    page: dict[str, Any] = template | {key: [] for key in lists}
    for key, item in entries[start:end]:
        page[key].append(next(_split_json(item, max_bytes - 1)))
    if next_cursor := _make_cursor(items, end):
        page["next_cursor"] = next_cursor
    return _format_success(page), next_cursor


def format_error(error: OrvenError, as_json: bool) -> str:
    fields = {
        key: _truncate_text(value.encode(errors="replace"), MAX_ERROR_FIELD_BYTES).decode()
        for key, value in error_to_json(error).items()
    }
    if as_json:
        fields = next(_split_json(fields, MAX_JSON_ERROR_BYTES))
        return _dump_json({"error": fields, "ok": False, "protocol": PROTOCOL})
    return "error ({code}): {message}\nhint: {hint}".format_map(fields)


def _make_cursor(items: Sequence[bytes], index: int, offset: int = 0) -> str | None:
    """Return the cursor for byte `offset` of `items[index]`, or None after the last item."""
    if index >= len(items):
        return None
    return f"{index}.{offset}.{_compute_checksum(items, index, offset):x}"


def _parse_cursor(cursor: str, items: Sequence[bytes]) -> tuple[int, int]:
    """Return the item index and the byte offset in `cursor`. Raise if it is not for `items`."""
    if not cursor:
        return 0, 0
    if match := CURSOR_PATTERN.fullmatch(cursor):
        index, offset, checksum = int(match[1]), int(match[2]), int(match[3], 16)
        if index < len(items) and checksum == _compute_checksum(items, index, offset):
            return index, offset
    message = f"cursor {cursor[:40]!r} is not for this result, or the result has changed"
    raise OrvenError("bad-cursor", message, "Call again without a cursor.")


def _compute_checksum(items: Sequence[bytes], index: int, offset: int) -> int:
    """Return a checksum of the items already sent, so that pages of two results are not joined."""
    return zlib.crc32(b"\0".join([b"%d" % offset, *items[: index + bool(offset)]]))


def _dump_json(value: object) -> str:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return text.encode(errors="replace").decode()


def _format_success(result: dict[str, Any]) -> str:
    return _dump_json({"ok": True, "protocol": PROTOCOL, "result": result})


def _count_fitting(items: Sequence[bytes], remaining_bytes: int) -> int:
    """Return how many leading `items` fit in `remaining_bytes`, with a separator byte each."""
    for index, item in enumerate(items):
        if (remaining_bytes := remaining_bytes - len(item) - 1) < 0:
            return index
    return len(items)


def _split_under_heading(item: bytes, max_bytes: int) -> Iterator[bytes]:
    heading, _, remainder = item.partition(b"\n")
    while len(item) > max_bytes > 2 * len(heading):
        part = _truncate_text(remainder, max_bytes - len(heading) - 1)
        yield heading + b"\n" + part.rstrip(b"\n")
        remainder = remainder[len(part) :]
        item = heading + b"\n" + remainder
    yield item


def _truncate_text(text: bytes, max_bytes: int) -> bytes:
    """Return at most `max_bytes` of `text`: whole lines, unless the next exceeds `max_bytes`."""
    if len(text) <= max_bytes:
        return text
    end = text.rfind(b"\n", 0, max_bytes) + 1
    if end and len(text[end : end + max_bytes].partition(b"\n")[0]) < max_bytes:
        return text[:end]
    return text[:max_bytes].decode(errors="ignore").encode()


def _split_json(value: Any, max_bytes: int) -> Iterator[Any]:
    """Yield `value` if it fits, else copies marked `shortened` with parts of its longest fields."""
    if len(_dump_json(value).encode()) <= max_bytes:
        yield value
        return
    for half in _bisect_json(value):
        marked_half = half | {"shortened": True} if isinstance(half, dict) else half
        yield from _split_json(marked_half, max_bytes)


def _bisect_json(value: Any) -> list[Any]:
    """Return two copies of `value`, each with half of its longest string or list."""
    if isinstance(value, dict):
        longest_key = max(value, key=lambda key: len(_dump_json(value[key])))
        return [value | {longest_key: half} for half in _bisect_json(value[longest_key])]
    if isinstance(value, list) and len(value) == 1:
        return [[half] for half in _bisect_json(value[0])]
    return [value[: len(value) // 2], value[len(value) // 2 :]]
