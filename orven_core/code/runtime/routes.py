"""The full URL paths of routes, built from the prefixes of their routers."""

import re
from collections import defaultdict
from typing import NamedTuple

from orven_core.api.links import LOCAL_ROUTER_PREFIX, Fact
from orven_core.code.roles import get_file_role
from orven_core.code.runtime.targets import TargetResolver

SHARED_ROUTER_PREFIX = "@"
"""Starts the name of a router that applies to a directory and its subdirectories."""
PLACEHOLDER_PATTERN = re.compile(r"\$\{([\w.]+)\}")
ASSIGNMENT_PATTERN = r"(?: ?: ?\w+ ?=| ?[:=]) *(.*)"
STRING_LITERAL_PATTERN = re.compile(r"""(["'`])([\w/.:{}<>*-]*)\1\s*(?:[,;#]|//|$).*""")
MAX_PREFIXES = 100


class Mount(NamedTuple):
    """The attachment of a router to the router `parent`, under `prefix`."""

    parent: str
    prefix: str
    replaces_prefix: bool
    """Whether `prefix` replaces the prefix that the mounted router declares."""


class RouterTable:
    """The project's routers, with their prefixes and mounts."""

    def __init__(self, resolver: TargetResolver) -> None:
        self._resolver = resolver
        self._declared_prefixes: dict[str, str] = {}
        self._full_prefixes: dict[str, list[str]] = {}
        self._mounts: dict[str, list[Mount]] = defaultdict(list)
        self._router_keys: dict[tuple[str, str, str], str] = {}
        for path, fact in resolver.iter_facts("prefix", "mount", "remount"):
            router = self._get_router_key(path, fact.owner, fact.at)
            prefix = self._expand_constants(path, fact)
            if fact.kind == "prefix":
                self._declared_prefixes[router] = prefix
                continue
            child = self._get_router_key(path, fact.target, fact.at)
            child_path = re.split("[#\t]", child)[0]
            # Where a test mounts one of the application's routers does not affect the application.
            if get_file_role(path) != "test" or get_file_role(child_path) == "test":
                self._mounts[child].append(Mount(router, prefix, fact.kind == "remount"))

    def get_route_names(self, path: str, route: Fact) -> list[str]:
        """Return `METHOD /path` for each URL of `route`, which is declared in the file `path`."""
        method, space, url_path = self._expand_constants(path, route).partition(" ")
        if not space:
            return [method]
        prefixes = [""]
        if route.owner:
            prefixes = self._get_full_prefixes(self._get_router_key(path, route.owner, route.at))
        return [f"{method} {_join_url('/', _join_url(prefix, url_path))}" for prefix in prefixes]

    def _get_router_key(self, path: str, router: str, offset: int) -> str:
        """Return the selector of `router`. A local's key is its function's, a tab and its name."""
        if router.startswith(SHARED_ROUTER_PREFIX):
            return f"{path.rpartition('/')[0]}/\t{router}"
        if router.startswith(LOCAL_ROUTER_PREFIX):
            return f"{path}\t{router}"
        function = self._resolver.find_enclosing_symbol(path, offset).selector
        if (use := (path, router, function)) not in self._router_keys:
            symbols = self._resolver.resolve_target(path, router, offset) if router else ()
            self._router_keys[use] = symbols[0].selector if symbols else f"{function}\t{router}"
        return self._router_keys[use]

    def _find_shared_prefix(self, path: str, router: str) -> str:
        """Return the prefix of the shared `router` in the nearest directory above `path`."""
        while path:
            path = path.rpartition("/")[0]
            if (key := f"{path}/\t{router}") in self._declared_prefixes:
                return self._declared_prefixes[key]
        return ""

    def _get_full_prefixes(self, router: str) -> list[str]:
        """Return the prefix of `router` for each chain of mounts that leads to it."""
        location, _, name = router.partition("\t")
        if name.startswith(SHARED_ROUTER_PREFIX):
            return [self._find_shared_prefix(location, name)]
        if router not in self._full_prefixes:
            declared = self._declared_prefixes.get(router, "")
            self._full_prefixes[router] = []  # A cycle of mounts adds no prefix.
            # Mounting a function's result mounts the router that the function builds.
            mounts = self._mounts.get(router) or self._mounts.get(location, [])
            prefixes = (
                _join_url(_join_url(base, mount.prefix), "" if mount.replaces_prefix else declared)
                for mount in mounts
                for base in self._get_full_prefixes(mount.parent)
            )
            self._full_prefixes[router] = list(dict.fromkeys(prefixes))[:MAX_PREFIXES] or [declared]
        return self._full_prefixes[router]

    def _expand_constants(self, path: str, fact: Fact) -> str:
        """Return `fact.name`, with each `${name}` replaced by its value if that is known."""

        def expand_placeholder(match: re.Match[str]) -> str:
            value = self._find_constant_value(path, match[1], fact.at)
            return match[0] if value is None else value

        return PLACEHOLDER_PATTERN.sub(expand_placeholder, fact.name)

    def _find_constant_value(self, path: str, expression: str, offset: int) -> str | None:
        """Return the only string assigned to `expression` where it or its owner is defined."""
        owner, _, name = expression.rpartition(".")
        symbols = self._resolver.resolve_target(path, expression, offset)
        symbols = symbols or self._resolver.resolve_target(path, owner or "?", offset)
        if len(symbols) != 1:
            return None
        _, source = self._resolver.codebase.read_source(symbols[0].path)
        pattern = rf"\b{re.escape(name if owner else symbols[0].short_name)}{ASSIGNMENT_PATTERN}"
        values = re.findall(pattern, source.decode("utf-8-sig", "replace"))
        literal = STRING_LITERAL_PATTERN.fullmatch(values[0]) if len(values) == 1 else None
        return literal[2] if literal else None


def _join_url(prefix: str, path: str) -> str:
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}" if prefix and path else prefix or path
