"""Installing Orven in a project and its clients, and removing it."""

from collections.abc import Callable, Sequence

import attrs

from orven_core.common.paths import CONFIG_PATH
from orven_core.edits.servers import standard_server
from orven_core.install import clients, removal
from orven_core.install.edit_plan import EditPlan, FileChange
from orven_core.install.gitignore import repair_gitignore
from orven_core.install.settings import remove_generated_defaults
from orven_core.operations.status import ProjectStatus, get_status
from orven_core.project.project import Project
from orven_core.theory.model.authorization import is_human, require_authority, require_human
from orven_core.theory.storage import transaction
from orven_core.theory.storage.authors import list_file_authors
from orven_core.theory.storage.store import Store


@attrs.frozen
class InitResult:
    status: ProjectStatus
    notes: list[str]


@attrs.frozen
class SetupResult:
    clients: list[str]
    changes: list[FileChange]
    dry_run: bool
    notes: list[str]


@attrs.frozen
class PurgePlan:
    paths: list[str]
    statements: dict[str, str]
    """The statement of each claim in `paths`, by id."""
    common_paths: list[str]
    """Those of `paths` that all worktrees share."""


@attrs.frozen
class RemovalResult:
    changes: list[FileChange]
    kept: list[str]
    deleted_claims: list[str]
    notes: list[str]


def initialize_project(project: Project) -> InitResult:
    """Create the store, register the server, and index the project."""
    plan = EditPlan(project.root)
    clients.plan_edits(plan, lambda programs: [standard_server(programs.server)])
    if project.repository:
        repair_gitignore(plan)
    plan.check_writable()
    project.paths.ensure_local_directory()
    with transaction.acquire_write_lock(project.root):
        transaction.create_store(project.root)
    plan.apply_changes()
    notes = clients.list_path_notes()
    if keys := remove_generated_defaults(project.root):
        notes.append(f"removed the default values of {', '.join(keys)} from {CONFIG_PATH}")
    project.services.parse_cache.index.file_list.force_rescan()
    return InitResult(project.run(get_status), notes)  # `run` reloads the settings.


def configure_clients(
    project: Project, names: Sequence[str], *, dry_run: bool = False
) -> SetupResult:
    """Write the files of the clients `names`. With `dry_run`, only list the changes."""
    plan, selected = EditPlan(project.root), clients.select_clients(project.plugins, names)
    for client in selected:
        clients.plan_client_edits(plan, project.plugins, client)
    plan.check_writable()
    changes = plan.list_changes() if dry_run else plan.apply_changes()
    notes = clients.list_path_notes() + [
        f"{path} was edited by hand and is kept. Delete Orven's text there to get the current one."
        for path in plan.list_modified_paths()
    ]
    if changes:
        notes += [f"{client.name}: {client.next_step}" for client in selected if client.next_step]
    return SetupResult([client.name for client in selected], changes, dry_run, notes)


def remove_installation(
    project: Project, confirm_purge: Callable[[PurgePlan], None] | None = None
) -> RemovalResult:
    """Remove Orven's edits and caches, and keep all that cannot be rebuilt.

    With `confirm_purge`, which raises to refuse, also delete claims, swap and local settings.
    """
    root = project.root
    project.paths.ensure_local_directory()
    project.services.swap.move_local_entries()
    plan = removal.RemovalPlan(root, project.plugins)
    purge = _purge_data(project, confirm_purge) if confirm_purge else PurgePlan([], {}, [])
    with transaction.acquire_write_lock(root):
        transaction.revert_unfinished_write(root)
    data_paths = removal.list_data_paths(project.paths)
    changes = plan.apply_changes(project.repository, data_paths)
    changes += [FileChange(path, "delete") for path in purge.paths]
    project.close()
    locked_paths = removal.delete_generated_files(project.paths, data_paths)
    kept_paths = [*plan.modified_paths, *data_paths, *locked_paths]
    note = "some caches are in use or read-only. Close the clients, and run `orven remove` again."
    notes = [note] if locked_paths else []
    if purge.common_paths:
        notes.append(f"every worktree of this repository has lost {', '.join(purge.common_paths)}")
    return RemovalResult(changes, kept_paths, [*purge.statements], notes)


def _purge_data(project: Project, confirm_purge: Callable[[PurgePlan], None]) -> PurgePlan:
    """Delete what `confirm_purge` accepts. It is called without the lock, as it may prompt."""
    project.request.require_writable()
    while True:
        purge = _plan_purge(project, project.theory.open_store())
        confirm_purge(purge)
        with project.theory.open_write_transaction() as theory:
            if _plan_purge(project, theory.store) == purge:
                removal.delete_paths(*(project.root / path for path in purge.paths))
                return purge


def _plan_purge(project: Project, store: Store) -> PurgePlan:
    """Return what a purge deletes. Raise unless the principal may delete every file of `store`."""
    principal = project.request.principal
    for author in list_file_authors(store):
        require_authority(principal, author, "purge")
    if store.list_unreadable_files():
        require_human(principal, "purge files whose author cannot be read")
    data_paths = removal.list_data_paths(project.paths)
    purged_paths = removal.select_purged_paths(data_paths, is_human=is_human(principal))
    return PurgePlan(
        purged_paths,
        {claim_id: fields["statement"] for claim_id, fields in store.iter_records("claim")},
        removal.select_common_paths(project.paths, purged_paths),
    )
