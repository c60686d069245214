"""When each kind of condition warrants a claim."""

import pytest

from orven_checkers.code import ExistsChecker
from orven_core import Finding
from support.theory import REFUND_SELECTOR, REFUND_TEST_ID, advance_clock, list_ids, set_principal

BODY_EDIT = ("= True", "= 1")
SIGNATURE_EDIT = ("(order, amount)", "(order, amount=0)")
CALLEE_EDIT = ("0.5", "0.4")
DOCSTRING_EDIT = ("Take a", "Takes a")
SYNTAX_ERROR_EDIT = ("    order.refunded = True", "    order.refunded = (")


@pytest.mark.parametrize(
    ("condition", "unrelated_edit", "breaking_edit", "expected_reason"),
    [
        ("unchanged", CALLEE_EDIT, BODY_EDIT, f"{REFUND_SELECTOR} changed"),
        ("signature", BODY_EDIT, SIGNATURE_EDIT, f"the signature of {REFUND_SELECTOR} changed"),
        ("exists", SIGNATURE_EDIT, SYNTAX_ERROR_EDIT, f"{REFUND_SELECTOR} does not parse"),
        ("dependencies", DOCSTRING_EDIT, CALLEE_EDIT, "what it calls changed: pay.py#round_cents"),
        ("dependencies", DOCSTRING_EDIT, BODY_EDIT, f"{REFUND_SELECTOR} changed"),
        (
            r"contains:^\s+if order\.refunded",
            BODY_EDIT,
            ("if order", "if not order"),
            rf"{REFUND_SELECTOR} does not contain ^\s+if order\.refunded",
        ),
        (
            "lacks:print",
            BODY_EDIT,
            ("round_cents(amount)\n", "print(amount)\n"),
            f"{REFUND_SELECTOR} contains print",
        ),
        (
            "no-import:db",
            ("def round", "import dbm\ndef round"),
            ("dbm", "db.tables"),
            "pay.py:10 imports db",
        ),
        (
            "no-import:shop.db",
            BODY_EDIT,
            ("def round", "from shop import db\ndef round"),
            "pay.py:10 imports shop.db",
        ),
    ],
)
def test_checker_ignores_unrelated_edit(
    theory_project, condition, unrelated_edit, breaking_edit, expected_reason
):
    claim_id = theory_project.propose_claim("--check", condition)
    theory_project.edit("pay.py", *unrelated_edit)
    assert theory_project.get_status(claim_id) == "active"
    theory_project.edit("pay.py", *breaking_edit)
    assert theory_project.get_status(claim_id) == "stale"
    assert theory_project.get_reason(claim_id) == expected_reason


def test_dependencies_checker_follows_callees_to_its_depth(theory_project):
    theory_project.write(
        "tax.py", "def rate():\n    return base() * 2\n\ndef base():\n    return 1\n"
    )
    theory_project.write("cart.py", "import tax\n\ndef total(net):\n    return net * tax.rate()\n")
    shallow_id = theory_project.propose_claim("--check", "dependencies", subject="cart.py#total")
    deep_id = theory_project.propose_claim("--check", "dependencies:2", subject="cart.py#total")
    theory_project.edit("tax.py", "return 1", "return 3")
    assert theory_project.get_status(shallow_id) == "active"
    assert theory_project.get_status(deep_id) == "stale"
    assert "tax.py#base" in theory_project.get_reason(deep_id)
    theory_project.attest_claim(deep_id)
    assert theory_project.get_status(deep_id) == "active"


def test_no_import_checker_detects_relative_import(theory_project):
    theory_project.write("src/app/db/__init__.py", "")
    theory_project.write("src/app/views.py", "def page():\n    return 1\n")
    claim_id = theory_project.propose_claim(
        "--check", "no-import:app.db", subject="src/app/views.py"
    )
    assert theory_project.get_status(claim_id) == "active"
    theory_project.edit("src/app/views.py", "return 1", "from .db import rows")
    assert theory_project.get_reason(claim_id) == "src/app/views.py:2 imports app.db"


def test_data_file_subject_ignores_line_endings(theory_project):
    theory_project.write("rates.csv", "de,19\nfr,20\n")
    claim_id = theory_project.propose_claim(subject="rates.csv")
    theory_project.write("rates.csv", "\ufeffde,19\r\nfr,20\r\n")
    assert theory_project.get_status(claim_id) == "active"
    theory_project.edit("rates.csv", "19", "16")
    assert theory_project.get_status(claim_id) == "stale"


def test_claim_with_missing_subject_is_stale_until_subject_is_replaced(theory_project):
    claim_id = theory_project.propose_claim("--check", "exists")
    theory_project.write("pay.py", "LIMIT = 3\n")
    claim = theory_project.get_claim(claim_id)
    assert (claim["status"], claim["subjects"][0]["selector"]) == ("stale", None)
    assert theory_project.error("theory", "attest", claim_id)["code"] == "subject-missing"
    assert theory_project.attest_claim(claim_id, "--subject", "LIMIT")["status"] == "active"


