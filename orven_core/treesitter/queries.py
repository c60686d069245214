"""Compilation of query files, with errors that name the file and the line."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from orven_core.api.errors import PluginDefinitionError
from orven_core.common.suggestions import suggest_name

if TYPE_CHECKING:
    import tree_sitter

STRING = r'"(?:\\.|[^"\\])*"'
COMMENT = r";[^\n]*"
ARGUMENT = rf'{STRING}|{COMMENT}|[^\s";()]+'
NOT_ANY_OF_PATTERN = re.compile(
    rf"{STRING}|{COMMENT}|\(\s*#not-any-of\?\s*(@[\w.-]+)((?:\s|{ARGUMENT})*+)\)"
)


def read_query_file(file: Path) -> str:
    return file.read_text("utf-8-sig") + "\n"


def expand_predicates(text: str) -> str:
    """Return `text` with each `#not-any-of?` as one `#not-eq?` per value, on the same lines.

    py-tree-sitter 0.27 accepts a node that differs from any one of the values.
    """

    def expand_predicate(match: re.Match[str]) -> str:
        values = [value for value in re.findall(ARGUMENT, match[2] or "") if value[0] != ";"]
        predicates = "".join(f"(#not-eq? {match[1]} {value})" for value in values)
        return predicates + "\n" * match[0].count("\n") if values else match[0]

    return NOT_ANY_OF_PATTERN.sub(expand_predicate, text) if "#not-any-of?" in text else text


def compile_query(
    grammar: tree_sitter.Language, text: str, files: Iterable[Path]
) -> tree_sitter.Query:
    """Return the query `text`. An error names the one of `files` that has the invalid pattern."""
    from tree_sitter import QueryError  # noqa: PLC0415

    try:
        return _compile_text(grammar, text)
    except QueryError:
        for file in files:
            if (file_text := read_query_file(file)) in text:
                try:
                    _compile_text(grammar, file_text)
                except QueryError as error:
                    raise _locate_error(grammar, str(error), file) from error
        raise


@lru_cache(maxsize=256)  # A process may open several projects, and each loads the languages.
def _compile_text(grammar: tree_sitter.Language, text: str) -> tree_sitter.Query:
    from tree_sitter import Query  # noqa: PLC0415

    return Query(grammar, expand_predicates(text))


def _locate_error(grammar: tree_sitter.Language, message: str, file: Path) -> Exception:
    position = re.search(r" at row (\d+)(?:, column \d+)?", message)
    if not position:  # The file ends inside a pattern.
        return PluginDefinitionError(file, read_query_file(file).rstrip().count("\n") + 1, message)
    message, name = message.replace(position[0], ""), message.rpartition(": ")[2]
    names: Iterable[str | None] = ()
    if message.startswith("Invalid node type"):
        ids = filter(grammar.node_kind_is_visible, range(grammar.node_kind_count))
        names = map(grammar.node_kind_for_id, ids)
    elif message.startswith("Invalid field name"):
        names = map(grammar.field_name_for_id, range(1, grammar.field_count + 1))
    message += suggest_name(name, set(filter(None, names)))
    return PluginDefinitionError(file, int(position[1]) + 1, message)
