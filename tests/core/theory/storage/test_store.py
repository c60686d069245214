"""The store under concurrent writes, crashes and corruption."""

import errno
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from orven_core.theory.model.records import hash_json
from orven_core.theory.storage.format import get_record_path, serialize_record
from support.theory import REFUND_TEST_ID, set_principal

KILL_WRITERS_SCRIPT = Path(__file__).parent / "kill_writers.py"
WRITER_SCRIPT = """
import sys
from orven_cli.main import run_command_line
for index in range(6):
    options = ["--kind", "intent", "--subject", "pay.py", "--verify"]
    statement = f"{sys.argv[1]} {index}"
    assert run_command_line(["theory", "propose", *options, "--statement", statement]) == 0
"""


def list_statements(project):
    return [claim["statement"] for claim in project.get_claims().values()]


def list_problems(project):
    """Return the code and file id of each problem of `theory check`, which must fail."""
    problems = project("theory", "check", status=1)["problems"]
    return [(problem["code"], Path(problem["path"]).stem) for problem in problems]


def write_record(project, record_type, fields):
    """Write a record directly to the store, and return its id."""
    record = serialize_record(record_type, "human:h", fields, (), local=False)
    with (
        closing(project.project()) as core_project,
        core_project.theory.open_write_transaction() as theory,
    ):
        theory.store.write_records("human:h", [record])
    return record.id


def write_unvalidated_record(project, fields):
    """Write `fields` to the file that their hash names, and return that id."""
    record_id = hash_json(fields)
    project.write(get_record_path(record_id, "records"), json.dumps(fields))
    return record_id


def test_concurrent_writers_lose_no_claim(theory_project):
    command = [sys.executable, "-P", "-c", WRITER_SCRIPT]
    writers = [
        subprocess.Popen([*command, str(index)], cwd=theory_project.root) for index in range(8)
    ]
    assert [writer.wait() for writer in writers] == [0] * 8
    expected = [f"{writer} {index}" for writer in range(8) for index in range(6)]
    assert sorted(list_statements(theory_project)) == expected
    assert {claim["status"] for claim in theory_project.get_claims().values()} == {"active"}
    assert theory_project("theory", "check")["problems"] == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_killed_write_is_atomic(theory_project_without_git):
    project = theory_project_without_git
    command = [sys.executable, "-P", KILL_WRITERS_SCRIPT, project.root, "200"]
    acknowledged = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert project("theory", "check")["problems"] == []
    claims_per_write = Counter(statement.split()[0] for statement in list_statements(project))
    assert set(claims_per_write.values()) == {2}
    assert {"first"} < set(acknowledged.split()) <= claims_per_write.keys()


