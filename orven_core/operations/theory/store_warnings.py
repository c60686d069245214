"""Warnings about the store that accompany an operation's result."""

from orven_core.project.project import Project
from orven_core.theory.storage.audit import find_ignored_files
from orven_core.theory.storage.store import Store


def get_write_warnings(project: Project, store: Store) -> list[str]:
    """Return the warnings about a write to `store`: files that git ignores, or that it deleted."""
    paths = store.written_paths
    problems = find_ignored_files(project.repository, paths) if paths else []
    warnings = [f"{problem.detail}. {problem.action}" for problem in problems]
    if erased_paths := store.erased_paths:
        count = f"{len(erased_paths):,} of the theory's files"
        warnings.append(f"Deleted {count} that were forgotten, such as {erased_paths[0]}.")
    return warnings


def get_read_warnings(store: Store) -> list[str]:
    if file_count := len(store.list_unreadable_files()):
        return [f"{file_count} of the theory's files cannot be read. Run `orven theory check`."]
    return []
