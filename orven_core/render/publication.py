"""The text of `orven theory publish`."""

from orven_core.git.evidence_branch import BRANCH_NAME
from orven_core.operations.theory.publish import PublishResult
from orven_core.render.text import format_count


def format_publication(result: PublishResult) -> str:
    if result.commit is None:
        return "There are no results for HEAD to publish."
    outcomes = format_count(result.outcome_count, "new outcome")
    return (
        f"{BRANCH_NAME} is at {result.commit[:10]}, with {outcomes}."
        f" Share it with `git push origin {BRANCH_NAME}`."
    )
