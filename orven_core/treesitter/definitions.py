"""Extraction of definitions from the matches of definitions.scm."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping
from operator import countOf
from typing import Any

from orven_core.api.languages import Definition
from orven_core.treesitter import comments
from orven_core.treesitter.names import Candidate, qualify_names, read_name
from orven_core.treesitter.recovery import has_span_within
from orven_core.treesitter.signatures import extract_signature
from orven_core.treesitter.syntax import Node, Syntax


def extract_definitions(syntax: Syntax, settings: Mapping[str, Any]) -> list[Definition]:
    """Return the definitions in source order. `settings` is the `[definitions]` table."""
    candidates, docstrings, attached_ids = _collect_captures(syntax, settings.get("unwrap", {}))
    candidates = _remove_duplicates(list(qualify_names(candidates, settings)))
    outer_nodes = _expand_to_wrappers(candidates, settings.get("wrappers", ()))
    attached, trailing = settings.get("attached", ()), settings.get("trailing", ())
    definitions = []
    for (node, kind, match, name), outer_node in zip(candidates, outer_nodes, strict=True):
        first_node = extend_over_siblings(outer_node, "prev", attached, attached_ids)
        nodes = first_node, outer_node, extend_over_siblings(outer_node, "next", trailing, ())
        body = match["body"][0].start_byte if "body" in match else 0
        definition = build_definition(syntax, settings, name, kind, nodes, body)
        doc = syntax.text(docstrings[body]) if body in docstrings else ""
        is_undocumented = not (doc or definition.doc or settings.get("docstrings"))
        if is_undocumented and node.start_byte != definition.start:  # It may follow decorators.
            doc = comments.extract_doc_comment(syntax, node.start_byte).text
        if doc:
            doc = comments.normalize_doc(doc, settings.get("doc_markup"))
            definition = definition._replace(doc=doc)
        definitions.append(definition)
    return sorted(definitions, key=lambda definition: (definition.start, -definition.end))


def build_definition(
    syntax: Syntax,
    settings: Mapping[str, Any],
    name: str,
    kind: str,
    nodes: tuple[Node, Node, Node],
    body: int = 0,
) -> Definition:
    """Return the definition of the middle one of `nodes`. It spans from the first to the last."""
    first_node, node, last_node = nodes
    start, line = first_node.start_byte, first_node.start_point[0] + 1
    end, end_line = _find_end(syntax, first_node, last_node)
    signature = extract_signature(syntax.source, node, body, settings.get("attached", ()))
    has_docstrings = settings.get("docstrings")
    doc_start, doc = (
        (start, "") if has_docstrings and body else comments.extract_doc_comment(syntax, start)
    )
    is_doc = doc and not has_docstrings
    doc = comments.normalize_doc(doc, settings.get("doc_markup")) if is_doc else ""
    errors = syntax.errors
    broken = bool(errors) and has_span_within(errors, start, max(end, last_node.end_byte))
    return Definition(
        *(name, kind, start, end, line, end_line, signature, doc, body, broken),
        doc_size=start - doc_start,
        doc_line_count=syntax.source.count(b"\n", doc_start, start),
    )


def _collect_captures(
    syntax: Syntax, unwrap: Mapping[str, str]
) -> tuple[list[Candidate], dict[int, Node], set[int]]:
    """Return the candidates in name order, docstrings by body offset, and `@attached` node ids."""
    candidates: dict[int, Candidate] = {}
    docstrings: dict[int, Node] = {}
    attached_ids: set[int] = set()
    for match in syntax.matches["definitions"]:
        for capture, (node, *_) in match.items():
            if capture.startswith("definition."):
                offset, name = read_name(syntax, match, unwrap)
                candidate = Candidate(node, capture[len("definition.") :], match, name)
                current = candidates.get(offset)
                if name and (not current or _rank_candidate(candidate) > _rank_candidate(current)):
                    candidates[offset] = candidate
            elif capture == "doc":
                docstrings[match["body"][0].start_byte] = node
            elif capture == "opaque":
                candidates[node.start_byte] = Candidate(node, capture, match, "")
            elif capture == "attached":
                attached_ids.add(node.id)
    return [candidates[offset] for offset in sorted(candidates)], docstrings, attached_ids


def _rank_candidate(candidate: Candidate) -> tuple[int, int]:
    """Return the priority among matches of one name: more captures win, then the smaller node."""
    return len(candidate.match), candidate.node.start_byte - candidate.node.end_byte


def _remove_duplicates(candidates: list[Candidate]) -> list[Candidate]:
    """Drop declarations of what the file defines, and definitions nested in one of their name."""
    definitions = [candidate for candidate in candidates if candidate.kind != "declaration"]
    last_by_name = {definition.name: definition for definition in definitions}
    unique = []
    for candidate in candidates:
        last = last_by_name.get(candidate.name, candidate)
        if last is candidate:
            unique.append(candidate)
        elif candidate.kind == "declaration":
            if last.kind == "method":  # Only its declaration has the modifiers and defaults.
                unique.append(candidate._replace(kind=last.kind))
        elif not last.node.start_byte <= candidate.node.start_byte < last.node.end_byte:
            unique.append(candidate)
    return unique


def _expand_to_wrappers(candidates: list[Candidate], wrapper_types: Collection[str]) -> list[Node]:
    """Return for each candidate the outermost wrapper that contains no other, else its node."""
    nodes = [candidate.node for candidate in candidates]
    indexes = list(range(len(nodes))) if wrapper_types else []
    while indexes:
        wrappers = {
            index: parent
            for index in indexes
            if (parent := nodes[index].parent) and parent.type in wrapper_types
        }
        edges = {(wrapper.id, nodes[index].id) for index, wrapper in wrappers.items()}
        child_counts = Counter(wrapper_id for wrapper_id, _ in edges)
        indexes = []
        for index, wrapper in wrappers.items():
            child_types = (child.type for child in wrapper.children)
            if child_counts[wrapper.id] == 1 and countOf(child_types, nodes[index].type) == 1:
                nodes[index] = wrapper
                indexes.append(index)
    return nodes


def extend_over_siblings(
    node: Node, direction: str, node_types: Collection[str], node_ids: Collection[int]
) -> Node:
    """Return the farthest sibling that belongs to `node`, such as its first decorator, or `node`.

    `direction` is `prev` or `next`. A sibling belongs if `node_types` or `node_ids` lists it and
    only comments or other such siblings lie in between.
    """
    farthest = node
    for _ in range(comments.MAX_COMMENT_COUNT if node_types or node_ids else 0):
        if (node := getattr(node, f"{direction}_named_sibling")) is None:
            break
        if node.type in node_types or node.id in node_ids:
            farthest = node
        elif not comments.is_comment(node):
            break
    return farthest


def _find_end(syntax: Syntax, first_node: Node, last_node: Node) -> tuple[int, int]:
    """Return a definition's end offset and line, without trailing blank lines and comments."""
    source, start, end = syntax.source, last_node.start_byte, last_node.end_byte
    while (comment := comments.find_comment_before(syntax, end)) and comment.start_byte > start:
        end = comment.start_byte
    end = max(start, comments.skip_whitespace_backward(source, end))
    line = last_node.end_point[0] + 1 - source.count(b"\n", end, last_node.end_byte)
    if syntax.errors and source[end - 1] not in b"};":
        # If indentation ends the definition, a deeper line that failed to parse belongs to it.
        for error_start, error_end in syntax.errors[bisect_left(syntax.errors, (end,)) :][:1]:
            gap = source[end:error_start]
            if gap.isspace() and len(gap.rpartition(b"\n")[2]) > first_node.start_point[1]:
                return error_end, line + source.count(b"\n", end, error_end)
    return end, line
