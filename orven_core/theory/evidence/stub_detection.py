"""Detection of tests that were emptied, weakened or deleted, whose pass is not evidence."""

from collections.abc import Callable, Sequence
from functools import cached_property

from orven_core.api.errors import OrvenError
from orven_core.api.symbols import Symbol
from orven_core.code.codebase import Codebase
from orven_core.code.identity.fingerprints import compute_features
from orven_core.code.symbols import CALLABLE_KINDS
from orven_core.theory.evidence.declared_tests import DeclaredTests
from orven_core.theory.evidence.test_locator import TestLocator

_MAX_STUB_WEIGHT = 3
"""The maximum word count (`SymbolFeatures.weight`) of a stub, which also has no references."""


class CommittedTests:
    """The tests at `HEAD`, loaded on first use. There are none without a commit."""

    def __init__(self, open_revision: Callable[[str], Codebase]) -> None:
        self._open_revision = open_revision

    def has_real_test(self, name: str) -> bool:
        """Return whether the test `name` exists and is not a stub."""
        tests = self._declared_tests
        return tests is not None and not is_stub_test(tests, tests.locator.locate_test(name), name)

    def is_weakened(self, current: DeclaredTests, name: str, symbols: Sequence[Symbol]) -> bool:
        """Return whether a test that `name` means has lost its assertions since `HEAD`.

        One that calls a new function is trusted, since the assertions may have moved there.
        """
        if not (committed := self._declared_tests):
            return False
        old, new = committed.locator.codebase.snapshot, current.locator.codebase.snapshot
        if all(
            old.get_content_id(symbol.path) == new.get_content_id(symbol.path) for symbol in symbols
        ):
            return False
        old_bodies = committed.inspect_bodies(name)
        return any(
            old_body.has_assertion and not body.has_assertion and body.calls <= old_body.calls
            for key, body in current.inspect_bodies(name, symbols).items()
            if (old_body := old_bodies.get(key))
        )

    @cached_property
    def _declared_tests(self) -> DeclaredTests | None:
        return DeclaredTests(self._locator) if self._locator else None

    @cached_property
    def codebase(self) -> Codebase | None:
        try:
            return self._open_revision("HEAD")
        except OrvenError:
            return None

    @cached_property
    def _locator(self) -> TestLocator | None:
        return TestLocator(self.codebase) if self.codebase else None


def is_stub_test(tests: DeclaredTests, test_symbols: Sequence[Symbol], name: str) -> bool:
    """Return whether `test_symbols`, the definitions of the test `name`, are none or only stubs."""
    if all(_is_stub_function(tests.locator.codebase, symbol) for symbol in test_symbols):
        return True
    bodies = tests.inspect_bodies(name, test_symbols).values()
    return bool(bodies) and all(body.is_empty for body in bodies)


def _is_stub_function(codebase: Codebase, symbol: Symbol) -> bool:
    if symbol.kind not in CALLABLE_KINDS:
        return False
    bodies = [range(part.body or part.start, part.end) for part in symbol.parts]
    references = codebase.get_links(symbol.path).references
    if any(reference.at in body for reference in references for body in bodies):
        return False
    return compute_features(codebase, [symbol])[symbol.selector].weight <= _MAX_STUB_WEIGHT
