"""The order, options and output of search results."""

import pytest

from orven_testing import Scratch
from support.sample_code import search_selectors

SHOP_SOURCES = {
    "shop/billing.py": '''
class Invoice:
    """A bill that a customer has to settle."""

    def add_line(self, sku, cents):
        self.lines.append((sku, cents))

    def total(self):
        return sum(cents for _, cents in self.lines)


def issue_refund(invoice, reason):
    """Give the money back to the buyer."""
    return ledger.reverse(invoice.total(), reason)
''',
    "shop/checkout.py": """
from shop.billing import issue_refund


def cancel_order(order):
    issue_refund(order.invoice, "cancelled")
    issue_refund(order.shipping_invoice, "cancelled")
    warehouse.restock(order)


def total(cart):
    return cart.subtotal
""",
    "shop/auth.py": "def sign_in(user):\n    return user\n",
    "shop/threadpool.py": "def submit(job):\n    return job\n",
    "web/client.ts": """
/** Tries again, waiting twice as long each time. */
export function retryHTTPRequest(send: () => void, deadlineMillis: number) {
  send();
}
export class WebSocketFeed {}
""",
    "tests/test_refund.py": """
def issue_refund():
    pass


def test_refund_gives_money_back():
    issue_refund()
""",
    "shop/größe.py": "def berechne_Größe():\n    pass\n\ndef 計算注文合計():\n    pass\n\n"
    "def найтиКлиента():\n    pass\n",
}


@pytest.fixture(scope="module")
def search_project(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("shop"))
    for path, source in SHOP_SOURCES.items():
        project.write(path, source)
    return project


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("issue_refund", "shop/billing.py#issue_refund"),
        ("IssueRefund", "shop/billing.py#issue_refund"),
        ("issue_refund()", "shop/billing.py#issue_refund"),
        ("issue_ref", "shop/billing.py#issue_refund"),
        ("ssuere", "shop/billing.py#issue_refund"),
        ("Invoice.total", "shop/billing.py#Invoice.total"),
        ("Invoice::total", "shop/billing.py#Invoice.total"),
        ("checkout.total", "shop/checkout.py#total"),
        ("tests/test_refund.py#issue_refund", "tests/test_refund.py#issue_refund"),
        ("where are orders cancelled?", "shop/checkout.py#cancel_order"),
        ("how do we give money back", "shop/billing.py#issue_refund"),
        ("restocking", "shop/checkout.py#cancel_order"),
        ("sku", "shop/billing.py#Invoice.add_line"),
        ("http retries", "web/client.ts#retryHTTPRequest"),
        ("wait twice as long", "web/client.ts#retryHTTPRequest"),
        ("deadline", "web/client.ts#retryHTTPRequest"),
        ("live websocket", "web/client.ts#WebSocketFeed"),
        ("authentication", "shop/auth.py"),
        ("thread pool", "shop/threadpool.py"),
        ("GRÖSSE", "shop/größe.py#berechne_Größe"),
        ("gro\u0308ße", "shop/größe.py#berechne_Größe"),
        ("注文", "shop/größe.py#計算注文合計"),
        ("клиент", "shop/größe.py#найтиКлиента"),
    ],
)
def test_search_ranks_best_match_first(search_project, query, expected):
    assert search_selectors(search_project, query)[0] == expected


def test_definitions_rank_above_uses(search_project):
    assert search_selectors(search_project, "issue_refund")[:3] == [
        "shop/billing.py#issue_refund",
        "tests/test_refund.py#issue_refund",
        "shop/checkout.py#cancel_order",
    ]


def test_source_ranks_above_tests_unless_query_names_tests(search_project):
    assert search_selectors(search_project, "refund")[0] == "shop/billing.py#issue_refund"
    assert search_selectors(search_project, "refund tests")[0].startswith("tests/")


def test_definition_ranks_above_declaration(project_without_git):
    project_without_git.write("pool_drain.h", "/* Drain the pool. */\nint pool_drain(int pool);\n")
    project_without_git.write("src/deep/work.c", "int pool_drain(int p) { return p; }\n")
    selectors = search_selectors(project_without_git, "pool_drain")
    assert selectors == ["src/deep/work.c#pool_drain", "pool_drain.h#pool_drain"]


