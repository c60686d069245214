"""Bash, where shell variables and environment variables have the same syntax."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from orven_core import Definition, Fact, Parse, Syntax, TreeSitterLanguage, source_text
from orven_languages.bash.redaction import redact_comment, redact_script

if TYPE_CHECKING:
    from tree_sitter import Node

BUILTIN_VARIABLE_PATTERN = re.compile(
    r"BASH(_\w+|PID|OPTS)?|COMP(_\w+|REPLY)|FUNCNAME|IFS|LINENO|OPT(ARG|IND)|PIPESTATUS|RANDOM"
    r"|REPLY|SECONDS|(OLD)?PWD|E?UID|PPID|OSTYPE|SHELLOPTS"
)
HEREDOC_CONTENT_TYPES = ("heredoc_body", "heredoc_end")


class Bash(TreeSitterLanguage):
    def parse(self, path: str, source: bytes) -> Parse:
        """Return the parse of `source`, with no value in a signature or in the searchable text."""
        parse, text = super().parse(path, source), redact_script(self.syntax(source))
        if text == source:
            return parse
        definitions = [_redact_definition(definition, text) for definition in parse.definitions]
        top_level_text = bytearray(text)
        for part in definitions:
            top_level_text[part.start : part.end] = b" " * (part.end - part.start)
        keywords = top_level_text.decode("utf-8", "replace")
        return parse._replace(definitions=definitions, secret=True, keywords=keywords)

    def facts(self, path: str, syntax: Syntax, found: Sequence[Definition]) -> list[Fact]:
        """Return the facts, except reads of variables that the shell or the script has set."""
        assignment_ends: dict[str, int] = {}
        for match in syntax.matches["facts"]:
            if "assigned" in match:
                name = syntax.text(match["assigned"][0])
                assignment_ends.setdefault(name, match["assignment"][0].end_byte)

        def is_shell_variable(fact: Fact) -> bool:
            is_assigned = assignment_ends.get(fact.name, len(syntax.source)) <= fact.at
            return is_assigned or bool(BUILTIN_VARIABLE_PATTERN.fullmatch(fact.name))

        facts = super().facts(path, syntax, found)
        return [fact for fact in facts if fact.kind != "env-read" or not is_shell_variable(fact)]

    def tokenize_heredoc(self, node: Node) -> list[str | Node]:
        """Return the opening line's nodes, then the lines without the tabs that `<<-` strips."""
        header = [child for child in node.children if child.type not in HEREDOC_CONTENT_TYPES]
        indentation = "\t" if any(child.type == "<<-" for child in header) else ""
        lines = source_text(node.text).split("\n")[1:]
        return [*header, *(line.lstrip(indentation) for line in lines)]


def _redact_definition(definition: Definition, redacted_source: bytes) -> Definition:
    keywords = redacted_source[definition.start : definition.end].decode("utf-8", "replace")
    return definition._replace(
        signature=re.sub(r"\w+\+?=.*", definition.name, definition.signature),
        doc=redact_comment(definition.doc),
        secret=True,
        keywords=" ".join(keywords.split()),
    )
