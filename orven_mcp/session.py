"""Runs the tool calls of one client, one at a time, independently of the transport."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from orven_core.api.errors import ClaimsNotReadyError, OrvenError
from orven_core.common.debug import print_traceback
from orven_core.common.paths import ProjectPaths, is_project_root
from orven_core.common.request import RequestContext
from orven_core.git.project_root import find_root
from orven_core.operations.context.working_set import copy_working_set, refresh_working_set
from orven_core.operations.theory.claims import allow_missing_claims
from orven_core.plugins.catalog import describe_exception
from orven_core.project.principal import detect_principal, is_read_only
from orven_core.project.project import Project, open_project
from orven_core.project.services import ServiceProvider
from orven_core.render.data import to_json_value
from orven_core.render.paging import format_omissions, format_working_set_update
from orven_mcp.pages import PagedText, build_json_page, build_text_page, format_error
from orven_mcp.plugin_tools import iter_plugin_tools
from orven_mcp.root_selector import RootSelector, has_explicit_root
from orven_mcp.tool import AGENT_CWD_ARGUMENT, Tool, is_theory_tool
from orven_mcp.tools import load_built_in_tools

TIMEOUT_SECONDS = 7
"""Some clients time out after ten seconds, so a call does not wait for a long initial index."""
MAX_CONTINUATIONS = 32


class UnknownToolError(LookupError):
    """The protocol reports this as an error of the request, not of a tool."""


class ToolResponse(NamedTuple):
    text: str
    is_error: bool = False


class Continuation(NamedTuple):
    """The state from which the next page of a call is built."""

    arguments: dict[str, Any]
    result: Any
    """Stored only for a write, which must not run again for its next page."""
    tombstone_ids: object
    """The store's tombstones at the time of the call. None unless it is to a theory tool."""


