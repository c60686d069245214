"""What one test, fixture or import used."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

SourceLine = tuple[str, int]


@dataclass(eq=False)
class Recording:
    """The growing form of `orven_core.Execution`, which documents the fields."""

    functions: set[SourceLine] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)
    namespaces: set[str] = field(default_factory=set)
    lookups: set[tuple[str, str]] = field(default_factory=set)
    configuration: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    directories: set[str] = field(default_factory=set)
    programs: set[str] = field(default_factory=set)
    unobserved_names: set[tuple[str, str]] = field(default_factory=set)
    cache_writers: set[SourceLine] = field(default_factory=set)
    is_complete: bool = True
    included: list["Recording"] = field(default_factory=list)
    """Recordings that are part of this one, and may still grow: a fixture's teardown comes late."""

    def merge_included(self) -> "Recording":
        """Return the union of this recording and those that it includes."""
        union = Recording()
        for recording in self._iter_recordings(set()):
            union.is_complete &= recording.is_complete
            for name in _SET_FIELDS:
                getattr(union, name).update(getattr(recording, name))
        return union

    def to_json(self) -> dict[str, Any]:
        sets = {name: list(getattr(self, name)) for name in _SET_FIELDS}
        return {**sets, "is_complete": self.is_complete}

    def _iter_recordings(self, visited: set["Recording"]) -> Iterator["Recording"]:
        if self not in visited:
            visited.add(self)
            yield self
            for recording in self.included:
                yield from recording._iter_recordings(visited)


_SET_FIELDS = [item.name for item in fields(Recording) if item.default_factory is set]
