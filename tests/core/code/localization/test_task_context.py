"""`orven context`: which signal of a task leads to which symbol, and what the answer contains."""

import pytest

FILES = {
    "shop/refunds.py": (
        "def apply_refund(order, amount):\n"
        "    def clamp_total(total):\n        return max(total, 0)\n"
        "    if amount > order.total:\n"
        "        raise ValueError('the amount exceeds what was paid')\n"
        "    order.total = clamp_total(order.total - amount)\n\n\n"
        "def load(order):\n    return order.refunds\n"
    ),
    "shop/cart.py": (
        "from shop.refunds import apply_refund\n\n\nclass Cart:\n"
        "    def cancel(self, order):\n        apply_refund(order, order.total)\n\n"
        "    def load(self, order):\n        return order.items[self.first_index:]\n"
    ),
    "shop/label.py": "def load(order):\n    return order.address\n",
    "shop/mail.py": "def load(order):\n    return order.address\n",
    "shop/migrations/writer.py": "def write_schema(table):\n    return table.columns\n",
    "web/view.js": "export function load(order) {\n  return order.html;\n}\n",
    "tests/test_refunds.py": (
        "from shop.refunds import apply_refund\n\n\n"
        "def test_refund_exceeds_amount(order):\n    apply_refund(order, 1)\n"
    ),
}
TRACEBACK = """\
Crash
Traceback (most recent call last):
  File "/srv/app/shop/label.py", line 90, in load
  File "C:\\app\\shop\\mail.py", line 70, in load
  File "/usr/lib/python3/json/refunds.py", line 1, in load
"""


@pytest.fixture
def project(orven):
    for path, source in FILES.items():
        orven.write(path, source)
    return orven


def list_selectors(project, text, *options):
    return [symbol["selector"] for symbol in project("context", text, *options)["symbols"]]


def test_each_kind_of_hint_finds_its_symbol(project):
    for text, expected in (
        ("Refunds can make the total negative", "shop/refunds.py#apply_refund"),
        ("clamp_total is wrong", "shop/refunds.py#apply_refund"),
        ("It says: the amount exceeds what was paid", "shop/refunds.py#apply_refund"),
        (TRACEBACK, "shop/mail.py#load"),
        (
            "Crash\n  at load (/app/shop/mail.py:9:3)\n  at load (shop/label.py:1:1)",
            "shop/mail.py#load",
        ),
        ("load is slow in shop.mail", "shop/mail.py#load"),
        ("Cart.load is slow", "shop/cart.py#Cart.load"),
        ("Off by one\n    return order.items[self.first_index:]", "shop/cart.py#Cart.load"),
        ("The schema lacks columns", "shop/migrations/writer.py#write_schema"),
    ):
        assert list_selectors(project, text)[0] == expected, text


def test_similar_commit_votes_for_its_file(project):
    project.commit("Start")
    assert list_selectors(project, "Postage is charged twice") == []
    for path, subject in (("shop/mail.py", "Fix the postage"), ("web/view.js", "Fix the banner")):
        project.edit(path, "return", "return ")
        project.commit(subject)
        assert list_selectors(project, subject.split()[-1])[0] == f"{path}#load"


def test_answer_has_bodies_claims_callers_and_tests(project):
    claim = ("--kind", "invariant", "--subject", "apply_refund", "--statement", "Never negative.")
    project("theory", "propose", *claim, "--verify")
    with project.connect_mcp() as call_tool:
        text = call_tool("orven_get_context", task="A refund exceeds the amount")
        assert "shop/refunds.py#apply_refund @" in call_tool("orven_inspect_swap")
    for expected in (
        "raise ValueError",
        '"Never negative."',
        "apply_refund called by: shop/cart.py#Cart.cancel",
        "apply_refund tested in: tests/test_refunds.py",
    ):
        assert expected in text


def test_budget_bounds_the_text_but_not_the_ranking(orven):
    functions = (f"def parse_date_{index}(text):\n    return text\n" for index in range(40))
    orven.write("dates.py", "".join(functions))
    text = orven.run("context", "parse a date", "--budget", 150).out
    assert len(text.encode()) <= 150 * 4
    assert "[left out:" in text
    assert len(list_selectors(orven, "parse a date", "--budget", 1)) >= 20


def test_task_comes_from_standard_input_and_follows_edits(project_without_git):
    project_without_git.write("a.py", "def send_invoice():\n    pass\n")
    assert list_selectors(project_without_git, "receipt") == []
    project_without_git.edit("a.py", "invoice", "receipt")
    assert "a.py#send_receipt" in project_without_git.process("context", "-", feed="receipt").out
    assert project_without_git.error("context", " ")["code"] == "invalid-argument"
