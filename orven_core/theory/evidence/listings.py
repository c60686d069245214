"""A directory entry of a dependency set as a symbol, so that `was_tested` can judge it too."""

import posixpath

from orven_core.api.symbols import Symbol
from orven_core.code.dependencies.layout import RECURSIVE_PREFIX, matches_name

LISTING_KIND = "listing"


def create_listing(directory: str, pattern: str) -> Symbol:
    """Return the symbol for the list of the files of `directory` that match `pattern`."""
    selector = posixpath.join(directory, pattern)
    return Symbol(selector, f"{directory}/", pattern, LISTING_KIND, "", 0, 0, ())


def is_listed(path: str, listing: Symbol) -> bool:
    """Return whether the file `path`, which need not exist, belongs in `listing`."""
    directory, name = posixpath.split(path)
    if listing.name.startswith(RECURSIVE_PREFIX):
        is_inside = path.startswith(listing.path.lstrip("/"))
    else:
        is_inside = f"{directory}/" == listing.path
    return is_inside and matches_name(name, [listing.name.removeprefix(RECURSIVE_PREFIX)])
