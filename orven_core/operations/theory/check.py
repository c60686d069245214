"""Auditing the store, and setting aside its damaged or missing files."""

from collections.abc import Sequence
from contextlib import nullcontext

import attrs

from orven_core.operations.theory.store_warnings import get_write_warnings
from orven_core.project.project import Project
from orven_core.theory.model.authorization import require_human
from orven_core.theory.model.ids import select_by_prefix
from orven_core.theory.storage.audit import StoreProblem, find_problems
from orven_core.theory.storage.format import get_record_id
from orven_core.theory.storage.store import Store
from orven_core.theory.storage.transaction import acquire_write_lock


@attrs.frozen
class AuditResult:
    problems: Sequence[StoreProblem]
    files: int


@attrs.frozen
class SetAsideResult:
    set_aside: Sequence[str]
    warnings: Sequence[str]


def check_store(project: Project) -> AuditResult:
    # The lock keeps a write in progress from being reported as damage.
    with acquire_write_lock(project.root) if project.paths.is_writable() else nullcontext():
        return _audit_store(project, project.theory.open_store())


def set_files_aside(project: Project, paths_or_ids: Sequence[str]) -> SetAsideResult:
    """Make the store ignore damaged or missing files. They count again once they are restored."""
    require_human(project.request.principal, "set a file aside")
    with project.theory.open_write_transaction() as theory:
        damaged_ids = {
            get_record_id(problem.path)
            for problem in _audit_store(project, theory.store).problems
            if problem.code not in ("ignored", "forgotten")
        }
        record_ids = sorted({_resolve_damaged_id(damaged_ids, name) for name in paths_or_ids})
        theory.store.write_records(project.request.principal, set_aside=record_ids)
    return SetAsideResult(record_ids, get_write_warnings(project, theory.store))


def _audit_store(project: Project, store: Store) -> AuditResult:
    store.rehash_files()
    return AuditResult(find_problems(store, project.open_repository()), store.count_files())


def _resolve_damaged_id(damaged_ids: set[str], path_or_id: str) -> str:
    hint = "Give a path or an id as `orven theory check` prints it."
    prefix = get_record_id(path_or_id.replace("\\", "/"))
    return select_by_prefix(damaged_ids, prefix, "damaged or missing file", hint)
