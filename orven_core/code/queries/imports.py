"""Whether imports that a language resolved by scanning the file list still name the same files."""

from contextlib import suppress

from orven_core.api.errors import OrvenError
from orven_core.code.codebase import Codebase
from orven_core.code.graph.cache import GraphCache
from orven_core.code.graph.scope_loader import ScopeLoader
from orven_core.code.queries.recording import (
    CONTENT_PREFIX,
    IMPORT_PREFIX,
    RecordingCodebase,
    Resolutions,
)


def find_changed_imports(
    codebase: Codebase, resolutions: Resolutions, changed_keys: set[str]
) -> set[str]:
    """Return the keys of the `resolutions` that may differ in `codebase`."""
    view = RecordingCodebase(codebase, codebase.scope_cache)
    loader = ScopeLoader(view.as_codebase(), GraphCache())
    for key in resolutions:
        importer, _, module = key.removeprefix(IMPORT_PREFIX).partition("\0")
        with suppress(OrvenError):  # Then `view` has no resolution, which counts as a change.
            loader.resolve_module(module, importer)
    # The queries that used them have not recorded a new configuration file as read.
    if any(key.startswith(CONTENT_PREFIX) for key in view.read_keys & changed_keys):
        return set(resolutions)
    return {key for key, paths in resolutions.items() if view.resolutions.get(key) != paths}
