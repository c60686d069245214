"""Executing an erasure so that the next write can finish it after a crash."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from orven_core.common.database import DatabasePool
from orven_core.common.filesystem import write_atomically
from orven_core.common.request import RequestContext
from orven_core.theory.erasure import rendered_files, tombstones
from orven_core.theory.storage import transaction
from orven_core.theory.storage.erasure_queries import purge_erased_text
from orven_core.theory.storage.store import Store


class ErasurePlan(NamedTuple):
    """What a forget is about to erase. It is on disk until that is done, and contains no text."""

    record_ids: list[str]
    swap_hashes: list[str]
    """Hashes of swap files, since a note may be rewritten in the meantime."""
    rendered_paths: list[str]


class ContextErasure(Protocol):
    """Erasure of swap and frames, which belong to another package."""

    def erase_swap_files(self, file_hashes: Collection[str]) -> None: ...

    def purge_frame_cache(self, database_path: Path) -> bool: ...


class ErasureRunner:
    """The steps of an erasure from `store`, whose write lock the caller holds."""

    def __init__(
        self,
        store: Store,
        databases: DatabasePool,
        request: RequestContext,
        context_eraser: ContextErasure,
    ) -> None:
        self._store = store
        self._databases = databases
        self._paths = databases.paths
        self._plan_file = self._paths.root / transaction.ERASURE_PLAN_PATH
        self._request = request
        self._context_eraser = context_eraser

    def begin_erasure(self, plan: ErasurePlan) -> list[str]:
        """Execute `plan` and return the withdrawn files. It is unfinished until `end_erasure`."""
        if transaction.is_erasure_unfinished(self._paths.root):
            self.recover_erasure()
        write_atomically(self._plan_file, json.dumps(plan).encode(), durable=True)
        return self._execute_plan(plan)

    def end_erasure(self) -> None:
        transaction.delete_files(self._paths.root, [transaction.ERASURE_PLAN_PATH])

    def recover_erasure(self) -> None:
        """Finish an interrupted erasure, and erase forgotten records that git restored."""
        if not transaction.is_erasure_unfinished(self._paths.root):
            tombstones.erase_forgotten_files(self._store, self._paths, self._request.principal)
            purge_erased_text(self._store)
            return
        self._execute_plan(self._load_plan())
        # The plan has no text, so any cache may contain it.
        for path in self._paths.local_directory.glob("*.db"):
            if path.stem != "theory":
                self.purge_cache(path)
        purge_erased_text(self._store)
        self.end_erasure()

    def purge_cache(self, database_path: Path) -> None:
        """Delete all text from a cache. Agents keep their working sets."""
        if not self._context_eraser.purge_frame_cache(database_path):
            self._databases.discard_database(database_path)

    def _execute_plan(self, plan: ErasurePlan) -> list[str]:
        store, author = self._store, self._request.principal
        record_ids = store.find_descendants(store.filter_erasable(plan.record_ids))
        tombstones.write_tombstones(store, author, record_ids)
        files = rendered_files.read_rendered_files(self._paths)
        texts = {text for path, text in files.items() if path in plan.rendered_paths}
        withdrawn_paths = rendered_files.withdraw_files(self._paths, texts.__contains__)
        withdrawn_paths += tombstones.erase_forgotten_files(store, self._paths, author, record_ids)
        self._context_eraser.erase_swap_files(plan.swap_hashes)
        return sorted(withdrawn_paths)

    def _load_plan(self) -> ErasurePlan:
        """Return the plan on disk, or an empty one if its file is malformed."""
        with suppress(ValueError, TypeError):
            record_ids, swap_hashes, rendered_paths = json.loads(self._plan_file.read_bytes())
            return ErasurePlan(list(map(str, record_ids)), list(swap_hashes), list(rendered_paths))
        return ErasurePlan([], [], [])
