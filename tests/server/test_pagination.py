"""Splitting a tool response into pages."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orven_core import OrvenError
from orven_mcp.pages import PAGE_BYTES, PagedText, build_json_page, build_text_page
from support.pagination import MAX_PAGE_COUNT


def split_json_result(result):
    """Return the parsed pages of `result`, and assert that each fits in `PAGE_BYTES`."""
    pages, cursor = [], ""
    while cursor is not None:
        assert len(pages) < MAX_PAGE_COUNT
        text, cursor = build_json_page(result, cursor)
        assert len(text.encode()) <= PAGE_BYTES
        pages.append(json.loads(text)["result"])
    return pages


def collect_claims(pages):
    return [claim for page in pages for claim in page["claims"]]


def test_json_pages_preserve_every_item():
    claims = [{"id": number, "statement": "ü" * (number * 37 % 900)} for number in range(80)]
    pages = split_json_result({"claims": claims, "warnings": ["last"], "omitted": 0})
    assert collect_claims(pages) == claims
    assert pages[-1]["warnings"] == ["last"]


def test_oversized_item_is_shortened_among_other_items():
    large_claim = {"id": 1, "statement": "🙂" * 4000}
    claims = collect_claims(split_json_result({"claims": [large_claim, {"id": 2}]}))
    assert [claim.get("shortened") for claim in claims] == [True, None]


def test_single_oversized_item_is_split_across_pages():
    statement = "🙂" * 4000
    fragments = collect_claims(split_json_result({"claims": [{"id": 1, "statement": statement}]}))
    assert "".join(fragment["statement"] for fragment in fragments) == statement


def test_oversized_body_is_shortened_beside_small_body(orven):
    orven.write("a.py", "def small(): pass\ndef large():\n" + "    step()\n" * 2000)
    with orven.connect_mcp() as call_tool:
        page = call_tool("orven_page_in", symbols=["small", "large"])
    assert "def small" in page
    assert "def large" in page
    assert "[shortened" in page


def test_oversized_line_starts_on_first_page(orven):
    orven.write("data.js", "var d = [" + "1, " * 9000 + "]")
    with orven.connect_mcp() as call_tool:
        assert call_tool("orven_page_in", symbols=["data.js#d"]).count("1, ") > 2000


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("0123456789.af-²", min_size=1, max_size=14))
def test_text_page_rejects_invalid_cursor(cursor):
    with pytest.raises(OrvenError) as exc_info:
        build_text_page(PagedText(["a" * 5000] * 3), cursor)
    assert exc_info.value.code == "bad-cursor"
