"""Running an operation again after a cache turns out unusable or a file changes under it."""

import sqlite3
from collections.abc import Callable
from typing import TypeVar

from orven_core.api.errors import FileChangedError, OrvenError, wrap_os_error
from orven_core.common.database import is_corruption, is_write_failure
from orven_core.common.paths import LOCAL_DIRECTORY
from orven_core.project.services import ServiceProvider

T = TypeVar("T")

MAX_CACHE_REBUILDS = 3
# Other agents may be editing all the time, and each attempt finds more of its work cached.
MAX_ATTEMPTS = 16


def run_with_retries(provider: ServiceProvider, operation: Callable[[], T]) -> T:
    """Return the result of the first attempt at `operation` that completes."""
    rebuild_count = change_count = 0
    while True:
        try:
            result = operation()
            _flush_disk_cache(provider)
            return result
        except sqlite3.DatabaseError as error:
            rebuild_count += 1
            if provider.services.databases.in_memory or not (
                is_corruption(error) or is_write_failure(error)
            ):
                hint = f"Check the disk; the .db files in {LOCAL_DIRECTORY} are safe to delete."
                raise OrvenError("cache-failed", f"a cache failed: {error}", hint) from error
            if is_corruption(error) and rebuild_count <= MAX_CACHE_REBUILDS:
                provider.discard_caches()
            else:
                provider.use_memory_caches()
        except FileChangedError:
            change_count += 1
            if change_count == MAX_ATTEMPTS:
                raise
        except OSError as error:
            raise wrap_os_error(error) from error


def _flush_disk_cache(provider: ServiceProvider) -> None:
    # The operation is complete, so a cache that cannot be saved must not fail or repeat it.
    try:
        provider.services.disk_cache.flush()
    except sqlite3.DatabaseError as error:
        if is_corruption(error):
            provider.discard_caches()
