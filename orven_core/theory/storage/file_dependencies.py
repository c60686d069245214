"""Queries for the claims that depend on a file. They read the cache and evaluate no claim."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from orven_core.api.selector import Selector

if TYPE_CHECKING:  # The hook imports this module even in a project that has no store.
    from orven_core.theory.storage.store import Store


def find_dependent_claims(store: "Store", paths: Collection[str]) -> set[str]:
    """Return the claims with a subject, a test or an ancestor in `paths`, which need not exist.

    A claim's dependency on the file of its test is known only once the claim has been evaluated.
    """
    query = """SELECT claim FROM reads CROSS JOIN results ON n = result_id WHERE key = 'file:' || ?1
        UNION SELECT detail FROM links
        WHERE relation = 'subject' AND target >= ?1 AND target < ?1 || '$'"""
    claim_ids = {claim_id for path in paths for claim_id in store.query_column(query, path)}
    return store.find_descendants(claim_ids | store.find_group_claims(paths))


def find_claims_with_large_sets(store: "Store") -> set[str]:
    """Return the claims, and their descendants, whose cached inputs do not list each file."""
    query = """SELECT claim FROM reads CROSS JOIN results ON n = result_id
        WHERE key GLOB 'dependencies:*'"""
    return store.find_descendants(set(store.query_column(query)))


def list_unevaluated_paths(store: "Store") -> set[str]:
    """Return the path of one subject of each claim that has no cached status."""
    selectors = store.get_last_selectors(store.list_unevaluated_claims()).values()
    return {Selector.parse(selector).path for selector in selectors}
