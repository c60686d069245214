"""Splitting a selector into a path and a name."""

import pytest

from orven_core import Selector


@pytest.mark.parametrize(
    ("text", "path", "name"),
    [
        ("src/shop.py#Cart.add", "src/shop.py", "Cart.add"),
        ("a.js#Cart.#total", "a.js", "Cart.#total"),
        ("a.js##send", "a.js", "#send"),
        ("C#/Foo.cs#Bar", "C#/Foo.cs", "Bar"),
        ("v1.C#/Foo.cs#Bar", "v1.C#/Foo.cs", "Bar"),
        ("Dockerfile#build", "Dockerfile", "build"),
        ("C#/Dockerfile#build", "C#/Dockerfile", "build"),
        ("docs/a.md#And/or", "docs/a.md", "And/or"),
        ("src/shop.py", "src/shop.py", ""),
        ("C#/Foo.cs", "C#/Foo.cs", ""),
    ],
)
def test_parse_splits_path_from_name(text, path, name):
    selector = Selector.parse(text)
    assert (selector.path, selector.name) == (path, name)
    assert str(selector) == text


@pytest.mark.parametrize(
    ("text", "existing_paths", "expected"),
    [
        ("a#b.py#run", {"a#b.py"}, ("a#b.py", "run")),
        ("a#b.py#run", {"a", "a#b.py"}, ("a", "b.py#run")),
        ("a.txt#1", {"a.txt#1"}, ("a.txt#1", "")),
        ("README#And/or", {"README"}, ("README", "And/or")),
    ],
)
def test_parse_prefers_shortest_existing_path(text, existing_paths, expected):
    assert Selector.parse(text, is_file=existing_paths.__contains__) == expected


def test_parse_falls_back_to_syntax_when_no_path_exists():
    assert Selector.parse("C#/a.js#Cart.#total", lambda path: False) == ("C#/a.js", "Cart.#total")
