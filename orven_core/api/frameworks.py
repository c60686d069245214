"""The contract for a framework: what it adds to the parse of a language."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from orven_core.api.fact_collector import FactCollector


class Framework(ABC):
    """Adds routes, entry points and references to files that a language has parsed.

    It applies to a file of one of its `languages` that contains one of its `markers` or matches
    one of its `files`; with neither, to every file. It is loaded only if such a file exists.
    Results are cached, so they must depend on that file alone.
    """

    name: str
    languages: Sequence[str]
    """The names of the languages that it extends, as `orven plugins` lists them."""
    markers: Sequence[str] = ()
    """Regular expressions to search a file's source for, such as the name of an import."""
    files: Sequence[str] = ()
    """Patterns for the end of a file's path, such as `config/routes.rb`. `*` also matches `/`."""

    @abstractmethod
    def collect_facts(self, collector: FactCollector) -> None:
        """Add to `collector` the facts and references of its file."""
