"""Access to the installed plugins."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from orven_core.api.errors import OrvenError
from orven_core.api.version import __version__
from orven_core.common.config import Config
from orven_core.common.debug import format_traceback, print_debug_text
from orven_core.common.filesystem import write_atomically
from orven_core.common.paths import ProjectPaths
from orven_core.plugins.catalog import (
    PLUGIN_CONTRACTS,
    DescriptorInfo,
    PluginCatalog,
    PluginInfo,
    PluginKind,
    describe_exception,
    get_search_path,
    list_import_directories,
)

_discovered_catalogs: dict[PluginKind, bytes] = {}
"""The last discovery of each kind, serialized, for the next project that this process opens."""


class PluginManager:
    """Loads descriptors on demand. A catalog on disk lets it import only the plugins in use."""

    def __init__(self, paths: ProjectPaths, config: Config) -> None:
        self._paths = paths
        self._config = config
        self._has_settings = bool(config.disabled_plugins or config.plugin_options)
        self._import_path_mtimes = _get_mtimes(list_import_directories())
        self._search_path_mtimes = _get_mtimes(get_search_path())
        self._catalogs: dict[PluginKind, PluginCatalog] = {}
        self._loaded: dict[PluginKind, dict[str, Any]] = {kind: {} for kind in PLUGIN_CONTRACTS}
        self._printed_tracebacks: set[str] = set()

    def is_outdated(self) -> bool:
        """Return whether a package was installed or removed since this manager was created."""
        return _get_mtimes(list_import_directories()) != self._import_path_mtimes

    def list_descriptors(self, kind: PluginKind) -> dict[str, DescriptorInfo]:
        return self._get_catalog(kind).descriptors

    def list_installed_descriptors(self, kind: PluginKind) -> dict[str, DescriptorInfo]:
        """Return the descriptors of `kind` with no plugin disabled and no options."""
        manager = PluginManager(self._paths, Config()) if self._has_settings else self
        return manager.list_descriptors(kind)

    def list_plugins(self) -> list[PluginInfo]:
        for kind, catalog in self._catalogs.items():
            # A worker or another process may have recorded a failure.
            self._catalogs[kind] = self._load_catalog(kind) or catalog
            self._print_tracebacks(self._catalogs[kind].tracebacks)
        return [plugin for kind in PLUGIN_CONTRACTS for plugin in self._get_catalog(kind).plugins]

    def list_frameworks(self, language_name: str | None) -> dict[str, DescriptorInfo]:
        """Return by name the frameworks that extend the language `language_name`."""
        infos = self.list_descriptors("framework").items()
        return {name: info for name, info in infos if language_name in info.keys}

    def describe_broken(self, kind: PluginKind, name: str = "") -> str | None:
        """Return the errors of the plugins that may be why the descriptor `name` is missing.

        A plugin that failed to load provides nothing, so any such plugin of `kind` may be its own.
        """
        broken = [plugin for plugin in self._get_catalog(kind).plugins if plugin.error]
        providers = [plugin for plugin in broken if name in (plugin.name, *plugin.provides)]
        plugins = providers or [plugin for plugin in broken if not plugin.provides]
        errors = (f"the plugin {plugin.name} is broken: {plugin.error}" for plugin in plugins)
        return "; ".join(errors) or None

    def describe_missing(self, kind: PluginKind, name: str) -> str:
        """Return a sentence that says why `load_descriptor` has no result for `name`."""
        broken = self.describe_broken(kind, name)
        return f"the {kind} {name} is " + (f"unavailable; {broken}" if broken else "not installed")

    def get_version(self, kind: PluginKind, name: str) -> str | None:
        """Return the version of the descriptor `name`, or None if no plugin provides it."""
        return info.version if (info := self.list_descriptors(kind).get(name)) else None

    def load_descriptor(self, kind: PluginKind, name: str) -> Any | None:
        """Return the descriptor `name`, or None if no working plugin provides it."""
        infos, loaded = self.list_descriptors(kind), self._loaded[kind]
        if name not in loaded and (info := infos.get(name)):
            from orven_core.plugins.discovery import load_cataloged_plugin  # noqa: PLC0415

            with suppress(OrvenError), self.guard_descriptor(kind, name):
                for descriptor in load_cataloged_plugin(kind, info, self._config):
                    # Another plugin may override some of this one's descriptors.
                    provider = infos.get(descriptor.name, info)
                    if (provider.plugin, provider.target) == (info.plugin, info.target):
                        loaded[descriptor.name] = descriptor
        return loaded.setdefault(name, None)

    def load_descriptors(self, kind: PluginKind) -> list[Any]:
        """Return every working descriptor of `kind`, those of third parties first."""
        descriptors = map(partial(self.load_descriptor, kind), self.list_descriptors(kind))
        return list(filter(None, descriptors))

    @contextmanager
    def guard_descriptor(self, kind: PluginKind, name: str) -> Iterator[None]:
        """Record an exception as a failure of the descriptor `name`, and raise `plugin-failed`."""
        try:
            yield
        except (OrvenError, sqlite3.DatabaseError):
            raise
        except (Exception, SystemExit) as error:
            cause = f"{kind} {name} failed: {describe_exception(error)}"
            self.record_failure(kind, name, cause, format_traceback(error))
            hint = "Upgrade, remove or disable the plugin. ORVEN_DEBUG=1 prints the traceback."
            raise OrvenError("plugin-failed", cause, hint) from error

    def record_failure(self, kind: PluginKind, name: str, cause: str, traceback: str = "") -> None:
        """Set `cause` as the error of the plugin of `name`, until the installation changes."""
        self._print_tracebacks([traceback])
        catalog = self._get_catalog(kind)
        for index, plugin in enumerate(catalog.plugins):
            if name in plugin.provides:
                if plugin.error is None:
                    catalog.plugins[index] = plugin._replace(error=cause)
                    catalog.tracebacks.append(traceback)
                    self._save_catalog(kind, catalog)
                return

    def _get_catalog(self, kind: PluginKind) -> PluginCatalog:
        if kind not in self._catalogs:
            self._catalogs[kind] = self._load_catalog(kind) or self._build_catalog(kind)
            self._print_tracebacks(self._catalogs[kind].tracebacks)
        return self._catalogs[kind]

    def _print_tracebacks(self, tracebacks: list[str]) -> None:
        for traceback in tracebacks:
            if traceback not in self._printed_tracebacks:
                self._printed_tracebacks.add(traceback)
                print_debug_text(traceback)

    def _build_catalog(self, kind: PluginKind) -> PluginCatalog:
        from orven_core.plugins.discovery import discover_plugins  # noqa: PLC0415

        catalog = self._parse_catalog(_discovered_catalogs.get(kind, b""))
        if catalog is None or self.is_outdated():
            names = self.list_descriptors("language") if kind == "framework" else ()
            loaders = {name: partial(self.load_descriptor, "language", name) for name in names}
            catalog, self._loaded[kind] = discover_plugins(kind, self._config, loaders)
            if loaders and catalog.tracebacks:  # An edit to a language may repair a framework.
                catalog.source_paths.extend(self._get_catalog("language").source_paths)
            if not self.is_outdated():
                _discovered_catalogs[kind] = self._serialize_catalog(catalog)
        self._save_catalog(kind, catalog)
        return catalog

    def _load_catalog(self, kind: PluginKind) -> PluginCatalog | None:
        with suppress(OSError):
            file = self._paths.local_directory / "plugins" / self._get_catalog_name(kind)
            return self._parse_catalog(file.read_bytes())
        return None

    def _save_catalog(self, kind: PluginKind, catalog: PluginCatalog) -> None:
        if self.is_outdated():
            return  # The key would describe another installation than the discovery saw.
        if not os.path.isdir(self._paths.local_directory):
            return  # Creating it would turn any working directory into a project.
        with suppress(OSError):
            file = self._paths.ensure_local_directory("plugins") / self._get_catalog_name(kind)
            write_atomically(file, self._serialize_catalog(catalog))

    def _parse_catalog(self, data: bytes) -> PluginCatalog | None:
        """Return the catalog in `data`; None if it is damaged or its cache key is outdated."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            key, (plugins, descriptors, source_paths, tracebacks) = json.loads(data)
            if key == self._make_cache_key(source_paths):
                infos = {name: DescriptorInfo(*row) for name, row in descriptors.items()}
                plugins = [PluginInfo(*row) for row in plugins]
                return PluginCatalog(plugins, infos, source_paths, tracebacks)
        return None

    def _serialize_catalog(self, catalog: PluginCatalog) -> bytes:
        return json.dumps([self._make_cache_key(catalog.source_paths), catalog]).encode()

    def _get_catalog_name(self, kind: PluginKind) -> str:
        return f"{kind}-configured.json" if self._has_settings else f"{kind}.json"

    def _make_cache_key(self, sources: list[str]) -> str:
        settings = list(self._config.disabled_plugins), dict(self._config.plugin_options)
        return repr((__version__, self._search_path_mtimes, hash(_get_mtimes(sources)), settings))


def _get_mtimes(paths: list[str]) -> tuple[int, ...]:
    return tuple(os.stat(path).st_mtime_ns for path in paths if os.path.exists(path))
