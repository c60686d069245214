"""The context of a symbol's name: the parts of its selector, and the names of its siblings."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self
from zlib import crc32

from orven_core.api.selector import Selector
from orven_core.api.symbols import Symbol
from orven_core.code.identity.sketches import split_subwords
from orven_core.code.identity.subjects import Subject
from orven_core.code.symbols import SourceFile, get_short_name

MAX_SIBLINGS = 6
"""On each side of a symbol."""


class NameParts(NamedTuple):
    """The parts of a selector. For a whole file, `path` is its directory and `name` its name."""

    path: str
    owner: str
    name: str

    @property
    def segments(self) -> list[str]:
        """The names of the directories, the file, the enclosing symbols and the symbol."""
        return [*self.path.split("/"), *filter(None, self.owner.split(".")), self.name]

    def is_sibling(self, other: Self) -> bool:
        return self.path == other.path and self.owner == other.owner


class Siblings(NamedTuple):
    """Hashes of the nearest names with the same owner, the nearest first."""

    before: Sequence[str] = ()
    after: Sequence[str] = ()

    @property
    def hashes(self) -> set[str]:
        return {*self.before, *self.after}

    def compute_overlap(self, other: Self) -> float:
        left, right = self.hashes, other.hashes
        return len(left & right) / max(len(left), len(right), 1)

    def compare_position(self, other: Self) -> float:
        """Return the fraction of the two sides on which the nearest shared name is the same."""
        shared_hashes = self.hashes & other.hashes

        def find_nearest(side: Sequence[str]) -> object:
            # A short side reaches the boundary of its owner. Beyond a full one, nothing matches.
            boundary = "" if len(side) < MAX_SIBLINGS else object()
            return next(filter(shared_hashes.__contains__, side), boundary)

        side_pairs = zip(self, other, strict=True)
        return sum(find_nearest(left) == find_nearest(right) for left, right in side_pairs) / 2


def split_name(target: Symbol | Subject | Selector) -> NameParts:
    if target.name:
        return NameParts(target.path, *target.name.rpartition(".")[::2])
    directory, _, file_name = target.path.rpartition("/")
    return NameParts(directory, "", file_name)


def parse_siblings(subject: Subject) -> Siblings:
    return Siblings(subject.before.split(), subject.after.split())


def find_siblings(file: SourceFile) -> dict[str, Siblings]:
    """Return each symbol's siblings by its name. An owner defined outside `file` has none."""
    names_by_owner = defaultdict(list)
    for name in file.symbols:
        names_by_owner[name.rpartition(".")[0]].append(name)
    siblings = dict.fromkeys(["", *names_by_owner], Siblings())
    for names in names_by_owner.values():
        hashes = [hash_word(get_short_name(name)) for name in names]
        for index, name in enumerate(names):
            before = hashes[max(index - MAX_SIBLINGS, 0) : index][::-1]
            siblings[name] = Siblings(before, hashes[index + 1 : index + 1 + MAX_SIBLINGS])
    return siblings


@lru_cache(maxsize=1 << 16)
def hash_word(word: str) -> str:
    """Return a 24-bit hash of `word`, which is enough for a subject to recognize it."""
    return f"{crc32(word.encode('utf-8', 'replace')) >> 8:06x}"


def compare_names(left_name: str, right_name: str) -> float:
    """Return 1 for equal names, and at most 0.9 for names that share subwords or trigrams."""
    if left_name == right_name:
        return 1
    pairs = zip(_extract_features(left_name), _extract_features(right_name), strict=True)
    return max(1.8 * len(left & right) / max(len(left) + len(right), 1) for left, right in pairs)


@lru_cache(maxsize=1 << 14)
def _extract_features(name: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return the prefixes of the subwords of `name`, and its trigrams."""
    subwords = split_subwords(name)
    letters = "".join(subwords)
    trigrams = (letters[start : start + 3] for start in range(len(letters) - 2))
    return frozenset(subword[:5] for subword in subwords), frozenset(trigrams)
