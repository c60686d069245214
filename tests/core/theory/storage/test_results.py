"""Where the results of test runs are stored: in the working tree, or in the clone."""

import json
import shutil

import pytest

from orven_core.theory.model.records import hash_json
from orven_core.theory.storage import pruning, result_writer
from orven_core.theory.storage.results import Results
from support.results import ResultsProject
from support.theory import list_ids, summarize_transitions

PRIVATE_SUMMARY = "Ran against the ledger of Acme Holdings."


@pytest.fixture
def project(orven):
    return ResultsProject(orven.root).commit_proposal()


def test_runs_of_one_commit_leave_one_file(project, tmp_path):
    first_id = project.record_run("pass")["id"]
    project.edit("cap.py", "+ 0", "- 0")
    project.record_run("fail")
    project.record_run("pass")
    project.write_limit(101)
    project.record_run("pass")
    assert project.read_uncommitted_events() == ["admit", "outcome", "transition"]
    assert first_id in list_ids(project("theory", "evidence", "--list")["evidence"])
    project.commit()
    assert project.clone(tmp_path / "clone").get_states() == ["active"]
    project.git("checkout", "HEAD~", "--", "cap.py", "limits.py")
    assert project.get_states() == ["active"]
    assert project("theory", "check")["problems"] == []


def test_verify_after_tested_edit_adds_no_file(project, tmp_path):
    for old, new in (("+ 0", "- 0"), ("- 0", "* 1"), ("def cap", "def bound")):
        project.edit("cap.py", old, new)
        project.record_run("pass")
        project("theory", "verify")
        assert "outcome" in project.read_uncommitted_events()
    assert "move" in project.read_uncommitted_events()
    project.commit()
    clone = project.clone(tmp_path / "clone")
    clone("theory", "verify")
    assert clone.get_states() == ["active"]
    assert clone.list_store_changes() == clone("theory", "check")["problems"] == []


def test_run_keeps_cited_and_staged_result_files(project):
    cited_id = project.record_run("pass")["id"]
    project.propose_claim("--evidence", cited_id, statement="It cites the run.")
    for old, new in (("+ 0", "- 0"), ("- 0", "* 1")):
        old_files = project.list_store_files()
        project.edit("cap.py", old, new)
        project.record_run("pass")
        (new_file,) = project.list_store_files() ^ old_files
        project.git("add", str(new_file))


def test_other_outcomes_are_local_and_shared_by_worktrees(project, tmp_path):
    project.record_run("pass")
    project.write_limit(101)
    project.record_run("pass")
    project.commit()
    worktree = project.add_worktree(tmp_path / "worktree")
    project.write_limit(102)
    result = project("theory", "verify")
    assert summarize_transitions(result) == [("active", "stale", "untested")]
    assert result["stale_causes"] == {"untested": 1}
    assert project("theory", "verify")["transitions"] == []
    for limit, outcome, expected_state in ((102, "pass", "active"), (999, "fail", "failing")):
        project.write_limit(limit)
        project.record_run(outcome)
        worktree.write_limit(limit)
        assert worktree("theory", "verify")["stale"] == (outcome == "fail")
        assert worktree.get_states() == [expected_state]
    assert project.list_store_changes() == worktree.list_store_changes() == []


def test_citing_local_result_commits_its_evidence(project, tmp_path):
    failure_id = project.record_run("fail")["id"]
    project.propose_claim("--derived-from", failure_id, statement="It fails.")
    project.commit()
    assert project.clone(tmp_path / "clone").get_states() == ["active", "proposed"]


def test_committed_events_are_ordered_without_local_results(project, tmp_path):
    project.record_outcome("fail")
    project.record_run("pass")
    project.attest_claim(project.claim_id, "--refute", "--note", "It is wrong.")
    project.write_limit(999)
    project.record_run("fail")
    project.write_limit(100)
    project.attest_claim(project.claim_id)
    project.commit()
    assert project.clone(tmp_path / "clone").get_states() == ["active"]


def test_forgetting_results_erases_text_and_keeps_failure(project):
    project.record_run("pass", "--summary", PRIVATE_SUMMARY)
    (result_path,) = (change.removeprefix("?? ") for change in project.list_store_changes())
    commit = project.commit()
    failure_id = project.record_run("fail", "--summary", "The nightly job broke.")["id"]
    assert project("theory", "forget", failure_id)["verified"]
    assert project.get_states() == ["failing"]
    receipt = project("theory", "forget", (project.root / result_path).stem)
    assert (receipt["verified"], receipt["in_history"]) == (True, [commit])
    assert receipt["history_paths"] == [result_path]
    assert project("theory", "evidence", "--list")["evidence"] == []
    assert project("theory", "check")["problems"] == []


