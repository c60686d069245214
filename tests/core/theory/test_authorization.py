"""What an agent may change, and what read-only mode refuses."""

from support.theory import REFUND_TEST_ID, list_ids, set_principal


def test_only_human_lifts_refutation(theory_project, monkeypatch):
    set_principal(monkeypatch, "agent:a")
    claim_id = theory_project.propose_claim("--test", REFUND_TEST_ID)
    set_principal(monkeypatch, "human:h")
    theory_project.attest_claim(claim_id, "--refute", "--note", "Not for gift cards.")
    set_principal(monkeypatch, "agent:a")
    theory_project.record_outcome("pass")
    assert theory_project.propose_claim("--test", REFUND_TEST_ID) == claim_id
    for command in (
        ("theory", "attest", claim_id),
        ("theory", "attest", claim_id, "--retire"),
        theory_project.build_proposal("--supersedes", claim_id),
    ):
        assert theory_project.error(*command)["code"] == "forbidden"
    assert theory_project.get_reason(claim_id) == "refuted by human:h: Not for gift cards."
    set_principal(monkeypatch, "human:h")
    assert theory_project.attest_claim(claim_id)["status"] == "active"


def test_agent_closes_only_claims_of_agents(theory_project, monkeypatch):
    human_claim_id = theory_project.propose_claim()
    set_principal(monkeypatch, "agent:a")
    assert (
        theory_project.error("theory", "attest", human_claim_id, "--retire")["code"] == "forbidden"
    )
    old_id = theory_project.propose_claim(statement="Old.")
    new_id = theory_project.propose_claim("--supersedes", old_id, statement="New.")
    assert theory_project.propose_claim("--supersedes", old_id, statement="New.") == new_id
    theory_project.attest_claim(new_id, "--retire")
    closed = {claim_id: claim["closed"] for claim_id, claim in theory_project.get_claims().items()}
    assert closed == {human_claim_id: None, old_id: "superseded", new_id: "retired"}
    assert list_ids(theory_project("theory", "recall")["claims"]) == [human_claim_id]


def test_read_only_mode_refuses_cli_writes(theory_project, monkeypatch):
    claim_id = theory_project.propose_claim()
    files = theory_project.list_store_files()
    monkeypatch.setenv("ORVEN_READ_ONLY", "1")
    for command in (
        theory_project.build_proposal(),
        theory_project.build_proposal("--local"),
        ("theory", "verify"),
        ("theory", "anchor"),
        ("theory", "attest", claim_id),
        ("theory", "forget", claim_id),
        ("theory", "set-aside", claim_id),
        ("theory", "evidence", "--kind", "trace", "--source", "here", "--summary", "A run."),
        ("theory", "evidence", "--report", "out.xml", "--run", "git init ran"),
        ("remove", "--purge-theory"),
    ):
        assert theory_project.error(*command)["code"] == "read-only", command
    assert theory_project("theory", "forget", claim_id, "--dry-run")["forgotten"] == [claim_id]
    assert theory_project.get_status(claim_id) == "active"
    assert theory_project.list_store_files() == files
    assert not (theory_project.root / "ran").exists()


def test_read_only_mode_refuses_mcp_writes(theory_project, monkeypatch):
    claim_id = theory_project.propose_claim()
    files = theory_project.list_store_files()
    monkeypatch.setenv("ORVEN_READ_ONLY", "1")
    with theory_project.connect_mcp() as client:
        hints = {tool.name: tool.annotations.read_only_hint for tool in client.tools()}
        assert {"theory_recall", "orven_write_scratch"} < hints.keys()
        assert {hints[name] for name in hints if name.startswith("theory_")} == {True}
        assert client("theory_forget", ids=[claim_id], is_error=True)["code"] == "read-only"
    assert theory_project.list_store_files() == files
