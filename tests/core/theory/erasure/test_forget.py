"""`orven theory forget`: what it erases, what its receipt reports, and how it recovers."""

import html
import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from orven_core.theory.erasure import recovery, rendered_files, tombstones
from orven_core.theory.storage import erasure_queries, transaction
from support.theory import (
    DATA_DIRECTORIES,
    REFUND_SELECTOR,
    REFUND_TEST_ID,
    TheoryProject,
    list_ids,
    set_principal,
)

MARKER = "quokka"
PRIVATE_TEXT = f'Zoë 🙂 "{MARKER}" <owes> 5_000 & more\nto C:\\new'


def find_files_with_marker(project):
    paths = (path for name in DATA_DIRECTORIES for path in (project.root / name).rglob("*"))
    files = filter(Path.is_file, paths)
    return [file.name for file in files if MARKER.encode() in file.read_bytes()]


def get_problem_codes(project):
    problems = json.loads(project.run("theory", "check", "--json").out)["problems"]
    return {problem["code"] for problem in problems}


def assert_marker_erased(project):
    """Assert that no file of Orven's contains `MARKER`, and that the store is consistent."""
    assert find_files_with_marker(project) == []
    assert get_problem_codes(project) == set()


def add_swap_entry(project, text):
    """Add `text` to swap from a file outside the project, and return the entry's id."""
    return project("swap", "add", project.write("../entry", text))["id"]


def test_forget_erases_derived_records_as_dry_run_predicts(theory_project):
    private_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    unrelated_id = theory_project.propose_claim(statement="Kept.")
    theory_project.attest_claim(private_id, "--note", f"I asked the {MARKER}.")
    theory_project.propose_claim(
        "--local", "--derived-from", private_id, statement=f"So chase the {MARKER}."
    )
    theory_project("theory", "render")
    files = theory_project.list_store_files()
    plan = theory_project("theory", "forget", private_id[:8], "--dry-run")
    assert (len(plan["forgotten"]), plan["verified"]) == (3, False)
    assert theory_project.list_store_files() == files
    receipt = theory_project("theory", "forget", private_id[:8])
    assert (receipt["forgotten"], receipt["verified"]) == (plan["forgotten"], True)
    assert MARKER not in str(receipt)
    assert_marker_erased(theory_project)
    assert list(theory_project.get_claims()) == [unrelated_id]
    assert "Kept." in theory_project.read(rendered_files.DOCUMENT_PATH)


def test_forgetting_evidence_reevaluates_claims_that_cite_it(theory_project):
    tested_id = theory_project.propose_claim("--test", REFUND_TEST_ID)
    evidence_id = theory_project.record_outcome("pass")["id"]
    citing_id = theory_project.propose_claim("--evidence", evidence_id, statement="Cites it.")
    derived_id = theory_project.propose_claim("--derived-from", evidence_id, statement="Derives.")
    assert theory_project.get_claim(citing_id)["confidence"] > 0.5
    receipt = theory_project("theory", "forget", evidence_id)
    assert receipt["forgotten"] == [evidence_id, derived_id]
    (transition,) = receipt["transitions"]
    assert (transition["claim"], transition["to"]) == (tested_id, "stale")
    citing_claim = theory_project.get_claim(citing_id)
    assert (citing_claim["status"], citing_claim["confidence"]) == ("active", 0.5)


def test_forget_rejects_invalid_selection(theory_project):
    claim_id = theory_project.propose_claim()
    for arguments, error_code in (
        ((claim_id, "0" * 24), "not-found"),
        (("",), "not-found"),
        (("--author", "agent:nobody"), "not-found"),
        (("--matching", " "), "invalid-argument"),
        ((claim_id, "--matching", "refund"), "invalid-argument"),
        ((), "invalid-argument"),
        *(((file.stem,), "not-found") for file in theory_project.list_store_files("log")),
    ):
        assert theory_project.error("theory", "forget", *arguments)["code"] == error_code
    assert list(theory_project.get_claims()) == [claim_id]


