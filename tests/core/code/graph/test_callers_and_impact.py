"""The text and the order of callers and dependents."""

import pytest

from orven_core.common.request import RequestContext
from orven_core.operations.context import paging
from orven_core.project.project import Project
from orven_core.project.services import ServiceProvider
from support.sample_code import write_sources

TEST_SOURCE = 'import {{ {0} }} from "./{1}";\nit("{2}", () => {{\n  {0}(1);\n}});\n'
SOURCES = {
    "lib/round.ts": "export function round(value: number) { return value; }\n",
    **{f"lib/a{n}.test.ts": TEST_SOURCE.format("round", "round", f"case {n}") for n in range(13)},
    "shop/cart.ts": """
        import { round as toCents } from "../lib/round";
        export class Cart {
          discount = toCents(
            5,
          );
          total() { return this.discount; }
        }
        export interface Order { cart: Cart }
        export function describeCart(cart: Cart, other) { return cart.discount + other.discount; }
        export function checkout() { return new Cart(); }
    """,
    "shop/cart.test.ts": TEST_SOURCE.format("checkout", "cart", "checks out"),
    "benchmarks/round.ts": 'import { round } from "../lib/round";\nfunction run() { round(1); }\n',
}


@pytest.fixture
def project(project_without_git):
    write_sources(project_without_git, SOURCES)
    return project_without_git


def test_caller_is_innermost_symbol_with_text_of_call(project):
    edges = project("graph", "callers", "round")["edges"]
    callers = [(edge["selector"], edge["text"]) for edge in edges]
    assert callers[0] == ("shop/cart.ts#Cart.discount", "discount = toCents(5,);")
    assert ("lib/a0.test.ts#case 0", "round(1);") in callers
    edges = project("graph", "callers", "Cart.discount")["edges"]
    assert [(edge["selector"], edge["basis"]) for edge in edges] == [
        ("shop/cart.ts#Cart.total", "resolved"),
        ("shop/cart.ts#describeCart", "resolved"),
    ]
    callees = project("graph", "callees", "shop/cart.test.ts#checks out")["edges"]
    assert [edge["selector"] for edge in callees] == ["shop/cart.ts#checkout"]


def test_page_in_lists_production_callers_first_and_counts_the_rest(project):
    with project.connect_mcp() as call_tool:
        lines = call_tool("orven_page_in", symbols=["lib/round.ts#round"]).splitlines()
    assert lines[3:6] == [
        "[left out: 8 more callers and 4 more files with its name; `graph callers` lists all]",
        "called by: shop/cart.ts#Cart.discount:3  discount = toCents(5,);",
        "called by: benchmarks/round.ts#run:2  function run() { round(1); }",
    ]


def test_impact_lists_direct_dependents_then_tests_and_types_and_benchmarks_last(project):
    edges = project("graph", "impact", "round")["edges"]
    groups = [(edge["group"], edge["selector"].partition("#")[2]) for edge in edges]
    assert groups[0] == ("direct", "Cart.discount")
    assert {(group, name[:4]) for group, name in groups[1:11]} == {("nearest-test", "case")}
    assert groups[11] == ("indirect", "checkout")
    assert groups[-4:] == [
        ("test", "checks out"),
        ("type-only", "Order"),
        ("type-only", "describeCart"),
        ("benchmark", "run"),
    ]


def test_impact_ranks_indirect_test_by_its_title(project_without_git):
    sources = {
        "util.ts": "export function remainder() {}\n",
        "api.ts": """
            import { remainder } from "./util";
            function multipleOf() { remainder(); }
            export function parse() { multipleOf(); }
        """,
        **{f"a{n}.test.ts": TEST_SOURCE.format("parse", "api", f"case {n}") for n in range(12)},
        "z.test.ts": TEST_SOURCE.format("parse", "api", "accepts multiples"),
    }
    write_sources(project_without_git, sources)
    tests = project_without_git("graph", "impact", "remainder")["tests"]
    assert tests[0] == "z.test.ts#accepts multiples"


def test_callers_include_attributes_that_the_file_assigns_to(project_without_git):
    sources = {
        "base.py": """
            class Base:
                def __init__(self):
                    self.limit = 1
                    self.label = ""
                def check(self):
                    # self.limit is a count.
                    return bool(self.limit)
                @property
                def label(self): ...
                def describe(self):
                    return f"{self.label}"
        """,
        "child.py": """
            from base import Base
            class Child(Base):
                def reset(self):
                    self.limit = 0
        """,
    }
    write_sources(project_without_git, sources)
    for selector, expected in (
        ("Base.limit", ["Base.__init__", "Base.check", "Child.reset"]),
        ("base.py#Base.label", ["Base.__init__", "Base.describe"]),
    ):
        edges = project_without_git("graph", "callers", selector)["edges"]
        assert [edge["selector"].partition("#")[2] for edge in edges] == expected


def test_impact_follows_interface_call_to_implementations_only(project_without_git):
    sources = {
        "api.go": """
            package p
            type Tree interface { Routes(); Match() }
            func Walk(tree Tree) { tree.Routes() }
        """,
        "mux.go": """
            package p
            type Mux struct{}
            func (m *Mux) Routes() { collect() }
            func collect() {}
        """,
        "match.go": "package p\nfunc (m *Mux) Match() {}\n",
        "walk_test.go": "package p\nfunc TestWalk(t *T) { Walk(nil) }\n",
        **{
            f"r{n}.go": f"package p\nfunc (r R{n}) Routes() {{ list{n}() }}\nfunc list{n}() {{}}\n"
            for n in range(3)
        },
    }
    write_sources(project_without_git, sources)
    assert project_without_git("graph", "impact", "collect")["tests"] == ["walk_test.go#TestWalk"]
    assert project_without_git("graph", "impact", "list0")["tests"] == []


def test_page_in_says_when_callers_are_not_indexed_yet(project, monkeypatch):
    monkeypatch.setattr(paging, "MAX_CHECKED_FILES", 0)
    request = RequestContext(lambda: "agent:test", session_id="session")
    server = Project(ServiceProvider(project.root), request)

    def is_indexed():
        result = paging.load_pages(server, ["lib/round.ts#round"])
        return paging.record_delivery(server, result.codebase, [result.pages[0].body]).is_indexed

    assert not is_indexed()
    server.open_codebase().get_rows()
    assert is_indexed()
    server.close()
