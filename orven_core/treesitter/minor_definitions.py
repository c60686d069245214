"""Extraction of fields and titled tests, from the `@field` and `@test` captures of definitions.scm.

They are kept apart from the other definitions, so that they affect no fingerprint.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from orven_core.api.languages import TITLE_SEPARATOR, Definition
from orven_core.treesitter import comments
from orven_core.treesitter.definitions import build_definition, extend_over_siblings
from orven_core.treesitter.names import MAX_NAME_LENGTH, MAX_NESTING_DEPTH, find_name_nodes
from orven_core.treesitter.syntax import Match, Node, Syntax

CALLABLE_KINDS = ("function", "method")
LINE_END_PATTERN = re.compile(rb"([;,]?)[ \t]*([/#])?")
"""A separator, and the character that may start a comment."""
QUOTED_TITLE_PATTERN = re.compile(r"""(?s)(["'`])(.*)\1""")
ESCAPE_PATTERN = re.compile(r"""\\(['"`\\])""")


def extract_minor_definitions(
    syntax: Syntax, definitions: Sequence[Definition], settings: Mapping[str, Any]
) -> list[Definition]:
    """Return the fields and titled tests in source order, named unlike any of `definitions`."""
    fields = _extract_fields(syntax, definitions, settings)
    tests = _extract_tests(syntax, {part.name for part in (*definitions, *fields)})
    return sorted([*fields, *tests], key=lambda part: (part.start, -part.end))


def _extract_fields(
    syntax: Syntax, definitions: Sequence[Definition], settings: Mapping[str, Any]
) -> list[Definition]:
    """Return each field's declaration, or else its first assignment, preferably a constructor's."""
    rules = settings.get("definitions", {})
    constructors = settings.get("scoping", {}).get("constructors", ())
    kinds = {part.name: part.kind for part in definitions}
    fields: dict[str, tuple[int, Definition]] = {}
    stack: list[Definition] = []  # The definitions and declared fields around the current name.
    remaining = list(reversed(definitions))
    for name_node, match in _list_field_matches(syntax, rules.get("unwrap", {})):
        (node,) = match.get("field") or match["field.assigned"]
        first_node = extend_over_siblings(node, "prev", rules.get("attached", ()), ())
        while remaining and remaining[-1].start <= name_node.start_byte:
            stack.append(remaining.pop())
        stack = [part for part in stack if part.end >= name_node.end_byte]
        if stack and stack[-1].kind == "field" and stack[-1].start == first_node.start_byte:
            stack.pop()  # Another name in the same declaration.
        if not 0 < len(stack) < MAX_NESTING_DEPTH or stack[-1].start >= first_node.start_byte:
            continue
        owner, priority = stack[-1].name, 0
        if "field.assigned" in match:
            priority = 1 if owner.rpartition(".")[2] in constructors else 2
            while kinds.get(owner) in CALLABLE_KINDS:
                owner = owner.rpartition(".")[0]
        name = f"{owner}.{syntax.text(name_node).lstrip('@')}"
        if not owner or kinds.get(owner) in CALLABLE_KINDS or name in kinds:
            continue
        if name not in fields or priority < fields[name][0]:
            last_node = extend_over_siblings(node, "next", rules.get("field_docstrings", ()), ())
            field = build_definition(syntax, rules, name, "field", (first_node, node, last_node))
            fields[name] = priority, _extend_to_line_end(syntax, field)
            stack += [] if priority else [field]
    return [field for _, field in fields.values()]


def _list_field_matches(syntax: Syntax, unwrap: Mapping[str, str]) -> list[tuple[Node, Match]]:
    """Return the name node of each field with its match, in source order."""
    matches = [
        (name_node, match)
        for match in syntax.matches["definitions"]
        if "field.name" in match
        for name_node in find_name_nodes(match, unwrap, "field.name")
    ]
    return sorted(matches, key=lambda item: item[0].start_byte)


def _extract_tests(syntax: Syntax, used_names: set[str]) -> list[Definition]:
    """Return the tests and groups, each named by its own title unless another has that name.

    The signature is the full title, which starts with those of the enclosing groups.
    """
    tests: list[Definition] = []
    groups: list[Definition] = []
    for kind, node, title in sorted(_iter_titles(syntax), key=lambda item: item[1].start_byte):
        groups = [group for group in groups if group.end >= node.end_byte]
        if len(groups) < MAX_NESTING_DEPTH:
            full_title = TITLE_SEPARATOR.join([*(group.name for group in groups), title])
            test = build_definition(syntax, {}, title, kind, (node, node, node))
            tests.append(_extend_to_line_end(syntax, test._replace(signature=full_title)))
            groups.append(test)
    counts = Counter(title for title, _ in {(test.name, test.signature) for test in tests})
    for index, test in enumerate(tests):
        if counts[test.name] > 1 or test.name in used_names:
            suffix = f" ({test.kind})" if test.signature in used_names else ""
            tests[index] = test._replace(name=test.signature + suffix)
    return tests


def _iter_titles(syntax: Syntax) -> Iterator[tuple[str, Node, str]]:
    """Yield the kind, the call and the title of each test and group."""
    for match in syntax.matches["definitions"]:
        if "test.title" in match:
            text = syntax.text(match["test.title"][0])
            quoted = QUOTED_TITLE_PATTERN.fullmatch(text)
            title = " ".join((ESCAPE_PATTERN.sub(r"\1", quoted[2]) if quoted else text).split())
            kind, capture = ("test", "test") if "test" in match else ("suite", "test.group")
            # Without a callback, it may be a call of another function with such a name.
            if title and ("test.body" in match or (quoted and kind == "test")):
                yield kind, match[capture][0], title[:MAX_NAME_LENGTH].rstrip()


def _extend_to_line_end(syntax: Syntax, part: Definition) -> Definition:
    """Return `part` with the separator and the one-line comment that follow it."""
    match = LINE_END_PATTERN.match(syntax.source, part.end)
    assert match is not None
    node = match[2] and syntax.root.named_descendant_for_byte_range(*match.span(2))
    if node and comments.is_comment(node):
        text = syntax.source[node.start_byte : node.end_byte].rstrip()
        if b"\n" not in text:
            return part._replace(end=node.start_byte + len(text))
    return part._replace(end=match.end(1))
