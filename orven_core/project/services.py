"""The services of a project that outlive a request."""

from __future__ import annotations

import importlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from orven_core.api.errors import OrvenError
from orven_core.code.index.indexer import Index
from orven_core.code.index.parse_cache import ParseCache
from orven_core.common.cache import DiskCache, LastValueCache
from orven_core.common.config import Config, load_config
from orven_core.common.database import DatabasePool
from orven_core.common.paths import ProjectPaths
from orven_core.git.sparse_checkout import read_omitted_file
from orven_core.plugins.manager import PluginManager

if TYPE_CHECKING:
    from orven_core.code.graph.cache import GraphCache
    from orven_core.code.localization.localizer import Localizer
    from orven_core.code.search.ranking import Searcher
    from orven_core.context.erasure import ContextEraser
    from orven_core.context.frame_store import FrameStore
    from orven_core.context.ranking import ImportanceRanking
    from orven_core.context.swap import Swap
    from orven_core.theory.evidence.test_registry import TestRegistry
    from orven_core.theory.storage.store import StoreCache

MIN_FREED_BYTES = 64_000_000
"""The space that must be freed on a full disk before a server uses its cache files again."""


class Services:
    """The caches and stores for one state of the settings and the installed plugins.

    Most commands use few of them, so each is imported and built on first use.
    """

    def __init__(
        self, paths: ProjectPaths, config: Config, *, watch_files: bool, in_memory: bool = False
    ) -> None:
        self.paths = paths
        self.config = config
        self.plugins = PluginManager(paths, config)
        self.databases = DatabasePool(paths, in_memory=in_memory)
        self.disk_cache = DiskCache(self.databases)
        self.importance_ranking: LastValueCache[ImportanceRanking] = LastValueCache()
        self._watch_files = watch_files

    @cached_property
    def parse_cache(self) -> ParseCache:
        index = Index(self.databases, self.config, self.plugins, watch_files=self._watch_files)
        return ParseCache(index, self.disk_cache)

    @cached_property
    def graph_cache(self) -> GraphCache:
        from orven_core.code.graph.cache import GraphCache  # noqa: PLC0415

        return GraphCache()

    @cached_property
    def searcher(self) -> Searcher:
        from orven_core.code.search.ranking import Searcher  # noqa: PLC0415

        return Searcher()

    @cached_property
    def localizer(self) -> Localizer:
        from orven_core.code.localization.localizer import Localizer  # noqa: PLC0415

        return Localizer()

    @cached_property
    def frame_store(self) -> FrameStore:
        from orven_core.context.frame_store import FrameStore  # noqa: PLC0415

        return FrameStore(self.databases)

    @cached_property
    def swap(self) -> Swap:
        from orven_core.context.swap import Swap  # noqa: PLC0415

        return Swap(self.paths)

    @cached_property
    def context_eraser(self) -> ContextEraser:
        from orven_core.context.erasure import ContextEraser  # noqa: PLC0415

        return ContextEraser(self.swap, self.frame_store)

    @cached_property
    def store_cache(self) -> StoreCache:
        from orven_core.theory.storage.store import StoreCache  # noqa: PLC0415

        return StoreCache(self.databases)

    @cached_property
    def test_registry(self) -> TestRegistry:
        from orven_core.theory.evidence.test_registry import TestRegistry  # noqa: PLC0415

        return TestRegistry(self.databases)


class ServiceProvider:
    """Holds the `Services` of the checkout `root`, and replaces them when they are out of date.

    With `lenient`, settings that cannot be read give the defaults. `watch_files` is for a server,
    which makes enough requests to gain from file notifications. Use it from one thread at a time;
    several providers may share a checkout.
    """

    def __init__(self, root: Path, *, lenient: bool = False, watch_files: bool = False) -> None:
        self._paths = ProjectPaths(root.resolve())
        self._lenient = lenient
        self._watch_files = watch_files
        self._required_free_bytes = 0
        self._create_services(self._load_config())

    def refresh_services(self) -> None:
        """Pick up changed settings, installed plugins and replaced cache files."""
        config = self._load_config()
        in_memory = self.services.databases.in_memory
        is_space_freed = in_memory and self._get_free_bytes() >= self._required_free_bytes
        if is_space_freed or config != self.services.config or self.services.plugins.is_outdated():
            importlib.invalidate_caches()
            self.services.databases.close_all()
            self._create_services(config)
        self.services.databases.close_replaced()

    def discard_caches(self) -> None:
        self.services.databases.discard_all()
        self._create_services(self.services.config)

    def use_memory_caches(self) -> None:
        """Replace the caches with empty ones in memory, until space is freed on the disk."""
        self.services.databases.close_all()
        self._required_free_bytes = self._get_free_bytes() + MIN_FREED_BYTES
        self._create_services(self.services.config, in_memory=True)

    def _create_services(self, config: Config, *, in_memory: bool = False) -> None:
        self.services = Services(
            self._paths, config, watch_files=self._watch_files, in_memory=in_memory
        )

    def _get_free_bytes(self) -> int:
        import shutil  # noqa: PLC0415

        return shutil.disk_usage(self._paths.root).free

    def _load_config(self) -> Config:
        try:
            return load_config(self._paths.root, read_omitted_file)
        except OrvenError:
            if not self._lenient:
                raise
            return Config()
