"""`orven theory recall`: filters, ranking and the token budget."""

import pytest

from support.theory import list_ids


@pytest.fixture
def claim_ids(theory_project):
    """The ids of claims about `apply_refund`, `round_cents` and the test file."""
    return [
        theory_project.propose_claim(),
        theory_project.propose_claim(
            subject="round_cents", statement="Halves are rounded up. " * 8
        ),
        theory_project.propose_claim(subject="test_pay.py", statement="Tests use no clock."),
    ]


def recall_ids(project, *arguments):
    return list_ids(project("theory", "recall", *arguments)["claims"])


def test_recall_selects_by_query_scope_or_kind(theory_project, claim_ids):
    refund_id, rounding_id, _ = claim_ids
    assert recall_ids(theory_project, "rounding", "halves") == [rounding_id]
    assert recall_ids(theory_project, "apply_refund")[0] == refund_id
    assert set(recall_ids(theory_project, "--scope", "pay.py")) == {refund_id, rounding_id}
    assert recall_ids(theory_project, "--kind", "decision") == []


@pytest.mark.usefixtures("claim_ids")
def test_recall_counts_claims_omitted_by_budget(theory_project):
    result = theory_project("theory", "recall", "--budget", "50")
    assert (len(result["claims"]), result["omitted"]) == (1, 2)


@pytest.mark.usefixtures("claim_ids")
def test_recall_output_is_deterministic(theory_project):
    result = theory_project.run("theory", "recall")
    assert result.status == 0
    assert theory_project.run("theory", "recall") == result
