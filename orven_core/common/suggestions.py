"""Errors for a misspelled name."""

from collections.abc import Iterable


def suggest_name(name: str, known_names: Iterable[str], prefix: str = "") -> str:
    """Return the end of a message: the nearest match for `name`, or else all `known_names`."""
    from difflib import get_close_matches  # noqa: PLC0415

    names = sorted(known_names)
    if matches := get_close_matches(name, names, n=1):
        return f"; did you mean {prefix}{matches[0]}?"
    return f"; expected one of {', '.join(prefix + known for known in names)}" if names else ""
