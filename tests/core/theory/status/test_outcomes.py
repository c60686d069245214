"""Which recorded outcome decides the status of a tested claim."""

import pytest

from support.theory import Sample, TheoryProject, set_principal

FILES = {
    "pay.py": "from helpers import clamp\n\n\ndef refund(cents):\n    return clamp(cents, 100)\n",
    "helpers.py": "def clamp(value, limit):\n    return min(value, limit)\n",
    "other.py": "def greet():\n    return 1\n",
    "test_pay.py": "from pay import refund\n\n\ndef test_cap():\n    assert refund(500) == 100\n",
}
ACTIVE = ("active", None)
FAILING = ("stale", "failing")
UNTESTED = ("stale", "untested")


class ReportingProject(TheoryProject):
    def report(self, outcome, *options):
        """Record a JUnit report in which the test had `outcome`."""
        failure = "<failure/>" if outcome == "fail" else ""
        case = f'<testcase classname="test_pay" name="test_cap">{failure}</testcase>'
        report_file = self.root.parent / "junit.xml"
        report_file.write_text(f"<testsuite>{case}</testsuite>")
        return self("theory", "evidence", "--report", report_file, *options)

    def write_helper(self, version):
        self.write("helpers.py", FILES["helpers.py"].replace("limit)\n", f"limit + {version})\n"))

    def restore_helper(self):
        self.write("helpers.py", FILES["helpers.py"])

    def get_state(self, statement="A refund applies once."):
        claim = self.get_claims("statement")[statement]
        return claim["status"], claim["stale_cause"]

    def add_worktree(self, name):
        self.git("worktree", "add", "-q", "-b", name, str(self.root.parent / name))
        return type(self)(self.root.parent / name, self.sample)


@pytest.fixture
def project(orven):
    """A committed project with one claim, which a pass has made active."""
    project = ReportingProject(orven.root, Sample(FILES, "refund", "test_cap")).write_sample_files()
    project.claim_id = project.propose_claim("--test", "test_cap")
    project.report("pass")
    project.commit()
    return project


def test_each_kind_of_edit_has_its_cause(project):
    for path, old, new, expected_cause in (
        ("other.py", "1", "2", None),
        ("helpers.py", "def", "# A comment.\ndef", None),
        ("helpers.py", "min", "max", "untested"),
        ("helpers.py", "def", " def", "untested"),
        ("pay.py", "100", "200", "changed"),
        ("test_pay.py", "500", "600", "changed"),
        ("pay.py", FILES["pay.py"], "", "missing"),
        ("pay.py", "100)", "100", "unknown"),
    ):
        project.edit(path, old, new)
        assert project.get_state()[1] == expected_cause, new
        project.write_sample_files()
    project.write_helper(1)
    assert project.get_reason(project.claim_id) == "helpers.py changed since test test_cap passed"


def test_failure_lasts_through_edits_until_a_pass(project):
    project.write_helper(1)
    project.report("fail")
    assert project.get_state() == FAILING
    project.write_helper(2)
    project.edit("pay.py", "100", "200")
    assert project.get_state() == FAILING
    project.write("pay.py", "")
    assert project.get_state() == FAILING
    project.write_sample_files()
    assert project.get_state() == ACTIVE
    project.report("pass")
    project.write_helper(3)
    assert project.get_state() == UNTESTED


def test_failure_on_another_branch_blocks_only_the_same_code(project):
    worktree = project.add_worktree("other")
    worktree.write_helper(1)
    worktree.report("fail")
    assert project.get_state() == ACTIVE
    project.write_helper(2)
    assert project.get_state() == UNTESTED
    project.report("pass")
    worktree.write_helper(3)
    assert worktree.get_state() == FAILING
    worktree.git("switch", "-qc", "third")
    assert worktree.get_state() == UNTESTED
    project.write_helper(1)
    assert project.get_state() == FAILING


def test_failure_on_another_detached_commit_does_not_count(project):
    base_commit = project.git("rev-parse", "HEAD")
    project.git("switch", "-q", "--detach")
    project.write_helper(1)
    project.commit()
    project.report("fail")
    project.write_helper(2)
    assert project.get_state() == FAILING
    project.git("switch", "-qf", "--detach", base_commit)
    project.write_helper(2)
    assert project.get_state() == UNTESTED


def test_failure_for_an_ancestor_commit_counts_until_a_later_commit_passes(project):
    project.write_helper(1)
    project.commit()
    project.report("fail")
    worktree = project.add_worktree("other")
    worktree.write_helper(2)
    assert worktree.get_state() == FAILING
    project.write_helper(3)
    project.report("pass", "--commit", project.commit())
    assert worktree.get_state() == FAILING
    worktree.git("checkout", "-q", "--", ".")
    worktree.git("merge", "-q", "main")
    worktree.write_helper(4)
    assert worktree.get_state() == UNTESTED


def test_only_a_pass_in_its_environment_clears_a_failure(project):
    project.report("fail", "--environment", "windows python-3.12")
    for _ in range(2):
        project.report("pass", "--environment", "linux python-3.12")
        assert project.get_reason(project.claim_id).endswith("failed on windows python-3.12")
    project.report("pass", "--environment", "windows python-3.12")
    assert project.get_state() == ACTIVE


def test_flips_on_one_set_are_flaky_until_three_passes(project):
    states = []
    for outcome in ("fail", "pass", "pass", "fail", "pass", "pass", "pass"):
        project.report(outcome)
        states.append(project.get_state()[1])
    assert states == ["failing", "unknown", "unknown", "failing", "unknown", "unknown", None]


def test_fixing_a_helper_is_not_flakiness(project):
    for _ in range(2):
        project.write_helper(1)
        project.report("fail")
        project.restore_helper()
        project.report("pass")
    assert project.get_state() == ACTIVE


def test_proposed_claim_with_failing_test_has_a_cause(project):
    project.propose_claim("--test", "test_cap", statement="Second.")
    assert project.get_state("Second.") == ("proposed", None)
    project.report("fail")
    assert project.get_state("Second.") == ("proposed", "failing")


def test_derived_claim_takes_the_worst_cause(project):
    project.propose_claim("--derived-from", project.claim_id, statement="Child.", subject="greet")
    project.write_helper(1)
    assert project.get_state("Child.") == UNTESTED
    project.edit("other.py", "1", "2")
    assert project.get_state("Child.") == ("stale", "changed")
    project.report("fail")
    assert project.get_state("Child.") == FAILING


def test_confidence_rises_only_for_a_change_that_an_unchanged_test_passed(project, monkeypatch):
    set_principal(monkeypatch, "agent:a")
    confidences = []
    for edits in (
        [("helpers.py", "min", "max")],
        [("pay.py", "100", "200"), ("test_pay.py", "100", "200")],
        [("pay.py", "cents, 200", "int(cents), 200")],
    ):
        for edit in edits:
            project.edit(*edit)
        project.report("pass")
        confidences.append(project.get_claim(project.claim_id)["confidence"])
    assert confidences == [0.7, 0.7, 0.745]
