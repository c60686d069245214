"""A claim from proposal to staleness and back, through the CLI and the MCP server."""

import pytest

from support.theory import REFUND_SELECTOR, REFUND_TEST_ID, summarize_transitions

STALE_TRANSITION = ("active", "stale", "code-changed")


@pytest.mark.parametrize("fixture_name", ["theory_project", "theory_project_without_git"])
def test_claim_status_follows_test_outcomes(fixture_name, request):
    project = request.getfixturevalue(fixture_name)
    claim_id = project.propose_claim("--test", REFUND_TEST_ID)
    assert project.get_status(claim_id) == "proposed"
    assert project("theory", "recall")["claims"] == []

    result = project.record_outcome("pass")
    assert summarize_transitions(result) == [("proposed", "active", "test-passed")]
    initial_confidence = project.get_claim(claim_id)["confidence"]
    assert project("theory", "anchor")["commit"] is None

    project.write_refund_version(1)
    (stale_claim,) = project("theory", "recall")["claims"]
    assert stale_claim["status"] == "stale"
    assert f"{REFUND_SELECTOR} changed" in stale_claim["reason"]
    assert summarize_transitions(project("theory", "diff")) == [STALE_TRANSITION]

    result = project.record_outcome("pass")
    assert summarize_transitions(result) == [("stale", "active", "test-passed")]
    assert project.get_claim(claim_id)["confidence"] > initial_confidence
    assert project.get_claim(claim_id)["survivals"] == 1
    assert project("theory", "check")["problems"] == []


def test_mcp_tools_cover_claim_lifecycle(theory_project):
    head_commit = theory_project.commit()
    with theory_project.mcp() as client:

        def propose_claim(**fields):
            defaults = {"kind": "invariant", "subjects": ["apply_refund"], "verify": True}
            (claim,) = client("theory_propose", **defaults, **fields)["claims"]
            return claim

        def get_claim(claim_id):
            return client("theory_recall", query=claim_id, status="all")["claims"][0]

        def record_pass():
            fields = {"kind": "ci-run", "source": "ci", "summary": "Green."}
            client("theory_evidence", **fields, tests=[f"{REFUND_TEST_ID}=pass"])

        tested = propose_claim(statement="Once.", tests=[REFUND_TEST_ID])
        untested = propose_claim(statement="Rounds.")
        assert (tested["status"], untested["status"]) == ("proposed", "active")
        assert tested["author"].startswith("agent:")
        record_pass()
        activated = get_claim(tested["id"])
        assert activated["status"] == "active"
        assert client("theory_anchor")["commit"] == head_commit

        theory_project.write_refund_version(1)
        assert "invariant, stale" in client("orven_page_in", symbols=["apply_refund"])
        assert summarize_transitions(client("theory_diff")) == [STALE_TRANSITION] * 2
        assert summarize_transitions(client("theory_verify")) == [STALE_TRANSITION] * 2
        record_pass()
        assert get_claim(tested["id"])["status"] == "active"
        assert get_claim(tested["id"])["confidence"] > activated["confidence"]

        theory_project.write_refund_version(0)
        assert get_claim(untested["id"])["confidence"] > untested["confidence"]
        assert len(client("theory_explain", symbol="apply_refund")["claims"]) == 2
        error = client("theory_attest", claim=untested["id"], verdict="refute", is_error=True)
        assert error["code"] == "forbidden"
        assert client("theory_check")["problems"] == []


def test_queries_change_no_tracked_file(theory_project):
    claim_id = theory_project(*theory_project.build_proposal())["claims"][0]["id"]
    theory_project.commit()
    theory_project("theory", "explain", "apply_refund")
    theory_project("theory", "render")
    assert theory_project.get_status(claim_id) == "proposed"
    assert theory_project.git("status", "--porcelain") == ""


def test_verify_without_transition_writes_nothing(theory_project):
    theory_project(*theory_project.build_proposal())
    theory_project("theory", "verify")
    theory_project.commit()
    theory_project.edit("pay.py", "    if order", "    # Idempotent.\n    if order")
    assert theory_project("theory", "verify")["transitions"] == []
    assert theory_project.git("status", "--porcelain") == "M pay.py"
