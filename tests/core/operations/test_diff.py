"""`orven theory diff`: status changes between revisions or anchors, and `--fail-on stale`."""

import re

import pytest
from markdown_it import MarkdownIt

from support.changes import list_problems, render_diff, start_work_branch
from support.theory import TheoryProject, summarize_transitions

MARKUP_STATEMENT = (
    "<img src=x> [a](http://b.invalid) **c** `d` | @team #12 &amp;\n"
    "# e\n::error::f %0A ##[error]g \x1b[2J"
)


def test_diff_between_revisions_needs_no_anchor(theory_project):
    old_id = theory_project.propose_claim()
    start_work_branch(theory_project)
    theory_project.write_refund_version(1)
    new_id = theory_project.propose_claim(subject="round_cents")
    theory_project.commit()
    theory_project.git("switch", "-q", "main")
    changes = {
        transition["claim"]: (transition["from"], transition["to"])
        for transition in theory_project("theory", "diff", "main", "work")["transitions"]
    }
    assert changes == {old_id: ("active", "stale"), new_id: (None, "active")}
    assert ("active", None, "removed") in summarize_transitions(
        theory_project("theory", "diff", "work")
    )
    assert theory_project.get_status(old_id) == "active"
    assert theory_project.error("theory", "diff")["code"] == "no-anchor"
    assert theory_project.error("theory", "diff", "nowhere")["code"] == "not-found"


def test_diff_compares_anchors_defaulting_to_latest(theory_project):
    theory_project.propose_claim()
    first_anchor_id = theory_project("theory", "anchor")["id"]
    theory_project.write_refund_version(1)
    second_anchor_id = theory_project("theory", "anchor")["id"]
    result = theory_project("theory", "diff", first_anchor_id[:8], second_anchor_id)
    assert summarize_transitions(result) == [("active", "stale", "code-changed")]
    assert theory_project("theory", "diff")["transitions"] == []


def test_diff_fails_only_for_claim_made_stale_by_change(review_project):
    review_project.propose_claim(statement="Stale already.", subject="fee")
    review_project.edit("pay.py", "0.029", "0.03")
    claim_id = review_project.propose_claim()
    start_work_branch(review_project)
    review_project.edit("pay.py", "0.03", "0.04")
    review_project.commit()
    assert list_problems(review_project, "main", "HEAD") == []
    review_project.edit("pay.py", "max(", "min(")
    assert list_problems(review_project, "main", "HEAD") == []
    assert list_problems(review_project, "main") == [("made-stale", claim_id)]
    assert review_project.run("theory", "diff", "main", "--format", "github").status == 0
    review_project.attest_claim(claim_id, "--retire")
    assert list_problems(review_project, "main") == []


def test_diff_fails_for_new_stale_claim(review_project):
    claim_id = review_project.propose_claim()
    review_project.edit("pay.py", "max(", "min(")
    assert list_problems(review_project, "HEAD") == [("made-stale", claim_id)]


def test_diff_ignores_changes_on_base_after_branch_point(review_project):
    affirmed_id = review_project.propose_claim()
    refuted_id = review_project.propose_claim(statement="B.", subject="fee")
    forgotten_id = review_project.propose_claim(statement="C.", subject="fee")
    review_project.edit("pay.py", "max(", "min(")
    start_work_branch(review_project)
    review_project.write("notes.txt", "Unrelated.")
    review_project.commit()
    review_project.git("switch", "-q", "main")
    review_project.attest_claim(affirmed_id)
    review_project.attest_claim(refuted_id, "--refute")
    review_project("theory", "forget", forgotten_id)
    review_project.commit()
    assert list_problems(review_project, "main", "work") == []
    merge_base = review_project.git("merge-base", "main", "work")
    assert render_diff(review_project, "markdown", "main", "work") == (
        "### Orven: no claim went stale\n\n"
        f"0 changes of status from {merge_base[:10]} (the merge base with main) to work.\n"
    )
    direct_transitions = review_project("theory", "diff", "main", "work")["transitions"]
    assert {transition["claim"] for transition in direct_transitions} == {affirmed_id, refuted_id}


def test_diff_omits_claim_later_forgotten_on_base(review_project, tmp_path):
    claim_id = review_project.propose_claim(statement="Secret.")
    start_work_branch(review_project)
    review_project.edit("pay.py", "max(", "min(")
    review_project.commit()
    review_project.git("switch", "-q", "main")
    review_project("theory", "forget", claim_id)
    review_project.commit()
    comment = render_diff(
        review_project.clone(tmp_path / "clone", "-b", "work"), "markdown", "origin/main"
    )
    assert "\n0 changes of status" in comment
    assert "Secret" not in comment


