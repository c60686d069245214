"""The terms of the BM25 ranking function that do not depend on a query."""

import math
from collections.abc import Hashable, Mapping, Set
from typing import TypeVar

K = TypeVar("K", bound=Hashable)

BM25_B = 0.75


def compute_idf(document_count: int, total_count: int) -> float:
    return math.log(1 + (max(total_count - document_count, 0) + 0.5) / (document_count + 0.5))


def compute_length_norms(
    lengths: Mapping[K, int], excluded_keys: Set[K] = frozenset()
) -> dict[K, float]:
    """Return the length normalizations: 1 for the mean of `lengths` without `excluded_keys`."""
    keys = lengths.keys() - excluded_keys or lengths.keys()
    mean = sum(map(lengths.__getitem__, keys)) / max(1, len(keys)) or 1
    return {key: 1 - BM25_B + BM25_B * length / mean for key, length in lengths.items()}
