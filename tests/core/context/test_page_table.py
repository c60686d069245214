"""The page table: ranking, the token budget and directory summaries."""

import pytest

from support.pagination import fetch_all_pages


@pytest.fixture
def large_project(orven):
    orven.write("shop/money.py", "LIMIT = 5\nclass Money:\n    def add(self, other): ...\n")
    for number in range(60):
        functions = "".join(
            f"def step_{number}_{index}(order, options): return Money()\n" for index in range(8)
        )
        orven.write(f"shop/steps/s{number}.py", "from shop.money import Money\n" + functions)
        orven.write(f"tests/test_{number}.py", f"def test_number_{number}(): pass\n")
    orven.write("vendor/big.py", "".join(f"def vendored{index}(): pass\n" for index in range(99)))
    return orven


def test_map_lists_all_symbols_of_small_project(orven):
    orven.write(
        "a.py",
        "MAX = 3\nclass Cart(Base):\n    async def add(self, item) -> None:\n"
        "        def inner(): ...\n",
    )
    assert orven.run("map").out == "a.py\n MAX\n class Cart(Base)\n  add(self, item) -> None\n"
    assert "   inner()" in orven.run("map", "a.py").out


@pytest.mark.parametrize("budget", [60, 150, 400, 1500])
def test_map_counts_symbols_that_exceed_budget(large_project, budget):
    table = large_project("map", "--budget", budget)
    assert len(large_project.run("map", "--budget", budget).out.encode()) <= budget * 4
    selectors = [symbol["selector"] for file in table["files"] for symbol in file["symbols"]]
    assert "shop/money.py#Money" in selectors
    assert [selector for selector in selectors if selector.startswith(("tests/", "vendor/"))] == []
    assert len(selectors) + table["omitted"] == large_project("status")["symbols"]
    assert sum(directory["symbols"] for directory in table["folded"]) <= table["omitted"]


def test_map_summarizes_omitted_directories(large_project):
    assert "tests/ (60 files, 60 symbols)" in large_project.run("map", "--budget", 400).out


@pytest.mark.parametrize("earlier_source", [None, "def other(): pass\n"])
def test_ranking_does_not_depend_on_earlier_index_state(orven, earlier_source):
    for number in range(30):
        orven.write(f"lib{number}.py", "def helper(): pass\n")
        orven.write(f"user{number}.py", "from lib7 import helper\ndef go(): helper()\n")
    if earlier_source is None:
        (orven.root / "lib7.py").unlink()
    else:
        orven.write("lib7.py", earlier_source)
    orven("map", "--budget", 60)
    orven.write("lib7.py", "def helper(): pass\n")
    assert "lib7.py" in [file["path"] for file in orven("map", "--budget", 60)["files"]]


def test_map_path_restricts_table(large_project):
    files = large_project("map", "./tests/")["files"]
    assert {file["path"].partition("/")[0] for file in files} == {"tests"}
    assert large_project("map", "vendor/big.py", "--budget", 100)["omitted"] > 0
    assert large_project.error("map", "nowhere")["code"] == "not-found"


def test_page_table_is_paginated_only_without_budget(large_project):
    source = "".join(f"def wide_function_{number}(a, b): pass\n" for number in range(900))
    large_project.write("shop/wide.py", source)
    with large_project.connect_mcp() as call_tool:
        assert "cursor=" not in call_tool("orven_get_page_table")
        pages, _ = fetch_all_pages(call_tool, "orven_get_page_table", budget=0)
    assert len(pages) > 1
    # Symbol lines are indented, and each page starts with the path of a file.
    assert [page for page in pages if page.startswith(" ")] == []
    symbol_lines = [line for page in pages for line in page.splitlines() if line.startswith(" ")]
    assert len(symbol_lines) == large_project("status")["symbols"]


def test_map_groups_methods_under_receiver_type(orven):
    text = "package a\nfunc (n *Node) Early() {}\ntype Node struct{}\ntype Leaf struct{}\n"
    orven.write("a.go", text + "func (n *Node) Late() {}\n")
    assert orven.run("map").out == "a.go\n struct Node\n  Early()\n  Late()\n struct Leaf\n"
