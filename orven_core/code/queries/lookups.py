"""A resolver that records which names it looks up in which files, except local variables."""

from orven_core.api.links import RETURN_BINDING
from orven_core.code.graph.file_scopes import ANONYMOUS, FUNCTION_KINDS, FileScopes, LexicalScope
from orven_core.code.graph.resolver import Resolver
from orven_core.code.graph.scope_loader import ScopeLoader
from orven_core.code.graph.values import Value, Values
from orven_core.code.queries.recording import make_lookup_key


class RecordingResolver(Resolver):
    """Adds to `read_keys` in each method of `Resolver` that reads a file's tables by name."""

    def __init__(self, loader: ScopeLoader, read_keys: set[str]) -> None:
        super().__init__(loader)
        self._read_keys = read_keys

    def _resolve_in_scope(
        self, file: FileScopes, scope: LexicalScope, name: str, offset: int, hoist: bool = True
    ) -> Values:
        if scope.kind not in FUNCTION_KINDS and scope.kind != ANONYMOUS:
            self._read_keys.add(make_lookup_key(file.path, name))
        return super()._resolve_in_scope(file, scope, name, offset, hoist)

    def _resolve_top_level(self, file: FileScopes, name: str) -> Values:
        self._read_keys.add(make_lookup_key(file.path, name))
        return super()._resolve_top_level(file, name)

    def _resolve_declared_member(self, owner: Value, name: str) -> Values:
        self._read_keys.add(make_lookup_key(owner.path, name))
        return super()._resolve_declared_member(owner, name)

    def _evaluate_variable(self, file: FileScopes, /, name: str) -> Values:
        self._read_keys.add(make_lookup_key(file.path, name))
        return super()._evaluate_variable(file, name)

    def _infer_result(self, file: FileScopes, /, callee: Value) -> Values:
        self._read_keys.add(make_lookup_key(file.path, callee.name + RETURN_BINDING))
        return super()._infer_result(file, callee)
