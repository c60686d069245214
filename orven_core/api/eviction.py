"""The contract for an eviction policy: which frames are evicted from a full working set."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Frame(NamedTuple):
    """A symbol's body or a note that was sent to an agent."""

    key: str
    """A selector, or a note's key."""
    kind: str
    """`symbol` or `note`."""
    version: str
    tokens: int
    used: float
    """When it was last requested, in seconds since the epoch."""
    uses: int


class EvictionPolicy(ABC):
    """Orders frames for eviction. The setting `evictionPolicy` selects one by its `name`."""

    name: str

    @abstractmethod
    def order(self, frames: Sequence[Frame]) -> Iterable[Frame]:
        """Return `frames` in the order of eviction. An omitted frame is not evicted.

        `frames` excludes those in their grace period. Eviction stops at the low-water mark.
        """
