"""The uses of a field. The resolver evaluates a field to its value, so they have no targets."""

from collections.abc import Iterator

from orven_core.api.links import Reference
from orven_core.api.symbols import Symbol
from orven_core.code.graph.edges import BY_NAME, RESOLVED
from orven_core.code.graph.file_scopes import ANONYMOUS, FUNCTION_KINDS, FileScopes, LexicalScope
from orven_core.code.graph.resolver import Resolver
from orven_core.code.graph.values import UNKNOWN, Value


def iter_field_uses(
    resolver: Resolver, file: FileScopes, field: Symbol
) -> Iterator[tuple[Reference, str]]:
    """Yield each reference in `file` that uses `field`, with the basis of its edge."""
    owner_name, _, name = field.name.rpartition(".")
    owner = Value("symbol", field.path, owner_name)
    for reference in file.links.find_references(name):
        for step, receivers, _ in resolver.iter_steps(file, reference.target, reference.at):
            if step != name:
                continue
            if not receivers and file.rules.implicit:
                scope = file.find_scope(reference.at)
                if not _is_local(scope, name) and (type_name := scope.find_owner()):
                    receivers = (Value("instance", file.path, type_name),)
            receivers = resolver.expand_aliases(receivers)
            if any(
                owner in resolver.linearize_type(resolver.files[value.path], value.name)
                for value in receivers
                if value.path and value.kind != "module"
            ):
                yield reference, RESOLVED
            elif UNKNOWN[0] in receivers:
                yield reference, BY_NAME


def _is_local(scope: LexicalScope | None, name: str) -> bool:
    while scope and scope.kind in (*FUNCTION_KINDS, ANONYMOUS):
        if name in scope.bindings:
            return True
        scope = scope.parent
    return False
