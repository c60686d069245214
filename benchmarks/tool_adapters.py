"""Adapters that configure and query each compared tool, with its network features disabled."""

import json
import os
from pathlib import Path
from typing import ClassVar, NamedTuple

from benchmarks.harness import Command

ToolRequest = tuple[str, dict[str, object]]

BODY, SEARCH, CALLERS, OUTLINE = "a symbol's body", "search by name", "callers", "a file's outline"


class Function(NamedTuple):
    path: str
    name: str


class ToolAdapter:
    """The commands and MCP requests of one tool. `home` replaces the user's home directory."""

    name: str
    index_directory: Path
    extra_env: ClassVar[dict[str, str]] = {}

    def __init__(self, executable: Path, root: Path, home: Path) -> None:
        self.executable, self.root, self.home = executable, root, home
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "DO_NOT_TRACK": "1"}
        self.env |= self.extra_env
        self.configure()

    def configure(self) -> None:
        raise NotImplementedError

    def get_index_command(self) -> Command:
        raise NotImplementedError

    def get_reindex_command(self, path: str) -> Command:
        raise NotImplementedError

    def get_lookup_command(self, function: Function) -> Command | None:
        """Return the fastest command that finds `function`, or None if the tool has none."""
        return None

    def get_server_command(self) -> Command:
        raise NotImplementedError

    def get_requests(self, function: Function) -> dict[str, ToolRequest]:
        """Return the MCP request about `function` for each query kind."""
        raise NotImplementedError


class Orven(ToolAdapter):
    name = "Orven"

    def configure(self) -> None:
        self.index_directory = self.root / ".orven"

    def get_index_command(self) -> Command:
        return [self.executable, "init"]

    def get_reindex_command(self, path: str) -> Command:
        return [self.executable, "status"]

    def get_lookup_command(self, function: Function) -> Command:
        return [self.executable, "show", "#".join(function)]

    def get_server_command(self) -> Command:
        return [self.executable.with_name("orven-mcp")]

    def get_requests(self, function: Function) -> dict[str, ToolRequest]:
        selector = "#".join(function)
        return {
            BODY: ("orven_page_in", {"symbols": [selector]}),
            SEARCH: ("orven_search", {"query": function.name}),
            CALLERS: ("orven_graph", {"question": "callers", "symbol": selector}),
            OUTLINE: ("orven_get_page_table", {"path": function.path}),
        }


class Codegraph(ToolAdapter):
    name = "codegraph"
    extra_env: ClassVar = {
        "CODEGRAPH_TELEMETRY": "0",
        "CODEGRAPH_NO_UPDATE_CHECK": "1",
        "CODEGRAPH_NO_DOWNLOAD": "1",
        "CODEGRAPH_NO_DAEMON": "1",  # A single process, with no proxy.
        "CODEGRAPH_WATCH_DEBOUNCE_MS": "100",  # The minimum that it accepts.
        "CODEGRAPH_MCP_TOOLS": "node,search,callers",
    }

    def configure(self) -> None:
        self.index_directory = self.root / ".codegraph"

    def get_index_command(self) -> Command:
        return [self.executable, "init", "--yes"]

    def get_reindex_command(self, path: str) -> Command:
        return [self.executable, "sync"]

    def get_lookup_command(self, function: Function) -> Command:
        return [self.executable, "query", function.name]

    def get_server_command(self) -> Command:
        return [self.executable, "serve", "--mcp", "--path", self.root]

    def get_requests(self, function: Function) -> dict[str, ToolRequest]:
        symbol = {"symbol": function.name, "file": function.path}
        return {
            BODY: ("codegraph_node", {**symbol, "includeCode": True}),
            SEARCH: ("codegraph_search", {"query": function.name}),
            CALLERS: ("codegraph_callers", {**symbol}),
            OUTLINE: ("codegraph_node", {"file": function.path, "symbolsOnly": True}),
        }


class Jcodemunch(ToolAdapter):
    name = "jcodemunch"
    extra_env: ClassVar = {
        "JCODEMUNCH_SHARE_SAVINGS": "0",
        "JCODEMUNCH_USE_AI_SUMMARIES": "false",
        "JCODEMUNCH_MAX_FOLDER_FILES": "1000000",
        "JCODEMUNCH_MAX_INDEX_FILES": "1000000",
        "JCODEMUNCH_MAX_FILE_SIZE": "1500000",
        "JCODEMUNCH_TOOL_SURFACE": "full",  # Otherwise calls go through a dispatcher.
    }

    def configure(self) -> None:
        self.index_directory = self.home / ".code-index"

    def get_index_command(self) -> Command:
        return [self.executable, "index", self.root, "--no-ai-summaries"]

    def get_reindex_command(self, path: str) -> Command:
        return [self.executable, "index-file", self.root / path, "--no-ai-summaries"]

    def get_server_command(self) -> Command:
        watcher_options = ["--watcher", "--watcher-debounce", 100, "--watcher-no-ai-summaries"]
        return [self.executable, "serve", *watcher_options]

    def get_requests(self, function: Function) -> dict[str, ToolRequest]:
        repo = {"repo": str(self.root)}
        symbol = {**repo, "symbol_id": f"{function.path}::{function.name}#function"}
        return {
            BODY: ("get_symbol_source", {**symbol}),
            SEARCH: ("search_symbols", {**repo, "query": function.name}),
            CALLERS: ("get_call_hierarchy", {**symbol, "direction": "callers", "depth": 1}),
            OUTLINE: ("get_file_outline", {**repo, "file_path": function.path}),
        }


class Serena(ToolAdapter):
    """Requires `pyright[nodejs]` in its environment, or it would download its language server."""

    name = "Serena"
    extra_env: ClassVar = {"SERENA_USAGE_REPORTING": "false", "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}

    def configure(self) -> None:
        self.index_directory = self.root / ".serena"
        server = self.executable.with_name("pyright-langserver").resolve(strict=True)
        config = {
            "projects": [],
            "web_dashboard": False,  # The dashboard fetches news and checks for updates.
            "agent_interface": "tools",
            "log_level": 40,
            "ls_specific_settings": {"python": {"ls_path": str(server)}},
        }
        (self.home / ".serena").mkdir()
        (self.home / ".serena/serena_config.yml").write_text(json.dumps(config))

    def get_index_command(self) -> Command:
        return [self.executable, "project", "index", self.root, "--language", "python"]

    def get_reindex_command(self, path: str) -> Command:
        return [self.executable, "project", "index-file", path, self.root]

    def get_server_command(self) -> Command:
        return [self.executable, "start-mcp-server", "--project", self.root]

    def get_requests(self, function: Function) -> dict[str, ToolRequest]:
        by_name, in_file = {"name_path_pattern": function.name}, {"relative_path": function.path}
        return {
            BODY: ("find_symbol", {**by_name, **in_file, "include_body": True}),
            SEARCH: ("find_symbol", {**by_name}),
            CALLERS: ("find_referencing_symbols", {"name_path": function.name, **in_file}),
            OUTLINE: ("get_symbols_overview", {**in_file, "depth": 1}),
        }
