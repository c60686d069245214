"""Fingerprints of what a symbol depends on but does not call: fields and imported names."""

from collections.abc import Iterator

from orven_core.api.symbols import Symbol
from orven_core.code.graph.file_scopes import FileScopes
from orven_core.code.graph.graph import Graph
from orven_core.code.identity.fingerprint_encoding import hash_tokens
from orven_core.code.identity.fingerprints import (
    Fingerprint,
    compute_fingerprint,
    compute_remainder_fingerprint,
)
from orven_core.code.identity.sketches import WORD_PATTERN
from orven_core.code.symbols import CALLABLE_KINDS


def iter_fingerprints(graph: Graph, symbol: Symbol) -> Iterator[tuple[str, Fingerprint]]:
    """Yield a description and a fingerprint of each declaration that `symbol` depends on."""
    codebase = graph.codebase
    if (file := graph.scope_loader.load_scopes(symbol.path)) is None:
        return
    words = set(WORD_PATTERN.findall(symbol.extract_text(codebase.read_source(symbol.path)[1])))
    yield from _fingerprint_imports(graph, file, words)
    offset = symbol.parts[0].body or symbol.parts[0].start
    owner_name = file.find_scope(offset).find_owner() if symbol.kind in CALLABLE_KINDS else None
    for type_ in graph.resolver.linearize_type(file, owner_name) if owner_name else ():
        type_file = graph.scope_loader.load_scopes(type_.path) if type_.path else None
        owner = type_file and type_file.symbols.get(type_.name)
        if type_file and owner and owner.kind not in CALLABLE_KINDS:
            yield f"the fields of {owner.selector}", _fingerprint_fields(graph, owner)
            for method in _find_field_writers(type_file, owner, words):
                if method != symbol:
                    yield method.selector, compute_fingerprint(codebase, method)


def _fingerprint_imports(
    graph: Graph, file: FileScopes, words: set[str]
) -> Iterator[tuple[str, Fingerprint]]:
    """Yield what each of `words` is imported from, if that is outside the project."""
    for name, imports in file.root.imports.items():
        if name in words or name == "*":
            origins = [
                [import_.module, import_.name]
                for import_ in imports
                if not graph.resolve_module(import_.module, file.path)
            ]
            if origins:
                digest = hash_tokens([[name], *sorted(origins)])
                yield f"the import of {name} in {file.path}", Fingerprint("import", digest, digest)


def _fingerprint_fields(graph: Graph, owner: Symbol) -> Fingerprint:
    """Return the fingerprint of the type `owner` without its methods and nested types."""
    members = (part for member in graph.list_members(owner)[1:] for part in member.parts)
    ranges = [
        (part.start, part.end) for part in members if part.body or part.kind in CALLABLE_KINDS
    ]
    return compute_remainder_fingerprint(graph.codebase, owner, sorted(ranges))


def _find_field_writers(file: FileScopes, owner: Symbol, words: set[str]) -> Iterator[Symbol]:
    """Yield the methods of `owner` that may assign a field which is named in `words`."""
    names = set()
    for (owner_name, field), bindings in file.fields.items():
        if owner_name == owner.name and words.issuperset(WORD_PATTERN.findall(field)):
            names |= {file.find_scope(binding.at).name for binding in bindings}
            # Not every language records assignments to a declared field.
            names |= {
                f"{owner.name}.{name}" for name in (*file.rules.constructors, owner.short_name)
            }
    methods = (file.symbols[name] for name in sorted(names & file.symbols.keys()))
    return (method for method in methods if method.kind in CALLABLE_KINDS)