def test_diff_omits_note_forgotten_in_other_revision(review_project, tmp_path):
    claim_id = review_project.propose_claim()
    start_work_branch(review_project)
    review_project.attest_claim(claim_id, "--refute", "--note", "Secret.")
    record_files = review_project.list_store_files("records")
    (note_file,) = (file for file in record_files if "Secret" in file.read_text())
    review_project.commit()
    review_project.git("switch", "-qc", "later")
    review_project("theory", "forget", note_file.stem)
    review_project.attest_claim(claim_id)
    review_project.commit()
    output = render_diff(
        review_project.clone(tmp_path / "clone", "-b", "work"), "text", "origin/later"
    )
    assert "active → refuted" in output
    assert "Secret" not in output


def test_diff_fails_for_dropped_but_not_lifted_refutation(review_project):
    claim_id = review_project.propose_claim()
    review_project.commit()
    review_project.attest_claim(claim_id, "--refute")
    start_work_branch(review_project)
    review_project.attest_claim(claim_id)
    assert list_problems(review_project, "main") == []
    review_project.git("clean", "-qfd", ".orven/theory")
    review_project.git("revert", "--no-edit", "HEAD")
    assert list_problems(review_project, "main", "HEAD") == [("dropped-refutation", claim_id)]
    assert list_problems(review_project, "main") == [("dropped-refutation", claim_id)]
    assert "Refutation dropped" in render_diff(review_project, "markdown", "main")


def test_diff_fails_for_dropped_tombstone_without_showing_claim(review_project):
    claim_id = review_project.propose_claim(statement="Secret.")
    review_project.commit()
    review_project("theory", "forget", claim_id)
    assert list_problems(review_project, "HEAD") == []
    start_work_branch(review_project)
    review_project.git("revert", "--no-edit", "HEAD")
    for branch in ("work", "main"):
        review_project.git("switch", "-q", branch)
        problems = list_problems(review_project, "main", "work")
        assert [problem_code for problem_code, _ in problems] == ["dropped-tombstone"]
    for output_format in ("markdown", "github"):
        output = render_diff(review_project, output_format, "main", "work")
        assert "Tombstone dropped" in output
        assert "Secret" not in output


def test_diff_rejects_shallow_clone_without_merge_base(review_project, tmp_path):
    start_work_branch(review_project)
    review_project.commit("On the branch")
    review_project.git("switch", "-q", "main")
    review_project.commit("On main")
    clone = TheoryProject(tmp_path / "clone")
    clone.git("clone", "-q", "--depth=1", "--no-single-branch", review_project.root.as_uri(), ".")
    error = clone.error("theory", "diff", "main", "origin/work", "--fail-on", "stale")
    assert error["code"] == "no-merge-base"


def test_markdown_comment_escapes_statement(review_project):
    review_project.propose_claim(statement=MARKUP_STATEMENT)
    comment = render_diff(review_project, "markdown", "HEAD")
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(comment)
    assert set(re.findall(r"<(\w+)", html)) == {"h3", "h4", "p", "ul", "li", "code"}
    assert "**c** `d` | <code>@team</code> <code>#12</code> &amp;amp; # e" in html
    assert "\x1b" not in comment


def test_markdown_comment_omits_local_claim(review_project):
    review_project.propose_claim(statement="For everyone.")
    review_project.propose_claim("--local", statement="Mine alone.")
    comment = render_diff(review_project, "markdown", "HEAD")
    assert "For everyone" in comment
    assert "Mine alone" not in comment


def test_long_markdown_comment_counts_truncated_claims(review_project):
    statements = [f"{index} {'é' * 500}" for index in range(70)]
    proposals = [{"kind": "intent", "subjects": ["fee"], "statement": text} for text in statements]
    review_project("theory", "propose", "--from", review_project.write_proposals(proposals))
    comment = render_diff(review_project, "markdown", "HEAD")
    assert len(comment.encode()) < 65_536
    assert comment.count("Why:") + int(re.search(r"(\d+) left out", comment)[1]) == 70


def test_github_annotation_locates_changed_subject_from_repository_root(orven):
    subproject = TheoryProject(orven.root / "a,b")
    subproject.write("pay.py", "def kept():\n    return 1\n\n\ndef fee():\n    return 2\n")
    fields = ("--subject", "kept", "fee", "--statement", MARKUP_STATEMENT)
    subproject("theory", "propose", "--kind", "intent", *fields, "--verify")
    orven.commit()
    subproject.edit("pay.py", "return 2", "return 3")
    result = subproject.run("theory", "diff", "HEAD", "--format", "github", "--fail-on", "stale")
    (line,) = result.out.splitlines()
    assert line.startswith("::error file=a%2Cb/pay.py,line=5,endLine=6,title=Made stale%3A claim")
    assert "%250A" in line
    assert "\x1b" not in line


@pytest.mark.parametrize("option", ["--format", "--fail-on"])
def test_diff_rejects_unknown_choice(review_project, option):
    error = review_project.error("theory", "diff", "HEAD", option, "other")
    assert error["code"] == "usage"
    assert option in error["message"]
    assert "other" in error["message"]
