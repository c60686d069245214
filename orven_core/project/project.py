"""The application object that every operation takes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from orven_core.code.codebase import Codebase
from orven_core.code.snapshots import Revision
from orven_core.common.paths import SWAP_NAME
from orven_core.common.request import RequestContext
from orven_core.git.repository import GitRepository
from orven_core.plugins.manager import PluginManager
from orven_core.project.principal import detect_principal, is_read_only
from orven_core.project.retry import run_with_retries
from orven_core.project.services import ServiceProvider, Services

if TYPE_CHECKING:
    from orven_core.theory.service import TheoryService
    from orven_core.theory.status.checker_runner import CheckerRunner

T = TypeVar("T")


class Project:
    """A checkout as one request sees it. A server makes one for each call, on one provider."""

    def __init__(self, provider: ServiceProvider, request: RequestContext) -> None:
        self._provider = provider
        self.request = request
        self.paths = provider.services.paths
        self.root = self.paths.root

    @property
    def services(self) -> Services:
        return self._provider.services

    @property
    def plugins(self) -> PluginManager:
        return self.services.plugins

    @property
    def theory(self) -> TheoryService:
        from orven_core.theory.service import TheoryService  # noqa: PLC0415

        services = self.services
        return TheoryService(
            services.store_cache,
            services.plugins,
            self.request,
            self.open_codebase,
            lambda: services.context_eraser,
            lambda: self.checker_runner,
        )

    @cached_property
    def checker_runner(self) -> CheckerRunner:
        from orven_core.theory.status.checker_runner import CheckerRunner  # noqa: PLC0415

        return CheckerRunner(self.plugins, self.services.config.checker_timeout_ms)

    def reset_checker_runner(self) -> None:
        """Run each checker again, with its whole time limit, as in a new request."""
        vars(self).pop("checker_runner", None)

    @cached_property
    def repository(self) -> GitRepository | None:
        """None without git, and where git refuses the checkout."""
        return GitRepository.find_repository(self.root)

    def open_repository(self) -> GitRepository | None:
        """Return `repository`, for a caller that needs history: raise if git refuses it."""
        return self.repository or GitRepository.open_repository(self.root)

    def open_codebase(self, revision: str | None = None) -> Codebase:
        """Return a new view of the working tree, or of the git `revision`."""
        snapshot = None if revision is None else Revision(self.open_repository(), revision)
        return Codebase(self.services.parse_cache, self.request, snapshot)

    def run(self, operation: Callable[[Project], T]) -> T:
        """Run `operation` with the current settings and plugins, and return its result.

        It is run again if a cache turns out corrupt or a file changes under it. What it does
        through `request.effects` is not repeated.
        """
        self._provider.refresh_services()
        self.paths.recover_moved_data()
        if (self.paths.local_directory / SWAP_NAME).is_dir() and self.paths.has_common_directory():
            self.services.swap.move_local_entries()  # Before `git clean` can delete them.
        with self.request.effects.make_retryable(lambda: operation(self)) as run_attempt:
            return run_with_retries(self._provider, run_attempt)

    def close(self) -> None:
        self.services.databases.close_all()


def open_project(
    root: Path,
    *,
    default_principal: str | None = None,
    lenient: bool = False,
    timeout_seconds: float | None = None,
    report_progress: Callable[[int, int], None] = lambda done_count, total_count: None,
) -> Project:
    """Open `root` for a single request, with the principal and permissions of the environment."""
    provider = ServiceProvider(root, lenient=lenient)
    request = RequestContext(
        lambda: detect_principal(provider.services.plugins, default_principal),
        read_only=is_read_only(),
        timeout_seconds=timeout_seconds,
        report_progress=report_progress,
    )
    return Project(provider, request)