@pytest.mark.parametrize("function_name", ["fsync", "replace"])
@pytest.mark.parametrize("successful_calls", [0, 1])
def test_write_to_full_disk_leaves_store_intact(
    theory_project, monkeypatch, function_name, successful_calls
):
    theory_project.propose_claim()
    files = theory_project.list_store_files()
    original_function, call_counter = getattr(os, function_name), count()

    def fail_when_full(*arguments):
        if next(call_counter) >= successful_calls:
            raise OSError(errno.ENOSPC, "No space left on device")
        original_function(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(os, function_name, fail_when_full)
        error = theory_project.error(*theory_project.build_proposal(statement="More."))
    assert error["code"] == "write-failed"
    assert "No space left" in error["message"]
    assert theory_project.list_store_files() == files
    assert theory_project("theory", "check")["problems"] == []


@pytest.mark.parametrize(
    ("problem_code", "corrupt"),
    [
        ("edited", lambda text: text.replace('"refute"', '"retire"')),
        ("damaged", lambda text: text[: len(text) // 2]),
        ("damaged", lambda text: f"<<<<<<< ours\n{text}=======\n>>>>>>> theirs\n"),
        ("damaged", lambda text: ""),
        ("too-new", lambda text: text.replace('"format": 1', '"format": 3')),
    ],
    ids=["edited", "truncated", "conflict-markers", "empty", "newer-format"],
)
def test_corrupt_refutation_makes_claim_stale(theory_project, problem_code, corrupt):
    refuted_id = theory_project.propose_claim()
    unrelated_id = theory_project.propose_claim(statement="Other.")
    theory_project.attest_claim(refuted_id, "--refute")
    log_files = theory_project.list_store_files("log")
    (log_file,) = (file for file in log_files if '"refute"' in file.read_text())
    original_text = log_file.read_text()

    log_file.write_text(corrupt(original_text))
    assert theory_project.get_status(refuted_id) == "stale"
    assert theory_project.get_status(unrelated_id) == "active"
    shutil.rmtree(theory_project.root / ".orven/local")
    assert theory_project.get_status(refuted_id) == "stale"
    assert theory_project.get_status(unrelated_id) == "active"
    assert list_problems(theory_project) == [(problem_code, log_file.stem)]

    later_id = theory_project.propose_claim(statement="Later.")
    assert theory_project.get_status(later_id) == "active"
    assert log_file.read_text() == corrupt(original_text)
    log_file.write_text(original_text)
    assert theory_project.get_status(refuted_id) == "refuted"


def test_edited_claim_is_hidden_until_restored(theory_project, monkeypatch):
    claim_id = theory_project.propose_claim()
    file = theory_project.find_record_file(claim_id)
    original_text = file.read_text()
    file.write_text(original_text.replace("once", "ever"))
    assert theory_project("theory", "recall")["claims"] == []
    assert "theory check" in theory_project("theory", "recall")["warnings"][0]
    set_principal(monkeypatch, "agent:a")
    assert theory_project.error("theory", "set-aside", file)["code"] == "forbidden"
    set_principal(monkeypatch, "human:h")
    theory_project("theory", "set-aside", file)
    assert theory_project("theory", "check")["problems"] == []
    file.write_text(original_text)
    assert theory_project.get_status(claim_id) == "active"


def test_check_reports_missing_files(theory_project):
    claim_id = theory_project.propose_claim("--test", REFUND_TEST_ID)
    evidence_id = theory_project.record_outcome("pass")["id"]
    backup = theory_project.find_record_file(evidence_id).rename(theory_project.root / "backup")
    assert theory_project.get_status(claim_id) == "stale"
    assert list_problems(theory_project) == [("missing", evidence_id)]
    backup.rename(theory_project.root / get_record_path(evidence_id))
    assert theory_project.get_status(claim_id) == "active"

    theory_project.commit()
    log_files = theory_project.list_store_files("log")
    assert len(log_files) == 3
    for file in log_files:
        file.unlink()
        assert ("missing", file.stem) in list_problems(theory_project)
        theory_project.git("restore", ".")


def test_store_overrides_or_reports_ignore_rules(theory_project):
    theory_project.write(".gitignore", "log/\nrecords\n*.json\n")
    assert theory_project(*theory_project.build_proposal())["warnings"] == []
    theory_project.commit()
    tracked_paths = theory_project.git("ls-files", ".orven").split()
    assert len(tracked_paths) == len(theory_project.list_store_files()) + 2
    theory_project.write(".gitignore", ".orven/\n")
    (warning,) = theory_project(*theory_project.build_proposal(statement="Hidden."))["warnings"]
    assert ".gitignore:1:.orven/" in warning
    assert [problem_code for problem_code, _ in list_problems(theory_project)] == ["ignored"]


@pytest.mark.parametrize(
    "invalid_fields",
    [
        {"statement": 7},
        {"statement": "\ud800"},
        {"subjects": []},
        {"subjects": [{"selector": "x"}]},
        {"conditions": "unchanged"},
        {"kind": "rumour"},
        {"type": "log"},
        {"at": "noon"},
        {"expires": "0001-01-01T00:00:00"},
        {"claims": None},
    ],
)
def test_store_rejects_invalid_record_with_correct_hash(theory_project, invalid_fields):
    claim_id = theory_project.propose_claim()
    fields = json.loads(theory_project.find_record_file(claim_id).read_text())
    invalid_id = write_unvalidated_record(theory_project, fields | invalid_fields)
    assert list_problems(theory_project) == [("invalid", invalid_id)]
    assert list(theory_project.get_claims()) == [claim_id]


def test_write_refuses_symlinked_store(theory_project, tmp_path):
    (theory_project.root / ".orven").mkdir()
    (tmp_path / "outside").mkdir()
    try:
        (theory_project.root / ".orven/theory").symlink_to(tmp_path / "outside")
    except OSError:
        pytest.skip("needs permission to create symbolic links")
    assert theory_project.error(*theory_project.build_proposal())["code"] == "write-failed"
    assert list((tmp_path / "outside").iterdir()) == []


def test_tombstone_hides_claim_in_every_revision(theory_project):
    secret_id = theory_project.propose_claim(statement="Secret.")
    theory_project.attest_claim(secret_id, "--note", "Secret note.")
    derived_id = theory_project.propose_claim("--derived-from", secret_id, statement="Secret too.")
    unrelated_id = theory_project.propose_claim(statement="Kept.")
    anchor_id, old_commit = theory_project("theory", "anchor")["id"], theory_project.commit()
    write_record(theory_project, "tombstone", {"ids": [secret_id]})
    assert list(theory_project.get_claims()) == [unrelated_id]
    assert theory_project("theory", "diff", anchor_id)["transitions"] == []
    assert theory_project("theory", "diff", old_commit)["transitions"] == []
    assert {("forgotten", secret_id), ("forgotten", derived_id)} < set(
        list_problems(theory_project)
    )
    for _ in range(2):
        theory_project("theory", "verify")
        assert theory_project("theory", "check")["problems"] == []
        store_text = "".join(file.read_text() for file in theory_project.list_store_files())
        assert "Kept." in store_text
        assert "Secret" not in store_text
        theory_project.git("restore", "--source", old_commit, "--overlay", ".orven")
        assert list(theory_project.get_claims()) == [unrelated_id]


def test_tombstone_of_evidence_removes_its_pass(theory_project):
    claim_id = theory_project.propose_claim("--test", REFUND_TEST_ID)
    evidence_id = theory_project.record_outcome("pass")["id"]
    write_record(theory_project, "tombstone", {"ids": [evidence_id]})
    claim = theory_project.get_claim(claim_id)
    assert (claim["status"], claim["confidence"]) == ("stale", 0.5)
    assert theory_project("theory", "evidence", "--list")["evidence"] == []


def test_store_accepts_plugin_record_type(theory_project):
    record_id = write_record(theory_project, "gate.approval", {"data": {"task": "refund"}})
    assert theory_project("theory", "check")["problems"] == []
    with (
        closing(theory_project.project()) as project,
        project.theory.open_write_transaction() as theory,
    ):
        records = dict(theory.store.iter_records("gate.approval"))
    assert records[record_id]["data"] == {"task": "refund"}


def test_corrupt_or_deleted_cache_changes_no_claim(theory_project):
    theory_project.propose_claim()
    theory_project.propose_claim("--check", "dependencies")
    theory_project.edit("pay.py", "0.5", "0.4")
    claims = theory_project.get_claims()
    assert sorted(claim["status"] for claim in claims.values()) == ["active", "stale"]
    cache_file = theory_project.root / ".orven/local/theory.db"
    content = cache_file.read_bytes()
    cache_file.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))
    assert theory_project.get_claims() == claims
    shutil.rmtree(theory_project.root / ".orven/local")
    assert theory_project.get_claims() == claims


def test_write_keeps_files_that_orven_did_not_write(theory_project):
    contents = {
        ".orven/theory/.gitignore": "# Edited.\n",
        ".orven/theory/records/ab/a.txt": "Mine.",
    }
    for path, content in contents.items():
        theory_project.write(path, content)
    theory_project.write(".orven/local/staging/log", "")
    theory_project.write(".orven/local/staging/plan", "\n".join(["log", "pay.py", *contents]))
    theory_project.propose_claim()
    assert {path: theory_project.read(path) for path in contents} == contents
    assert (theory_project.root / "pay.py").exists()
