"""The abstract values that an expression can evaluate to."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from orven_core.api.selector import Selector

MAX_VALUES = 8


class Value(NamedTuple):
    """A `symbol`, an `instance` of one, an instance viewed as its `parent` types, or a `module`.

    For a module, `path` is the importing file and `name` is the module as that file names it.
    The other kinds have no path and no name.
    """

    kind: Literal["symbol", "instance", "parent", "module", "builtin", "external", "unknown"]
    path: str = ""
    name: str = ""

    @property
    def selector(self) -> str:
        return str(Selector(self.path, self.name))


Values = tuple[Value, ...]
"""The possible values of an expression. Empty if its name is unbound."""

BUILTIN: Values = (Value("builtin"),)
EXTERNAL: Values = (Value("external"),)
UNKNOWN: Values = (Value("unknown"),)


def merge_values(groups: Iterable[Values]) -> Values:
    """Return the ordered union of `groups`, or `UNKNOWN` if it exceeds `MAX_VALUES`."""
    values = tuple({value: None for group in groups for value in group})
    return values if len(values) <= MAX_VALUES else UNKNOWN
