"""Checks that a test run used the current code. An outcome counts only for the code it used."""

from collections.abc import Collection, Sequence

from orven_core.api.symbols import Symbol
from orven_core.api.traces import Rewrite
from orven_core.code.codebase import Codebase
from orven_core.code.identity.fingerprints import compute_features, compute_fingerprint
from orven_core.common.filesystem import get_file_state
from orven_core.theory.evidence.listings import LISTING_KIND, is_listed


class RunBaseline:
    """The state of all files, and the fingerprints of `symbols`, just before a test run."""

    def __init__(self, codebase: Codebase, symbols: Sequence[Symbol]) -> None:
        root, snapshot = codebase.root, codebase.snapshot
        self._file_states = {path: get_file_state(root / path) for path in snapshot.list_paths()}
        self._deleted_paths: set[str] | None = None
        self._features = compute_features(codebase, symbols)
        self._content_ids = {
            symbol.path: snapshot.get_content_id(symbol.path) for symbol in symbols
        }

    def get_mismatch_reason(
        self, codebase: Codebase, symbol: Symbol, rewrites: Collection[Rewrite]
    ) -> str:
        """Return why the run may not have used `symbol` as it is in `codebase`, or "" if it did."""
        if self._is_unchanged(codebase, symbol) or self._is_restored(
            codebase, symbol.path, rewrites
        ):
            return ""
        return "it was edited while the tests ran"

    def _is_restored(self, codebase: Codebase, path: str, rewrites: Collection[Rewrite]) -> bool:
        """Return whether the tests' own `rewrites` account for every change to the file `path`."""
        old_state, new_state = self._file_states.get(path), get_file_state(codebase.root / path)
        if not (old_state and new_state):
            return False
        # Each xdist worker reports its own writes, so they form a chain.
        reached_times = {old_state[:2]}
        for _, old_times, new_times in sorted(
            (rewrite for rewrite in rewrites if rewrite[0] == path), key=lambda item: item[1][1]
        ):
            if old_times in reached_times:
                reached_times.add(new_times)
        return new_state[:2] in reached_times - {old_state[:2]}

    def _is_unchanged(self, codebase: Codebase, symbol: Symbol) -> bool:
        path, content_ids = symbol.path, self._content_ids
        if symbol.kind == LISTING_KIND:  # The files that remain are checked one by one.
            if self._deleted_paths is None:
                self._deleted_paths = set(self._file_states).difference(
                    codebase.snapshot.list_paths()
                )
            return not any(is_listed(path, symbol) for path in self._deleted_paths)
        if path not in content_ids or content_ids[path] == codebase.snapshot.get_content_id(path):
            # Equal content is not enough: the file may have been edited and restored meanwhile.
            return self._file_states.get(path) == get_file_state(codebase.root / path)
        if old_features := self._features.get(symbol.selector):
            return old_features.fingerprint.matches(compute_fingerprint(codebase, symbol))
        return False
