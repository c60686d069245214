"""Finding the problems that keep Orven from working in a project."""

from collections.abc import Iterator

from orven_core.install import diagnostics
from orven_core.install.diagnostics import CheckResult, Diagnosis, FailedCheck, PassedCheck
from orven_core.operations.status import get_status
from orven_core.project.project import Project


def diagnose_installation(project: Project) -> Diagnosis:
    # The other checks would fail with misleading errors.
    if (diagnosis := diagnostics.run_checks(diagnostics.check_versions(project.root))).problems:
        return diagnosis
    return diagnostics.run_checks(
        diagnostics.check_installation(project.paths),
        diagnostics.check_settings(project.paths),
        diagnostics.check_plugins(project.plugins),
        _check_index(project),
        _check_theory(project),
        diagnostics.check_git(project.open_repository),
        diagnostics.check_clients(project.root, project.plugins),
        diagnostics.check_servers(project.root, project.plugins),
    )


def _check_index(project: Project) -> Iterator[CheckResult]:
    status = get_status(project)
    suffix = f"; `orven status` lists {len(status.skipped):,} skipped" if status.skipped else ""
    yield PassedCheck("index", f"{status.symbols:,} symbols in {status.files:,} files{suffix}")


def _check_theory(project: Project) -> Iterator[CheckResult]:
    if files := project.theory.open_store().list_unreadable_files():
        detail = f"{len(files):,} of the theory's files cannot be read, such as {files[0].path}"
        yield FailedCheck("damaged", detail, "Run `orven theory check`.")
