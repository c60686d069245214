"""The importance of files and symbols: how much the rest of the project depends on them.

Resolving every reference would cost as much as indexing, so only those in a fixed sample of files
are resolved. The number of files that mention a name breaks the ties that the sample leaves.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase, ContentIds
from orven_core.code.graph.graph import Graph
from orven_core.code.graph.sites import find_sites_in
from orven_core.code.snapshots import hash_paths
from orven_core.common.cache import CacheNamespace

Targets = Sequence[Sequence[str]]
"""The path and the name of each referenced symbol."""

TARGET_CACHE: CacheNamespace[tuple[Targets, ContentIds]] = CacheNamespace("uses")
FILE_SAMPLES = ((("source",), 160, 1), (("test", "example"), 40, 0.2))
"""For each sample: the roles of its files, its size, and the weight of its references."""
MAX_SITES_PER_FILE = 50
MENTION_WEIGHT = 0.05
SYMBOL_KIND_WEIGHTS = {"constant": 0.2, "variable": 0.2, "declaration": 0.3, "method": 0.5}
PRIVATE_WEIGHT = 0.3


class ImportanceRanking:
    def __init__(self, codebase: Codebase) -> None:
        self._mention_counts = codebase.index_tables.count_mentions()
        self._file_scores: dict[str, float] = defaultdict(float)
        self._symbol_scores: dict[tuple[str, str], float] = defaultdict(float)
        for path, name in codebase.index_tables.iter_top_level_names():
            self._file_scores[path] += MENTION_WEIGHT * self._mention_counts.get(name, 0)
        rows, loader = codebase.get_rows().values(), _TargetLoader(codebase)
        if codebase.request.pending_file_count:
            return  # Resolving references would parse the unindexed files serially.
        for roles, sample_size, weight in FILE_SAMPLES:
            paths = [row.path for row in rows if row.symbol_count and row.role in roles]
            scaled_weight = weight * max(1, len(paths) / sample_size)
            for path in sorted(paths, key=lambda path: zlib.crc32(path.encode()))[:sample_size]:
                self._add_references(loader.load_targets(path), scaled_weight)

    def score_file(self, path: str) -> float:
        return 1 + self._file_scores.get(path, 0)

    def score_symbol(self, symbol: Symbol) -> float:
        weight = SYMBOL_KIND_WEIGHTS.get(symbol.kind, 1)
        weight *= PRIVATE_WEIGHT if symbol.short_name.startswith("_") else 1
        base_score = 0.5 + MENTION_WEIGHT * self._mention_counts.get(symbol.short_name, 0)
        return weight * (base_score + self._symbol_scores.get((symbol.path, symbol.name), 0))

    def _add_references(self, targets: Targets, weight: float) -> None:
        for path in {path for path, _ in targets}:
            self._file_scores[path] += weight
        # A reference to a member also counts for its top-level symbol.
        top_level_keys = {(path, name.partition(".")[0]) for path, name in targets}
        for key in top_level_keys.union((path, name) for path, name in targets):
            self._symbol_scores[key] += weight


class _TargetLoader:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._paths_hash = hash_paths(codebase.snapshot.list_paths())

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._codebase)

    def load_targets(self, path: str) -> Targets:
        """Return the symbols of other files that the file `path` refers to.

        They are cached until a file is added or removed, or a referenced or imported one changes.
        """
        codebase, get_content_id = self._codebase, self._codebase.snapshot.get_content_id

        def compute_entry() -> tuple[Targets, ContentIds]:
            targets = self._resolve_targets(path)
            dependencies = [target_path for target_path, _ in targets]
            for resolved_import in self._graph.resolve_imports(path):
                dependencies += resolved_import.paths
            return targets, {dependency: get_content_id(dependency) for dependency in dependencies}

        key = f"{self._paths_hash} {get_content_id(path)} {codebase.get_parser_version(path)}"
        return codebase.load_derived_value(TARGET_CACHE, f"{key} {path}", compute_entry)

    def _resolve_targets(self, path: str) -> Targets:
        scopes, file = self._graph.scope_loader.load_scopes(path), self._codebase.get_file(path)
        if scopes is None or file is None:
            return []
        sites = find_sites_in(self._graph.resolver, scopes, file.file_symbol, MAX_SITES_PER_FILE)
        targets = (target for site in sites for target in site.targets if target.path != path)
        return sorted({(target.path, target.name) for target in targets})
