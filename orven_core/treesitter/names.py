"""Reading and qualifying the names of definitions."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from orven_core.treesitter.syntax import Match, Node, Syntax

MAX_NESTING_DEPTH = 32
"""A definition that is nested deeper is treated as text of the enclosing one."""
MAX_NAME_LENGTH = 200
NON_TYPE_KINDS = frozenset({"function", "method", "module", "namespace", "constant", "variable"})
"""A function inside one of these is not a method."""
LOCAL_SCOPE_KINDS = ("function", "method", "variable")
NON_DEFINITION_KINDS = ("scope", "namespace", "opaque")
TYPE_ARGUMENTS_PATTERN = re.compile(r"(?<!operator)(?<=\w)\s*<(?:.*?>(?=\s*::\s*~?\w+[^>]*$)|.*)")
SCOPE_OPERATOR_PATTERN = re.compile(r"(?<=\w)\s*::\s*(?=[\w~])")
QUOTE_OR_SIGIL_PATTERN = re.compile(r"""^(?:::?|r#)(?=\w)|^:(?=\[|<<|==|<=>)|^[`"']|[`"']$""")
OPTIONAL_SPACE_PATTERN = re.compile(r" (?=\W)|(?<=\W) ")


class Candidate(NamedTuple):
    """A match of definitions.scm: a definition, or one of `NON_DEFINITION_KINDS`."""

    node: Node
    kind: str
    match: Match
    name: str


class NameScope(NamedTuple):
    start: int
    end: int
    prefix: str
    kind: str


def find_name_nodes(match: Match, unwrap: Mapping[str, str], capture: str = "name") -> list[Node]:
    """Return the nodes of `capture`, each unwrapped from the declarators or types around it.

    `unwrap` maps the type of a wrapping node to the field that leads to the name.
    """
    nodes = []
    for node in match.get(capture, ()):
        while (field := unwrap.get(node.type)) is not None and node.named_child_count:
            node = node.child_by_field_name(field) or node.named_children[-1]
        nodes.append(node)
    return nodes


def read_name(syntax: Syntax, match: Match, unwrap: Mapping[str, str]) -> tuple[int, str]:
    """Return the offset of a definition's name, and the name prefixed with its `@owner`s."""
    nodes = find_name_nodes(match, unwrap) if unwrap else match["name"]
    name = _normalize_name(syntax, nodes)
    if name and "owner" in match:
        owners = find_name_nodes(match, unwrap, "owner")
        name = ".".join([*(_normalize_name(syntax, [owner]) for owner in owners), name])
    return nodes[0].start_byte, name


def _normalize_name(syntax: Syntax, nodes: list[Node]) -> str:
    """Return the dotted name in `nodes`, without quotes, type arguments or optional spaces."""
    text = syntax.text(nodes[0]) if len(nodes) == 1 else " ".join(map(syntax.text, nodes))
    if text.isidentifier():
        return text
    text = " ".join(text[:MAX_NAME_LENGTH].split())
    if text[:1] not in "`\"'":
        text = SCOPE_OPERATOR_PATTERN.sub(".", TYPE_ARGUMENTS_PATTERN.sub("", text))
        if len(nodes) > 1 or nodes[0].child_count:
            text = OPTIONAL_SPACE_PATTERN.sub("", text)
    return QUOTE_OR_SIGIL_PATTERN.sub("", text)


def qualify_names(candidates: list[Candidate], settings: Mapping[str, Any]) -> Iterator[Candidate]:
    """Yield the definitions in `candidates`, each named with the prefix of its enclosing scope."""
    unscoped, never_local = settings.get("unscoped", ()), settings.get("never_local", ())
    root_starts = _find_root_namespaces(candidates, (*unscoped, "declaration"))
    scopes = [NameScope(-1, 1 << 62, "", "module")]
    for node, kind, match, local_name in candidates:
        start, end = node.start_byte, node.end_byte
        while scopes[-1].end < end or scopes[-1].start > start or scopes[-1][:2] == (start, end):
            scopes.pop()
        parent = scopes[-1]
        if parent.kind == "opaque" or len(scopes) > MAX_NESTING_DEPTH:
            continue
        if kind in never_local and parent.kind in LOCAL_SCOPE_KINDS:
            continue
        name = local_name if kind in unscoped else parent.prefix + local_name
        scopes.append(NameScope(start, end, "" if start in root_starts else name + ".", kind))
        has_owner = parent.kind not in NON_TYPE_KINDS or "owner" in match or "." in local_name
        if kind not in NON_DEFINITION_KINDS:
            kind = "method" if kind == "function" and has_owner else kind
            yield Candidate(node, kind, match, name)


def _find_root_namespaces(candidates: list[Candidate], skipped_kinds: Collection[str]) -> set[int]:
    """Return the start offsets of the namespaces, reopened or not, around every definition."""
    starts: set[int] = set()
    candidates = [candidate for candidate in candidates if candidate.kind not in skipped_kinds]
    while candidates and candidates[0].kind == "namespace" and len(starts) < MAX_NESTING_DEPTH:
        roots, descendants, end = [], [], 0
        for candidate in candidates:
            if candidate.node.start_byte < end:
                descendants.append(candidate)
            else:
                roots.append(candidate)
                end = candidate.node.end_byte
        if any((root.kind, root.name) != ("namespace", candidates[0].name) for root in roots):
            break
        starts.update(root.node.start_byte for root in roots)
        candidates = descendants
    return starts
