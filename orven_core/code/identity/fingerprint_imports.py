"""The part of a fingerprint that depends on other files: where its imports come from."""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary, proxy

from orven_core.api.errors import OrvenError
from orven_core.code.codebase import Codebase
from orven_core.code.graph.cache import GraphCache
from orven_core.code.graph.scope_loader import ScopeLoader
from orven_core.code.identity.fingerprint_context import WILDCARD
from orven_core.code.identity.fingerprint_encoding import hash_values

MODULE_HASH_LENGTH = 6

_classifiers: WeakKeyDictionary[Codebase, "ImportClassifier"] = WeakKeyDictionary()


class ImportClassifier:
    """Tells the project's modules from external ones in `codebase`."""

    def __init__(self, codebase: Codebase) -> None:
        self._loader = ScopeLoader(codebase, GraphCache())
        self._results: dict[tuple[str, str], bool] = {}

    def is_internal(self, module: str, importer: str) -> bool:
        if (module, importer) not in self._results:
            try:
                paths = self._loader.resolve_module(module, importer)
            except OrvenError as error:
                if error.code != "plugin-failed":  # That failure is reported, and not retried.
                    raise
                paths = ()
            self._results[module, importer] = bool(paths)
        return self._results[module, importer]


def bind_imports(
    codebase: Codebase, path: str, digest: str, imports: Iterable[Sequence[str]]
) -> tuple[str, str]:
    """Return `Fingerprint.portable` and `origins` for the code in `path` that has `digest`.

    `imports` are the `ImportedName`s that it uses. One of the project's symbols under its own name
    adds nothing to the digest, as if it were defined in `path`.
    """
    if codebase not in _classifiers:
        _classifiers[codebase] = ImportClassifier(proxy(codebase))
    bindings, origins = [], []
    for alias, module, name in imports:
        is_internal = _classifiers[codebase].is_internal(module, path)
        if is_internal:
            origins.append([alias, module, name])
        elif alias == WILDCARD:
            origins.append([alias, hash_values(module)[:MODULE_HASH_LENGTH], ""])
        if alias != WILDCARD and not (is_internal and alias == name):
            bindings.append([alias, "" if is_internal else module, name])
    portable = hash_values(digest, bindings) if bindings else digest
    return portable, "\n".join(map("\t".join, origins))
