"""Deletes cached bytecode that Python would wrongly accept as current.

Python compares only the source's size and its mtime in whole seconds. After a quick edit, the tests
could therefore pass on the previous code.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path


def delete_outdated_bytecode(root: Path, paths: Iterable[str]) -> int:
    """Delete each .pyc file that is not newer than its source in `paths`, and return the count."""
    deleted_count = 0
    sources_by_cache_directory: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for file in (root / path for path in paths if path.endswith(".py")):
        sources_by_cache_directory[os.path.dirname(cache_from_source(file))][file.stem] = file
    for cache_directory, sources_by_stem in sources_by_cache_directory.items():
        for bytecode in Path(cache_directory).glob("*.pyc"):
            if source := sources_by_stem.get(bytecode.name.partition(".")[0]):
                with suppress(OSError):
                    # A copied file may keep an old mtime, so check its ctime too.
                    stat = source.stat()
                    if bytecode.stat().st_mtime_ns <= max(stat.st_mtime_ns, stat.st_ctime_ns):
                        bytecode.unlink()
                        deleted_count += 1
    return deleted_count
