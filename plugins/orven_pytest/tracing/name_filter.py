"""Tells which of pytest's nodes the test names in claims denote."""

import re
from collections import defaultdict
from collections.abc import Iterable

import pytest

_WORD_PATTERN = re.compile(r"\w+")
_EXTENSION_PATTERN = re.compile(r"\.py\b")


class NameFilter:
    """Matches names by their words. It may accept a node that Orven's exact rules then reject."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names_by_last_word = defaultdict(list)
        for name in names:
            words, case = _split_name(name.strip())
            if words:
                self._names_by_last_word[words[-1]].append((words, case))

    def matches_node(self, node: pytest.Item | pytest.Collector) -> bool:
        """Return whether a name denotes `node`, one of its cases, or its class or file."""
        local_words, node_case = _split_name(f"{node.path.name} {node.nodeid.partition('::')[2]}")
        for word in self._names_by_last_word.keys() & local_words:
            node_words = [*_WORD_PATTERN.findall(str(node.path.parent)), *local_words]
            for words, case in self._names_by_last_word[word]:
                remaining_words = iter(node_words)
                is_same_case = not (case and node_case) or case == node_case
                if is_same_case and all(word in remaining_words for word in words):
                    return True
        return False


def _split_name(name: str) -> tuple[list[str], str]:
    """Return the words of the test `name`, and the parameters of its case."""
    qualified_name, _, parameters = name.partition("[")
    words = _WORD_PATTERN.findall(_EXTENSION_PATTERN.sub("", qualified_name))
    return words, parameters.rpartition("]")[0]
