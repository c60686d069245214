"""Validation of the descriptors that a plugin returns, and the conflicts between plugins."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from orven_core.api.frameworks import Framework
from orven_core.api.languages import Language
from orven_core.common.suggestions import suggest_name
from orven_core.plugins.catalog import DescriptorInfo, PluginInfo

LanguageLoaders = Mapping[str, Callable[[], Language | None]]


def get_strings(descriptor: Any, attribute: str) -> list[str]:
    """Return the `attribute` of `descriptor`, which must be a list of strings."""
    values = getattr(descriptor, attribute)
    if isinstance(values, str | Mapping) or not all(isinstance(value, str) for value in values):
        raise TypeError(f"{descriptor.name}: {attribute} must be a list of strings")
    return list(values)


def check_language(language: Language) -> None:
    """Raise for a mistake in the queries or the settings of `language`."""
    from orven_core.treesitter import TreeSitterLanguage, validation  # noqa: PLC0415

    if isinstance(language, TreeSitterLanguage):
        validation.validate_language(language)


def check_framework(framework: Framework, loaders: LanguageLoaders) -> None:
    """Raise for a mistake in `framework`. `loaders` has the installed languages by name."""
    from orven_core.treesitter import TreeSitterFramework, validation  # noqa: PLC0415

    if isinstance(framework, TreeSitterFramework):
        validation.validate_framework_settings(framework)
    for marker in get_strings(framework, "markers"):
        try:
            re.compile(marker.encode())
        except re.error as error:
            problem = f"the marker {marker!r} is not a regular expression: {error}"
            raise ValueError(f"{framework.name}: {problem}") from error
    if loaders.keys().isdisjoint(names := get_strings(framework, "languages")):
        suggestion = suggest_name(next(iter(names), ""), loaders)
        raise ValueError(
            f"{framework.name}: no working plugin has a language in {names}{suggestion}"
        )
    if isinstance(framework, TreeSitterFramework):
        languages = (loaders[name]() for name in names if name in loaders)
        validation.validate_framework(framework, filter(None, languages))


def iter_conflicts(
    plugins: Sequence[PluginInfo], infos: Sequence[Mapping[str, DescriptorInfo]]
) -> Iterator[tuple[int, str]]:
    """Yield the index of each plugin that loses a name or a file type to another, with a message.

    `plugins` are of one kind and in order of precedence, and `infos` has the descriptors of each.
    """
    providers: dict[str, int] = {}
    providers_by_pattern = defaultdict(list)
    for index, descriptors in enumerate(infos):
        for name, info in descriptors.items():
            if (winner := providers.setdefault(name, index)) != index:
                yield index, _describe_conflict(f"the name {name}", plugins[winner])
            elif plugins[index].kind == "language":
                for pattern in info.keys:
                    providers_by_pattern[pattern].append((info.built_in, name, index))
    for pattern, candidates in providers_by_pattern.items():
        winner, *losers = (index for _, _, index in sorted(candidates))  # As in `FileTypes`.
        for index in set(losers) - {winner}:
            yield index, _describe_conflict(f"the file type {pattern}", plugins[winner])


def _describe_conflict(subject: str, winner: PluginInfo) -> str:
    return f"{subject} is also claimed by {winner.name} ({winner.distribution}), which is used"
