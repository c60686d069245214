"""The entry points that Python's own conventions define."""

import re
from collections.abc import Sequence

from orven_core import (
    Definition,
    Fact,
    FactCollector,
    Syntax,
    TreeSitterLanguage,
    get_children,
    get_field,
    get_parent,
)

HANDLER_PATTERN = re.compile(r"\(_?(?:event|evt)\b.*, _?(?:context|ctx)\b|= (?:\w+\.)?Mangum\(")
SCRIPT_PATTERN = re.compile(r"""["'\n]\s*([\w.-]+)\s*=\s*([\w.]+)\s*:\s*([\w.]+)""")
SPACE = ord(" ")
MAX_GUARD_STATEMENTS = 3
"""A main guard with more statements is itself the program, not a call of an entry point."""


class PythonFacts(TreeSitterLanguage):
    def facts(self, path: str, syntax: Syntax, found: Sequence[Definition]) -> list[Fact]:
        if not (source := syntax.source):
            return []
        collector = FactCollector(self, path, source, syntax.root, found)
        end = _scan_definitions(collector)
        if source.find(b"__main__", end) >= 0 or path.endswith("__main__.py"):
            _collect_main_guard(collector, end)
        if path.endswith("setup.py"):
            _collect_setup_scripts(collector)
        return super().facts(path, syntax, found) + collector.get_sorted_facts()


def _scan_definitions(collector: FactCollector) -> int:
    """Collect the definitions that are entry points.

    Return the end of the last top-level function or class, which a main guard follows.
    """
    end = 0
    for definition in collector.definitions:
        if "." in (name := definition.name):
            continue
        if definition.body and collector.source[definition.start - 1] != SPACE:
            end = definition.end
        is_handler = "handle" in name and HANDLER_PATTERN.search(definition.signature)
        if name == "main" and definition.kind == "function":
            collector.add_entry_point("main", definition)
        elif name == "lambda_handler" or is_handler:
            collector.add_entry_point("handler", definition)
    return end


def _collect_main_guard(collector: FactCollector, offset: int) -> None:
    """Collect the one function that a main guard after `offset` calls, or the module itself."""
    if any(fact.kind == "main" for fact in collector.facts):
        return
    for name in collector.find_names("__main__", offset):
        test = get_parent(name.parent, "comparison_operator")
        guard = get_parent(get_parent(test, "parenthesized_expression") or test, "if_statement")
        if guard and get_parent(guard, "module") and "!=" not in collector.get_text(test):
            body = get_field(guard, "consequence")
            functions = {item.name for item in collector.definitions if item.kind == "function"}
            callees = set(re.findall(r"(?<![\w.])(\w+)\(", collector.get_text(body)))
            callees &= functions | {"main"}
            is_single_call = len(callees) == 1 and len(get_children(body)) <= MAX_GUARD_STATEMENTS
            collector.add_fact("main", "__main__", guard, callees.pop() if is_single_call else "")
            return
    if collector.path.rpartition("/")[2] == "__main__.py":
        collector.add_fact("main", "__main__", collector.root, "#")


def _collect_setup_scripts(collector: FactCollector) -> None:
    """Collect the commands in the `entry_points` of setup.py: a dictionary or an INI string."""
    text = collector.source.decode("latin-1")  # One character per byte preserves the offsets.
    for group in re.finditer(r"(?:console|gui)_scripts", text):
        key = collector.root.descendant_for_byte_range(*group.span())
        if pair := get_parent(get_parent(key, "string") or key, "pair", "keyword_argument"):
            value = get_field(pair, "value") or pair
            start, end = (collector.resolve_constant(value) or value).byte_range
        elif key and text[group.end() :].startswith("]") and key.type == "string_content":
            start = group.end()
            end = min(key.end_byte, start + len(re.split(r"\n\s*\[", text[start:])[0]))
        else:
            continue
        for script in SCRIPT_PATTERN.finditer(text, start, end):
            if node := collector.root.descendant_for_byte_range(*script.span(1)):
                collector.add_fact("script", script[1], node, f"{script[2]}#{script[3]}")