def test_pruning_bounds_local_results_and_keeps_failures(project, monkeypatch):
    monkeypatch.setattr(result_writer, "MAX_FILES_PER_DIRECTORY", 4)
    monkeypatch.setattr(pruning, "MAX_SETS_PER_TEST", 1)
    project.record_run("pass")
    project.commit()
    project.record_run("fail")
    for limit in range(101, 105):
        project.write_limit(limit)
        project.record_run("pass")
    assert len(list(project.root.glob(".git/orven/*/results/*"))) == 2
    for limit, expected_state in ((100, "failing"), (102, "untested"), (103, "active")):
        project.write_limit(limit)
        assert project.get_states() == [expected_state]


@pytest.mark.parametrize(
    ("fields", "is_kept"),
    [
        ({}, False),
        ({"overrides": True}, True),
        ({"origin": {"branch": "a", "commit": "1"}}, True),
        ({"origin": {"branch": "b"}}, True),
    ],
    ids=["superseded", "overrides-pass", "committed-code", "last-on-branch"],
)
def test_old_failure_is_pruned_only_if_it_cannot_count(fields, is_kept):
    def build_outcome(index, outcome, **extra_fields):
        header = {"type": "outcome", "claim": "1", "test": "1", "origin": {"branch": "a"}}
        version = {"at": f"{index:03}", "dependencies": str(index)}
        return {**header, **version, "outcome": outcome, **extra_fields}

    failure = build_outcome(0, "fail", **fields)
    old_events = [failure, build_outcome(1, "pass", follows=[hash_json(failure)])]
    recent_events = [build_outcome(2 + index, "pass") for index in range(pruning.MAX_SETS_PER_TEST)]
    expected_events = old_events + recent_events if is_kept else recent_events
    assert pruning.prune_events(old_events + recent_events) == expected_events


def test_equal_dependency_entries_are_stored_once():
    sets = {name: {"a.py": {"digest": "1"}, name: {"digest": "2"}} for name in ("b.py", "c.py")}
    results = Results([{"claim": "1", "dependencies": name} for name in sets], {}, sets)
    record = results.to_record("human:h")
    assert len(record["dependency_entries"]) == 3
    assert Results.from_record(record) == results


def test_result_file_with_missing_entry_is_invalid(project):
    project.record_run("pass")
    (file,) = (project.root / change[3:] for change in project.list_store_changes())
    record = json.loads(file.read_bytes()) | {"dependency_entries": []}
    file.rename(file.with_stem(hash_json(record))).write_text(json.dumps(record))
    assert [item["code"] for item in project("theory", "check", status=1)["problems"]] == [
        "invalid"
    ]


def test_diff_shows_statement_first_and_collapses_log(project):
    claim_file, (log_file,) = (
        project.find_record_file(project.claim_id),
        project.list_store_files("log"),
    )
    assert claim_file.read_text().splitlines()[1] == '  "statement": "A refund applies once.",'
    lines = project.git("check-attr", "linguist-generated", str(claim_file), str(log_file))
    assert [line.split()[-1] for line in lines.splitlines()] == ["unspecified", "set"]


def test_local_claims_move_to_common_directory(project, tmp_path):
    worktree = project.add_worktree(tmp_path / "worktree")
    claim_id = worktree.propose_claim("--local", statement=PRIVATE_SUMMARY)
    shutil.move(project.root / ".git/orven/project/theory", worktree.root / ".orven/local/theory")
    assert worktree.get_status(claim_id) == "active"
    assert project.get_status(claim_id) == "active"
    assert not (worktree.root / ".orven/local/theory").exists()
    project.git("clean", "-xfdq")
    assert project("theory", "forget", claim_id)["verified"]
    for file in filter(lambda path: path.is_file(), (worktree.root / ".orven").rglob("*")):
        assert PRIVATE_SUMMARY.encode() not in file.read_bytes()
    assert claim_id not in worktree.get_claims()


def test_unwritable_common_directory_falls_back_to_worktree(project):
    shutil.rmtree(project.root / ".git/orven")
    blocker = project.write(".git/orven", "")
    claim_id = project.propose_claim("--local", statement="Local.")
    project.record_run("fail")
    assert project.get_states() == ["active", "failing"]
    blocker.unlink()
    project("theory", "verify")
    project.git("clean", "-xfdq")
    assert project.get_states() == ["active", "failing"]
    assert project.get_claim(claim_id)["local"]


def test_sparse_checkout_reads_omitted_store(project):
    project.record_run("pass")
    project.commit()
    project.git("sparse-checkout", "set", "src")
    assert project.list_store_files() == set()
    assert project.get_states() == ["active"]
    assert "sparse-checkout add" in project.error("theory", "forget", project.claim_id)["hint"]
