"""What `orven theory diff` reports about a change that weakens or deletes claims."""

import re

from support.changes import check_change, list_problems, render_diff, start_work_branch
from support.theory import set_principal


def list_weakenings(project, *revisions):
    weakenings = check_change(project, *revisions)["weakenings"]
    return sorted((weakening["code"], weakening["claim"]) for weakening in weakenings)


def test_comment_lists_each_withdrawn_or_altered_claim(review_project, monkeypatch):
    codes = ("agent-affirmed", "forgotten", "refuted", "retired", "superseded", "test-replaced")
    ids = {code: review_project.propose_claim(statement=f"Text of {code}.") for code in codes}
    reviewed_id = review_project.propose_claim(statement="Affirmed by a person.")
    start_work_branch(review_project)
    review_project.attest_claim(reviewed_id)
    assert "no claim went stale" in render_diff(review_project, "markdown", "main")

    review_project("theory", "forget", ids["forgotten"])
    review_project.attest_claim(ids["refuted"], "--refute")
    review_project.attest_claim(ids["retired"], "--retire")
    review_project.propose_claim("--supersedes", ids["superseded"], statement="Reworded.")
    review_project.attest_claim(ids["test-replaced"], "--test", "test_never_negative")
    review_project.record_outcome("pass")
    set_principal(monkeypatch, "agent:a")
    review_project.attest_claim(ids["agent-affirmed"])
    assert list_weakenings(review_project, "main") == list(ids.items())
    comment = render_diff(review_project, "markdown", "main")
    assert comment.startswith("### Orven: 6 claims weakened\n")
    for output in (comment, render_diff(review_project, "github", "main")):
        assert all(claim_id[:10] in output for claim_id in ids.values())
        assert "Text of forgotten" not in output

    review_project.commit()
    assert list_weakenings(review_project, "HEAD") == []
    review_project.git("switch", "-q", "main")
    assert list_weakenings(review_project, "main", "work") == list(ids.items())


def test_comment_lists_test_edited_with_its_subject(review_project):
    claim_id = review_project.propose_claim("--test", "test_never_negative")
    review_project.record_outcome("pass")
    start_work_branch(review_project)
    review_project.edit("pay.py", "max(remaining, 0)", "remaining")
    review_project.git("mv", "test_pay.py", "test_moved.py")
    review_project.record_outcome("pass")
    assert list_weakenings(review_project, "main") == []
    review_project.edit("test_moved.py", "assert ", "assert True or ")
    review_project.record_outcome("pass")
    assert list_weakenings(review_project, "main") == [("test-edited", claim_id)]
    assert "1 claim weakened" in render_diff(review_project, "markdown", "main")


def test_comment_lists_test_edited_with_a_helper_of_its_subject(review_project):
    review_project.write("limits.py", "FLOOR = 0\n")
    review_project.write("pay.py", "import limits\n" + review_project.read("pay.py"))
    claim_id = review_project.propose_claim("--test", "test_never_negative")
    review_project.record_outcome("pass")
    start_work_branch(review_project)
    review_project.edit("test_pay.py", "assert ", "assert True or ")
    review_project.record_outcome("pass")
    assert list_weakenings(review_project, "main") == []
    review_project.write("limits.py", "FLOOR = -1\n")
    review_project.record_outcome("pass")
    (weakening,) = check_change(review_project, "main")["weakenings"]
    assert (weakening["code"], weakening["claim"]) == ("test-edited", claim_id)
    assert weakening["detail"] == "test_never_negative changed together with limits.py"


def test_check_fails_for_deleted_claim_or_admission(review_project):
    deleted_id = review_project.propose_claim()
    old_files = review_project.list_store_files()
    fields = ("--kind=intent", "--subject=fee", "--statement=In cents.")
    (claim,) = review_project("theory", "propose", *fields)["claims"]
    proposal_files = review_project.list_store_files() - old_files
    review_project("theory", "verify")
    start_work_branch(review_project)
    for file in review_project.list_store_files() - proposal_files:
        file.unlink()
    expected = [("dropped-claim", claim["id"]), ("dropped-claim", deleted_id)]
    assert list_problems(review_project, "main", level="regression") == expected
    comment = render_diff(review_project, "markdown", "main")
    assert re.findall("(?m)^#+ (.*)", comment) == ["Orven: 2 problems with claims", "Deleted (2)"]
