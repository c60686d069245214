"""YAML and JSON documents as trees with byte offsets, with aliases and merge keys resolved."""

from __future__ import annotations

import copy
import re
import shlex
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, cast

import yaml

from orven_infra import keywords
from orven_infra.resource_builder import Resource, ResourceBuilder

MAX_DEPTH = 200
MAX_NODES = 2_000_000
MAX_SKIPPED_LINES = 4
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# Plain scalars that at least one version of YAML resolves to a type other than string.
NON_STRING_PATTERN = re.compile(
    r"(?i)|~|null|true|false|y|n|yes|no|on|off|[-+]?(\.?\d[\w.:+ -]*|\.inf|\.nan)"
)
# The parser rejects invalid UTF-8, control characters and JSON's escapes for surrogate pairs.
INVALID_CHARACTER_PATTERN = re.compile("[\udc80-\udcff\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
SURROGATE_ESCAPE_PATTERN = re.compile(r"\\u[dD](?=[89a-fA-F])")
# YAML treats these as text, so one that replaces a space silently changes the structure.
UNICODE_SPACE = "[\xa0\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]"
MISPLACED_SPACE_PATTERN = re.compile(rf"[ -]*(?:[\w./-]+: *|[\w./-]+(?=.:))?{UNICODE_SPACE}")
# The kinds of node. Their values are part of the fingerprint tokens.
MAPPING, SEQUENCE, STRING, NON_STRING, ABSENT = "{", "[", '"', "=", ""


class YamlNode:
    """A scalar, sequence or mapping. Indexing by a missing key returns the falsy `EMPTY_NODE`."""

    __slots__ = ("depth", "end", "fields", "items", "kind", "size", "start", "tag", "text")

    def __init__(self, kind: str = ABSENT, start: int = 0, end: int = 0, text: str = "") -> None:
        self.kind = kind
        self.start = start
        """For a value in a mapping, the offset of its key."""
        self.end = end
        self.text = text
        self.tag = ""
        self.fields: dict[str, YamlNode] = {}
        self.items: list[YamlNode] = []
        self.size = self.depth = 1

    def __bool__(self) -> bool:
        return bool(self.kind)

    def __getitem__(self, key: str) -> YamlNode:
        return self.fields.get(key, EMPTY_NODE)

    def as_list(self) -> list[YamlNode]:
        """Return the items of a sequence, or a list of just this node if it is a single value."""
        return self.items if self.kind in (SEQUENCE, ABSENT) else [self]

    def iter_nodes(self) -> Iterator[tuple[str, YamlNode]]:
        """Yield this node and its descendants in pre-order, each with its nearest mapping key."""
        stack = [("", self)]
        while stack:
            key, node = stack.pop()
            yield key, node
            stack += reversed(node.fields.items())
            stack += [(key, item) for item in reversed(node.items)]

    def iter_tokens(self, exclude: YamlNode | None = None) -> Iterator[str]:
        """Yield tokens that depend on the data but not on its formatting, omitting `exclude`."""
        if self is exclude:
            return
        yield self.tag + self.kind + self.text
        for key in sorted(self.fields):
            yield f":{key}"
            yield from self.fields[key].iter_tokens(exclude)
        for item in self.items:
            yield from item.iter_tokens(exclude)
        if self.kind in (MAPPING, SEQUENCE):
            yield "end"

    def iter_keywords(self, key: str = "") -> Iterator[str]:
        """Yield the keys and descriptive values in this node, which is the value of `key`."""
        if keywords.FREE_FORM_KEY_PATTERN.fullmatch(key):
            yield from (name for _, node in self.iter_nodes() for name in node.fields)
        else:
            if keywords.DESCRIPTIVE_KEY_PATTERN.fullmatch(key):
                yield self.text
            yield from self._iter_command_keywords()
            for name, value in self.fields.items():
                yield name
                yield from value.iter_keywords(name)
            for item in self.items:
                yield from item.iter_keywords(key)

    def _iter_command_keywords(self) -> Iterator[str]:
        """Yield the keywords of the command line that the fields of this node form, if any."""
        keys = [key for key in keywords.COMMAND_KEYS if key in self.fields]
        nodes = (self[key] for key in keys)
        parts = (node.text or shlex.join(item.text for item in node.items) for node in nodes)
        return keywords.iter_command_keywords(" ".join(parts), has_program=keys != ["args"])


EMPTY_NODE = YamlNode()


def add_resource(builder: ResourceBuilder, name: str, node: YamlNode, signature: str) -> Resource:
    """Add and return a resource with the span, tokens and keywords of `node`."""
    resource = builder.add(name, node.start, node.end, signature, node.iter_tokens)
    resource.keywords += node.iter_keywords()
    return resource


def add_interpolations(resource: Resource, node: YamlNode, pattern: re.Pattern[str]) -> None:
    """Add an `env-read` fact for each variable that `pattern` captures in a scalar of `node`."""
    for _, value in node.iter_nodes():
        for groups in pattern.findall(value.text):
            resource.add_variable("env-read", "".join(groups), value.start)


def load_documents(source: bytes) -> tuple[list[YamlNode], list[int]]:
    """Return the documents in `source` and the offsets of its syntax errors.

    A line with an error is blanked and parsing restarts. After `MAX_SKIPPED_LINES` such lines, the
    next error ends parsing, and the end of `source` is reported as an error too.
    """
    text = source.removeprefix(BOM_UTF8).decode("utf-8", "surrogateescape")
    to_offset = _make_offset_converter(text, len(BOM_UTF8) if source.startswith(BOM_UTF8) else 0)
    # Private-use characters replace what the parser rejects, and keep every index unchanged.
    text = SURROGATE_ESCAPE_PATTERN.sub(r"\\uE", text)
    text = INVALID_CHARACTER_PATTERN.sub(lambda match: chr(0xF0000 + ord(match[0])), text)
    error_offsets: list[int] = []
    while True:
        documents: list[YamlNode] = []
        try:
            documents.extend(_compose_documents(_iter_events(text), to_offset))
        except yaml.YAMLError as error:
            index = _locate_error(error, text)
            start, end = text.rfind("\n", 0, index) + 1, (text + "\n").find("\n", index)
            error_offsets.append(to_offset(index))
            if len(error_offsets) <= MAX_SKIPPED_LINES:
                text = text[:start] + " " * (end - start) + text[end:]
                continue
            error_offsets.append(len(source))
        return documents, error_offsets


def _iter_events(text: str) -> Iterator[yaml.Event]:
    """Yield the parser's events. Reject a Unicode space in indentation or around a key's colon."""
    has_unicode_space = re.search(UNICODE_SPACE, text)
    for event in yaml.parse(text, LOADER):
        if has_unicode_space and isinstance(event, yaml.ScalarEvent) and not event.style:
            mark = cast("yaml.Mark", event.start_mark)
            is_misplaced = MISPLACED_SPACE_PATTERN.match(text, mark.index - mark.column)
            if is_misplaced or re.match(UNICODE_SPACE, event.value):
                raise yaml.MarkedYAMLError(problem_mark=mark)
        yield event


def _locate_error(error: yaml.YAMLError, text: str) -> int:
    """Return the index in `text` of the character that most likely caused `error`."""
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return 0
    # An unclosed bracket or quote is detected lines later, so use the position where it opened.
    # In JSON every value is inside a bracket, so that position is of no use.
    unclosed = re.search("flow|quoted|simple key", error.context or "") and text.lstrip()[:1] != "{"
    return min(((unclosed and error.context_mark) or error.problem_mark).index, len(text))


def _make_offset_converter(text: str, base_offset: int) -> Callable[[int], int]:
    """Return a function from an index in `text` to a byte offset counted from `base_offset`."""
    non_ascii_indexes = [match.start() for match in re.finditer(r"[^\x00-\x7f]", text)]
    sizes = (len(text[index].encode("utf-8", "surrogateescape")) for index in non_ascii_indexes)
    shifts = list(accumulate((size - 1 for size in sizes), initial=base_offset))
    return lambda index: index + shifts[bisect_left(non_ascii_indexes, index)]


def _compose_documents(events: Any, to_offset: Callable[[int], int]) -> Iterator[YamlNode]:
    """Yield the root node of each document in the parser's stream of `events`."""
    anchors: dict[str, YamlNode] = {}
    open_collections: list[tuple[YamlNode, Any]] = []
    for event in events:
        start, end = to_offset(event.start_mark.index), to_offset(event.end_mark.index)
        if isinstance(event, yaml.CollectionStartEvent):
            kind = MAPPING if isinstance(event, yaml.MappingStartEvent) else SEQUENCE
            open_collections.append((YamlNode(kind, start, end), event))
            _check_depth(len(open_collections))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            node, event = open_collections.pop()
            node.end = end if event.flow_style or not node.items else node.items[-1].end
            _finish_collection(node)
        elif isinstance(event, yaml.ScalarEvent):
            is_string = event.style or not NON_STRING_PATTERN.fullmatch(event.value)
            node = YamlNode(STRING if is_string else NON_STRING, start, end, event.value)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise yaml.MarkedYAMLError(problem_mark=cast("yaml.Mark", event.start_mark))
            node = copy.copy(anchors[event.anchor])
            node.start, node.end = start, end
        else:
            continue
        node.tag = getattr(event, "tag", None) or node.tag
        anchors[event.anchor] = node
        if open_collections:
            open_collections[-1][0].items.append(node)
        else:
            yield node


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise TimeoutError(f"nests over {MAX_DEPTH} levels deep")


def _finish_collection(node: YamlNode) -> None:
    """Enforce the size limits on `node`. If it is a mapping, pair its items up into `fields`."""
    node.size += sum(item.size for item in node.items)
    node.depth += max((item.depth for item in node.items), default=0)
    _check_depth(node.depth)  # Aliases can nest deeper than the text does.
    if node.size > MAX_NODES:
        raise TimeoutError(f"its aliases expand to over {MAX_NODES:,} values")
    if node.kind == MAPPING:
        pairs, node.items = zip(node.items[::2], node.items[1::2], strict=True), []
        for key, value in pairs:
            value.start = key.start
            if key.text == "<<":
                for base in value.as_list():
                    node.fields = base.fields | node.fields
            else:
                # A template's `{{ name }}` parses as a mapping whose key is a mapping.
                node.fields["{{" if key.kind == MAPPING else key.text] = value
