"""The expressions through which a definition may call others when it runs unobserved."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from orven_core.api.symbols import Symbol
from orven_core.code.dependencies.traced_digests import list_own_spans
from orven_core.code.dependencies.traced_modules import (
    NOT_CREATED,
    LoadedModule,
    Use,
    split_expression,
)
from orven_core.code.dependencies.traced_spans import Span
from orven_core.code.symbols import CALLABLE_KINDS

_ANNOTATION_PATTERN = re.compile(rb"(:|->)[^=]*\Z")
"""Matches the start of a function's header if it ends within an annotation."""


def list_symbol_uses(module: LoadedModule, name: str, may_create: bool) -> list[Use]:
    """Return the uses in the symbol `name`. Without `may_create`, a class has only its bases."""
    symbol = module.file.symbols[name]
    uses = list(_iter_uses(module, symbol, list_own_spans(symbol, module.function_spans)))
    if symbol.kind in CALLABLE_KINDS:
        # References omit the attributes that the file assigns to, though they may be properties.
        words = module.get_mentions(name).words
        attributes = (text for text in module.bound_names if "." in text)
        return uses + [
            Use(0, "use", a) for a in attributes if words.issuperset(split_expression(a))
        ]
    if may_create:
        return uses
    is_class = bool(symbol.parts[0].body)
    return [use._replace(kind=NOT_CREATED) for use in uses if use.kind == "base" or not is_class]


def find_attribute_uses(module: LoadedModule, class_name: str) -> dict[str, list[Use]]:
    """Return by name the uses in the values that the body of `class_name` gives its attributes."""
    owner, source = module.file.symbols[class_name], module.source
    spans_by_name = defaultdict(list)
    for start, end in list_own_spans(owner, module.function_spans):
        statements = {
            (_find_statement(source, name, start, at), name)
            for at, name in module.list_bindings(start, end)
        }
        for (at, name), (next_at, _) in pairwise([*sorted(statements), (end, "")]):
            if (value_start := source.find(b"=", at, next_at)) >= 0:
                spans_by_name[name].append((value_start, next_at))
    return {name: list(_iter_uses(module, owner, spans)) for name, spans in spans_by_name.items()}


def _find_statement(source: bytes, name: str, start: int, at: int) -> int:
    """Return where the statement that binds `name` starts. `at` is either its start or its end."""
    word = name.encode()
    offset = source.rfind(word, start, at + len(word))
    while offset > start and source[source.rfind(b"\n", 0, offset) + 1 : offset].strip():
        offset = source.rfind(word, start, offset)
    return max(offset, start)


def _iter_uses(module: LoadedModule, symbol: Symbol, spans: Iterable[Span]) -> Iterator[Use]:
    start, end = symbol.parts[0].start, symbol.parts[-1].end
    parts = (part for part in module.file.definitions if start <= part.start < end)
    headers = [range(part.start, part.body) for part in parts if part.kind in CALLABLE_KINDS]
    callbacks = [range(item.start, item.end) for item in module.links.scopes]
    for at, kind, expression in module.iter_uses(spans):
        if kind == "call" and expression in module.scoping.own_type:
            yield Use(at, kind, symbol.name.rpartition(".")[0])
            continue
        if kind == "call":  # A call outside functions was observed when the module loaded.
            is_inert = symbol.kind not in CALLABLE_KINDS and not any(at in r for r in callbacks)
        else:
            is_inert = any(
                at in header and _ANNOTATION_PATTERN.search(module.source, header.start, at)
                for header in headers
            )
        for chain in expression.split("|"):
            # Such a binding states a type, or repeats a call.
            if kind != "use" or not chain.endswith("()"):
                yield Use(at, NOT_CREATED if is_inert else kind, chain)
