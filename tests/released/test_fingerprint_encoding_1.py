"""Claims that the first release stored, whose fingerprints have encoding 1."""

import shutil
from pathlib import Path

import pytest

STORE = Path(__file__).with_name("fingerprints-1")
REFUND_SOURCE = """\
def refund(order):
    amount = order.total - order.shipping
    return order.gateway.credit(order.customer, amount)
"""
PAY_SOURCE = """\
LIMIT = 5
def cap(n):
    return min(n, LIMIT)  # Edited and reformatted since the claims were stored.
def fee(n, rate=LIMIT):
    return (cap(n) * rate)
"""


@pytest.fixture
def project(orven):
    shutil.copytree(STORE, orven.root / ".orven/theory")
    orven.write("pay.py", PAY_SOURCE + REFUND_SOURCE)
    return orven


def list_stale_statements(project):
    claims = project("theory", "recall", "--status", "all")["claims"]
    assert len(claims) == 4
    return sorted(claim["statement"] for claim in claims if claim["status"] != "active")


def list_log_files(project):
    return set((project.root / ".orven/theory/log").rglob("*.json"))


def test_encoding_1_is_compared_and_followed_until_verify(project):
    project.write("pay.py", PAY_SOURCE)
    project.write("refunds.py", REFUND_SOURCE)
    assert list_stale_statements(project) == []
    project.edit("refunds.py", "- order", "+ order")
    assert list_stale_statements(project) == ["refund unchanged"]


def test_first_verify_adopts_encoding_2_in_one_file(project):
    old_files = list_log_files(project)
    project("theory", "verify")
    project("theory", "verify")
    assert len(list_log_files(project) - old_files) == 1
    project.write("pay.py", PAY_SOURCE + REFUND_SOURCE.replace("amount", "balance"))
    assert list_stale_statements(project) == []
    project.edit("pay.py", "5", "6")
    assert list_stale_statements(project) == ["cap unchanged", "fee dependencies", "fee signature"]


def test_changed_claim_does_not_adopt_encoding_2(project):
    project.edit("pay.py", "- order", "+ order")
    project("theory", "verify")
    assert list_stale_statements(project) == ["refund unchanged"]
    project.edit("pay.py", "+ order", "- order")
    assert list_stale_statements(project) == []