def test_agent_forgets_only_records_of_agents(theory_project, monkeypatch):
    set_principal(monkeypatch, "agent:a")
    parent_id = theory_project.propose_claim(statement="One.")
    refuted_id = theory_project.propose_claim(statement="Two.")
    agent_only_id = theory_project.propose_claim(statement="Three.")
    set_principal(monkeypatch, "human:b")
    theory_project.propose_claim("--derived-from", parent_id)
    theory_project.attest_claim(refuted_id, "--refute")
    human_claim_id = theory_project.propose_claim(statement="Kept.")
    set_principal(monkeypatch, "agent:a")
    for claim_id in (parent_id, refuted_id, human_claim_id):
        assert theory_project.error("theory", "forget", claim_id)["code"] == "forbidden"
    assert theory_project("theory", "forget", agent_only_id)["verified"] is True
    set_principal(monkeypatch, "human:b")
    assert len(theory_project("theory", "forget", "--yes", "--author", "agent:a")["forgotten"]) == 3
    assert list(theory_project.get_claims()) == [human_claim_id]
    # The claim's text is already erased, so a second run has nothing to search for.
    assert theory_project("theory", "forget", agent_only_id, status=1)["verified"] is False


def test_forget_finds_escaped_quotations_in_swap(theory_project):
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    quotations = [
        escape(PRIVATE_TEXT) for escape in (str.upper, json.dumps, ascii, html.escape, quote)
    ]
    quotations += [json.dumps(ascii(PRIVATE_TEXT)), PRIVATE_TEXT.replace(" ", "\r\n  ")]
    quoting_ids = sorted(add_swap_entry(theory_project, f"log: {text}") for text in quotations)
    unrelated_id = add_swap_entry(theory_project, "Zoë owes nothing")
    receipt = theory_project("theory", "forget", claim_id, status=1)
    assert (receipt["quoted_in"], receipt["verified"]) == (quoting_ids, False)
    receipt = theory_project("theory", "forget", "--yes", "--matching", PRIVATE_TEXT)
    assert (receipt["swap_erased"], receipt["verified"]) == (quoting_ids, True)
    assert list_ids(theory_project("swap", "list")["entries"]) == [unrelated_id]


def test_receipt_lists_files_that_still_contain_text(theory_project):
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    quoting_id = theory_project.propose_claim(statement=f"As was said: {PRIVATE_TEXT}")
    theory_project.write(".orven/stray.txt", json.dumps(PRIVATE_TEXT))
    receipt = theory_project("theory", "forget", claim_id, status=1)
    file_names = [match["path"].rpartition("/")[2] for match in receipt["remains"]]
    assert (file_names, receipt["verified"]) == (["stray.txt", f"{quoting_id}.json"], False)


def test_short_text_matches_no_json_key_or_partial_word(theory_project):
    claim_id = theory_project.propose_claim(statement="claim")
    theory_project.propose_claim(statement="Nothing is reclaimed.")
    assert theory_project("theory", "forget", claim_id)["verified"] is True
    claim_id = theory_project.propose_claim(statement="hunter2")
    entry_id = add_swap_entry(theory_project, "It is hunter2.")
    assert theory_project("theory", "forget", claim_id, status=1)["quoted_in"] == [entry_id]
    assert (
        theory_project("theory", "forget", "--dry-run", "--matching", "subjects")["forgotten"] == []
    )


def test_forget_matching_erases_corrupt_record(theory_project):
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    file = theory_project.find_record_file(claim_id)
    file.write_bytes(b"<<<<<<<\n" + file.read_bytes())
    file.rename(file.with_suffix(".tmp")).rename(file)
    receipt = theory_project("theory", "forget", "--yes", "--matching", MARKER.upper())
    assert (receipt["forgotten"], receipt["verified"]) == ([claim_id], True)
    assert_marker_erased(theory_project)


