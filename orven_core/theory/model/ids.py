"""Record ids, and the prefixes by which users name them."""

from collections.abc import Iterable

from orven_core.api.errors import AmbiguousError, NotFoundError

ABBREVIATED_ID_LENGTH = 10
"""Enough for a prefix to be unique in a store of any plausible size."""


def abbreviate_id(record_id: str) -> str:
    return record_id[:ABBREVIATED_ID_LENGTH]


def normalize_prefix(prefix: str) -> str:
    return prefix.strip().lower()


def select_by_prefix(record_ids: Iterable[str], prefix: str, description: str, hint: str) -> str:
    """Return the only one of `record_ids` that starts with `prefix`.

    `description` names the kind of record in an error, and `hint` says where to find ids.
    """
    prefix = normalize_prefix(prefix)
    matches = sorted({full_id for full_id in record_ids if prefix and full_id.startswith(prefix)})
    if len(matches) > 1:
        message = f"{prefix!r} is a prefix of the id of more than one {description}"
        raise AmbiguousError(message, f"Give more of the id: {', '.join(matches[:5])}")
    if not matches:
        raise NotFoundError(f"no {description} has the id {prefix[:40]!r}", hint)
    return matches[0]
