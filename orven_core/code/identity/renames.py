"""Deciding whether a symbol's name has behaviour, so that renaming it changes the program."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from orven_core.api.languages import Naming
from orven_core.api.symbols import Symbol
from orven_core.code.graph.file_scopes import FileScopes
from orven_core.code.graph.graph import Graph
from orven_core.code.graph.sites import ABSTRACT_KINDS
from orven_core.code.graph.values import Value
from orven_core.code.identity.subjects import Subject
from orven_core.code.symbols import CALLABLE_KINDS, get_short_name

MAX_HEADER_BYTES = 2000
NAME_PREFIX_PATTERN = re.compile(r"""["'`:](\w{2,})(?:["'`]\s*[+.]\s*[\w$(]|[$#]?\{|%s)""")
"""The start of a name that code completes at run time, as in `"do_" + verb` or `f"do_{verb}"`."""


def is_significant_rename(graph: Graph, subject: Subject, symbol: Symbol) -> bool:
    """Return whether `subject` became `symbol` by a rename, and either name has behaviour."""
    old_name, codebase = get_short_name(subject.name), graph.codebase
    language, file = codebase.get_language(symbol.path), graph.scope_loader.load_scopes(symbol.path)
    if old_name == symbol.short_name or not language or not file:
        return False
    names, naming = (old_name, symbol.short_name), language.naming
    _, source = codebase.read_source(symbol.path)
    header = _extract_header(symbol, source)
    patterns = [naming.special_names, naming.special_methods * (symbol.kind == "method")]
    return (
        any(re.fullmatch(pattern, name) for pattern in patterns for name in names)
        or bool(naming.special_headers and re.search(naming.special_headers, header))
        or old_name in file.links.exports
        or (symbol.kind in CALLABLE_KINDS and _is_looked_up(names, source, naming))
        or _is_named_by_manifest(graph, subject)
        or (
            symbol.kind == "method"
            and not (naming.final_headers and re.search(naming.final_headers, header))
            and _may_override(graph, file, symbol, names, naming)
        )
    )


def _extract_header(symbol: Symbol, source: bytes) -> str:
    """Return the decorators, modifiers and signature of `symbol`."""
    headers = (source[part.start : part.body or part.end] for part in symbol.parts)
    return b"\n".join(header[:MAX_HEADER_BYTES] for header in headers).decode(errors="replace")


def _is_looked_up(names: tuple[str, str], source: bytes, naming: Naming) -> bool:
    """Return whether the file `source` may look up the old or the new of `names` at run time."""
    text = source.decode(errors="replace")
    lookups = list(re.finditer(naming.lookups, text)) if naming.lookups else []
    if not lookups:
        return False
    if re.search(rf"""["':]{re.escape(names[0])}\b""", text):
        return True
    if prefixes := tuple(NAME_PREFIX_PATTERN.findall(text)):
        return any(name.startswith(prefixes) for name in names)
    # A name that is neither a literal nor built from one may be any.
    return any(not text.startswith(('"', "'", ":"), lookup.end()) for lookup in lookups)


def _is_named_by_manifest(graph: Graph, subject: Subject) -> bool:
    """Return whether an entry point or a link, such as a handler setting, still names `subject`."""
    codebase, old_name = graph.codebase, get_short_name(subject.name)
    pattern = re.compile(
        rf"\b{re.escape(PurePosixPath(subject.path).stem)}\b.*\b{re.escape(old_name)}$"
    )
    paths = codebase.list_paths_with_facts()
    return any(
        pattern.search(fact.target) for path in paths for fact in codebase.get_links(path).facts
    )


def _may_override(
    graph: Graph, file: FileScopes, method: Symbol, names: Collection[str], naming: Naming
) -> bool:
    """Return whether under one of `names`, `method` may override or be overridden by another."""
    owner = Value("symbol", file.path, method.name.rpartition(".")[0])
    ancestors = graph.resolver.linearize_type(file, owner.name)
    if any(_has_external_base(graph, ancestor, naming) for ancestor in ancestors if ancestor.path):
        return True
    if _is_in_implementation_block(file, method):
        return True
    for namesake in (other for name in names for other in graph.codebase.find_symbols_named(name)):
        other_file = graph.scope_loader.load_scopes(namesake.path)
        other_owner = Value("symbol", namesake.path, namesake.name.rpartition(".")[0])
        if other_file and other_file.family == file.family and other_owner.name:
            # A type may implement an interface without declaring it.
            kinds = map(graph.resolver.get_symbol_kind, (owner, other_owner))
            if other_owner != owner and (
                other_owner in ancestors
                or owner in graph.resolver.linearize_type(other_file, other_owner.name)
                or not ABSTRACT_KINDS.isdisjoint(kinds)
            ):
                return True
    return False


def _is_in_implementation_block(file: FileScopes, method: Symbol) -> bool:
    """Return whether `method` is in a block outside its type, whose header names a supertype."""
    start, owner_name = method.parts[0].start, get_short_name(method.name.rpartition(".")[0])
    if (scope := file.find_scope(start).parent) is None:
        return False
    uses = file.links.references.filter_by_name(owner_name)
    lines = [use.line for use in uses if use.at < start and file.find_scope(use.at) is scope]
    return any(base.line == max(lines, default=0) for base in file.bases.get(scope.name, ()))


def _has_external_base(graph: Graph, type_: Value, naming: Naming) -> bool:
    """Return whether `type_` extends a type outside the project, whose methods are unknown."""
    file = graph.scope_loader.load_scopes(type_.path)
    return any(
        not re.fullmatch(naming.plain_bases, get_short_name(base.target))
        and not graph.resolve_expression(type_.path, base.target, base.at)
        for base in (file.bases.get(type_.name, ()) if file else ())
    )
