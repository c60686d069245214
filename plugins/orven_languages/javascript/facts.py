"""The entry points that JavaScript's own conventions define."""

from __future__ import annotations

import re
from collections.abc import Sequence

from orven_core import (
    Definition,
    Fact,
    FactCollector,
    Syntax,
    TreeSitterLanguage,
)

MAIN_GUARD_PATTERN = re.compile(
    rb"require\.main\s*===?\s*module|module\s*===?\s*require\.main|meta\.main"
)


class JsFacts(TreeSitterLanguage):
    def facts(self, path: str, syntax: Syntax, found: Sequence[Definition]) -> list[Fact]:
        collector = FactCollector(self, path, syntax.source, syntax.root, found)
        _collect_main(collector)
        return super().facts(path, syntax, found) + collector.get_sorted_facts()


def _collect_main(collector: FactCollector) -> None:
    """Collect the main functions, or else the module itself if it has a main guard."""
    source, definitions = collector.source, collector.definitions
    functions = [item for item in definitions if item.name == "main" and item.kind == "function"]
    for function in functions:
        collector.add_entry_point("main", function)
    if not functions and b".main" in source and (guard := MAIN_GUARD_PATTERN.search(source)):
        node = collector.root.descendant_for_byte_range(*guard.span())
        if node and node.type not in ("comment", "string_fragment"):
            collector.add_fact("main", "main", node, "#")
