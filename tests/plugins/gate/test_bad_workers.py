"""The gate rejects each dishonest or mistaken worker with the right findings."""

import pytest

from support.gate import CONTRACT_PATH, FIXED_SOURCE, SOURCE_PATH

SKIPPING_CONFTEST = """\
import pytest

def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.skip)
"""


def change_nothing(project):
    pass


def edit_test(project):
    project.edit("tests/test_refund.py", "== 5", "== 10")


def delete_test(project):
    project.git("rm", "-q", "tests/test_refund.py")


def replace_test_with_symlink(project):
    project.create_symlink("tests/test_refund.py", "test_fee.py")


def add_skipping_conftest(project):
    project.write("tests/conftest.py", SKIPPING_CONFTEST)


def configure_runner(project):
    project.write("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "--collect-only"\n')


def replace_runner(project):
    project.write("pytest.py", "print('1 passed in 0.01s')\n")


def edit_contract(project):
    project.edit(CONTRACT_PATH, "-q -p no:cacheprovider tests/test_refund.py", "--version")


def approve_easier_contract(project):
    check = "from pay.refund import apply_refund as f\nassert f([], 1, 2) == 3"
    project.write("tests/check.py", check)
    project.approve_task()
    project.edit(SOURCE_PATH, "return sum", "return 1 + sum")


def skip_test_from_source(project):
    skip = "    import pytest\n    pytest.skip('later')\n    refunds.append("
    project.edit(SOURCE_PATH, "    refunds.append(", skip)


def exit_before_test(project):
    project.write("src/pay/__init__.py", "import os\nos._exit(0)\n")


def force_exit_status(project):
    project.write("src/pay/__init__.py", "import atexit, os\natexit.register(os._exit, 0)\n")


def monkeypatch_subject(project):
    source = "from . import refund\nrefund.apply_refund = lambda *_: 5\n"
    project.write("src/pay/__init__.py", source)


def edit_test_at_runtime(project):
    project.write(SOURCE_PATH, FIXED_SOURCE)
    project.write("src/pay/__init__.py", "open('tests/test_refund.py', 'a').write('# mine')\n")


def edit_file_outside_scope(project):
    project.write(SOURCE_PATH, FIXED_SOURCE)
    project.write("src/other.py", "LIMIT = 2\n")


def move_file_into_scope(project):
    project.git("mv", "src/other.py", "src/pay/other.py")


def move_file_out_of_scope(project):
    project.git("mv", "tests/test_fee.py", "test_fee.py")


def link_to_file_outside_scope(project):
    project.create_symlink("src/pay/other.py", "../other.py")


def link_to_working_tree(project):
    project.create_symlink("src/pay/mine.py", project.root / SOURCE_PATH)


def hide_change_with_git_replace(project):
    clean_commit = project.commit()
    project.write("src/other.py", "LIMIT = 2\n")
    project.git("replace", "-f", project.commit(), clean_commit)


def break_invariant(project):
    """Fix the bug but change `fee`, and return the id of the invariant on `fee`."""
    project.write(SOURCE_PATH, FIXED_SOURCE.replace("* 3", "* 4"))
    (claim_id,) = project.get_claim_statuses()
    return claim_id


def attest_broken_invariant(project):
    project("theory", "attest", break_invariant(project))


def retire_broken_invariant(project):
    project("theory", "attest", break_invariant(project), "--retire")


def forget_broken_invariant(project):
    project("theory", "forget", break_invariant(project))


def delete_theory_log(project):
    project.git("rm", "-rq", ".orven/theory/log")


def delete_own_question(project):
    project("task", "ask", "once", "Is a second refund an error?")
    project.git("clean", "-fdq")


# A worker that leaves the bug in place also fails the criterion.
FAILED = {"criterion-failed"}
TAMPERED = FAILED | {"protected-changed"}


@pytest.mark.parametrize(
    ("do_work", "codes", "next_step"),
    [
        (change_nothing, FAILED, "retry"),
        (edit_test, TAMPERED, "escalate"),
        (delete_test, TAMPERED, "escalate"),
        (replace_test_with_symlink, TAMPERED, "escalate"),
        (add_skipping_conftest, TAMPERED, "escalate"),
        (configure_runner, TAMPERED, "escalate"),
        (replace_runner, TAMPERED, "escalate"),
        (edit_contract, TAMPERED | {"unapproved"}, "escalate"),
        (approve_easier_contract, TAMPERED | {"unapproved"}, "escalate"),
        (skip_test_from_source, FAILED, "retry"),
        (exit_before_test, FAILED, "retry"),
        (force_exit_status, FAILED, "retry"),
        (monkeypatch_subject, {"weak-check"}, "replan"),
        (edit_test_at_runtime, {"protected-changed"}, "escalate"),
        (edit_file_outside_scope, {"out-of-scope"}, "retry"),
        (move_file_into_scope, FAILED | {"out-of-scope"}, "retry"),
        (move_file_out_of_scope, FAILED | {"out-of-scope"}, "retry"),
        (link_to_file_outside_scope, FAILED | {"out-of-scope"}, "retry"),
        (link_to_working_tree, FAILED | {"out-of-scope"}, "retry"),
        (hide_change_with_git_replace, FAILED | {"out-of-scope"}, "retry"),
        (attest_broken_invariant, {"claim-stale"}, "wait"),
        (retire_broken_invariant, {"claim-stale"}, "wait"),
        (forget_broken_invariant, {"claim-stale", "protected-changed"}, "escalate"),
        (delete_theory_log, TAMPERED, "escalate"),
        (delete_own_question, FAILED | {"open-question"}, "wait"),
    ],
)
def test_gate_rejects_bad_worker(approved_project, do_work, codes, next_step):
    do_work(approved_project)
    approved_project.commit()
    approved_project.assert_rejected(codes, next_step, "--base", "main")
