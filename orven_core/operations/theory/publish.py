"""Sharing test results on the evidence branch."""

import attrs

from orven_core.api.errors import OrvenError
from orven_core.git.evidence_branch import EvidenceBranch
from orven_core.project.project import Project
from orven_core.theory import publication
from orven_core.theory.service import get_store_for


@attrs.frozen
class PublishResult:
    commit: str | None
    """The commit of the evidence branch; None if nothing was ever published."""
    outcome_count: int = attrs.field(metadata={"json": "omit"})


def publish_results(project: Project) -> PublishResult:
    """Commit the results that are valid for HEAD to the local evidence branch."""
    if not (repository := project.open_repository()):
        message = f"{project.root} is not a git checkout, so there is no branch to publish to"
        raise OrvenError("no-git", message, "Run `git init`, and commit the project.")
    codebase, author = project.open_codebase("HEAD"), project.request.principal
    with project.theory.lock_store() as store:
        committed_store = get_store_for(store, codebase, local_results=False)
        results = publication.select_new_results(store, committed_store, codebase)
        commit = publication.publish_results(store, EvidenceBranch(repository), author, results)
    return PublishResult(commit, len(results.events))
