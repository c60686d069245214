"""A temporary project that tests use through the command line and the MCP server."""

from __future__ import annotations

import io
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import (
    AbstractContextManager,
    chdir,
    contextmanager,
    redirect_stderr,
    redirect_stdout,
)
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from orven_cli.main import run_command_line
from orven_core.project.project import Project, open_project
from orven_mcp.pages import PAGE_BYTES

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal
    from mcp import Client
    from mcp.types import Tool

THREAD_TIMEOUT_SECONDS = 10


class CommandResult(NamedTuple):
    """The exit status, standard output and standard error of a command."""

    status: int
    out: str
    err: str


class Scratch:
    """A project at `root`. A call such as `orven("show", "total")` returns its `--json` result."""

    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).resolve()
        self.root.mkdir(parents=True, exist_ok=True)

    def __call__(self, *arguments: object, status: int = 0) -> Any:
        result = self.run(*arguments, "--json")
        assert result.status == status, result.out + result.err
        return json.loads(result.out)

    def error(self, *arguments: object) -> Any:
        """Run a command that must exit with status 2, and return its JSON error."""
        return self(*arguments, status=2)["error"]

    def run(self, *arguments: object) -> CommandResult:
        """Run the command line in this process."""
        with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
            status = run_command_line(["-C", str(self.root), *map(str, arguments)])
        return CommandResult(status, stdout.getvalue(), stderr.getvalue())

    def process(
        self, *arguments: object, env: Mapping[str, str] | None = None, feed: str = ""
    ) -> CommandResult:
        """Run the command line in a child process, with `feed` as its standard input."""
        result = subprocess.run(
            [sys.executable, "-P", "-m", "orven_cli", *map(str, arguments)],
            cwd=self.root,
            env={**os.environ, **(env or {})},
            input=feed,
            capture_output=True,
            encoding="utf-8",
        )
        return CommandResult(result.returncode, result.stdout, result.stderr)

    def mcp(
        self, env: Mapping[str, str] | None = None, **options: Any
    ) -> AbstractContextManager[McpClient]:
        """Start `orven-mcp` with the extra variables `env`, and yield a connected client.

        `options` are keyword arguments of `mcp.Client`.
        """
        from mcp import StdioServerParameters  # noqa: PLC0415

        server = StdioServerParameters(
            command=sys.executable,
            args=["-P", "-m", "orven_mcp"],
            cwd=self.root,
            env={**os.environ, **(env or {})},
        )
        return _connect_client(server, **options)

    @contextmanager
    def connect_mcp(self) -> Iterator[McpClient]:
        """Run the MCP server in this process, and yield a connected client.

        It starts much faster than `mcp`. Meanwhile, `root` is the working directory.
        """
        from orven_mcp.server import create_server  # noqa: PLC0415

        earlier_threads = set(threading.enumerate())
        with chdir(self.root):
            with _connect_client(create_server()) as client:
                yield client
            for thread in set(threading.enumerate()) - earlier_threads:
                # The server indexes in the background. An idle worker would never end.
                if not thread.name.startswith("AnyIO worker"):
                    thread.join(THREAD_TIMEOUT_SECONDS)

    def write(self, path: str, content: str | bytes) -> Path:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path: str) -> str:
        return (self.root / path).read_bytes().decode()

    def edit(self, path: str, old: str, new: str) -> None:
        """Replace every occurrence of `old`, which must be in the file `path`, with `new`."""
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def git(self, *arguments: str) -> str:
        result = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def commit(self, message: str = "change") -> str:
        """Commit all changes, and return the commit's id."""
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def at(self, root: Path | str) -> Scratch:
        """Return the project at `root`, such as a clone of this one."""
        return Scratch(root)

    def project(self, principal: str | None = None) -> Project:
        """Open the core's `Project` at `root`. That class is not part of the plugin API."""
        return open_project(self.root, default_principal=principal)


class McpClient:
    """A synchronous client. A call returns the tool's text, or a `theory_*` tool's JSON payload."""

    def __init__(self, portal: BlockingPortal, client: Client) -> None:
        self.portal, self.client = portal, client

    def __call__(self, tool: str, /, *, is_error: bool = False, **arguments: object) -> Any:
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (block,) = result.content
        assert block.type == "text"
        assert result.is_error == is_error, block.text
        assert len(block.text.encode()) <= PAGE_BYTES
        if tool.startswith("theory_"):
            return json.loads(block.text)["error" if is_error else "result"]
        return block.text

    def tools(self) -> list[Tool]:
        return self.portal.call(self.client.list_tools).tools


@contextmanager
def _connect_client(server: Any, **options: Any) -> Iterator[McpClient]:
    from anyio.from_thread import start_blocking_portal  # noqa: PLC0415
    from mcp import Client  # noqa: PLC0415

    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield McpClient(portal, client)
