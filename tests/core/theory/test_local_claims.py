"""Local claims stay out of git and out of everything shared."""

from contextlib import closing

import pytest

from orven_core import Workspace
from orven_core.api import reports

PRIVATE_EVIDENCE = ("theory", "evidence", "--kind=ci-run", "--source=roe", "--summary=roe's run")


def read_shared_store(project):
    return "".join(file.read_text() for file in project.list_store_files())


def test_local_claim_changes_no_shared_file(theory_project):
    theory_project.commit()
    claim_id = theory_project.propose_claim("--local", statement="Private.")
    theory_project.attest_claim(claim_id, "--note", "Private too.")
    fields = ("--kind", "trace", "--source", "x", "--summary", "Private.")
    theory_project("theory", "evidence", *fields, "--claim", claim_id)
    assert theory_project.get_status(claim_id) == "active"
    assert theory_project.git("status", "--porcelain") == ""
    assert theory_project("theory", "anchor")["claims"] == 0
    assert theory_project("theory", "render")["claims"] == 0


def test_shared_claim_cannot_derive_from_local_claim(theory_project):
    claim_id = theory_project.propose_claim("--local", statement="Private.")
    error = theory_project.error(*theory_project.build_proposal("--derived-from", claim_id))
    assert error["code"] == "local-parent"


def test_forgetting_local_claim_changes_no_shared_file(theory_project):
    theory_project.commit()
    claim_id = theory_project.propose_claim("--local", statement="Mine.")
    theory_project.attest_claim(claim_id, "--note", "Mine too.")
    theory_project.propose_claim("--local", "--derived-from", claim_id, statement="Also mine.")
    error = theory_project.error(*theory_project.build_proposal("--derived-from", claim_id))
    assert error["code"] == "local-parent"
    assert len(theory_project("theory", "forget", claim_id)["forgotten"]) == 3
    assert theory_project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("test_id", ["test_roe", "tests/test_people.py::test_roe[1]"])
def test_manual_result_for_local_claim_changes_no_shared_file(theory_project, test_id):
    theory_project.commit()
    claim_id = theory_project.propose_claim("--local", "--test", "test_roe")
    for outcome in ("skip", "pass", "pass"):
        assert theory_project(*PRIVATE_EVIDENCE, f"--test={test_id}={outcome}")["id"]
    assert theory_project.get_status(claim_id) == "active"
    theory_project.attest_claim(claim_id, "--retire")
    theory_project(*PRIVATE_EVIDENCE, f"--test={test_id}=fail")
    assert theory_project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("has_report", [False, True])
def test_run_for_local_and_shared_claims_commits_only_shared_outcome(theory_project, has_report):
    local_id = theory_project.propose_claim("--local", "--test", "test_roe")
    shared_id = theory_project.propose_claim("--test", "test_once")
    options = ["--test=test_roe=pass", "--test=test_once=pass"]
    if has_report:
        report = theory_project.write("run.tap", "1..2\nok - test_roe\nok - test_once\n")
        theory_project.commit()
        options = ["--report", report, "--commit=HEAD", "--claim", local_id]
    theory_project(*PRIVATE_EVIDENCE, *options)
    assert theory_project.get_status(local_id) == theory_project.get_status(shared_id) == "active"
    assert "roe" not in read_shared_store(theory_project)


def test_plugin_evidence_commits_no_test_of_local_claim(theory_project):
    theory_project.propose_claim("--local", "--test", "test_roe")
    with closing(Workspace.find(theory_project.root)) as workspace:
        workspace.record_evidence("gate", "Accepted.", [reports.TestResult("test_roe", "pass")])
    assert "Accepted." in read_shared_store(theory_project)
    assert "roe" not in read_shared_store(theory_project)


def test_shared_claim_does_not_name_local_claim_that_it_supersedes(theory_project):
    local_id = theory_project.propose_claim("--local", statement="Private.")
    theory_project.propose_claim("--supersedes", local_id)
    assert theory_project.get_claim(local_id)["closed"] == "superseded"
    assert local_id not in read_shared_store(theory_project)
