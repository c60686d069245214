"""The settings of a change apply to its base too, which must not hide a regression."""

from support.changes import list_problems, start_work_branch


def test_check_fails_for_settings_that_hide_a_claim(review_project):
    claim_id = review_project.propose_claim()
    start_work_branch(review_project)
    for settings, expected_problems in (
        ("l1TokenBudget = 5000\n", []),
        ('ignoredDirectories = ["generated"]\n', []),
        ("maxFileBytes = 10\n", [("made-stale", claim_id)]),
        ('disabledPlugins = ["checkers"]\n', [("made-stale", claim_id)]),
    ):
        review_project.write(".orven/project.toml", settings)
        assert list_problems(review_project, "main", level="regression") == expected_problems
    review_project.commit()
    assert list_problems(review_project, "main", "HEAD") == [("made-stale", claim_id)]
    assert list_problems(review_project, "HEAD") == []
