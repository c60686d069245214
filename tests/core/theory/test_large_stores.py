"""Batches, deadlines and cached summaries, tested on a small store with lowered limits."""

import json
import sqlite3
from contextlib import closing

import pytest

from orven_core import OrvenError
from orven_core.common import batches, request
from orven_core.operations.theory.recall import recall_claims
from orven_core.project.project import open_project
from orven_mcp import session
from support.theory import list_ids

MAX_ATTEMPTS = 200


def build_rule(number, **extra_fields):
    """Return the proposal of claim `number`, about one of four modules."""
    subjects = [f"m{number % 4}.py#f"]
    fields = {"kind": "invariant", "statement": f"Rule {number}.", "subjects": subjects}
    return fields | extra_fields


def propose_rules(project, numbers):
    file = project.write_proposals(map(build_rule, numbers))
    return project("theory", "propose", "--verify", "--from", file)["claims"]


@pytest.fixture
def claim_ids(theory_project, monkeypatch):
    """The ids of twelve active claims, with batches of two and no minimum time for a step."""
    monkeypatch.setattr(batches, "BATCH_SIZE", 2)
    monkeypatch.setattr(request, "MIN_STEP_SECONDS", 0)
    for number in range(4):
        theory_project.write(f"m{number}.py", f"def f():\n    return {number}\n")
    return list_ids(propose_rules(theory_project, range(12)))


def test_propose_deduplicates_across_batches_in_input_order(theory_project, claim_ids):
    numbers = [23, 20, 1, 27, 31, 35, 23]
    claims = propose_rules(theory_project, numbers)
    expected = [(f"Rule {number}.", "active") for number in numbers]
    assert [(claim["statement"], claim["status"]) for claim in claims] == expected
    assert claims[2]["id"] == claim_ids[1]
    assert claims[-1]["id"] == claims[0]["id"]
    assert len(theory_project.get_claims()) == 17


@pytest.mark.usefixtures("claim_ids")
def test_error_in_last_batch_discards_earlier_batches(theory_project):
    files = theory_project.list_store_files()
    proposals = [build_rule(23, checks=["absent"]), *map(build_rule, (20, 24, 28))]
    error = theory_project.error(
        "theory", "propose", "--verify", "--from", theory_project.write_proposals(proposals)
    )
    assert error["code"] == "not-found"
    assert "line 1" in error["message"]
    assert theory_project.list_store_files() == files
    assert list(theory_project.root.glob(".orven/local/staging/*")) == []


def test_recall_resumes_after_each_expired_deadline(theory_project, claim_ids):
    theory_project.attest_claim(claim_ids[0], "--refute")
    theory_project.delete_cache()
    errors, briefing = [], None
    while briefing is None:
        assert len(errors) < MAX_ATTEMPTS
        with closing(open_project(theory_project.root, timeout_seconds=0)) as project:
            try:
                briefing = project.run(recall_claims)
            except OrvenError as error:
                errors.append(error)
    statuses = {claim.id: claim.status for claim in briefing.claims}
    assert statuses == dict.fromkeys(claim_ids[1:], "active")
    assert {error.code for error in errors} == {"indexing"}
    assert errors[0].message.endswith("the theory's files are still being read")
    assert errors[-1].message.endswith(" 2 claims are still to be checked against the code")


@pytest.mark.usefixtures("claim_ids")
def test_page_in_reports_omitted_claims_until_cache_is_ready(theory_project, monkeypatch):
    monkeypatch.setenv("ORVEN_ROOT", str(theory_project.root))
    theory_project.delete_cache()
    server = session.Session(timeout_seconds=0)

    def page_in():
        return server.call_tool("orven_page_in", {"symbols": ["m1.py#f"]}, "test").text

    incomplete_text = page_in()
    assert "return 1" in incomplete_text
    assert "[incomplete: claims are left out" in incomplete_text
    assert "Rule" not in incomplete_text
    for thread in server._threads.values():
        thread.join()
    complete_text = page_in()
    assert "incomplete" not in complete_text
    assert complete_text.count("Rule") == 3
    assert json.loads(server.call_tool("theory_recall", {}, "test").text)["ok"] is True
    server.provider.services.databases.close_all()


def test_recall_with_deadline_does_not_wait_for_cache_lock(theory_project, claim_ids):
    theory_project.find_record_file(claim_ids[0]).unlink()
    connection = sqlite3.connect(theory_project.root / ".orven/local/theory.db")
    project = open_project(theory_project.root, timeout_seconds=0)
    with closing(project), closing(connection):
        connection.execute("BEGIN IMMEDIATE")
        with pytest.raises(OrvenError, match="still being read") as raised:
            project.run(recall_claims)
    assert raised.value.code == "indexing"


def test_cached_summaries_follow_external_changes(theory_project, claim_ids):
    record_file = theory_project.find_record_file(claim_ids[1])
    backup_file = theory_project.root / "backup"
    steps = [
        lambda: theory_project.write("m0.py", "def f():\n    return None\n"),
        lambda: theory_project("theory", "verify"),
        lambda: (record_file.rename(backup_file), theory_project.propose_claim()),
        lambda: theory_project.attest_claim(claim_ids[2], "--retire"),
        lambda: theory_project.write("m0.py", "def f():\n    return 0\n"),
        theory_project.get_claims,
        lambda: theory_project.write("m0.py", "def f():\n    return None\n"),
        lambda: backup_file.rename(record_file),
    ]
    with closing(theory_project.project()) as project:
        for run_step in steps:
            run_step()
            cached_claims = project.run(
                lambda project: recall_claims(project, status="active")
            ).claims
            expected_ids = list_ids(
                theory_project("theory", "recall", "--status", "active")["claims"]
            )
            assert [claim.id for claim in cached_claims] == expected_ids
    assert len(expected_ids) == 9


def test_check_detects_edit_with_unchanged_file_stamp(theory_project, claim_ids, monkeypatch):
    monkeypatch.setattr("orven_core.common.filesystem.get_stamp", lambda path, now=None: 7)
    theory_project.delete_cache()
    theory_project("theory", "check")
    record_file = theory_project.find_record_file(claim_ids[0])
    record_file.write_text(record_file.read_text().replace("Rule", "Ruse"))
    problems = theory_project("theory", "check", status=1)["problems"]
    assert [problem["code"] for problem in problems] == ["edited"]
