"""Selection of frameworks by their `files` and `markers`. It runs on every file that is parsed."""

import re
from collections.abc import Mapping
from fnmatch import translate

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from orven_core.plugins.catalog import DescriptorInfo

LITERAL_PREFIX_PATTERN = re.compile(r"(?:(?:[^\\.^$*+?{}\[\]|()]|\\\W)(?![*?{]))*")
ESCAPE_OR_CLASS_PATTERN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")
MIN_PREFIX_LENGTH = 3
"""A shorter prefix occurs in nearly every file."""


class FrameworkSelector:
    """Finds which of `frameworks` apply to a file.

    One pass for the literal prefixes of all markers takes as long as the search for one marker,
    and rules most of them out for most files.
    """

    def __init__(self, frameworks: Mapping[str, DescriptorInfo]) -> None:
        self._names = list(frameworks)
        self._path_patterns: list[tuple[str, re.Pattern[str]]] = []
        self._prefixed_markers: list[tuple[bytes, str, re.Pattern[bytes]]] = []
        self._other_markers: list[tuple[str, re.Pattern[bytes]]] = []
        for name, info in frameworks.items():
            for pattern in info.files if info.files or info.markers else ["*"]:
                self._path_patterns.append((name, re.compile(translate(f"*/{pattern}"))))
            for marker in info.markers:
                regex = re.compile(marker.encode(), re.MULTILINE)
                if len(prefix := find_literal_prefix(marker).encode()) >= MIN_PREFIX_LENGTH:
                    self._prefixed_markers.append((prefix, name, regex))
                else:
                    self._other_markers.append((name, regex))
        prefixes = [prefix for prefix, _, _ in self._prefixed_markers]
        self._max_prefix_length = max(map(len, prefixes), default=0)
        # Only this kind of match uses vector instructions.
        self._prefixes = BytesAhoCorasick(prefixes, matchkind=MatchKind.LeftmostFirst)

    def select_names(self, path: str, source: bytes) -> list[str]:
        names = {name for name, pattern in self._path_patterns if pattern.match(f"/{path}")}
        names.update([name for name, marker in self._other_markers if marker.search(source)])
        if matches := self._prefixes.find_matches_as_indexes(source):
            # Matches do not overlap, so one may hide a prefix that starts inside it.
            text = b"".join(
                source[start : end + self._max_prefix_length] for _, start, end in matches
            )
            for prefix, name, marker in self._prefixed_markers:
                if prefix in text and name not in names and marker.search(source, matches[0][1]):
                    names.add(name)
        return [name for name in self._names if name in names]


def find_literal_prefix(marker: str) -> str:
    """Return text that every match of the regular expression `marker` starts with."""
    depth = 0
    for character in ESCAPE_OR_CLASS_PATTERN.sub("", marker):
        depth += (character == "(") - (character == ")")
        if character == "|" and not depth:
            return ""
    return re.sub(r"\\(.)", r"\1", LITERAL_PREFIX_PATTERN.findall(marker)[0])
