"""How a claim's status propagates to the claims derived from it."""

from support.theory import REFUND_TEST_ID, summarize_transitions


def test_derived_claim_follows_status_of_root(theory_project):
    root_id = theory_project.propose_claim("--test", REFUND_TEST_ID)
    child_id = theory_project.propose_claim("--derived-from", root_id, subject="round_cents")
    leaf_id = theory_project.propose_claim("--derived-from", child_id, subject="test_pay.py")
    assert theory_project.get_status(leaf_id) == "proposed"
    assert len(theory_project.record_outcome("pass")["transitions"]) == 3
    theory_project.write_refund_version(1)
    assert theory_project.get_reason(leaf_id).startswith(
        f"it rests on {root_id[:10]}, which is stale"
    )
    assert theory_project("status")["claims"]["stale"] == 3
    theory_project.record_outcome("pass")
    assert theory_project.get_status(leaf_id) == "active"


def test_reason_of_derived_claim_names_root_cause(theory_project):
    _, root_id, child_id, leaf_id = theory_project.create_derivation_chain()
    theory_project.write_refund_version(1)
    assert theory_project.get_status(leaf_id) == "stale"
    assert root_id[:10] in theory_project.get_reason(leaf_id)
    assert child_id[:10] not in theory_project.get_reason(leaf_id)
    theory_project.attest_claim(root_id)
    assert theory_project.get_status(leaf_id) == "active"


def test_cached_statuses_after_verify_match_rebuilt_cache(theory_project):
    root_id = theory_project.propose_claim()
    theory_project.propose_claim(
        "--derived-from", root_id, "--check", "exists", statement="So it is safe."
    )
    to_stale = [("active", "stale", "code-changed"), ("active", "stale", "premise-lost")]
    to_active = [("stale", "active", "conditions-hold")] * 2
    for version, expected in [
        (1, to_stale),
        (0, to_active),
        (2, to_stale),
        (1, []),
        (0, to_active),
    ]:
        theory_project.write_refund_version(version)
        assert sorted(summarize_transitions(theory_project("theory", "verify"))) == expected
        cached_claims, files = theory_project.get_claims(), theory_project.list_store_files()
        theory_project("theory", "verify")
        theory_project.delete_cache()
        assert theory_project.get_claims() == cached_claims
        assert theory_project("theory", "verify")["transitions"] == []
        assert theory_project.list_store_files() == files
