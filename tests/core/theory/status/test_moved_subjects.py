"""Claims follow a subject that is moved or renamed, before and after the move is recorded."""

import pytest

from orven_core.code.identity import fingerprints
from support.theory import REFUND_SELECTOR, list_ids


def list_shown_claim_ids(project, selector):
    return list_ids(project("show", selector)["symbols"][0]["claims"])


@pytest.mark.parametrize("new_name", ["apply_refund", "give_back"])
def test_show_finds_claim_of_symbol_moved_to_another_file(theory_project, new_name):
    claim_id = theory_project.propose_claim()
    refund_source, rounding_source = theory_project.read("pay.py").split("\n\n\n")
    theory_project.write("pay.py", rounding_source)
    theory_project.write("refunds.py", refund_source.replace("apply_refund", new_name))
    assert list_shown_claim_ids(theory_project, f"refunds.py#{new_name}") == [claim_id]
    assert list_shown_claim_ids(theory_project, "refunds.py") == [claim_id]


def test_show_does_not_fingerprint_symbol_unlike_any_subject(theory_project, monkeypatch):
    theory_project.propose_claim()
    theory_project.write("greet.py", "def greet(person):\n    print('Hello', person)\n")
    monkeypatch.delattr(fingerprints, "_extract_features")
    assert list_shown_claim_ids(theory_project, "greet.py#greet") == []


def test_huge_symbol_is_fingerprinted_only_as_candidate_for_subject(theory_project, monkeypatch):
    monkeypatch.setattr(fingerprints, "MAX_SKETCHED_LENGTH", 8000)
    source = f"def table():\n    return {list(range(3000))}\n"
    source += "def small(a):\n    return a.b(a.c) + 1\n"
    theory_project.write("big.py", source)
    fingerprinted_names, extract_features = set(), fingerprints._extract_features

    def record_names(codebase, path, symbols):
        fingerprinted_names.update(symbol.name for symbol in symbols)
        return extract_features(codebase, path, symbols)

    monkeypatch.setattr(fingerprints, "_extract_features", record_names)
    small_id = theory_project.propose_claim(subject="big.py#small")
    theory_project.write("big.py", source.replace("small", "little"))
    assert theory_project.get_status(small_id) == "active"
    assert fingerprinted_names & {"table", "little"} == {"little"}
    huge_id = theory_project.propose_claim(subject="big.py#table")
    theory_project.write("big.py", source.replace("table", "numbers"))
    assert theory_project.get_claim(huge_id)["subjects"][0]["selector"] == "big.py#numbers"


def test_explain_lists_earlier_names_of_moved_subject(theory_project, tmp_path):
    claim_id = theory_project.propose_claim()
    theory_project.commit("Add refunds")
    commits = theory_project("theory", "explain", "apply_refund")["commits"]
    assert [commit["subject"] for commit in commits] == ["Add refunds"]
    theory_project.edit("pay.py", "apply_refund", "refund")
    assert list_shown_claim_ids(theory_project, "refund") == [claim_id]
    files_before = theory_project.list_store_files()
    assert theory_project("theory", "verify")["transitions"] == []
    assert len(theory_project.list_store_files() - files_before) == 1
    theory_project.git("mv", "pay.py", "money.py")
    theory_project.commit()

    explanation = theory_project.clone(tmp_path / "clone")("theory", "explain", "refund")
    assert explanation["earlier_names"] == [REFUND_SELECTOR, "pay.py#refund"]
    (claim,) = explanation["claims"]
    assert claim["status"] == "active"
    assert claim["subjects"][0]["selector"] == "money.py#refund"
    assert claim["subjects"][0]["recorded_as"] == REFUND_SELECTOR


def test_recorded_move_keeps_baseline_of_claim(theory_project):
    claim_id = theory_project.propose_claim()
    theory_project.write_refund_version(1)
    theory_project.edit("pay.py", "apply_refund", "refund")
    theory_project("theory", "verify")
    assert theory_project.get_claim(claim_id)["subjects"][0]["selector"] == "pay.py#refund"
    assert theory_project.get_status(claim_id) == "stale"
    theory_project.write_refund_version(0)
    assert theory_project.get_status(claim_id) == "active"