def test_receipt_lists_commits_that_contain_text(theory_project):
    theory_project.commit("before")
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    commits = [theory_project.commit("add"), theory_project.commit("later")]
    theory_project.git("switch", "-qc", "side")
    commits.append(theory_project.commit("side"))
    theory_project.git("switch", "-q", "main")
    path = theory_project.find_record_file(claim_id).relative_to(theory_project.root).as_posix()
    assert sorted(theory_project("theory", "forget", claim_id)["in_history"]) == sorted(commits)
    theory_project.commit("forget")
    for arguments in ((claim_id,), ("--yes", "--matching", MARKER)):
        receipt = theory_project("theory", "forget", *arguments)
        assert sorted(receipt["in_history"]) == sorted(commits)
        assert receipt["history_paths"] == [path]
        assert receipt["verified"] is True
    output = theory_project.run("theory", "forget", claim_id).out
    for expected in (commits[0], "filter-repo", path, "Only this checkout"):
        assert expected in output


def test_forget_warns_in_shallow_clone(theory_project, tmp_path):
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    theory_project.commit()
    theory_project.git(
        "clone", "-q", "--depth", "1", theory_project.root.as_uri(), str(tmp_path / "clone")
    )
    (warning,) = TheoryProject(tmp_path / "clone")("theory", "forget", claim_id)["warnings"]
    assert "git fetch --unshallow" in warning


def test_forget_warns_when_git_refuses_repository(theory_project, monkeypatch):
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    theory_project.commit()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for command in (["diff", "HEAD"], ["anchor"], ["check"]):
        error = theory_project.error("theory", *command)
        assert error["code"] == "git-failed"
        assert "safe.directory" in error["message"]
    receipt = theory_project("theory", "forget", claim_id)
    assert receipt["forgotten"] == [claim_id]
    assert "no history" in receipt["scope"]
    (warning,) = receipt["warnings"]
    assert "not searched" in warning
    assert "safe.directory" in warning


@pytest.mark.parametrize("has_commit", [False, True])
def test_forget_is_not_verified_while_text_is_staged(theory_project, has_commit):
    if has_commit:
        theory_project.commit()
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    record_path = theory_project.find_record_file(claim_id).relative_to(theory_project.root)
    theory_project.write("export.txt", PRIVATE_TEXT)
    if has_commit:  # A commit that HEAD does not reach has the text too.
        theory_project.commit()
        theory_project.git("reset", "-q", "--soft", "HEAD~")
    theory_project.git("add", ".")
    for _ in range(2):
        receipt = theory_project("theory", "forget", claim_id, status=1)
        paths = [remnant["path"] for remnant in receipt["remains"]]
        assert (paths, receipt["verified"]) == ([record_path.as_posix(), "export.txt"], False)
        assert "staged" in receipt["warnings"][0]
    theory_project.write("export.txt", "")
    theory_project.git("add", ".")
    assert theory_project("theory", "forget", "--yes", "--matching", MARKER)["verified"] is True


@pytest.mark.parametrize("is_staged", [False, True])
def test_forget_is_not_verified_while_text_is_stashed(theory_project, is_staged):
    theory_project.commit()
    theory_project.propose_claim(statement=PRIVATE_TEXT)
    if is_staged:
        theory_project.git("add", ".")
    for text in ("", PRIVATE_TEXT, "unrelated"):
        theory_project.write("export.txt", text)
        theory_project.git("stash", "-qu")
    arguments = "theory", "forget", "--yes", "--matching", MARKER
    receipt = theory_project(*arguments, status=1)
    assert (receipt["verified"], receipt["in_history"], receipt["rewrite"]) == (False, [], None)
    assert [remnant["path"] for remnant in receipt["remains"]] == ["stash@{2}", "stash@{1}"]
    for remnant in receipt["remains"]:
        assert f"git stash drop {remnant['path']}" in remnant["action"]
        theory_project.git("stash", "drop", remnant["path"])
    assert theory_project(*arguments)["verified"] is True


def test_forget_warns_about_worktree_of_user(theory_project, tmp_path):
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    theory_project.commit()
    theory_project.git("worktree", "add", "-q", str(tmp_path / "feature"))
    (warning,) = theory_project("theory", "forget", claim_id)["warnings"]
    assert "feature still has the records" in warning


def test_forget_works_without_git(theory_project_without_git):
    claim_id = theory_project_without_git.propose_claim(statement=PRIVATE_TEXT)
    receipt = theory_project_without_git("theory", "forget", claim_id)
    assert (receipt["verified"], receipt["in_history"]) == (True, [])


