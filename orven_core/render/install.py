"""The results of `setup`, `remove` and `doctor` as text."""

from orven_core.install.diagnostics import Diagnosis
from orven_core.install.edit_plan import FileChange
from orven_core.operations.clients.install import PurgePlan, RemovalResult, SetupResult
from orven_core.render.text import format_count, to_single_line
from orven_core.theory.model.ids import abbreviate_id

MAX_DETAIL_WIDTH = 400
MAX_LISTED_CLAIMS = 20
MAX_STATEMENT_WIDTH = 80


def format_setup(result: SetupResult) -> str:
    clients = ", ".join(result.clients)
    if not result.changes:
        return f"Already set up: {clients}."
    if result.dry_run:
        lines = [f"would {change.action} {change.path}" for change in result.changes]
        return "\n".join([*lines, "Nothing was written."])
    return "\n".join([*map(_format_change, result.changes), f"Set up {clients}."])


def format_purge_plan(plan: PurgePlan) -> str:
    paths, claim_count = ", ".join(plan.paths) or "no data", len(plan.statements)
    lines = [f"--purge-theory would delete {paths}, with {format_count(claim_count, 'claim')}"]
    for claim_id, statement in list(plan.statements.items())[:MAX_LISTED_CLAIMS]:
        lines.append(
            f"  {abbreviate_id(claim_id)} {to_single_line(statement, MAX_STATEMENT_WIDTH)}"
        )
    if claim_count > MAX_LISTED_CLAIMS:
        lines.append(f"  and {claim_count - MAX_LISTED_CLAIMS:,} more")
    if plan.common_paths:
        lines.append(f"This affects every worktree: they share {', '.join(plan.common_paths)}.")
    return "\n".join(lines)


def format_removal(result: RemovalResult) -> str:
    lines = [*map(_format_change, result.changes), *(f"kept {path}" for path in result.kept)]
    if result.deleted_claims:
        lines.append(f"Deleted {format_count(len(result.deleted_claims), 'claim')}.")
    return "\n".join([*lines, "Removed Orven's client entries and caches."])


def format_diagnosis(diagnosis: Diagnosis) -> str:
    lines = [f"ok      {check.name}: {check.detail}" for check in diagnosis.passed]
    for problem in diagnosis.problems:
        detail = to_single_line(problem.detail, MAX_DETAIL_WIDTH)
        lines += [f"error:  {problem.code}: {detail}", f"hint:   {problem.action}"]
    return "\n".join([*lines, f"{format_count(len(diagnosis.problems), 'problem')} found."])


def _format_change(change: FileChange) -> str:
    return f"{change.action}d {change.path}"
