"""The mapping from file names to languages. It loads no plugin."""

from bisect import insort
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from orven_core.plugins.manager import PluginManager


class FileNameRule(NamedTuple):
    priority: tuple[bool, int, int]
    """Sorts third parties first, then exact names, then fixed suffixes, then longer patterns."""
    pattern: str
    language_name: str


class FileTypes:
    """Matches file names against the `Language.files` patterns of all installed languages."""

    def __init__(self, plugins: PluginManager) -> None:
        self._descriptors = plugins.list_descriptors("language")
        self._suffix_rules: defaultdict[str, list[FileNameRule]] = defaultdict(list)
        """By extension, in order of priority."""
        self._wildcard_rules: list[FileNameRule] = []
        """The rules whose extension contains `*`."""
        for language_name, descriptor in self._descriptors.items():
            for pattern in descriptor.keys:
                wildcard_rank = ("*" in pattern) + pattern.endswith("*")
                priority = descriptor.built_in, wildcard_rank, -len(pattern)
                extension = pattern.rpartition(".")[2]
                rules = self._wildcard_rules if "*" in extension else self._suffix_rules[extension]
                insort(rules, FileNameRule(priority, pattern, language_name))
        self._wildcard_prefixes = tuple(rule.pattern.split("*")[0] for rule in self._wildcard_rules)
        self._match_cached = lru_cache(1 << 16)(self._match_file_name)

    def get_language_name(self, path: str) -> str | None:
        return self._match_cached(path.rpartition("/")[2])

    def is_sparse(self, path: str) -> bool:
        """Return whether most files of the language of `path` are data without definitions."""
        language_name = self.get_language_name(path)
        return language_name is not None and self._descriptors[language_name].sparse

    def _match_file_name(self, name: str) -> str | None:
        stem, dot, extension = name.rpartition(".")
        if dot and extension not in self._suffix_rules and extension.isupper():
            name, extension = f"{stem}.{extension.lower()}", extension.lower()
        rules = self._suffix_rules.get(extension, [])
        if name.startswith(self._wildcard_prefixes):
            rules = sorted(rules + self._wildcard_rules)
        for _, pattern, language_name in rules:
            if _matches_pattern(name, pattern):
                return language_name
        return None


def _matches_pattern(name: str, pattern: str) -> bool:
    # Nearly all patterns have at most one `*`, and those need no regular expression.
    prefix, star, suffix = pattern.partition("*")
    if "*" in suffix:
        return fnmatchcase(name, pattern)
    if not star:
        return name == pattern
    return name.startswith(prefix) and name[len(prefix) :].endswith(suffix)
