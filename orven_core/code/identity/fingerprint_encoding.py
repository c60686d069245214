"""The encodings of fingerprints, which stored claims depend on.

A digest is the first 128 bits of a SHA-256, in hex.

Encoding 1 hashes a list of parts, each a list of tokens, in UTF-8. A list is written as its length
in decimal, `:` and its items; a token as its length in code points, `:` and itself.

Encoding 2 hashes lists as compact ASCII JSON. The digest of a piece of code is that of its tokens,
with each local variable replaced by a number, and without the annotations of local variables. The
digest of a symbol is that of three lists: the digests of its parts; those of its conditions and
directives, then of each constant that it names, even indirectly; and the imports that these name.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from orven_core.api.languages import Definition
from orven_core.api.semantics import ContextSpan, MarkedToken
from orven_core.code.identity.fingerprint_context import (
    VALUE_KINDS,
    FileContext,
    ImportedName,
    NameUse,
)
from orven_core.code.symbols import get_short_name

DIGEST_LENGTH = 32

_encode_json = json.JSONEncoder(separators=(",", ":")).encode


class EncodedCode(NamedTuple):
    """A piece of code in encoding 2."""

    digest: str
    portable: str
    """The digest without the modules of the imports in it."""
    uses: set[NameUse]
    has_annotations: bool


class EncodedSymbol(NamedTuple):
    """A symbol in encoding 2."""

    digest: str
    portable: str
    """The digest without `imports`."""
    imports: list[ImportedName]
    context: list[ContextSpan]
    has_annotations: bool


class SymbolEncoder:
    """Encodes the symbols of one file, from the `tokens` of their parts and of their context."""

    def __init__(
        self,
        context: FileContext,
        tokens: Mapping[Definition, Sequence[str]],
        *,
        with_annotations: bool,
    ) -> None:
        self._context, self._tokens = context, tokens
        self._ignored_roles = {"local-annotation"} | (set() if with_annotations else {"annotation"})
        self._encoded_spans: dict[ContextSpan, EncodedCode] = {}

    def encode_symbol(
        self, parts: Sequence[Definition], code: Sequence[Definition]
    ) -> EncodedSymbol:
        """Encode the symbol with `parts`, of which the spans `code` count."""
        context, name = self._context, parts[0].name
        own_code = [self._encode_tokens(self._tokens[part], part.start, part.body) for part in code]
        directives = [span for part in code for span in context.find_directives(part)]
        conditions = [span for part in parts if name for span in context.get_conditions(part.start)]
        spans = list(dict.fromkeys([*conditions, *directives]))
        imports = [entry for part in code for entry in context.find_inner_imports(part)]
        if name:  # A whole file contains its constants and imports.
            uses = {
                use for item in (*own_code, *map(self._encode_span, spans)) for use in item.uses
            }
            if parts[0].kind in VALUE_KINDS:  # It may be changed later.
                owner = get_short_name(name.rpartition(".")[0])
                uses.add(NameUse(owner or None, get_short_name(name)))
            named_spans, named_imports = self._resolve_uses(uses, parts)
            spans, imports = spans + named_spans, imports + named_imports
        imports = sorted(dict.fromkeys(imports), key=lambda entry: entry.alias)
        pairs = ((span, self._encode_span(span).digest) for span in spans)
        outer = [[get_short_name(span.name), digest] for span, digest in pairs if digest]
        return EncodedSymbol(
            hash_values([item.digest for item in own_code], outer, imports),
            hash_values([item.portable for item in own_code], outer),
            imports,
            spans,
            any(item.has_annotations for item in (*own_code, *map(self._encode_span, spans))),
        )

    def _resolve_uses(
        self, uses: Iterable[NameUse], parts: Sequence[Definition]
    ) -> tuple[list[ContextSpan], list[ImportedName]]:
        """Return the constants, with their conditions, and the imports that `uses` lead to."""
        context = self._context
        groups: dict[tuple[str, int], Sequence[ContextSpan]] = {}
        imports: dict[tuple[int, ImportedName], None] = {}
        pending = [(use, parts[0].name, parts[0].start) for use in uses]
        while pending:
            use, user, offset = pending.pop()
            new_groups = {
                span.start: (span.name, [*context.get_conditions(span.start), span])
                for span in context.find_constants(use, user)
                if not any(part.start <= span.start < part.end for part in parts)
            }
            bindings = context.find_imports(use.name, offset) if use.qualifier is None else []
            for binding, start in bindings:
                imports[start, binding] = None
                if len(bindings) > 1:  # Conditions choose among them.
                    new_groups[start] = "", list(context.get_conditions(start))
            for start, (name, spans) in new_groups.items():
                if (use.name, start) not in groups:
                    groups[use.name, start] = spans
                    new_uses = (use for span in spans for use in self._encode_span(span).uses)
                    pending += [(use, name, start) for use in new_uses]
        spans = [span for key in sorted(groups) for span in groups[key]]
        return spans, [binding for _, binding in sorted(imports)]

    def _encode_span(self, span: ContextSpan) -> EncodedCode:
        if span not in self._encoded_spans:
            tokens = span.tokens or self._tokens[self._context.to_definition(span)]
            encoded = self._encode_tokens(tokens, 0 if span.kind == "change" else span.start, 0)
            if span.kind == "directive":  # Its words are not code, and it may be an annotation.
                is_ignored = getattr(tokens[0], "role", "") in self._ignored_roles
                encoded = encoded._replace(digest="" if is_ignored else encoded.digest, uses=set())
            self._encoded_spans[span] = encoded
        return self._encoded_spans[span]

    def _encode_tokens(self, tokens: Sequence[str], start: int, body: int) -> EncodedCode:
        """Encode `tokens`, numbering the variables that are local to the code from `start`.

        Those declared before `body` are its parameters, and keep their names.
        """
        # The first test is much faster, and excludes most tokens.
        marks = {
            index: token
            for index, token in enumerate(tokens)
            if type(token) is not str and isinstance(token, MarkedToken)
        }
        roles = {token.role for token in marks.values()}
        if not roles.isdisjoint(self._ignored_roles):
            retained_tokens = [
                item for item in tokens if getattr(item, "role", "") not in self._ignored_roles
            ]
            return self._encode_tokens(retained_tokens, start, body)
        values: list[str | int] = list(tokens)
        numbers: dict[int, int] = {}
        for index, token in marks.items():
            if (offset := token.declaration) and offset >= body and token.scope_start >= start:
                values[index] = numbers.setdefault(offset, len(numbers))
        digest = portable = hash_values(values)
        if "module" in roles:
            portable = hash_values(
                [item for item in values if getattr(item, "role", "") != "module"]
            )
        uses = self._context.find_name_uses(tokens, start)
        return EncodedCode(digest, portable, uses, "annotation" in roles)


def hash_tokens(parts: Sequence[Sequence[str]]) -> str:
    """Return the digest of `parts` in encoding 1."""
    chunks = [f"{len(parts)}:"]
    for tokens in parts:
        chunks.append(f"{len(tokens)}:")
        chunks += [f"{len(token)}:{token}" for token in tokens]
    return hash_bytes("".join(chunks).encode("utf-8", "surrogatepass"))


def hash_values(*values: object) -> str:
    """Return the digest of the list of `values` in encoding 2."""
    return hash_bytes(_encode_json(values).encode())


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGEST_LENGTH]
