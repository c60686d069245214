"""An erasure deletes only what its user selected, and no other command deletes an only copy."""

import io
import json
import shutil
import subprocess

import pytest

from orven_cli import terminal
from orven_cli.main import run_command_line
from support.theory import list_ids, set_principal


class TerminalStream(io.StringIO):
    def isatty(self):
        return True


def run_on_terminal(project, monkeypatch, answer, *arguments):
    """Return the exit status and standard error of a command whose user types `answer`."""
    with monkeypatch.context() as patch:
        patch.setenv("TERM", "dumb")
        patch.setattr("sys.stdin", TerminalStream(answer))
        patch.setattr("sys.stderr", stderr := TerminalStream())
        return run_command_line(["-C", str(project.root), *arguments]), stderr.getvalue()


def add_swap_entry(project, text):
    return project("swap", "add", project.write("../entry", text))["id"]


def list_swap_ids(project):
    return list_ids(project("swap", "list")["entries"])


def forget_on_branch(project, claim_id, *switch_options):
    project.git("switch", "-q", *switch_options)
    project("theory", "forget", claim_id)
    project.commit("forget")
    project.git("switch", "-q", "main")


@pytest.mark.parametrize("selection", [("--matching", "ann"), ("--author", "human:b")])
def test_bulk_forget_without_terminal_lists_selection(theory_project, monkeypatch, selection):
    set_principal(monkeypatch, "human:b")
    claim_id = theory_project.propose_claim(statement="Ask Ann.")
    result = theory_project.process("theory", "forget", *selection, "--json", feed="y\n")
    error = json.loads(result.out)["error"]
    assert (result.status, error["code"]) == (2, "confirmation-required")
    assert f'{claim_id[:10]} claim by human:b "Ask Ann."' in error["message"]
    assert list(theory_project.get_claims()) == [claim_id]


@pytest.mark.parametrize(("answer", "expected_status"), [("y\n", 0), ("\n", 2), ("", 2)])
def test_bulk_forget_asks_on_terminal(theory_project, monkeypatch, answer, expected_status):
    claim_id = theory_project.propose_claim(statement="Ask Ann.")
    entry_id = add_swap_entry(theory_project, "Ann called.")
    arguments = "theory", "forget", "--matching", "ann"
    status, prompt = run_on_terminal(theory_project, monkeypatch, answer, *arguments)
    assert (status, claim_id[:10] in prompt, entry_id in prompt) == (expected_status, True, True)
    assert bool(theory_project.get_claims()) == bool(list_swap_ids(theory_project)) == bool(status)


def test_forget_keeps_claim_proposed_during_confirmation(theory_project, monkeypatch):
    theory_project.propose_claim(statement="Ask Ann.")
    monkeypatch.setattr(
        terminal, "ask_confirmation", lambda _: theory_project.propose_claim(statement="Pay Ann.")
    )
    status, _ = run_on_terminal(
        theory_project, monkeypatch, "", "theory", "forget", "--matching=ann"
    )
    assert (status, len(theory_project.get_claims())) == (2, 2)


def test_matching_erases_only_whole_words(theory_project):
    kept_id = theory_project.propose_claim(statement="The scanner is Johanna Schmidt's.")
    entry_id = add_swap_entry(theory_project, "planning")
    claim_id = theory_project.propose_claim(statement="Ask\nAnn.")
    receipt = theory_project("theory", "forget", "--yes", "--matching", "ann")
    assert (receipt["forgotten"], receipt["verified"]) == ([claim_id], True)
    # A long text inside a word may be a quotation, so it is reported.
    receipt = theory_project("theory", "forget", "--yes", "--matching", "Anna Schmidt", status=1)
    assert (receipt["forgotten"], len(receipt["remains"])) == ([], 1)
    assert list(theory_project.get_claims()) == [kept_id]
    assert list_swap_ids(theory_project) == [entry_id]


def test_agent_does_not_erase_swap_entry_of_human(theory_project, monkeypatch):
    entry_id = add_swap_entry(theory_project, "Ann called.")
    set_principal(monkeypatch, "agent:a")
    add_swap_entry(theory_project, "Call Ann back.")
    claim_id = theory_project.propose_claim(statement="Ask Ann.")
    receipt = theory_project("theory", "forget", "--yes", "--matching", "ann", status=1)
    assert (receipt["forgotten"], receipt["quoted_in"]) == ([claim_id], [entry_id])
    assert list_swap_ids(theory_project) == [entry_id]


