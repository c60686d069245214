"""A cache with damaged values is rebuilt, and never changes a response."""

import sqlite3
from contextlib import closing

import pytest

CACHE_PATH = ".orven/local/theory.db"


def execute_in_cache(project, statement):
    with closing(sqlite3.connect(project.root / CACHE_PATH, isolation_level=None)) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() or cursor.rowcount


def damage_index(project, index_name, old, new):
    """Replace the bytes `old` in the only page of an index, and not in its table."""
    query = f"SELECT rootpage FROM sqlite_master WHERE name = '{index_name}'"
    ((page_number,),) = execute_in_cache(project, query)
    ((page_bytes,),) = execute_in_cache(project, "PRAGMA page_size")
    content = bytearray((project.root / CACHE_PATH).read_bytes())
    page = slice((page_number - 1) * page_bytes, page_number * page_bytes)
    assert old in content[page]
    content[page] = content[page].replace(old, new)
    (project.root / CACHE_PATH).write_bytes(content)


def test_damaged_value_changes_no_claim(theory_project):
    theory_project.attest_claim(theory_project.propose_claim(), "--refute", "--note", "Twice.")
    expected_claims = theory_project.get_claims()
    for statement, is_evaluated_again in (
        ("UPDATE claims SET status = 'active'", False),
        ("UPDATE results SET body = replace(body, 'once', 'ever')", False),
        ("UPDATE results SET n = n + 100", False),
        ("UPDATE texts SET body = replace(body, 'once', 'ever')", True),
        ("UPDATE computed_fields SET fields = replace(fields, 'pay.py', 'pax.py')", True),
        ("UPDATE links SET detail = replace(detail, 'refute', 'retire')", True),
        ("UPDATE links SET relation = 'concernz' WHERE detail LIKE '%refute%'", True),
        ("UPDATE files SET author = 'human:other'", True),
    ):
        assert execute_in_cache(theory_project, statement) > 0
        if is_evaluated_again:
            theory_project.write("pay.py", theory_project.read("pay.py") + "\n")
        assert theory_project.get_claims() == expected_claims, statement


@pytest.mark.parametrize(
    "index_name", ["files_by_id", "links_by_target", "sqlite_autoindex_claims_1"]
)
def test_damaged_index_changes_no_claim(theory_project, index_name):
    claim_id = theory_project.propose_claim()
    expected_claims = theory_project.get_claims()
    damage_index(theory_project, index_name, claim_id.encode(), b"z" * len(claim_id))
    theory_project.write("pay.py", theory_project.read("pay.py") + "\n")
    assert theory_project.get_claims() == expected_claims


@pytest.mark.parametrize("target", ["table", "index"])
def test_check_rebuilds_damaged_cache(theory_project, target):
    claim_id = theory_project.propose_claim()
    expected_claims = theory_project.get_claims()
    if target == "table":
        execute_in_cache(theory_project, "UPDATE texts SET body = replace(body, 'once', 'ever')")
    else:
        damage_index(theory_project, "files_by_id", claim_id.encode(), b"z" * len(claim_id))
    assert theory_project("theory", "check")["problems"] == []
    assert execute_in_cache(theory_project, "PRAGMA integrity_check") == [("ok",)]
    query = "SELECT count(*) FROM texts WHERE body LIKE '%applies once%'"
    assert execute_in_cache(theory_project, query) == [(1,)]
    assert theory_project.get_claims() == expected_claims
