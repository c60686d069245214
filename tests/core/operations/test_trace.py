"""`orven theory trace`: a record's ancestors, descendants and history."""

from support.theory import set_principal


def test_trace_lists_ancestors_descendants_and_history(theory_project, monkeypatch):
    evidence_id, root_id, child_id, leaf_id = theory_project.create_derivation_chain()
    set_principal(monkeypatch, "human:reviewer")
    theory_project.attest_claim(child_id, "--refute", "--note", "Not so.")
    trace = theory_project("theory", "trace", child_id[:8])
    ancestors = [(node["record"]["id"], node["depth"]) for node in trace["rests_on"]]
    assert ancestors == [(root_id, 1), (evidence_id, 2)]
    (descendant,) = trace["supports"]
    assert (descendant["record"]["id"], descendant["record"]["status"]) == (leaf_id, "stale")
    (refutation,) = (entry for entry in trace["history"] if entry["event"] == "refute")
    assert refutation["author"] == "human:reviewer"
    assert "Not so." in refutation["detail"]
    output = theory_project.run("theory", "trace", evidence_id).out
    assert f'\n        `- [{leaf_id[:10]} invariant, stale] "Leaf."' in output


def test_trace_rejects_unknown_id(theory_project):
    theory_project.propose_claim()
    assert theory_project.error("theory", "trace", "0" * 24)["code"] == "not-found"


def test_trace_of_diamond_derivations_grows_linearly(theory_project):
    level_ids = [theory_project.propose_claim()]
    for depth in range(6):
        options = [f"--derived-from={parent_id}" for parent_id in level_ids]
        level_ids = [
            theory_project.propose_claim(*options, statement=f"{depth}{suffix}") for suffix in "ab"
        ]
    assert len(theory_project("theory", "trace", level_ids[0])["rests_on"]) == 2 + 4 * 4 + 2
