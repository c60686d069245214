"""Discovery and import of plugins. It is slow, so `PluginManager` caches its results."""

import os
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

from orven_core.api import hookspecs
from orven_core.common.config import Config
from orven_core.common.debug import format_traceback
from orven_core.plugins import catalog, descriptor_checks
from orven_core.plugins.catalog import (
    BUILT_IN_DISTRIBUTION,
    PLUGIN_CONTRACTS,
    DescriptorInfo,
    PluginCatalog,
    PluginKind,
)
from orven_core.plugins.descriptor_checks import LanguageLoaders, get_strings

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

SOURCE_VERSIONED_KINDS = ("framework", "checker")
"""Their results are cached, and they need not declare a version that changes with their code."""


class InstalledPlugin(NamedTuple):
    entry_point: "EntryPoint"
    distribution: str
    version: str


def discover_plugins(
    kind: PluginKind, config: Config, language_loaders: LanguageLoaders
) -> tuple[PluginCatalog, dict[str, Any]]:
    """Load every enabled plugin of `kind`. Return their catalog and their descriptors by name.

    `language_loaders` are the languages that a framework's queries are checked against.
    """
    result = PluginCatalog([], {}, [], [])
    descriptors_by_name: dict[str, Any] = {}
    infos_by_plugin = []
    for plugin in _find_installed_plugins(PLUGIN_CONTRACTS[kind].group):
        entry_point, distribution, version = plugin
        name, descriptors, error = entry_point.name, [], None
        is_disabled = not {name, distribution}.isdisjoint(config.disabled_plugins)
        result.source_paths.extend(source_paths := list(_iter_editable_sources(entry_point)))
        try:
            if not is_disabled:
                module = _load_entry_point(entry_point)
                descriptors = _call_hook(kind, module, name, config)
                error = _describe_unregistered_hook(module, entry_point)
            for descriptor in descriptors if distribution != BUILT_IN_DISTRIBUTION else ():
                if kind == "language":
                    descriptor_checks.check_language(descriptor)
                elif kind == "framework":
                    descriptor_checks.check_framework(descriptor, language_loaders)
            suffix = _get_grammar_suffix(kind)
            if kind in SOURCE_VERSIONED_KINDS:
                suffix = _hash_plugin(entry_point, source_paths, config.plugin_options.get(name))
            infos = {
                descriptor.name: _build_descriptor_info(kind, descriptor, plugin, suffix)
                for descriptor in reversed(descriptors)
            }
        except (Exception, SystemExit) as exception:
            descriptors, infos, error = [], {}, catalog.describe_exception(exception)
            result.tracebacks.append(format_traceback(exception))
        for descriptor in descriptors:
            descriptors_by_name.setdefault(descriptor.name, descriptor)
            result.descriptors.setdefault(descriptor.name, infos[descriptor.name])
        provides = [descriptor.name for descriptor in descriptors]
        result.plugins.append(
            catalog.PluginInfo(name, kind, distribution, version, provides, is_disabled, error, [])
        )
        infos_by_plugin.append(infos)
    for index, conflict in descriptor_checks.iter_conflicts(result.plugins, infos_by_plugin):
        result.plugins[index].conflicts.append(conflict)
    return result, descriptors_by_name


def load_cataloged_plugin(kind: PluginKind, info: DescriptorInfo, config: Config) -> list[Any]:
    """Return the descriptors of the plugin that provides `info`, without a discovery."""
    return _call_hook(kind, resolve_name(info.target), info.plugin, config)


def _call_hook(kind: PluginKind, plugin: object, name: str, config: Config) -> list[Any]:
    """Return the validated descriptors of `plugin`, which gets a pluggy manager of its own."""
    manager = pluggy.PluginManager("orven")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin, name)
    manager.check_pending()
    hook, base = PLUGIN_CONTRACTS[kind].hook, resolve_name(PLUGIN_CONTRACTS[kind].base)
    results = getattr(manager.hook, hook)(options=config.plugin_options.get(name, {}))
    if len(results) != 1 or not isinstance(results[0], list | tuple):
        raise TypeError(f"{hook}() must be marked @hookimpl and return a list")
    for descriptor in results[0]:
        if not isinstance(descriptor, base) or not isinstance(descriptor.name, str):
            raise TypeError(f"{hook}() returned {descriptor!r:.80}, not a named {base.__name__}")
    return list(results[0])