class Session:
    def __init__(self, timeout_seconds: float = TIMEOUT_SECONDS) -> None:
        self._timeout_seconds = timeout_seconds
        self._session_id = f"{os.getpid()}-{os.urandom(4).hex()}"
        self._call_lock = threading.Lock()
        self._threads: dict[tuple[Callable[[Path], None], Path], threading.Thread] = {}
        self._continuations: dict[tuple[Path, str, str], Continuation] = {}
        self._cwd = Path.cwd()
        self.provider: ServiceProvider | None = None
        """For the checkout of the latest call."""

    @property
    def tools(self) -> dict[str, Tool]:
        """All tools by name. A plugin cannot replace a built-in one."""
        if (root := self._get_served_root()) and not root.is_dir():  # A removed worktree.
            self._change_directory(root := self._root_selector.primary_root)
        plugin_tools = iter_plugin_tools(root)
        tools = (tool for tool in plugin_tools if tool.name not in self._built_in_tools)
        return self._built_in_tools | {tool.name: tool for tool in tools}

    @cached_property
    def _built_in_tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in load_built_in_tools()}

    @cached_property
    def _root_selector(self) -> RootSelector:
        return RootSelector(find_root(start=self._cwd))

    def list_tools(self) -> list[Tool]:
        """Return the tools to advertise. The others can still be called, and return an error."""
        tools = self.tools.values()
        if is_read_only():
            return [tool for tool in tools if tool.read_only or not is_theory_tool(tool.name)]
        return list(tools)

    def call_tool(
        self,
        name: str,
        arguments: Mapping[str, Any],
        client_name: str,
        directories: Sequence[Path] = (),
        cancelled: threading.Event | None = None,
    ) -> ToolResponse:
        """Return one page of the result of the tool `name`, for the client's root `directories`.

        The tool does not start once `cancelled` is set. Any exception other than
        `UnknownToolError` becomes a response.
        """
        as_json, cancelled = is_theory_tool(name), cancelled or threading.Event()
        received_at = time.monotonic()
        try:
            with self._call_lock:
                queued_seconds = time.monotonic() - received_at
                tool = self._find_tool(name, directories)
                worktree = tool.get_worktree(arguments)
                agent_cwd = str(arguments.get(AGENT_CWD_ARGUMENT) or "")
                root = self._root_selector.select_root(directories, worktree, agent_cwd)
            if as_json and (not tool.read_only or name == "theory_check"):  # It locks the store.
                _wait_for_store(root, cancelled)
            request = RequestContext(
                lambda: detect_principal(project.plugins, f"agent:{client_name}"),
                read_only=is_read_only(),
                session_id=self._session_id,
                timeout_seconds=max(self._timeout_seconds - queued_seconds, 0),
                allow_partial=not as_json,
            )
            with self._call_lock:
                if cancelled.is_set():
                    raise OrvenError("cancelled", "the call was cancelled", "Nothing was changed.")
                project: Project = self._open_project(root, request)
                return ToolResponse(self._run_request(project, tool, arguments))
        except UnknownToolError:
            raise
        except OrvenError as error:
            print_traceback(error)
            return ToolResponse(format_error(error, as_json), is_error=True)
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", name)
            hint = "This is a bug in Orven; please report it."
            internal_error = OrvenError("internal", describe_exception(error), hint)
            return ToolResponse(format_error(internal_error, as_json), is_error=True)

    def index_in_background(self) -> None:
        with suppress(OrvenError):  # The next call reports it.
            root = self._get_served_root() or self._root_selector.primary_root
            # A client may start its servers in the home directory, which must not be indexed.
            if has_explicit_root() or is_project_root(root):
                self._start_thread(_build_index, root)

    def _get_served_root(self) -> Path | None:
        return self.provider.services.paths.root if self.provider else None

    def _start_thread(self, task: Callable[[Path], None], root: Path) -> None:
        """Run `task(root)` in a daemon thread, unless it is already running."""
        if (task, root) not in self._threads or not self._threads[task, root].is_alive():
            self._threads[task, root] = threading.Thread(target=task, args=[root], daemon=True)
            self._threads[task, root].start()

    def _find_tool(self, name: str, directories: Sequence[Path]) -> Tool:
        if tool := self._built_in_tools.get(name):
            return tool
        self._change_directory(root := self._root_selector.select_root(directories))
        if tool := next(iter_plugin_tools(root, name), None):
            return tool
        raise UnknownToolError(f"no tool is named {name[:80]!r}")

    def _open_project(self, root: Path, request: RequestContext) -> Project:
        """Return the project at `root`. After a change of root, move the working set to it."""
        self._change_directory(root)
        if self.provider and self._get_served_root() == root:
            return Project(self.provider, request)
        previous_provider, self.provider = self.provider, ServiceProvider(root, watch_files=True)
        project = Project(self.provider, request)
        if previous_provider:
            with closing(Project(previous_provider, request)) as previous, suppress(OrvenError):
                copy_working_set(previous, project)
        return project

    def _change_directory(self, root: Path) -> None:
        """Make the relative paths of plugin tools refer to the checkout `root`."""
        is_start = root == self._root_selector.start_root and self._cwd.is_dir()
        if not is_start:  # Plugin discovery excludes only the current working directory.
            sys.path[:] = [path for path in sys.path if path != str(self._cwd)]
        os.chdir(self._cwd if is_start else root)

    def _run_request(self, project: Project, tool: Tool, arguments: Mapping[str, Any]) -> str:
        """Run `tool` with retries, and continue in the background what the timeout interrupted."""
        request = project.request
        try:
            return project.run(lambda _: self._run_tool(project, tool, arguments))
        except ClaimsNotReadyError as error:
            request.omitted_claims_reason = error.reason
            raise
        finally:
            if request.pending_file_count:
                self.index_in_background()
            if request.omitted_claims_reason:
                self._start_thread(_evaluate_claims, project.root)

    def _run_tool(self, project: Project, tool: Tool, arguments: Mapping[str, Any]) -> str:
        # Notes belong to the conversation, so they must outlive a worktree that it uses.
        project.services.swap.set_note_root(self._root_selector.primary_root)
        self._discard_outdated_continuations(project)
        cursor = arguments.get("cursor") or ""
        continuation = self._continuations.get((project.root, tool.name, str(cursor)))
        saved_arguments = continuation.arguments if continuation else {}
        arguments = tool.validate_arguments({**saved_arguments, **arguments})
        arguments.pop("cursor", None)
        project.request.is_next_page = bool(cursor)
        started_at = time.time()
        if tool.read_only or not cursor:
            result = tool.function(project, **arguments)
        elif continuation:
            result = continuation.result
        else:
            message = f"cursor {cursor[:40]!r} is unknown to this server"
            raise OrvenError("bad-cursor", message, "Get the result with a read-only tool.")
        if as_json := is_theory_tool(tool.name):
            response, next_cursor = build_json_page(to_json_value(result), cursor)
        else:
            response, next_cursor = _build_text_response(project, result, cursor, started_at)
        if next_cursor:
            tombstone_ids = project.theory.open_store().list_tombstone_ids() if as_json else None
            write_result = None if tool.read_only else result
            continuation = Continuation(arguments, write_result, tombstone_ids)
            self._continuations[project.root, tool.name, next_cursor] = continuation
            if len(self._continuations) > MAX_CONTINUATIONS:
                del self._continuations[next(iter(self._continuations))]
        return response

    def _discard_outdated_continuations(self, project: Project) -> None:
        """Discard those that may contain text that any process has since forgotten."""
        if any(state.tombstone_ids is not None for state in self._continuations.values()):
            tombstone_ids = None
            with allow_missing_claims(project.request):
                tombstone_ids = project.theory.open_store().list_tombstone_ids()
            for key, state in list(self._continuations.items()):
                if state.tombstone_ids not in (None, tombstone_ids):
                    del self._continuations[key]


def _build_text_response(
    project: Project, result: PagedText | list[str], cursor: str, started_at: float
) -> tuple[str, str | None]:
    """Build a page and update the working set for it. Return the response and the next cursor."""
    text = result if isinstance(result, PagedText) else PagedText(result)
    page = build_text_page(text, cursor)
    pending_file_count = project.request.pending_file_count  # As of the result, not the updates.
    hints = text.record_delivery(page.completed_indices)
    notices = format_working_set_update(refresh_working_set(project, started_at))
    omissions = format_omissions(pending_file_count, project.request.omitted_claims_reason)
    return page.format_response([*omissions, *notices, *hints]), page.next_cursor


def _wait_for_store(root: Path, cancelled: threading.Event) -> None:
    """Wait for another process's write. Call it without the call lock, or reads would block."""
    from orven_core.operations.theory.write_lock import wait_for_write_lock  # noqa: PLC0415

    wait_for_write_lock(ProjectPaths(root), cancelled)


def _evaluate_claims(root: Path) -> None:
    from orven_core.operations.theory.cache_warmup import warm_theory_cache  # noqa: PLC0415

    warm_theory_cache(root)


def _build_index(root: Path) -> None:
    """Index `root` through a separate `Project`. The next call reports any error."""
    with suppress(OrvenError), closing(open_project(root)) as project:
        project.run(lambda project: project.open_codebase().get_document_rows())
