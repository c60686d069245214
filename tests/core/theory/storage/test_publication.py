"""`orven theory publish`, and reading the evidence branch."""

import json
import subprocess

import pytest

from orven_core.theory.model.records import hash_json
from orven_core.theory.storage.results import Results
from support.results import CAP_TEST_ID, ResultsProject

BRANCH = "orven-evidence"
PRIVATE_SUMMARY = "Ran against the ledger of Acme Holdings."


@pytest.fixture
def project(orven):
    """A project with a claim that is `untested` at HEAD."""
    project = ResultsProject(orven.root).commit_proposal()
    project.record_run("pass")
    project.write_limit(101)
    project.commit()
    return project


def read_published_text(project):
    return project.git("grep", "-h", "", BRANCH)


def test_two_publishers_reach_teammate(project, tmp_path):
    first, second, teammate = (project.clone(tmp_path / name) for name in ("a", "b", "c"))
    assert teammate.get_states() == ["untested"]
    assert first("theory", "publish") == {"commit": None}
    second.edit("cap.py", "+ 0", "- 0")
    second.commit()
    for publisher in (first, second):
        publisher.record_run("pass")
        status = publisher.git("status", "--porcelain=2", "--branch")
        result = publisher("theory", "publish")
        assert (
            result
            == publisher("theory", "publish")
            == {"commit": publisher.git("rev-parse", BRANCH)}
        )
        assert publisher.git("status", "--porcelain=2", "--branch") == status
    first.git("push", "origin", BRANCH)
    push = subprocess.run(["git", "push", "origin", BRANCH], cwd=second.root, capture_output=True)
    assert b"rejected" in push.stderr
    second.git("fetch", "origin")
    second("theory", "publish")
    second.git("push", "origin", BRANCH)
    teammate.git("fetch", "origin")
    assert teammate.get_states() == ["active"]
    teammate.edit("cap.py", "+ 0", "- 0")
    assert teammate.get_states() == ["active"]
    assert teammate("theory", "check")["problems"] == []
    teammate.git("branch", "-rd", f"origin/{BRANCH}")
    assert teammate.get_states() == ["changed"]


def test_publishes_only_shared_results_of_head_until_forgotten(project, tmp_path):
    local_id = project.propose_claim("--local", "--test", CAP_TEST_ID, statement="Private.")
    evidence_id = project.record_run("pass", "--summary", PRIVATE_SUMMARY)["id"]
    project.write_limit(999)
    project.record_run("fail")
    commit = project("theory", "publish")["commit"]
    text = read_published_text(project)
    assert [event["outcome"] for event in json.loads(text)["events"]] == ["pass"]
    assert local_id not in text
    teammate = project.clone(tmp_path / "teammate")
    assert teammate("theory", "trace", evidence_id)["record"]["text"] == PRIVATE_SUMMARY
    receipt = teammate("theory", "forget", evidence_id)
    assert (receipt["verified"], receipt["in_history"]) == (True, [commit])
    assert PRIVATE_SUMMARY not in read_published_text(teammate)
    assert teammate.get_states() == ["untested"]


def test_only_outcomes_count_from_branch(project, tmp_path):
    claim_id = project.propose_claim("--test", CAP_TEST_ID, statement="Not admitted.")
    header = {"claim": claim_id, "author": "human:h", "at": "2026-01-01T00:00:00+00:00"}
    record = Results([{"type": "admit", "code": [], **header}], {}, {}).to_record("human:h")
    worktree = ResultsProject(tmp_path / "worktree")
    project.git("worktree", "add", "-q", "-b", BRANCH, str(worktree.root))
    worktree.write(f".orven/results/{hash_json(record)}.json", json.dumps(record))
    worktree.write(".orven/results/0.json", f'{{"format": 3, "claims": ["{project.claim_id}"]}}')
    worktree.commit()
    assert project.get_states() == ["proposed", "untested"]
    assert "is checked out" in project.error("theory", "publish")["message"]


def test_credential_is_not_published(project, monkeypatch):
    monkeypatch.setenv("ORVEN_AGENT_ID", "agent:AKIA" + "Q3EGRT7ZXK4NWB2M")
    project.record_run("pass")
    assert project.error("theory", "publish")["code"] == "secret"
    assert project.git("branch", "--list", BRANCH) == ""
