"""Lookup of qualified names by any suffix, whichever separators join its parts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

NameParts = tuple[str, ...]
_TrieEntry = tuple[NameParts, T]

TITLE_SEPARATOR_PATTERN = re.compile(r" [>\u203a] ")
_SEPARATOR_PATTERNS = (
    re.compile(r"(?=(::| [>\u203a] |[./\\#$+ ]))"),
    # A file extension is a separator too, since a report may give only the module name.
    re.compile(r"(?=(\.[a-z]+(?:::|#)))"),
)


class SuffixTrie(Generic[T]):
    """A trie of names, keyed from their last part backwards and expanded only where searched."""

    def __init__(self, entries: Iterable[_TrieEntry[T]]) -> None:
        self._nodes: dict[NameParts, dict[str, list[_TrieEntry[T]]]] = {
            (): _group_by_part(entries, 1)
        }

    def iter_matches(self, name: str) -> Iterator[_TrieEntry[T]]:
        """Yield the entries that end in `name`, each with only the parts that precede `name`."""
        for spelling in dict.fromkeys((name, TITLE_SEPARATOR_PATTERN.sub(" ", name))):
            yield from self._search_spelling(spelling)

    def _search_spelling(self, name: str) -> Iterator[_TrieEntry[T]]:
        separators = [
            match.span(1) for pattern in _SEPARATOR_PATTERNS for match in pattern.finditer(name)
        ]
        stack: list[tuple[NameParts, int]] = [((), len(name))]
        while stack:
            suffix, end = stack.pop()
            children = self._nodes[suffix]
            for parts, value in children.get(name[:end], ()):
                yield parts[: -len(suffix) - 1], value
            for separator_start, part_start in separators:
                if part_start < end and (part := name[part_start:end]) in children:
                    child_key = (part, *suffix)
                    if child_key not in self._nodes:
                        self._nodes[child_key] = _group_by_part(children[part], len(child_key) + 1)
                    stack.append((child_key, separator_start))


def _group_by_part(entries: Iterable[_TrieEntry[T]], depth: int) -> dict[str, list[_TrieEntry[T]]]:
    """Group `entries` by the part of their name that is `depth` from its end."""
    groups = defaultdict(list)
    for entry in entries:
        parts, _ = entry
        if len(parts) >= depth:
            groups[parts[-depth]].append(entry)
    return groups
