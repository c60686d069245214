"""What an edit to an import does to a claim on the code that uses the imported name."""

from support.claim_edits import apply_edits

STRICT_SOURCE = "def check(a):\n    return a > 0\n"
USER_SOURCE = "from strict import check\ndef f(a):\n    return check(a)\n"


def test_import_of_other_code_is_a_change(orven):
    orven.write("strict.py", STRICT_SOURCE)
    orven.write("lax.py", "def check(a):\n    return True\n")
    orven.write("facade.py", "from strict import check\n")
    cases = [
        ("a.py#f", USER_SOURCE, "strict", "lax", "unchanged"),
        ("b.py#f", USER_SOURCE, "strict", "external", "unchanged"),
        ("c.py#f", "from secrets import *\ndef f(): choice()\n", "secrets", "random", "unchanged"),
        ("d.py#f", USER_SOURCE, "strict", "facade", "unchanged"),
    ]
    claims = apply_edits(orven, cases)
    assert [claims[case[0]]["status"] for case in cases] == ["stale", "stale", "stale", "active"]


def test_moving_imported_symbol_is_no_change(orven):
    orven.write("strict.py", STRICT_SOURCE)
    orven.write("rules.py", "")
    cases = [
        (subject, USER_SOURCE, "strict", "rules", "unchanged") for subject in ("a.py#f", "b.py")
    ]
    apply_edits(orven, cases)
    orven.write("strict.py", "")
    orven.write("rules.py", STRICT_SOURCE)
    assert [claim["status"] for claim in orven("theory", "recall")["claims"]] == ["active"] * 2
