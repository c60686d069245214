"""The address of a symbol or a file."""

from collections.abc import Callable, Iterator
from typing import NamedTuple


class Selector(NamedTuple):
    """`path#Qualified.name`, or a path alone. `str()` returns that text."""

    path: str
    name: str = ""
    """Empty for a whole file."""

    @classmethod
    def parse(cls, text: str, is_file: Callable[[str], object] | None = None) -> "Selector":
        """Split `text` into a path and a name. Both may contain `#`, as in `C#/a.js#Cart.#total`.

        The first split whose path satisfies `is_file` is returned. Without one, the path ends
        at the first `#` that follows a file extension, or else at the first in the last segment.
        """
        splits = list(cls.iter_splits(text))
        for split in splits:
            if is_file and is_file(split.path):
                return split
        for split in splits[:-1]:
            if "." in split.path.rpartition("/")[2] and not split.name.startswith("/"):
                return split
        return next(split for split in splits if "/" not in split.name)

    @classmethod
    def iter_splits(cls, text: str) -> Iterator["Selector"]:
        """Yield every split of `text` into a path and a name, the shortest path first."""
        index = -1
        while (index := text.find("#", index + 1)) >= 0:
            yield cls(text[:index], text[index + 1 :])
        yield cls(text)

    def __str__(self) -> str:
        return f"{self.path}#{self.name}" if self.name else self.path
