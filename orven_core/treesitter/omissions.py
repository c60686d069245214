"""What a parse omits without a syntax error: code beyond the depth limits, and markup."""

import re
from collections.abc import Sequence

from orven_core.api.languages import Definition, Language, Parse
from orven_core.treesitter.names import MAX_NESTING_DEPTH
from orven_core.treesitter.syntax import MAX_QUERY_DEPTH, Node

NON_MARKUP_PATTERN = (
    r"(?ms)<!--.*?(?:-->|\Z)|(?:^|(?<=>))<(script|style)(?:\s[^>]*)?(?<!/)>.*?(?:</\1\s*>|\Z)"
)


class TruncatedParse(Parse):
    """The parse of a file that reaches a depth limit."""

    __slots__ = ()


def reaches_depth_limit(root: Node, definitions: Sequence[Definition]) -> bool:
    """Return whether `root` or `definitions` nest so deeply that a part may have been omitted."""
    nodes = [root]
    for remaining_depth in range(MAX_QUERY_DEPTH, 0, -1):
        children = (child for node in nodes for child in node.children)
        # A subtree has at least as many nodes as levels.
        if not (nodes := [child for child in children if child.descendant_count > remaining_depth]):
            break
    return bool(nodes) or any(part.name.count(".") + 1 >= MAX_NESTING_DEPTH for part in definitions)


def extract_markup_names(language: Language | None, source: bytes) -> set[str]:
    """Return the words outside the scripts of `source`, if `language` parses only its scripts."""
    if "scripts" not in getattr(language, "settings", ()):
        return set()
    markup = re.sub(NON_MARKUP_PATTERN, " ", source.decode("utf-8-sig", "replace"))
    # A `$` is either a part of a name or a prefix operator.
    return {*re.findall(r"\w+", markup), *re.findall(r"[\w$]+", markup)}
