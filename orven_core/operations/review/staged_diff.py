"""Checking the commit that git's index would make, as a pre-commit hook does."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

import attrs

from orven_core.api.errors import OrvenError
from orven_core.code.snapshots import STAGED
from orven_core.common.paths import SHARED_STORE
from orven_core.git.index_entries import list_staged_entries
from orven_core.git.repository import GitRepository
from orven_core.operations.review.diff import STAGED_NAME, ChangeReport, evaluate_change
from orven_core.project.project import Project, open_project
from orven_core.theory.change_problems import FailureLevel
from orven_core.theory.diff import get_sort_key


def evaluate_staged_change(project: Project, since: str, level: FailureLevel) -> ChangeReport:
    """Return one report from the revision `since` to git's index, for all projects in `project`.

    Git starts a hook at the top of the worktree, which need not be the root of a project.
    """
    if not (repository := project.open_repository()):
        message = f"--staged needs git's index, and {project.root} is not a git checkout"
        raise OrvenError("no-git", message, "Run `git init` first.")
    is_since_head = repository.resolve_commit(since) == repository.resolve_commit()
    merge_heads = repository.list_merge_heads() if is_since_head else []
    evaluate = partial(_evaluate_project, since=since, merge_heads=merge_heads, level=level)
    reports = []
    for prefix in _list_changed_projects(repository, since):
        with closing(open_project(project.root / prefix)) as changed_project:
            reports.append(changed_project.run(evaluate))
    return ChangeReport(
        sorted((item for report in reports for item in report.transitions), key=get_sort_key),
        reports[0].since if reports else since,
        STAGED_NAME,
        [problem for report in reports for problem in report.problems],
        [weakening for report in reports for weakening in report.weakenings],
        {key: ranges for report in reports for key, ranges in report.places.items()},
    )


def _list_changed_projects(repository: GitRepository, since: str) -> list[str]:
    """Return the path prefix of each project that has a store, and files that differ in `since`."""
    is_unborn = since == "HEAD" and not repository.resolve_commit()
    old_entries = {} if is_unborn else repository.list_tree(repository.require_commit(since))
    new_entries = list_staged_entries(repository.select_commit_index())
    changed_paths = {path for path, _ in old_entries.items() ^ new_entries.items()}
    splits = (f"/{path}".partition(f"/{SHARED_STORE}/") for path in old_entries | new_entries)
    prefixes = {f"{directory}/"[1:] for directory, separator, _ in splits if separator}
    return sorted(key for key in prefixes if any(path.startswith(key) for path in changed_paths))


def _evaluate_project(
    project: Project, since: str, merge_heads: Sequence[str], level: FailureLevel
) -> ChangeReport:
    """Return the report for `project`, without the problems that `merge_heads` already had."""
    report = evaluate_change(project, since, STAGED, level)
    inherited = {
        (problem.code, problem.id)
        for commit in (merge_heads if report.problems else ())
        for problem in evaluate_change(project, since, commit, level).problems
    }
    problems = [
        attrs.evolve(problem, action=f"{problem.action} Then stage {SHARED_STORE}/ too.")
        for problem in report.problems
        if (problem.code, problem.id) not in inherited
    ]
    return attrs.evolve(report, problems=problems)
