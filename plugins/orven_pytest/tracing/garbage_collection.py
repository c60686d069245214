"""Keeps the garbage collector from scanning all of pytest's objects on behalf of Orven."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MAX_YOUNG_OBJECTS = 200_000


@contextmanager
def defer_garbage_collection() -> Iterator[None]:
    """Collect rarely inside the block: parsing allocates many objects, and creates few cycles."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_MAX_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