def test_exact_name_ranks_above_higher_scoring_files(project_without_git):
    source = "def settle_all():\n    settle(); settle(); settle()\n"
    for number in range(20):
        project_without_git.write(f"settle_{number}.py", source)
    project_without_git.write("tests/far/away.py", "def settle():\n    pass\n")
    selectors = search_selectors(project_without_git, "settle", "--limit", 1)
    assert selectors == ["tests/far/away.py#settle"]


def test_case_matters_only_for_query_with_uppercase(project_without_git):
    project = project_without_git
    project.write("net.py", "class Client:\n    pass\n")
    project.write("tests/helpers.py", "def client():\n    pass\n\nclass CLIENT:\n    pass\n")
    assert search_selectors(project, "client")[0] == "net.py#Client"
    assert search_selectors(project, "CLIENT")[0] == "tests/helpers.py#CLIENT"


def test_inline_tests_rank_below_source(project_without_git):
    test_module = "mod tests {\n    fn parse_header() { parse(); }\n}\n"
    project_without_git.write("lib.rs", f"{test_module}fn parse_one_header() {{}}\n")
    assert search_selectors(project_without_git, "parse header")[0] == "lib.rs#parse_one_header"


def test_search_finds_operator_method(project_without_git):
    project_without_git.write("money.rb", "class Money\n  def <=>(other)\n    0\n  end\nend\n")
    assert search_selectors(project_without_git, "<=>") == ["money.rb#Money.<=>"]
    assert search_selectors(project_without_git, "!?") == []


def test_scope_restricts_results(search_project):
    def search_in(scope, query):
        return search_selectors(search_project, query, "--scope", scope)

    assert search_in("shop/checkout.py", "total") == ["shop/checkout.py#total"]
    assert search_in("tests", "issue_refund")[0] == "tests/test_refund.py#issue_refund"
    assert search_in("**/*.ts", "refund") == []


def test_more_flag_marks_truncated_results(search_project):
    assert search_project("search", "total", "--limit", 1)["more"] is True
    assert search_project("search", "restock")["more"] is False


def test_search_accepts_limit_above_64_bits(orven):
    orven.write("a.py", "def f(): pass\n")
    assert search_selectors(orven, "f", "--limit", 10**30) == ["a.py#f"]


def test_text_output_has_one_line_per_result(search_project):
    assert search_project.run("search", "give", "money", "--limit", 1).out.splitlines() == [
        "shop/billing.py#issue_refund L12  def issue_refund(invoice, reason)",
        "[more match: raise the limit]",
    ]
    assert search_project.run("search", "zzqx").out == (
        "Nothing matches. Try other words, a part of the name, or a wider scope.\n"
    )


@pytest.mark.parametrize(
    "text",
    ['"', "'; DROP TABLE files; --", "NEAR(a b)", "a:b* ^c", "AND", "%_\\", "\0", "\udcff", "é *"],
)
def test_query_is_not_parsed_as_sql_or_fts_syntax(search_project, text):
    assert "shop/checkout.py#cancel_order" in search_selectors(search_project, f"restock {text}")
    assert search_project.run("search", text).status == 0


def test_search_matches_very_long_word(project_without_git):
    project_without_git.write("blob.py", f"def payload():\n    return '{'q' * 40_000}'\n")
    for query in ("qqq", "q" * 100_000):
        assert search_selectors(project_without_git, query) == ["blob.py#payload"]


@pytest.mark.parametrize("arguments", [[" "], ["total", "--limit", 0]])
def test_search_rejects_invalid_arguments(search_project, arguments):
    assert search_project.error("search", *arguments)["code"] == "invalid-argument"


def test_search_tool_follows_edits(project_without_git):
    project_without_git.write("a.py", "def first_draft():\n    pass\n")
    with project_without_git.connect_mcp() as call_tool:
        assert call_tool("orven_search", query="draft") == "a.py#first_draft L1  def first_draft()"
        project_without_git.write("a.py", "def final_draft():\n    pass\n")
        response = call_tool("orven_search", query="draft", limit=1)
        assert response == "a.py#final_draft L1  def final_draft()"
        assert call_tool("orven_search", query="draft", scope="b").startswith("Nothing matches")
