"""Opening a project's theory for reading or writing."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from orven_core.api.errors import OrvenError
from orven_core.code.codebase import Codebase
from orven_core.code.snapshots import Revision
from orven_core.common.database import is_corruption
from orven_core.common.request import RequestContext
from orven_core.plugins.manager import PluginManager
from orven_core.theory.storage.migration import move_local_files
from orven_core.theory.storage.result_sources import add_result_sources
from orven_core.theory.storage.sources import RevisionSource
from orven_core.theory.storage.store import Store, StoreCache
from orven_core.theory.storage.transaction import is_erasure_unfinished
from orven_core.theory.theory import Theory

if TYPE_CHECKING:
    from orven_core.theory.erasure.recovery import ContextErasure, ErasureRunner
    from orven_core.theory.status.checker_runner import CheckerRunner


class TheoryService:
    """The theory for one request. `get_context_eraser` extends an erasure to swap and frames."""

    def __init__(
        self,
        store_cache: StoreCache,
        plugins: PluginManager,
        request: RequestContext,
        open_codebase: Callable[[str | None], Codebase],
        get_context_eraser: Callable[[], ContextErasure],
        get_checker_runner: Callable[[], CheckerRunner],
    ) -> None:
        self._store_cache = store_cache
        self._plugins = plugins
        self._request = request
        self._open_codebase = open_codebase
        self._get_context_eraser = get_context_eraser
        self._get_checker_runner = get_checker_runner

    def open_store(self) -> Store:
        """Return the working tree's store."""
        if not self._request.read_only:
            move_local_files(self._store_cache.databases.paths)
        return self._store_cache.open_store(self._request.theory_deadline)

    def open_committed_store(self, codebase: Codebase) -> Store:
        """Return the store of the revision of `codebase`, without anything that it lacks."""
        revision = codebase.snapshot
        assert isinstance(revision, Revision)
        source, store = RevisionSource(revision.content_ids, revision.read), self.open_store()
        if store.list_forgotten_ids():
            return Store.open_uncached(store.root, source)
        return store.copy_store(source)

    def open_theory(self, codebase: Codebase | None = None, *, whole_tree: bool = True) -> Theory:
        """Return the theory of the revision of `codebase`, by default of the working tree."""
        codebase = codebase or self._open_codebase(None)
        return self.build_theory(
            get_store_for(self.open_store(), codebase), codebase, whole_tree=whole_tree
        )

    def build_theory(self, store: Store, codebase: Codebase, *, whole_tree: bool = True) -> Theory:
        """Return the claims of any `store`, evaluated against any `codebase`. See `Theory`."""
        return Theory(
            store, codebase, self._plugins, self._get_checker_runner, whole_tree=whole_tree
        )

    @contextmanager
    def open_write_transaction(self, codebase: Codebase | None = None) -> Iterator[Theory]:
        """Lock the working tree's store, finish any pending erasure, and yield its theory."""
        with self.lock_store() as store:
            if store.list_forgotten_ids() or is_erasure_unfinished(store.root):
                self.create_erasure_runner(store).recover_erasure()
            yield self.build_theory(store, codebase or self._open_codebase(None))

    @contextmanager
    def lock_store(self) -> Iterator[Store]:
        """Yield the working tree's store with other writers excluded. Nothing is erased."""
        self._request.require_writable()
        paths = self._store_cache.databases.paths
        paths.ensure_local_directory()
        move_local_files(paths, all_worktrees=True)
        store = self.open_store()
        with store.lock_for_writing():
            try:
                yield store
            except sqlite3.DatabaseError as error:
                if is_corruption(error) or not store.written_paths:
                    raise
                hint = "Do not repeat the write. Check the disk, then run `orven theory verify`."
                message = f"the write was recorded, but updating the cache failed: {error}"
                raise OrvenError("cache-failed", message, hint) from error

    def create_erasure_runner(self, store: Store) -> ErasureRunner:
        # Few requests erase anything, and the erasure package is slow to import.
        from orven_core.theory.erasure.recovery import ErasureRunner  # noqa: PLC0415

        databases = self._store_cache.databases
        return ErasureRunner(store, databases, self._request, self._get_context_eraser())


def get_store_for(store: Store, codebase: Codebase, *, local_results: bool = True) -> Store:
    """Return the store of the revision of `codebase`, with the tombstones of `store`.

    It includes the results on the evidence branch, and with `local_results` those of this clone.
    """
    if isinstance(revision := codebase.snapshot, Revision):
        source = RevisionSource(revision.content_ids, revision.read)
        return store.copy_store(add_result_sources(source, store.root, local=local_results))
    return store
