"""Context spans and token marks, from the captures of semantics.scm. See docs/languages.md."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from orven_core.api.semantics import ContextSpan, MarkedToken, TokenRole
from orven_core.treesitter.comments import is_comment
from orven_core.treesitter.syntax import Match, Node, Syntax, match_with_timeout
from orven_core.treesitter.variables import LocalVariables

if TYPE_CHECKING:
    from tree_sitter import Query

COMMENT_MARKER_PATTERN = re.compile(r"(?m)^[ \t]*(?://[/!]?|/?\*+/?|#)|\*/\Z")
DIRECTIVE_TOKEN_PATTERN = re.compile(r"\w+|\S")
TARGET_PATTERN = re.compile(r"\W*?([\w$]+)(?:\s*(?:\.|::)\s*([\w$]+))?")
COMMENT_GAP_PATTERN = re.compile(rb"[ \t\r]*\n?[ \t]*")


class Semantics:
    """What `query` finds in `syntax`. `settings` is the `[semantics]` table."""

    def __init__(self, syntax: Syntax, query: Query, settings: Mapping[str, Any]) -> None:
        self.syntax, self._settings = syntax, settings
        self._matches: defaultdict[str, list[Match]] = defaultdict(list)
        for _, match in match_with_timeout(query, syntax.root) if query.pattern_count else ():
            for capture in match:
                self._matches[capture].append(match)
        self.variables = LocalVariables(syntax, self._matches, settings)

    def collect_node_roles(self) -> dict[int, TokenRole]:
        """Return by node id the role that all of a node's tokens have."""
        roles: dict[int, TokenRole] = {}
        roles |= {node.id: "module" for node in self._iter_nodes("module")}
        roles |= {node.id: "annotation" for node in self._iter_nodes("annotation")}
        for node in self._iter_nodes("annotation.variable"):
            is_local = self.variables.is_in_function_body(node.start_byte)
            roles[node.id] = "local-annotation" if is_local else "annotation"
        return roles

    def collect_annotated_ids(self) -> set[int]:
        """Return the ids of the nodes whose type or presence depends on a type annotation."""
        return {node.id for node in self._iter_nodes("annotated")}

    def find_context_spans(self) -> list[ContextSpan]:
        return [
            *self._iter_conditions(),
            *self._iter_directives(),
            *self._iter_constants(),
            *self._iter_changes(),
        ]

    def _iter_nodes(self, capture: str) -> Iterator[Node]:
        return (node for match in self._matches[capture] for node in match[capture])

    def _iter_conditions(self) -> Iterator[ContextSpan]:
        for match in self._matches["condition"]:
            for node in match["condition"]:
                extent = match["extent"][0] if "extent" in match else node.parent or node
                start = node.end_byte if node.start_byte < extent.end_byte else 0
                yield _create_condition(node, max(start, extent.start_byte), extent.end_byte)
        label_starts: dict[Node | None, int] = {}
        for node in sorted(self._iter_nodes("label"), key=lambda node: -node.start_byte):
            end = label_starts.get(node.parent, (node.parent or node).end_byte)
            label_starts[node.parent] = node.start_byte
            yield _create_condition(node, node.end_byte, end)
        for node in self._iter_nodes("attribute"):
            if target := _find_next_code(node, node.type):
                yield _create_condition(node, *target.byte_range)

    def _iter_constants(self) -> Iterator[ContextSpan]:
        for match in self._matches["constant"]:
            name = ".".join(map(self.syntax.text, (*match.get("owner", ()), match["name"][0])))
            yield ContextSpan("constant", *match["constant"][0].byte_range, name=name)

    def _iter_changes(self) -> Iterator[ContextSpan]:
        """Yield the changes when the file loads, and the certain ones to a name in upper case."""
        initializers = [range(*node.byte_range) for node in self._iter_nodes("initialization")]
        mutator_pattern = re.compile(self._settings.get("mutators", ""))
        for match in self._matches["change"]:
            target, (start, end) = match["target"][0], match["change"][0].byte_range
            if not (names := TARGET_PATTERN.match(self.syntax.text(target))):
                continue
            is_on_load = not self.variables.find_scope(start, ("function",)) or any(
                start in initializer for initializer in initializers
            )
            methods = map(self.syntax.text, match.get("method", ()))
            is_certain = all(map(mutator_pattern.fullmatch, methods))
            for name in {names[1], ".".join(filter(None, names.groups()))}:
                is_upper = name.rpartition(".")[2].isupper()
                is_relevant = is_certain + is_on_load + is_upper >= 2
                if is_relevant and not self.variables.resolve_name(names[1], target.start_byte):
                    yield ContextSpan("change", start, end, name=name)

    def _iter_directives(self) -> Iterator[ContextSpan]:
        source = self.syntax.source
        rules = [
            (re.compile(rule["pattern"].encode(), re.MULTILINE), rule)
            for rule in self._settings.get("directives", ())
        ]
        for start, last_node in self._iter_comment_blocks():
            end = last_node.end_byte
            for pattern, rule in rules:
                matches = pattern.finditer(source[start:end])
                if not (texts := [text for item in matches if (text := item[pattern.groups])]):
                    continue
                if not re.compile(rule.get("before", "").encode()).match(source, end):
                    continue
                text = COMMENT_MARKER_PATTERN.sub("", b"\n".join(texts).decode("utf-8", "replace"))
                tokens = DIRECTIVE_TOKEN_PATTERN.findall(text)
                if role := rule.get("role"):
                    if role == "local-annotation":
                        if self.variables.is_in_function_body(start):
                            continue
                        role = "annotation"
                    tokens = [MarkedToken.create(token, role) for token in tokens]
                scope = self._find_directive_scope(last_node, rule.get("scope"))
                if tokens:
                    yield ContextSpan("directive", start, end, scope, tokens=tuple(tokens))

    def _iter_comment_blocks(self) -> Iterator[tuple[int, Node]]:
        """Yield the start offset and the last node of each run of comments on adjacent lines."""
        nodes = sorted(self._iter_nodes("comment"), key=lambda node: node.start_byte)
        start = None
        for node, next_node in zip(nodes, [*nodes[1:], None], strict=False):
            start = node.start_byte if start is None else start
            gap = node.end_byte, next_node.start_byte if next_node else 0
            if not next_node or not COMMENT_GAP_PATTERN.fullmatch(self.syntax.source, *gap):
                yield start, node
                start = None

    def _find_directive_scope(self, comment: Node, scope_name: str | None) -> range:
        """Return the offsets at which a definition starts if the directive applies to it."""
        if scope_name == "file":
            return range(len(self.syntax.source))
        if scope_name and (target := _find_next_code(comment)):
            start, end = target.byte_range
            return range(start, end if scope_name == "members" else start + 1)
        return range(0)


def _create_condition(node: Node, scope_start: int, scope_end: int) -> ContextSpan:
    return ContextSpan("condition", node.start_byte, node.end_byte, range(scope_start, scope_end))


def _find_next_code(node: Node, skipped_type: str = "") -> Node | None:
    """Return the first sibling after `node` that is neither a comment nor of `skipped_type`."""
    sibling = node.next_named_sibling
    while sibling and (is_comment(sibling) or sibling.type == skipped_type):
        sibling = sibling.next_named_sibling
    return sibling
