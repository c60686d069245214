"""`orven theory suggest`: which symbols need a claim, and which tests reach them."""

CALLER_SOURCE = """\
from pay import fee, refund


def cancel(order):
    return refund(order.total, order.total) - fee(order.total)


def adjust(order):
    return refund(order.total, 1) - fee(order.total)
"""


def get_suggestions(project, *options):
    return project("theory", "suggest", *options)["suggestions"]


def test_suggest_ranks_frequently_changed_symbol_first(review_project):
    review_project.write("shop.py", CALLER_SOURCE)
    for digit in "123":
        review_project.edit("pay.py", "- amount", f"- amount - {digit}")
        review_project.commit()
    first, second = get_suggestions(review_project)
    assert (first["selector"], first["callers"], first["changes"]) == ("pay.py#refund", 2, 4)
    assert first["tests"] == ["test_pay.py#test_never_negative"]
    assert (second["selector"], second["changes"], second["tests"]) == ("pay.py#fee", 1, [])
    assert get_suggestions(review_project, "--limit", 1) == [first]


def test_suggest_omits_symbol_with_claim(review_project):
    review_project.write("shop.py", CALLER_SOURCE)
    review_project.propose_claim(subject="refund")
    assert [suggestion["selector"] for suggestion in get_suggestions(review_project)] == [
        "pay.py#fee"
    ]


def test_suggest_finds_indirect_test_without_git(review_project, project_without_git):
    project = project_without_git
    project.write("pay.py", review_project.read("pay.py"))
    project.write("shop.py", CALLER_SOURCE)
    project.write(
        "test_shop.py", "from shop import cancel\n\n\ndef test_cancel():\n    cancel(1)\n"
    )
    tests = [suggestion["tests"] for suggestion in get_suggestions(project)]
    assert tests == [["test_shop.py#test_cancel"]] * 3
    assert project.run("theory", "suggest").out.startswith("pay.py#fee  2 callers\n")


def test_suggest_reports_nothing_for_empty_project(orven):
    assert get_suggestions(orven) == []
    assert orven.run("theory", "suggest").out == (
        "Nothing to suggest: no symbol without a claim is used or has been changed.\n"
    )
