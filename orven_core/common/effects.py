"""A log of side effects, so that a retried operation does not repeat them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class EffectLog:
    """The results of an operation's effects. Each attempt must reach them in the same order."""

    def __init__(self) -> None:
        self._results: list[Any] = []
        self._next_index = 0
        self._depth = 0

    def run_once(self, effect: Callable[[], T]) -> T:
        """Return `effect()`, or its result from an earlier attempt. Effects must not nest."""
        if not self._depth:
            return effect()
        if self._next_index == len(self._results):
            self._results.append(effect())
        result: T = self._results[self._next_index]
        self._next_index += 1
        return result

    @contextmanager
    def make_retryable(self, operation: Callable[[], T]) -> Iterator[Callable[[], T]]:
        """Yield a function that makes one attempt at `operation`. Operations may nest."""
        start_index = self._next_index

        def run_attempt() -> T:
            self._next_index = start_index
            return operation()

        self._depth += 1
        try:
            yield run_attempt
        finally:
            self._depth -= 1
            if not self._depth:
                self._results, self._next_index = [], 0
