"""C and C++, whose grammars reliably parse only preprocessed code.

`macros` and `tokens` are imported on first use, since they compile large regular expressions.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from orven_core import Definition, Parse
from orven_languages.directives import PreprocessedLanguage

if TYPE_CHECKING:
    from tree_sitter import Range, Tree


class C(PreprocessedLanguage):
    def tree(self, source: bytes, ranges: Sequence[Range] = ()) -> Tree:
        from orven_languages.c.macros import mask_macros  # noqa: PLC0415

        return super().tree(mask_macros(source), ranges)

    def parse(self, path: str, source: bytes) -> Parse:
        result = super().parse(path, source)
        return result._replace(definitions=list(map(_normalize_definition, result.definitions)))

    def tokens(
        self, path: str, source: bytes, definitions: Sequence[Definition]
    ) -> list[list[str]]:
        from orven_languages.c.tokens import tokenize_definition  # noqa: PLC0415

        mark_name = self.get_name_marker(source)
        return [tokenize_definition(source, definition, mark_name) for definition in definitions]


def _normalize_definition(definition: Definition) -> Definition:
    """Shorten a typedef's signature, or name a macro-defined function or conversion operator."""
    scope, dot, name = definition.name.rpartition(".")
    signature = definition.signature
    if definition.kind == "type" and "{" in signature:
        return definition._replace(signature=f"{signature.partition('{')[0]}{{…}} {name}")
    macro_call = re.fullmatch(r'([A-Z][A-Z0-9_]+) ?\(((?:"[^"]*"|[^()"])+)\)', signature)
    if macro_call and definition.kind == "function":
        return definition._replace(name=scope + dot + _derive_function_name(*macro_call.groups()))
    if "(" in definition.name:
        return definition._replace(name=re.sub(r"\b(operator [^(]+)\(.*", r"\1", definition.name))
    return definition


def _derive_function_name(macro: str, arguments: str) -> str:
    """Return `TEST.Suite.Name` for `TEST(Suite, Name) {…}`, `CASE.a_b` for `CASE("a b") {…}`."""
    if title := re.match(r'"([^"]+)"', arguments):
        return f"{macro}." + "_".join(re.findall(r"\w+", title[1]))
    names = re.findall(r"\w+", arguments)
    return ".".join([macro, *(names if len(names) == 2 else names[:1])])
