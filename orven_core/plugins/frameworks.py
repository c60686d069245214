"""Selection of the frameworks that apply to a file, and their additions to its parse."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from orven_core.api.errors import OrvenError
from orven_core.api.fact_collector import FactCollector
from orven_core.api.languages import Language, Parse
from orven_core.api.links import FACT_KINDS, REFERENCE_KINDS, Fact, Links, Reference
from orven_core.common.suggestions import suggest_name
from orven_core.plugins.manager import PluginManager
from orven_core.plugins.markers import FrameworkSelector

if TYPE_CHECKING:
    from tree_sitter import Node


class FrameworkRunner:
    """Runs the installed frameworks. It loads one only for a file that it applies to."""

    def __init__(self, plugins: PluginManager) -> None:
        self._plugins = plugins
        self._selectors: dict[str | None, FrameworkSelector] = {}

    def select_frameworks(self, language_name: str | None, path: str, source: bytes) -> list[str]:
        """Return the names of the frameworks that apply to the file `path`."""
        if language_name not in self._selectors:
            frameworks = self._plugins.list_frameworks(language_name)
            self._selectors[language_name] = FrameworkSelector(frameworks)
        return self._selectors[language_name].select_names(path, source)

    def extend_parse(
        self,
        names: Sequence[str],
        language: Language,
        path: str,
        source: bytes,
        root: Node | None,
        parse: Parse,
    ) -> tuple[Links, list[str]]:
        """Return the links of `parse` with what the frameworks `names` add, and their errors."""
        links = parse.links
        facts, references, errors = list(links.facts), [], []
        definitions, imports = tuple(parse.definitions), tuple(links.imports)
        for name in names:
            collector = FactCollector(language, path, source, root, definitions, imports)
            try:
                with self._plugins.guard_descriptor("framework", name):
                    facts += self._run_framework(name, collector)
            except OrvenError as error:
                errors.append(error.message)
            else:
                references += collector.references
        if references:
            links = links._replace(references=list(dict.fromkeys([*links.references, *references])))
        return links._replace(facts=list(dict.fromkeys(facts))), errors

    def _run_framework(self, name: str, collector: FactCollector) -> list[Fact]:
        """Run the framework `name`. Reject invalid results now, while their plugin is known."""
        if (framework := self._plugins.load_descriptor("framework", name)) is None:
            raise ImportError("its plugin did not load")
        framework.collect_facts(collector)
        for fact in collector.facts:
            _validate_row(fact, Fact, FACT_KINDS, len(collector.source))
        for reference in collector.references:
            _validate_row(reference, Reference, REFERENCE_KINDS, len(collector.source))
        return collector.get_sorted_facts()


def _validate_row(row: Fact | Reference, row_type: type, kinds: Sequence[str], size: int) -> None:
    field_types = list(row_type.__annotations__.values())
    if type(row) is not row_type or list(map(type, row)) != field_types or not 0 <= row.at <= size:
        raise TypeError(f"collect_facts() added an invalid {row_type.__name__}: {row!r:.120}")
    if row.kind not in kinds:
        raise ValueError(
            f"collect_facts() added the unknown kind {row.kind}{suggest_name(row.kind, kinds)}"
        )