def test_forget_in_subdirectory_reports_paths_from_repository_root(theory_project):
    subproject = TheoryProject(theory_project.root / "inner").write_sample_files()
    claim_id = subproject.propose_claim(statement=PRIVATE_TEXT)
    commit = theory_project.commit()
    receipt = subproject("theory", "forget", claim_id)
    assert receipt["in_history"] == [commit]
    assert receipt["history_paths"] == [
        f"inner/.orven/theory/records/{claim_id[:2]}/{claim_id}.json"
    ]


def test_restored_backup_does_not_restore_forgotten_claim(theory_project, tmp_path):
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    theory_project("theory", "render")
    store_directory = theory_project.root / ".orven/theory"
    shutil.copytree(store_directory, tmp_path / "backup")
    theory_project("theory", "forget", claim_id)
    shutil.rmtree(store_directory)
    shutil.copytree(tmp_path / "backup", store_directory)
    assert theory_project.get_claims() == {}
    assert get_problem_codes(theory_project) == {"forgotten"}
    theory_project("theory", "verify")
    assert_marker_erased(theory_project)
    theory_project.commit()
    clone = theory_project.clone(tmp_path / "clone")
    assert (clone.get_claims(), get_problem_codes(clone)) == ({}, set())


def test_pulled_tombstone_erases_claims_derived_in_clone(theory_project, tmp_path):
    private_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    unrelated_id = theory_project.propose_claim(statement="Kept.")
    refuted_claim = theory_project.attest_claim(
        unrelated_id, "--refute", "--note", f"Ask the {MARKER}."
    )
    assert MARKER in refuted_claim["reason"]
    theory_project.commit()
    clone = theory_project.clone(tmp_path / "clone")
    clone.propose_claim("--derived-from", private_id, statement=f"Chase the {MARKER}.")
    clone("theory", "render")
    clone.commit()
    theory_project("theory", "forget", "--yes", "--matching", MARKER)
    theory_project.commit()
    clone.git("pull", "-q", "--no-rebase", "--no-edit")
    assert (list(clone.get_claims()), get_problem_codes(clone)) == ([unrelated_id], {"forgotten"})
    clone("theory", "anchor")
    assert_marker_erased(clone)


def test_pulled_tombstone_erases_text_from_free_pages_of_cache(theory_project, tmp_path):
    words = ("Zebra", "Heron")
    statements = [f"{words[index % 2]} {index}. " * 20 for index in range(300)]
    proposals = [
        {"kind": "intent", "statement": text, "subjects": ["pay.py"]} for text in statements
    ]
    theory_project(
        "theory", "propose", "--verify", "--from", theory_project.write_proposals(proposals)
    )
    theory_project.commit()
    clone = theory_project.clone(tmp_path / "clone")
    clone.get_claims()  # Fills the cache.
    theory_project("theory", "forget", "--yes", "--matching", "Zebra")
    theory_project.commit()
    clone.git("pull", "-q")
    clone("theory", "verify")
    cache_content = b"".join(file.read_bytes() for file in clone.list_cache_files())
    assert (b"Zebra" in cache_content, b"Heron" in cache_content) == (False, True)


def test_forget_clears_html_report_unless_user_overwrote_it(theory_project, tmp_path):
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    report_file, overwritten_file = tmp_path / "page.html", theory_project.root / "overwritten.html"
    for file in (report_file, overwritten_file):
        theory_project("theory", "render", "--html", file)
    assert MARKER in report_file.read_text("utf-8")
    overwritten_file.write_text(claim_id)
    assert theory_project("theory", "forget", claim_id)["pages"] == [
        report_file.resolve().as_posix()
    ]
    assert (report_file.read_text(), overwritten_file.read_text()) == (
        rendered_files.WITHDRAWAL_NOTICE,
        claim_id,
    )


def test_html_report_rendered_after_forget_may_name_forgotten_id(theory_project):
    old_id = theory_project.propose_claim()
    theory_project(
        "theory",
        "forget",
        theory_project.propose_claim("--supersedes", old_id, statement=PRIVATE_TEXT),
    )
    theory_project("theory", "render", "--html", theory_project.root / "page.html")
    theory_project("theory", "anchor")
    assert old_id[:10] in theory_project.read("page.html")


