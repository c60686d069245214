"""Ruby, where code outside a node sets a method's visibility and a heredoc's indentation mode."""

from __future__ import annotations

import re
from functools import lru_cache
from textwrap import dedent
from typing import TYPE_CHECKING

from orven_core import TreeSitterLanguage, source_text

if TYPE_CHECKING:
    from tree_sitter import Node

HEREDOC_START_PATTERN = re.compile(r"""<<([~-]?)["'`]?(\w+)""")
VISIBILITIES = (b"public", b"protected", b"private", b"module_function", b"private_class_method")


class Ruby(TreeSitterLanguage):
    def context(self, node: Node) -> list[str]:
        """Return the visibility of the definition `node`, unless it is public."""
        visibility = node.parent and _compute_visibilities(node.parent).get(node.id)
        return [visibility.decode()] if visibility and visibility != b"public" else []

    def tokenize_heredoc(self, node: Node) -> list[str]:
        """Return the lines of the heredoc body `node`, dedented if it was opened with `<<~`."""
        text, _, terminator = source_text(node.text).rpartition("\n")
        ancestor, preceding = node, ""
        while "\n" not in preceding and ancestor.parent:
            ancestor = ancestor.parent
            preceding = source_text((ancestor.text or b"")[: node.start_byte - ancestor.start_byte])
        openers = HEREDOC_START_PATTERN.findall(preceding.rstrip().rpartition("\n")[2])
        modes = {mode for mode, name in openers if name == terminator.strip()}
        return (dedent(text) if modes == {"~"} else text).split("\n")


@lru_cache(1)
def _compute_visibilities(body: Node) -> dict[int, bytes | None]:
    """Map the ids of statements in `body` to the visibility set by `private` or `private :name`."""
    visibilities: dict[int, bytes | None] = {}
    ids_by_symbol: dict[bytes | None, int] = {}
    default_visibility = None
    for node in body.named_children:
        if node.type == "identifier" and node.text in VISIBILITIES:
            default_visibility = node.text
        elif node.type in ("method", "call"):
            visibilities[node.id] = default_visibility
        if name := node.child_by_field_name("name"):
            ids_by_symbol[b":" + (name.text or b"")] = node.id
        elif (method := node.child_by_field_name("method")) and method.text in VISIBILITIES:
            for argument in node.named_children[-1].named_children:
                if (symbol := argument.text) in ids_by_symbol:
                    visibilities[ids_by_symbol[symbol]] = method.text
    return visibilities
