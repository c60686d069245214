"""Erasure of forgotten text from swap and the frame store."""

from collections.abc import Collection
from pathlib import Path

from orven_core.common.database import compact_database
from orven_core.context.frame_store import FrameStore
from orven_core.context.swap import Swap


class ContextEraser:
    def __init__(self, swap: Swap, frame_store: FrameStore) -> None:
        self._swap = swap
        self._frame_store = frame_store

    def erase_swap_files(self, file_hashes: Collection[str]) -> None:
        """Delete the swap files with `file_hashes`, and release their frames."""
        for key in self._swap.erase_files(file_hashes):
            self._frame_store.release_in_all_sessions(key)

    def purge_frame_cache(self, database_path: Path) -> bool:
        """Delete the cached bodies but not the working sets. Return False for another database."""
        if database_path != self._frame_store.database.path:
            return False
        self._frame_store.delete_cached_bodies()
        compact_database(self._frame_store.database.connection)
        return True