def test_impure_or_failing_checker_is_not_cached(theory_project, monkeypatch):
    monkeypatch.setattr(ExistsChecker, "pure", False)
    claim_id = theory_project.propose_claim("--check", "exists")
    for broken_check in (lambda *_: 1 / 0, lambda *_: True, lambda *_: Finding("yes")):
        monkeypatch.setattr(ExistsChecker, "check", broken_check)
        assert "could not be checked" in theory_project.get_reason(claim_id)
    monkeypatch.setattr(ExistsChecker, "check", lambda *_: Finding("holds"))
    assert theory_project.get_status(claim_id) == "active"


def test_tested_claim_needs_pass_recorded_after_proposal(theory_project):
    earlier_evidence_id = theory_project.record_outcome("pass")["id"]
    claim_id = theory_project.propose_claim(
        "--test", REFUND_TEST_ID, "--evidence", earlier_evidence_id
    )
    theory_project.record_outcome("skip")
    theory_project.attest_claim(claim_id)
    assert theory_project.get_status(claim_id) == "proposed"
    theory_project.record_outcome("pass")
    theory_project.record_outcome("skip")
    assert theory_project.get_status(claim_id) == "active"
    theory_project.record_outcome("fail")
    assert theory_project.get_reason(claim_id).startswith(f"test {REFUND_TEST_ID} failed")


def test_edited_or_deleted_test_makes_claim_stale(theory_project):
    claim_id = theory_project.propose_claim("--test", REFUND_TEST_ID)
    theory_project.record_outcome("pass")
    theory_project.edit("test_pay.py", "assert ", "")
    assert f"{REFUND_TEST_ID} was changed or removed" in theory_project.get_reason(claim_id)
    (theory_project.root / "test_pay.py").unlink()
    assert theory_project.get_status(claim_id) == "stale"
    theory_project.write_sample_files()
    assert theory_project.get_status(claim_id) == "active"


def test_flaky_test_warrants_nothing_until_human_attests_or_code_changes(
    theory_project, monkeypatch
):
    claim_id = theory_project.propose_claim("--test", REFUND_TEST_ID)
    for outcome in ("pass", "fail", "pass", "fail", "pass"):
        theory_project.record_outcome(outcome)
    set_principal(monkeypatch, "agent:a")
    theory_project.attest_claim(claim_id)
    assert "flaky" in theory_project.get_reason(claim_id)
    theory_project.write_refund_version(1)
    theory_project.record_outcome("pass")
    assert theory_project.get_status(claim_id) == "active"
    theory_project.write_refund_version(0)
    assert "flaky" in theory_project.get_reason(claim_id)
    set_principal(monkeypatch, "human:h")
    assert theory_project.attest_claim(claim_id)["status"] == "active"


def test_attest_replaces_tests_of_claim(theory_project):
    claim_id = theory_project.propose_claim()
    assert theory_project.attest_claim(claim_id, "--test", REFUND_TEST_ID)["status"] == "stale"
    theory_project.write_refund_version(1)
    theory_project.record_outcome("pass")
    assert theory_project.get_status(claim_id) == "active"


def test_attested_claim_needs_unexpired_human_attestation(theory_project, monkeypatch):
    claim_id = theory_project.propose_claim("--attested-for", "90d")
    set_principal(monkeypatch, "agent:a")
    assert theory_project.attest_claim(claim_id)["status"] == "proposed"
    assert theory_project.error("theory", "attest", claim_id, "--for", "1y")["code"] == "forbidden"
    set_principal(monkeypatch, "human:h")
    assert theory_project.attest_claim(claim_id)["status"] == "active"
    advance_clock(monkeypatch, days=91)
    assert "attestation expired" in theory_project.get_reason(claim_id)
    assert theory_project.attest_claim(claim_id, "--for", "1y")["status"] == "active"
    theory_project.write_refund_version(1)
    assert theory_project.get_status(claim_id) == "stale"


def test_expired_claim_passes_strict_verify(theory_project, monkeypatch):
    claim_id = theory_project.propose_claim("--expires", "30d")
    assert theory_project.get_status(claim_id) == "active"
    advance_clock(monkeypatch, days=31)
    assert theory_project.get_claim(claim_id)["closed"] == "expired"
    assert theory_project("theory", "recall")["claims"] == []
    theory_project("theory", "verify", "--strict")


def test_expired_claim_is_omitted_from_briefings(theory_project, monkeypatch):
    claim_id = theory_project.propose_claim("--expires", "30d")
    assert list_ids(theory_project("theory", "recall")["claims"]) == [claim_id]
    advance_clock(monkeypatch, days=31)
    assert theory_project("theory", "recall")["claims"] == []
    assert theory_project("show", REFUND_SELECTOR)["symbols"][0]["claims"] == []
    assert theory_project.get_claim(claim_id)["closed"] == "expired"
