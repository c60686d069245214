"""Reference sites: the symbols that a name resolves to, and which others it may refer to."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from orven_core.api.links import DEFAULT_EXPORT, Reference, Scoping
from orven_core.api.symbols import Symbol
from orven_core.code.graph.file_scopes import FUNCTION_KINDS, FileScopes
from orven_core.code.graph.resolver import Resolver
from orven_core.code.graph.values import UNKNOWN, Value, Values
from orven_core.code.symbols import get_short_name

ABSTRACT_KINDS = frozenset({"interface", "protocol", "trait"})

Ambiguity = Literal["", "override", "member", "free"]
"""What else a name may refer to: an override of a target, any member, or any top-level name."""


class Site(NamedTuple):
    """One name in a reference, resolved."""

    name: str
    kind: str
    source: str
    """The selector of the enclosing definition."""
    line: int
    targets: Values
    ambiguity: Ambiguity
    has_unknown_value: bool
    offset: int


def find_sites_in(
    resolver: Resolver, file: FileScopes, symbol: Symbol, limit: int | None = None
) -> list[Site]:
    """Return the sites in `symbol`; with `limit`, those in its first `limit` calls and bases."""
    references = [
        reference
        for part in symbol.parts
        for reference in file.links.references.find_between(part.start, part.end)
    ]
    if limit:
        references = [reference for reference in references if reference.kind != "use"][:limit]
    return [site for reference in references for site in _iter_sites(resolver, file, reference)]


def find_uses(resolver: Resolver, file: FileScopes, name: str) -> list[Site]:
    """Return the sites of `name` in `file`."""
    if (key := ("sites", name)) not in file.memo:
        file.memo[key] = [
            site
            for reference in file.links.find_references(name)
            for site in _iter_sites(resolver, file, reference, name)
        ]
    sites: list[Site] = file.memo[key]
    return sites


def find_aliases(resolver: Resolver, file: FileScopes, name: str) -> list[tuple[str, bool, Values]]:
    """Return each alias of `name` in `file`, whether other files can use it, and its values."""
    aliases: list[tuple[str, bool, Values]] | None = file.memo.get(key := ("aliases", name))
    if aliases is not None:
        return aliases
    aliases, exports = [], file.links.exports
    for import_ in file.links.imports:
        if (import_.name or DEFAULT_EXPORT) == name and import_.alias not in ("", name):
            is_public = not exports or import_.alias in exports
            aliases.append((import_.alias, is_public, resolver.resolve_import(file, import_)))
    for binding in file.links.bindings:
        if binding.value.endswith(name) and get_short_name(binding.value) == name:
            scope, alias = file.find_scope(binding.at), get_short_name(binding.name.lstrip("="))
            is_local = scope.kind in FUNCTION_KINDS and binding.at >= scope.body_start
            is_public = not is_local or "." in binding.name
            aliases.append((alias, is_public, resolver.evaluate_binding(file, binding)))
    aliases = file.memo[key] = [
        (alias, is_public, resolver.expand_aliases(values)) for alias, is_public, values in aliases
    ]
    return aliases


def may_refer_to(resolver: Resolver, file: FileScopes, site: Site, candidate: Value) -> bool:
    """Return whether `site` may refer to `candidate`, which has its name but is not a target."""
    candidate_file, owner = resolver.files[candidate.path], candidate.name.rpartition(".")[0]
    if candidate_file.family != file.family or site.name in file.rules.constructors:
        return False
    if site.ambiguity == "override":
        bases = resolver.linearize_type(candidate_file, owner)[1:] if owner else ()
        return any(base._replace(name=f"{base.name}.{site.name}") in site.targets for base in bases)
    if not owner:
        return site.ambiguity == "free" or (site.ambiguity == "member" and not file.rules.isolated)
    parent = candidate_file.symbols.get(owner)
    if parent and parent.kind in FUNCTION_KINDS and resolver.get_symbol_kind(candidate) != "method":
        return False
    # A language without scoping rules may not record receivers either.
    is_receiver_optional = file.rules.implicit or file.rules == Scoping()
    return site.ambiguity == "member" or (site.ambiguity == "free" and is_receiver_optional)


def is_dispatch_target(resolver: Resolver, site: Site, candidate: Value) -> bool:
    """Return whether `candidate` overrides or implements the method that `site` calls.

    `may_refer_to` must hold. A type implements an interface if it has all of its methods.
    """
    if site.ambiguity == "override":
        return True
    owner = candidate._replace(name=candidate.name.rpartition(".")[0])
    for target in site.targets if owner.name else ():
        interface = target._replace(name=target.name.rpartition(".")[0])
        if resolver.get_symbol_kind(interface) in ABSTRACT_KINDS and all(
            resolver.has_member(owner, symbol.short_name)
            for name, symbol in resolver.files[target.path].symbols.items()
            if name.rpartition(".")[0] == interface.name
        ):
            return True
    return False


def _iter_sites(
    resolver: Resolver, file: FileScopes, reference: Reference, name_filter: str = ""
) -> Iterator[Site]:
    """Yield a site for each name after the last call in `reference`, from right to left.

    The names before that call belong to a separate reference.
    """
    steps = list(resolver.iter_steps(file, reference.target, reference.at))
    source = file.find_selector(reference.at)
    for index, (name, receivers, values) in enumerate(reversed(steps)):
        if "(" in name:
            return
        if name_filter and name != name_filter:
            continue
        kind = "use" if index else reference.kind
        if kind != "use":
            values = resolver.expand_aliases(values)
        targets = _select_targets(resolver, file, values, kind)
        if not receivers and (name in file.rules.instance or name in file.rules.own_type):
            targets = targets if kind == "call" else ()
        ambiguity = _classify_ambiguity(resolver, file, receivers, values)
        is_unknown = UNKNOWN[0] in values
        yield Site(name, kind, source, reference.line, targets, ambiguity, is_unknown, reference.at)


def _select_targets(resolver: Resolver, file: FileScopes, values: Values, kind: str) -> Values:
    """Return the symbols in `values`, with constructors and the definitions of declarations."""
    get_kind = resolver.get_symbol_kind
    targets = [value for value in values if value.kind == "symbol" and get_kind(value)]
    if kind == "call":
        targets += [method for value in values for method in resolver.find_constructors(value)]
    for declaration in [target for target in targets if get_kind(target) == "declaration"]:
        definers = resolver.loader.load_defining_files(declaration.name, file)
        targets += [declaration._replace(path=definer.path) for definer in definers]
    return tuple(dict.fromkeys(targets))


def _classify_ambiguity(
    resolver: Resolver, file: FileScopes, receivers: Values, values: Values
) -> Ambiguity:
    if not receivers:
        return "" if values or file.is_isolated else "free"
    if UNKNOWN[0] in values:
        return "member"
    instances = [receiver for receiver in receivers if receiver.kind == "instance"]
    if any(resolver.get_symbol_kind(instance) in ABSTRACT_KINDS for instance in instances):
        return "member"  # A type may implement an interface without declaring it.
    return "override" if instances else ""
