"""The `graph` commands and the `orven_graph` tool."""

import random

import pytest

from orven_core.code.graph import cache, traversal
from orven_core.code.graph.adjacent_symbols import find_adjacent_symbols
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.common.token_count import estimate_tokens
from orven_core.operations.code.graph import find_callees, find_callers
from orven_core.operations.code.impact import analyze_impact
from orven_core.project.project import open_project
from support.sample_code import write_sources
from support.verified_claims import add_verified_claim

SHOP_SOURCES = {
    "shop/__init__.py": "",
    "shop/tax.py": "LIMIT = 5\ndef rate():\n    return min(LIMIT, 9)\n",
    "shop/cart.py": """
        from shop import tax
        class Cart:
            def total(self):
                return tax.rate()
        def checkout():
            return Cart().total()
        def audit(anything):
            return anything.total()
        def unrelated(): ...
    """,
    "tests/test_cart.py": "from shop.cart import checkout\ndef test_checkout():\n    checkout()\n",
}
# The contents that each file alternates between. None deletes the file.
FILE_VERSIONS = {
    "base.py": [
        "class A:\n def f(s): ...",
        "# moved\nclass A:\n def f(s): ...",
        "class A: ...",
        None,
    ],
    "other.py": ["class A:\n def f(s): ...", "from base import A", None],
    "hub.py": ["from base import A", "from other import *", "class A:\n def f(s): ...", None],
    "mid.py": [
        "import hub\nclass B(hub.A): ...\ndef new(): return B()",
        "from hub import A as new",
    ],
    "tsconfig.json": [
        f'{{"compilerOptions": {{"paths": {{"m": ["./{module}"]}}}}}}' for module in "xy"
    ],
}


@pytest.fixture
def graph_project(project_without_git):
    write_sources(project_without_git, SHOP_SOURCES)
    return project_without_git


def summarize_edges(result):
    return [(edge["selector"], edge["line"], edge["basis"]) for edge in result["edges"]]


def test_callers_lists_resolved_edges_first(graph_project):
    resolved_edge = ("shop/cart.py#checkout", 6, "resolved")
    by_name_edge = ("shop/cart.py#audit", 8, "by-name")
    result = graph_project("graph", "callers", "total")
    assert summarize_edges(result) == [resolved_edge, by_name_edge]
    limited_result = graph_project("graph", "callers", "total", "--limit", 1)
    assert (summarize_edges(limited_result), limited_result["omitted"]) == ([resolved_edge], 1)


def test_callees_counts_external_targets(graph_project):
    result = graph_project("graph", "callees", "rate")
    assert summarize_edges(result) == [("shop/tax.py#LIMIT", 3, "resolved")]
    assert result["left_out"] == {"external": 1}


def test_callers_of_file_lists_callers_of_its_symbols(graph_project):
    result = graph_project("graph", "callers", "shop/tax.py")
    assert summarize_edges(result) == [("shop/cart.py#Cart.total", 4, "resolved")]


def test_callers_rejects_unknown_symbol(graph_project):
    assert graph_project.error("graph", "callers", "nothing")["code"] == "not-found"


def test_impact_lists_transitive_dependents_with_their_claims(graph_project):
    claim_ids = {
        subject: add_verified_claim(graph_project, subject, statement=f"Of {subject}.")["id"]
        for subject in ("LIMIT", "Cart", "unrelated")
    }
    result = graph_project("graph", "impact", "LIMIT")
    assert {
        edge["selector"].partition("#")[2]: (edge["depth"], edge["basis"])
        for edge in result["edges"]
    } == {
        "rate": (1, "resolved"),
        "Cart.total": (2, "resolved"),
        "checkout": (3, "resolved"),
        "audit": (3, "by-name"),
        "test_checkout": (4, "resolved"),
    }
    assert result["tests"] == ["tests/test_cart.py#test_checkout"]
    assert [claim["id"] for claim in result["claims"]] == [claim_ids["LIMIT"], claim_ids["Cart"]]
    assert "'Of Cart.'" in graph_project.run("graph", "impact", "LIMIT").out


def test_impact_follows_nearest_dependents_after_deadline(graph_project, monkeypatch):
    graph_project("status")
    project = open_project(graph_project.root, timeout_seconds=0)
    assert analyze_impact(project, "LIMIT").tests == ["tests/test_cart.py#test_checkout"]
    monkeypatch.setattr(traversal, "MIN_FOLLOWED_SYMBOLS", 0)
    result = analyze_impact(project, "LIMIT")
    assert (result.edges, result.left_out) == ([], {"unexplored": 1})


def test_interrupted_impact_is_reused_only_for_its_next_page(graph_project, monkeypatch):
    monkeypatch.setattr(traversal, "MIN_FOLLOWED_SYMBOLS", 0)
    graph_project("status")
    project = open_project(graph_project.root, timeout_seconds=0)
    assert not analyze_impact(project, "LIMIT").edges
    project.request.deadline.disable_expiry()
    project.request.is_next_page = True
    assert not analyze_impact(project, "LIMIT").edges
    project.request.is_next_page = False
    assert analyze_impact(project, "LIMIT").edges


def test_impact_cache_is_invalidated_by_edit(graph_project):
    with graph_project.connect_mcp() as call_tool:
        first_response = call_tool("orven_graph", question="impact", symbol="LIMIT")
        assert call_tool("orven_graph", question="impact", symbol="LIMIT") == first_response
        graph_project.write("later.py", "from shop.cart import checkout\ndef later(): checkout()\n")
        assert "later.py" in call_tool("orven_graph", question="impact", symbol="LIMIT")


