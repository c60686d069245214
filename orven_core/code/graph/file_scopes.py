"""The lexical scopes of one file, with the names that each binds."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections import defaultdict
from copy import copy
from operator import attrgetter
from typing import Any

from orven_core.api.links import DEFAULT_EXPORT, Binding, Import, Reference, Scoping
from orven_core.code.index.serialization import StoredLinks
from orven_core.code.symbols import SourceFile

FUNCTION_KINDS = frozenset({"function", "method", "declaration"})
VARIABLE_KINDS = frozenset({"constant", "variable", "type"})
"""The kinds of definition whose value is bound in the enclosing scope."""
ANONYMOUS = "anonymous"
_get_offset = attrgetter("at")


class LexicalScope:
    """A definition, an anonymous scope or the file. All positions are byte offsets."""

    def __init__(self, start: int, end: int, kind: str, name: str = "", body: int = 0) -> None:
        self.start, self.end, self.kind, self.body_start = start, end, kind, body
        self.name = name
        """The qualified name of this definition, or of the enclosing one."""
        self.locals_start = start
        """Where its local variables begin, which may be after its name: `f = (x) => …`."""
        self.parent: LexicalScope | None = None
        self.detached = False
        self.bindings: dict[str, list[Binding]] = {}
        self.imports: dict[str, list[Import]] = {}
        self.qualified_names: dict[str, str] = {}
        """Of the definitions directly inside it, by short name."""

    def find_owner(self) -> str | None:
        """Return the name of the type of the current object (`self`, `this`) in this scope."""
        if self.parent is None or self.detached:
            return None
        if self.kind == ANONYMOUS:
            return self.parent.find_owner()
        prefix = self.name.rpartition(".")[0]
        if self.kind not in FUNCTION_KINDS or not prefix:
            return self.name
        return self.parent.find_owner() if prefix == self.parent.name else prefix

    def find_binding_scope(self, offset: int) -> LexicalScope:
        """Return the scope, this or an enclosing one, of a variable that is bound at `offset`."""
        is_outside = self.kind in VARIABLE_KINDS or offset < self.locals_start
        return self.parent.find_binding_scope(offset) if is_outside and self.parent else self


class FileScopes:
    """A file's scope tree, and the memoized results of resolving names in it."""

    def __init__(self, file: SourceFile, links: StoredLinks, rules: Scoping) -> None:
        self.path, self.content_id, self.symbols = file.path, file.content_id, file.symbols
        self.links, self.rules, self._source_file = links, rules, file
        self.family = rules.family or file.language
        self.is_isolated = rules.isolated and bool(links.imports or links.exports)
        self.root = LexicalScope(0, 1 << 62, "file")
        self._scopes = self._build_scope_tree()
        self._starts = [scope.start for scope in self._scopes]
        self.weight = len(links.references) // 3 + len(links.bindings) + 5 * len(self._scopes)
        """Its memory use, as measured, in units of about 400 bytes."""
        self.fields: dict[tuple[str | None, str], list[Binding]] = defaultdict(list)
        """By the name of the type and the name of the field."""
        self.bases: dict[str, list[Reference]] = defaultdict(list)
        for reference in links.references.filter_by_kind("base"):
            self.bases[self.find_scope(reference.at).name].append(reference)
        self._add_bindings()
        self._add_imports()
        self.call_texts: dict[int, str] = {}
        """By line, for the references that were shown. They depend on this file alone."""
        self._minor_selectors: dict[int, str] = {}
        self.memo: dict[tuple[Any, ...], Any] = {}
        """Resolved results, valid until this file or one that it depends on changes."""
        self.dependents: set[str] = set()
        """The paths of the files whose `memo` depends on this file."""

    def copy_unresolved(self) -> FileScopes:
        """Return a copy for another graph, which shares the scope tree and has an empty `memo`."""
        clone = copy(self)
        clone.memo, clone.dependents = {}, set()
        return clone

    def find_scope(self, offset: int) -> LexicalScope:
        """Return the innermost scope that contains `offset`."""
        scope = self._scopes[bisect_right(self._starts, offset) - 1]
        while offset >= scope.end and scope.parent:
            scope = scope.parent
        return scope

    def find_selector(self, offset: int) -> str:
        """Return the selector of the innermost definition at `offset`, or else of the file."""
        name = self.find_scope(offset).name
        return self.symbols[name].selector if name else self.path

    def find_minor_selector(self, line: int) -> str:
        """Return the selector of the field or titled test on `line`, or "" if it has none."""
        if line not in self._minor_selectors:
            symbol = self._source_file.find_minor_symbol_at_line(line)
            self._minor_selectors[line] = symbol.selector if symbol else ""
        return self._minor_selectors[line]

    def _build_scope_tree(self) -> list[LexicalScope]:
        """Link each scope to its parent, and return all in the order of their start offsets."""
        unlinked = [
            LexicalScope(part.start, part.end, part.kind, part.name, part.body)
            for symbol in self.symbols.values()
            for part in symbol.parts
        ]
        for span in self.links.scopes:
            unlinked.append(LexicalScope(span.start, span.end, ANONYMOUS))
            unlinked[-1].detached = span.detached
        scopes, parent = [self.root], self.root
        for scope in sorted(unlinked, key=lambda scope: (scope.start, -scope.end)):
            while scope.start >= parent.end and parent.parent:
                parent = parent.parent
            if scope.kind != ANONYMOUS:
                prefix, _, short_name = scope.name.rpartition(".")
                if prefix == parent.name:
                    parent.qualified_names[short_name] = scope.name
            elif parent.kind in FUNCTION_KINDS and scope.start < parent.body_start < scope.end:
                parent.locals_start = scope.start  # The function expression that `parent` names.
                continue
            else:
                scope.name = parent.name
            scope.parent, parent = parent, scope
            scopes.append(scope)
        return scopes

    def _add_bindings(self) -> None:
        """Add each binding to its scope or to `fields`. `Binding` describes the prefixes."""
        nonlocal_bindings: list[Binding] = []
        for binding in sorted(self.links.bindings, key=_get_offset):
            scope = self.find_scope(binding.at)
            receiver, dot, name = binding.name.rpartition(".")
            if name.startswith(("=", "^")):
                nonlocal_bindings.append(binding)
            elif not dot:
                scope = (
                    self.root if name == DEFAULT_EXPORT and binding.at < scope.body_start else scope
                )
                scope = scope.find_binding_scope(binding.at)
                scope.bindings.setdefault(name, []).append(binding)
                if scope.parent and scope.kind != ANONYMOUS and scope.kind not in FUNCTION_KINDS:
                    self.fields[scope.name, name].append(binding)
            elif not receiver or receiver in self.rules.instance:
                self.fields[scope.find_owner(), name].append(binding)
        for binding in nonlocal_bindings:
            scope, name = self.find_scope(binding.at), binding.name[1:]
            assignments = [binding] if binding.name[0] == "=" else scope.bindings.pop(name, [])
            while name not in scope.bindings and scope.parent:
                scope = scope.parent
            for assignment in assignments:
                insort(scope.bindings.setdefault(name, []), assignment, key=_get_offset)

    def _add_imports(self) -> None:
        for import_ in self.links.imports:
            alias = import_.alias or import_.name
            if alias == import_.module and "." in alias:  # `import a.b` binds only `a`.
                alias = alias.partition(".")[0]
                import_ = import_._replace(module=alias)
            scope = self.root if alias == "*" else self.find_scope(import_.at)
            scope.find_binding_scope(import_.at).imports.setdefault(alias, []).append(import_)
