"""Resolving a selector to a symbol."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orven_core import OrvenError
from orven_core.code.symbol_lookup import resolve_selector
from support.sample_code import show_symbol

SHOP_SOURCE = """\
RATE = 2

class Cart:
    @property
    def total(self):
        return 1

    def add(self): ...

    @total.setter
    def total(self, value):
        pass

def add(): ...
"""


def test_multipart_symbol_excludes_code_between_parts(orven):
    orven.write("shop.py", SHOP_SOURCE)
    body = show_symbol(orven, "Cart.total")["body"]
    assert body.startswith("    @property\n")
    assert "@total.setter" in body
    assert "def add" not in body


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("src/shop.py#Cart.add", "src/shop.py#Cart.add"),
        ("src\\shop.py#add", "src/shop.py#add"),
        ("src/shop.py#total", "src/shop.py#Cart.total"),
        ("Cart.add", "src/shop.py#Cart.add"),
        ("RATE", "src/shop.py#RATE"),
        ("src/shop.py:6", "src/shop.py#Cart.total"),
        ("src/shop.py:7", "src/shop.py#Cart"),
        ("./src/shop.py", "src/shop.py"),
        ("README.md#getting-started", "README.md#Shop.Getting started"),
    ],
)
def test_selector_resolves_to_canonical_form(orven, selector, expected):
    orven.write("src/shop.py", SHOP_SOURCE)
    orven.write("README.md", "# Shop\n\n## Getting started\n\nRun it.\n")
    assert show_symbol(orven, selector)["selector"] == expected


@pytest.mark.parametrize(
    ("selector", "error_code", "candidate"),
    [
        ("add", "ambiguous", "src/shop.py#Cart.add"),
        ("totl", "not-found", "src/shop.py#Cart.total"),
        ("src/shop.py#Carts", "not-found", "src/shop.py#Cart"),
        ("shop.py#RATE", "not-found", "src/shop.py#RATE"),
    ],
)
def test_unresolved_selector_error_lists_candidate(orven, selector, error_code, candidate):
    orven.write("src/shop.py", SHOP_SOURCE)
    error = orven.error("show", selector)
    assert error["code"] == error_code
    assert candidate in error["message"]


def test_selector_allows_hash_in_path_or_name(orven):
    orven.write("c#/a.ts", "class Queue { #grow() {} }")
    assert orven.project().open_codebase().get_symbol("c#/a.ts#Queue.#grow").name == "Queue.#grow"


@pytest.mark.parametrize("selector", ["#send", "Mail.#send", "mail.js#Mail.#send", "mail.js##send"])
def test_private_member_is_selectable(orven, selector):
    orven.write("mail.js", "class Mail { #send() {} }\nfunction send() {}\n")
    assert show_symbol(orven, selector)["selector"] == "mail.js#Mail.#send"


@pytest.mark.parametrize("path", ["注\u3000文.py", "no\u00a0break.py", "می\u200cرود.py"])
def test_path_with_unicode_space_is_selectable(orven, path):
    orven.write(path, "def f(): pass\n")
    assert show_symbol(orven, f"{path}#f")["body"] == "def f(): pass"


def test_code_symbol_takes_precedence_over_heading(orven):
    orven.write("jar.py", "class Cookies: pass\n")
    orven.write("api.md", "# API\n## Cookies\n## Limits\n")
    symbols = orven("show", "Cookies", "Limits")["symbols"]
    assert [symbol["selector"] for symbol in symbols] == ["jar.py#Cookies", "api.md#API.Limits"]


def test_arbitrary_selector_resolves_or_raises_lookup_error(orven):
    orven.write("a.py", SHOP_SOURCE)
    codebase = orven.project().open_codebase()
    tokens = st.sampled_from(["a.py", "#", ":", "/", "..", ".", "Cart", "3", "²", "\0", "\udc80"])

    @settings(derandomize=True, deadline=None, max_examples=300, database=None)
    @given(st.lists(tokens | st.text(max_size=3), max_size=5).map("".join))
    def check_selector(selector):
        try:
            outcome = resolve_selector(codebase, selector).path
        except OrvenError as error:
            outcome = error.code
        assert outcome in ("a.py", "not-found", "ambiguous")

    check_selector()