@pytest.mark.parametrize("max_weight", [0, 20, 40, 60])
def test_results_do_not_depend_on_cache_capacity(graph_project, monkeypatch, max_weight):
    def run_queries():
        project = graph_project.project()
        selectors = ("LIMIT", "rate", "Cart", "Cart.total", "checkout", "shop/tax.py")
        queries = (analyze_impact, find_callers, find_callees)
        return [query(project, selector) for selector in selectors for query in queries]

    expected = run_queries()
    monkeypatch.setattr(cache, "MAX_WEIGHT", max_weight)
    assert run_queries() == expected


def test_flow_lists_call_chains_from_source_to_target(graph_project):
    def find_chains(source, target):
        chains = graph_project("graph", "flow", source, target)["items"]
        return [(chain["name"], chain["basis"]) for chain in chains]

    assert find_chains("checkout", "rate") == [("checkout -> Cart.total -> rate", "resolved")]
    assert find_chains("audit", "rate") == [("audit -> Cart.total -> rate", "by-name")]
    assert find_chains("rate", "checkout") == []
    output = graph_project.run("graph", "flow", "audit", "rate").out
    assert "shop/cart.py:4 calls shop/tax.py#rate" in output


def test_architecture_reports_only_runtime_import_violations(graph_project):
    def find_items(kind):
        items = graph_project("graph", "architecture")["items"]
        return [item for item in items if item["kind"] == kind]

    add_verified_claim(graph_project, "shop/tax.py", "--check", "no-import:shop.cart")
    graph_project.write("a.ts", 'import type { B } from "./b";')
    graph_project.write("b.ts", 'import "./a";')
    graph_project.write("c.py", "if TYPE_CHECKING:\n    import d\ndef late():\n    import d\n")
    graph_project.write("d.py", "import c, shop.tax\n")
    assert find_items("cycle") == find_items("broken-boundary") == []
    most_imported = find_items("most-dependents")[0]
    assert (most_imported["selector"], most_imported["size"]) == ("shop/tax.py", 2)
    graph_project.edit("shop/tax.py", "LIMIT = 5", "from . import cart")
    (cycle,), (violation,) = find_items("cycle"), find_items("broken-boundary")
    assert cycle["name"] == "shop/cart.py -> shop/tax.py -> shop/cart.py"
    assert "shop/tax.py:1 imports shop.cart" in violation["detail"]
    assert "shop/tax.py:1 imports shop/cart.py" in graph_project.run("graph", "architecture").out


def test_graph_tool_returns_compact_current_results(graph_project):
    for module in ("invoices", "refunds", "shipping"):
        source = f"from .tax import rate\ndef total_{module}():\n    rate()\n"
        graph_project.write(f"shop/{module}.py", source)
    with graph_project.connect_mcp() as call_tool:
        response = call_tool("orven_graph", question="callers", symbol="rate")
        assert response.count("\n ") == 4
        assert estimate_tokens(response) < 150
        graph_project.edit("shop/refunds.py", "    rate()", "    pass")
        assert "refunds" not in call_tool("orven_graph", question="callers", symbol="rate")
        error_text = call_tool("orven_graph", question="impact", is_error=True)
        assert error_text.startswith("error (invalid-argument)")
        assert "symbol" in error_text
        for question in ("callees", "impact", "flow", "architecture"):
            response = call_tool("orven_graph", question=question, symbol="checkout", to="rate")
            assert "shop/" in response


def test_cached_graph_equals_fresh_graph_after_random_edits(project_without_git):
    scratch = project_without_git
    scratch.write("app.py", "from mid import new\nnew().f()")
    scratch.write("app.ts", 'import { f } from "m"; f()')
    for module in "xy":
        scratch.write(f"{module}.ts", "export function f() {}")
    cached_project, rng, distinct_results = scratch.project(), random.Random(5), set()
    for path in [*FILE_VERSIONS, *rng.choices(list(FILE_VERSIONS), k=60)]:
        if (source := rng.choice(FILE_VERSIONS[path])) is None:
            (scratch.root / path).unlink(missing_ok=True)
        else:
            scratch.write(path, source)
        fresh_project = scratch.project()
        for entry_path in ("app.py", "app.ts"):
            result = find_callees(cached_project, entry_path)
            assert result == find_callees(fresh_project, entry_path)
            for edge in result.edges:
                expected = find_callers(fresh_project, edge.selector)
                assert find_callers(cached_project, edge.selector) == expected
            distinct_results.add(tuple(result.edges))
        fresh_project.close()
    assert len(distinct_results) > 6


def test_adjacent_symbols_follow_edits(graph_project):
    project = graph_project.project()

    def find_adjacent_to(selector):
        codebase = project.open_codebase()
        return find_adjacent_symbols(codebase, resolve_selector(codebase, selector))

    assert find_adjacent_to("total").callers == ("shop/cart.py#checkout", "shop/cart.py#audit")
    assert find_adjacent_to("total").callees == ("shop/tax.py#rate",)
    assert find_adjacent_to("shop/tax.py#rate").callers == ("shop/cart.py#Cart.total",)
    graph_project.edit("shop/cart.py", "tax.rate()", "0")
    assert find_adjacent_to("shop/tax.py#rate").callers == ()


def test_callees_are_unchanged_by_crlf_with_bom(graph_project):
    path = "shop/cart.py"
    expected = graph_project("graph", "callees", path)
    assert len(expected["edges"]) > 0
    graph_project.write(path, "\ufeff" + graph_project.read(path).replace("\n", "\r\n"))
    assert graph_project("graph", "callees", path) == expected
