"""The child process that caches symbol features for `prefetch_features`."""

import gc
import json
from itertools import filterfalse
from pathlib import Path

from orven_core.code.codebase import Codebase
from orven_core.code.identity.fingerprints import compute_local_fingerprints, is_oversized
from orven_core.code.index.indexer import Index
from orven_core.code.index.parse_cache import ParseCache
from orven_core.common.cache import DiskCache
from orven_core.common.child_process import read_parent_request
from orven_core.common.config import load_config
from orven_core.common.database import DatabasePool
from orven_core.common.paths import ProjectPaths
from orven_core.common.request import RequestContext
from orven_core.git.sparse_checkout import read_omitted_file
from orven_core.plugins.manager import PluginManager


def cache_features(root: Path, request_line: bytes) -> None:
    """Cache the features for each pair of a path and symbol names in the JSON `request_line`."""
    gc.set_threshold(200_000)
    databases, config = DatabasePool(ProjectPaths(root)), load_config(root, read_omitted_file)
    index = Index(databases, config, PluginManager(databases.paths, config))
    codebase = Codebase(ParseCache(index, DiskCache(databases)), RequestContext(lambda: ""))
    for path, names in json.loads(request_line):
        if (file := codebase.get_file(path)) and names:
            compute_local_fingerprints(codebase, filter(None, map(file.get_symbol, names)))
        elif file:
            compute_local_fingerprints(codebase, filterfalse(is_oversized, file.symbols.values()))
    codebase.disk_cache.flush()


if __name__ == "__main__":
    cache_features(*read_parent_request())