@pytest.mark.parametrize("options", [["--local"], []])
def test_checked_out_tombstone_hides_uncommitted_claim(theory_project, monkeypatch, options):
    parent_id = theory_project.propose_claim(statement="Shared.")
    theory_project.commit()
    forget_on_branch(theory_project, parent_id, "-c", "cleanup")
    derived_id = theory_project.propose_claim(*options, "--derived-from", parent_id)
    theory_project.git("switch", "-q", "cleanup")
    theory_project("theory", "verify")
    theory_project("theory", "forget", theory_project.propose_claim(statement="Unrelated."))
    assert theory_project.get_claims() == {}
    (problem,) = theory_project("theory", "check", status=1)["problems"]
    assert f"orven theory forget {derived_id}" in problem["action"]
    with monkeypatch.context() as patch:
        set_principal(patch, "agent:a")
        for claim_id in (parent_id, derived_id):
            assert theory_project.error("theory", "forget", claim_id)["code"] == "forbidden"
    theory_project.git("switch", "-q", "main")
    assert theory_project.get_claim(derived_id)["status"] == "active"
    theory_project.git("switch", "-q", "cleanup")
    assert theory_project("theory", "forget", derived_id)["forgotten"] == [derived_id]
    assert theory_project("theory", "check")["problems"] == []


def test_write_of_agent_keeps_merged_claim_of_human(theory_project, monkeypatch):
    parent_id = theory_project.propose_claim(statement="Shared.")
    theory_project.commit()
    forget_on_branch(theory_project, parent_id, "-c", "cleanup")
    file = theory_project.find_record_file(
        theory_project.propose_claim("--derived-from", parent_id)
    )
    theory_project.commit()
    theory_project.git("merge", "-q", "--no-edit", "cleanup")
    for principal, expected in (("agent:a", True), ("human:b", False)):
        set_principal(monkeypatch, principal)
        warnings = theory_project("theory", "verify")["warnings"]
        assert (file.name in str(warnings)) is not expected
        assert (theory_project.get_claims(), file.exists()) == ({}, expected)


@pytest.mark.parametrize("switch_options", [("-C", "wip"), ("--detach",)])
def test_discarded_forget_does_not_apply_to_later_checkout(theory_project, switch_options):
    claim_id = theory_project.propose_claim(statement="Shared.")
    theory_project.commit()
    forget_on_branch(theory_project, claim_id, *switch_options)
    theory_project.git("switch", "-q", *switch_options)
    theory_project("theory", "verify")
    assert list(theory_project.get_claims()) == [claim_id]
    assert theory_project.git("status", "--porcelain") == ""


def test_tombstone_copy_survives_commit_but_not_reset(theory_project, tmp_path):
    claim_id = theory_project.propose_claim(statement="Shared.")
    commit, store_directory = theory_project.commit(), theory_project.root / ".orven/theory"
    shutil.copytree(store_directory, tmp_path / "backup")
    theory_project("theory", "forget", claim_id)
    theory_project.commit("forget")
    shutil.rmtree(store_directory)
    shutil.copytree(tmp_path / "backup", store_directory)
    assert theory_project.get_claims() == {}
    theory_project.git("reset", "-q", "--hard", commit)
    assert list(theory_project.get_claims()) == [claim_id]


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "rebase"])
def test_aborted_merge_of_tombstone_deletes_nothing(theory_project, command):
    parent_id = theory_project.propose_claim(statement="Shared.")
    theory_project.commit()
    theory_project.git("switch", "-qc", "cleanup")
    theory_project.write("conflict.txt", "theirs")
    forget_on_branch(theory_project, parent_id, "cleanup")
    derived_id = theory_project.propose_claim("--derived-from", parent_id)
    theory_project.commit()
    theory_project.write("conflict.txt", "ours")
    theory_project.commit()
    git_command = ["git", "-C", theory_project.root, command, "cleanup"]
    assert b"CONFLICT" in subprocess.run(git_command, capture_output=True, check=False).stdout
    theory_project("theory", "verify")
    assert theory_project.get_claims() == {}
    theory_project.git(command, "--abort")
    theory_project("theory", "verify")
    assert set(theory_project.get_claims()) == {parent_id, derived_id}
    assert theory_project.git("status", "--porcelain") == ""
