"""`orven theory diff --staged`, and the pre-commit hook that runs it."""

import os
import shlex
import sysconfig

import pytest
import yaml

from support.changes import list_problems, start_work_branch
from support.paths import CHECKOUT_ROOT
from support.theory import TheoryProject

(HOOK,) = yaml.safe_load((CHECKOUT_ROOT / ".pre-commit-hooks.yaml").read_bytes())
_, *HOOK_ARGUMENTS = shlex.split(HOOK["entry"])


def test_hook_checks_only_what_is_staged(theory_project):
    claim_id = theory_project.propose_claim()
    theory_project.git("add", "-A")
    assert theory_project.run(*HOOK_ARGUMENTS).status == 0, "the hook must allow the first commit"
    theory_project.commit()
    theory_project.write_refund_version(1)
    assert theory_project.run(*HOOK_ARGUMENTS).status == 0
    theory_project.attest_claim(claim_id)
    theory_project.git("add", "-u")
    assert theory_project.run(*HOOK_ARGUMENTS).status == 1
    theory_project.git("add", "-A")
    assert theory_project.run(*HOOK_ARGUMENTS).status == 0

    theory_project.commit()
    theory_project("theory", "forget", claim_id)
    theory_project.git("add", "-u")
    assert list_problems(theory_project, "--staged") == [("dropped-claim", claim_id)]
    theory_project.git("add", "-A")
    assert list_problems(theory_project, "--staged") == []
    assert theory_project.error("theory", "diff", "HEAD", "HEAD", "--staged")["code"] == "usage"


@pytest.mark.skipif(os.name != "posix", reason="needs a shell script as a hook")
def test_git_hook_checks_project_in_subdirectory_with_temporary_index(orven):
    project = TheoryProject(orven.root / "service").write_sample_files()
    project.propose_claim("--test", project.sample.test_id)
    project.record_outcome("pass")
    orven.commit()
    hook = f"#!/bin/sh\n{sysconfig.get_path('scripts')}/{HOOK['entry']} > .git/output\nexit 0\n"
    orven.write(".git/hooks/pre-commit", hook).chmod(0o755)
    project.write_refund_version(1)
    project.record_outcome("pass")
    orven.git("commit", "-qam", "Leave the result untracked")
    assert "Made stale (changed)" in orven.read(".git/output")
    assert not (orven.root / ".orven").exists()


def test_merge_is_not_blamed_for_stale_claim_of_other_branch(review_project):
    inherited_id = review_project.propose_claim()
    broken_id = review_project.propose_claim(subject="fee")
    start_work_branch(review_project)
    review_project.edit("pay.py", "max(", "min(")
    review_project.commit()
    review_project.git("switch", "-q", "main")
    review_project.git("merge", "-q", "--no-ff", "--no-commit", "work")
    assert list_problems(review_project, "--staged") == []
    review_project.edit("pay.py", "0.029", "0.03")
    review_project.git("add", "-u")
    assert list_problems(review_project, "--staged") == [("made-stale", broken_id)]
    assert review_project.get_status(inherited_id) == "stale"
