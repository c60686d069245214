"""The references of a file that reach into a module without an import of that module."""

from collections.abc import Iterator

from orven_core.api.checkers import ImportView
from orven_core.code.graph.file_scopes import FileScopes


def iter_qualified_names(file: FileScopes) -> Iterator[ImportView]:
    """Yield each reference of `file` as an import, with its first name replaced by its origin."""
    imports = {import_.alias or import_.name: import_ for import_ in file.links.imports}
    wildcards = [import_.module for import_ in file.links.imports if import_.name == "*"]
    local_names = {binding.name for binding in file.links.bindings}
    local_names |= {symbol.short_name for symbol in file.symbols.values()}
    for reference in file.links.references:
        target = reference.target.partition("(")[0]
        first_name, _, members = target.partition(".")
        if import_ := imports.get(first_name):
            name = f"{import_.name}.{members}".strip(".")
            yield ImportView(import_.module, name, (), reference.line)
        elif first_name not in local_names:
            # Only where a module can be named without an import is this the start of one.
            modules = [*wildcards, ""] if members and not file.rules.isolated else wildcards
            yield from (ImportView(module, target, (), reference.line) for module in modules)