def _describe_unregistered_hook(plugin: object, entry_point: "EntryPoint") -> str | None:
    """Return an error if `plugin` has a hook for whose group its package has no entry point."""
    for contract in PLUGIN_CONTRACTS.values():
        if contract.group == entry_point.group or not hasattr(plugin, contract.hook):
            continue
        if entry_point.dist and contract.group not in entry_point.dist.entry_points.groups:
            return (
                f"{contract.hook}() is never called: add {entry_point.value} to the entry-point"
                f" group {contract.group}, and install the package again"
            )
    return None


def _find_installed_plugins(group: str) -> list[InstalledPlugin]:
    """Return the plugins of `group`. Third parties come first, so that they take precedence."""
    from importlib.metadata import distributions  # noqa: PLC0415

    plugins: dict[tuple[bool, str, str], InstalledPlugin] = {}
    for distribution in distributions(path=catalog.get_search_path()):
        try:
            if group not in (distribution.read_text("entry_points.txt") or ""):
                continue  # Much faster than parsing the file.
            name, version = distribution.name, distribution.version
            for entry_point in distribution.entry_points.select(group=group):
                key = name == BUILT_IN_DISTRIBUTION, name, entry_point.name
                plugins.setdefault(key, InstalledPlugin(entry_point, name, version))
        except (TypeError, ValueError, KeyError):
            continue  # Another package's broken metadata must not stop the discovery.
    return [plugins[key] for key in sorted(plugins)]


def _load_entry_point(entry_point: "EntryPoint") -> object:
    """Import and return the plugin of `entry_point`, and no other of the same name."""
    from stevedore import DriverManager  # noqa: PLC0415

    # stevedore scans `sys.path` once per process, so it would miss a later installation, and
    # could find a plugin inside the project. A cache entry for this plugin replaces that scan.
    namespace = f"{entry_point.group}:{entry_point.name}:{entry_point.value}"
    DriverManager.ENTRY_POINT_CACHE[namespace] = [entry_point]
    return DriverManager[Any](namespace, entry_point.name).driver


def _build_descriptor_info(
    kind: PluginKind, descriptor: Any, plugin: InstalledPlugin, version_suffix: str
) -> DescriptorInfo:
    attribute = PLUGIN_CONTRACTS[kind].keys_attribute
    return DescriptorInfo(
        plugin=plugin.entry_point.name,
        target=plugin.entry_point.value,
        built_in=plugin.distribution == BUILT_IN_DISTRIBUTION,
        version=f"{plugin.version}+{getattr(descriptor, 'version', '')}{version_suffix}",
        keys=get_strings(descriptor, attribute) if attribute else [],
        sparse=bool(getattr(descriptor, "sparse", False)),
        markers=get_strings(descriptor, "markers") if kind == "framework" else [],
        files=get_strings(descriptor, "files") if kind == "framework" else [],
    )


def _hash_plugin(entry_point: "EntryPoint", source_paths: list[str], options: object) -> str:
    """Return a version suffix that changes with the plugin's files and with its `options`."""
    checksum = zlib.crc32(ascii((_read_record(entry_point), options)).encode())
    for path in sorted(filter(os.path.isfile, set(source_paths))):
        checksum = zlib.crc32(Path(path).read_bytes(), checksum)
    return f"+{checksum:x}"


def _read_record(entry_point: "EntryPoint") -> str:
    """Return the list of the installed files of the plugin's distribution, with their hashes."""
    return (entry_point.dist and entry_point.dist.read_text("RECORD")) or ""


@cache
def _get_grammar_suffix(kind: PluginKind) -> str:
    """Return the suffix of a language's version: a new grammar may parse a file differently."""
    from importlib.metadata import version  # noqa: PLC0415

    return f"+{version('tree-sitter-language-pack')}" if kind == "language" else ""


def _iter_editable_sources(entry_point: "EntryPoint") -> Iterator[str]:
    """Yield the paths of a plugin in an editable install, which changes without a reinstall."""
    package = entry_point.module.partition(".")[0]
    record = _read_record(entry_point)
    if any(line.startswith((f"{package}/", f"{package}.py,")) for line in record.splitlines()):
        return
    for import_directory in sys.path:
        yield from map(str, Path(import_directory).glob(f"{package}.py"))
        for directory, subdirectories, file_names in os.walk(Path(import_directory, package)):
            subdirectories[:] = [name for name in subdirectories if not name.startswith(("_", "."))]
            yield from (directory, *(os.path.join(directory, name) for name in file_names))