@pytest.mark.parametrize(
    ("module", "function_name"),
    [
        (tombstones, "write_tombstones"),
        (rendered_files, "withdraw_files"),
        (transaction, "delete_files"),
        (erasure_queries, "erase_deleted_text"),
        (recovery.ErasureRunner, "end_erasure"),
    ],
)
def test_next_write_finishes_interrupted_forget(theory_project, monkeypatch, module, function_name):
    private_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    theory_project.propose_claim("--derived-from", private_id, statement="Derived.")
    add_swap_entry(theory_project, PRIVATE_TEXT)
    theory_project("theory", "render")
    original_function = getattr(module, function_name)

    def fail_during_forget(*arguments):
        if not transaction.is_erasure_unfinished(theory_project.root):
            return original_function(*arguments)
        raise OSError("simulated crash")

    with monkeypatch.context() as patch:
        patch.setattr(module, function_name, fail_during_forget)
        assert (
            "simulated crash"
            in theory_project.error("theory", "forget", "--yes", "--matching", MARKER)["message"]
        )
    assert "forgotten" in get_problem_codes(theory_project)
    later_id = theory_project.propose_claim(statement="Kept.")
    assert list(theory_project.get_claims()) == [later_id]
    assert_marker_erased(theory_project)


def test_next_write_rewrites_partial_tombstone(theory_project, monkeypatch):
    claim_id = theory_project.propose_claim(statement=PRIVATE_TEXT)
    theory_project.propose_claim("--local", "--derived-from", claim_id)
    install_files = transaction._move_into_store

    def crash_before_log_file(root, staging, files):
        if "/log/" in files[0].path:
            monkeypatch.setattr(transaction, "revert_unfinished_write", lambda root: None)
            raise OSError("simulated crash")
        install_files(root, staging, files)

    monkeypatch.setattr(transaction, "_move_into_store", crash_before_log_file)
    assert "simulated crash" in theory_project.error("theory", "forget", claim_id)["message"]
    monkeypatch.undo()
    theory_project("theory", "verify")
    assert theory_project.get_claims() == {}
    assert_marker_erased(theory_project)


def test_forget_erases_state_of_running_server(theory_project):
    theory_project.edit("pay.py", "    if order", f"    # {MARKER} {MARKER}\n    if order")
    proposals = [
        {"kind": "intent", "statement": f"{MARKER} {index} " * 99, "subjects": ["test_pay.py"]}
        for index in range(60)
    ]
    theory_project(
        "theory", "propose", "--from", theory_project.write_proposals(proposals, ".git/claims")
    )
    with theory_project.mcp() as client:
        cursor = client("theory_verify")["next_cursor"]
        assert MARKER in client("orven_page_in", symbols=[REFUND_SELECTOR])
        assert MARKER in client("theory_recall")["claims"][0]["statement"]
        assert REFUND_SELECTOR in client("orven_inspect_swap")
        client("orven_write_scratch", key=f"{MARKER}-plan", text="Ask them.")
        theory_project.write_refund_version(0)

        result = theory_project.process("theory", "forget", "--yes", "--matching", MARKER, "--json")
        assert json.loads(result.out)["verified"] is True
        assert find_files_with_marker(theory_project) == []
        with closing(sqlite3.connect(theory_project.root / ".orven/local/frames.db")) as connection:
            rows = connection.execute("SELECT body FROM bodies").fetchall()
        assert MARKER not in str([zlib.decompress(body) for (body,) in rows])
        assert client("theory_verify", cursor=cursor, is_error=True)["code"] == "bad-cursor"
        assert client("theory_recall", status="all")["claims"] == []
        assert MARKER not in client("orven_inspect_swap")
        assert REFUND_SELECTOR in client("orven_inspect_swap"), "the working set must remain"

        proposal = {"kind": "intent", "statement": PRIVATE_TEXT, "subjects": ["pay.py"]}
        claim_ids = list_ids(client("theory_propose", **proposal)["claims"])
        assert client("theory_forget", ids=claim_ids)["verified"] is True
        assert find_files_with_marker(theory_project) == []
