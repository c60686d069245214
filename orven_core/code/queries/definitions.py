"""The queries that checkers can make: callers, entry points and files."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import starmap
from typing import TYPE_CHECKING, Any

from orven_core.api.queries import EdgeEnd, Entrypoint, QueryResult, UnreadFile
from orven_core.code.codebase import Codebase
from orven_core.code.file_groups import covers_path, is_group
from orven_core.code.graph.edges import BY_NAME, RESOLVED
from orven_core.code.index.parse_cache import Weighted
from orven_core.code.queries import recording
from orven_core.code.queries.cache import QueryCache
from orven_core.code.queries.recording import RecordingCodebase
from orven_core.code.queries.unread import (
    list_broken_frameworks,
    list_unread_sources,
    read_words,
    split_words,
)
from orven_core.common.cache import PerFileCache

if TYPE_CHECKING:
    from orven_core.code.graph.graph import Graph

CALLERS, ENTRYPOINTS, FILES, LINKS = "callers", "entrypoints", "files", "links"
"""A query is one of these, a colon and an argument."""
MAX_SCOPES_WEIGHT = 300_000

Rows = tuple[list[Any], list[UnreadFile]]
"""The items of a result, and the files that may have more."""


class CodeQueries:
    """Cached queries about `codebase`. Call `save_results` to keep new ones for later requests."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._cache = QueryCache(codebase)
        self._scope_cache = PerFileCache[Weighted](MAX_SCOPES_WEIGHT, lambda scopes: scopes.weight)

    def get_version(self, query: str) -> str:
        """Return a text that changes exactly when the result of `query` does."""
        kind, _, argument = query.partition(":")
        links = self._links_by_target.get(argument, "") if kind == CALLERS else ""
        return self._cache.get_digest(query, partial(self._run_query, query)) + str(links)

    def find_callers(self, selector: str) -> QueryResult[EdgeEnd]:
        rows, unread = self._load_rows(f"{CALLERS}:{selector}")
        edges = [*(EdgeEnd(*row) for row in rows), *self._links_by_target.get(selector, ())]
        return QueryResult(edges, unread)

    def find_entrypoints(self, scope: str) -> QueryResult[Entrypoint]:
        rows, unread = self._load_rows(f"{ENTRYPOINTS}:{scope}")
        return QueryResult(map(Entrypoint._make, rows), unread)

    def list_files(self, glob: str) -> list[str]:
        return self._load_rows(f"{FILES}:{glob}")[0]

    def save_results(self) -> None:
        self._cache.save_state()

    @cached_property
    def _links_by_target(self) -> dict[str, list[EdgeEnd]]:
        """The edges from manifests. They are one query, or each of callers would read them all."""
        edges = defaultdict(list)
        for target, row in self._load_rows(f"{LINKS}:")[0]:
            edges[target].append(EdgeEnd(*row))
        return edges

    @cached_property
    def _unread_words(self) -> dict[UnreadFile, set[str] | None]:
        files = list_unread_sources(self._codebase)
        return {file: read_words(self._codebase, file.path) for file in files}

    def _load_rows(self, query: str) -> Rows:
        rows, unread = self._cache.get_result(query, partial(self._run_query, query))
        return rows, list(map(UnreadFile._make, unread))

    def _run_query(self, query: str) -> tuple[Rows, RecordingCodebase]:
        kind, _, argument = query.partition(":")
        view = RecordingCodebase(self._codebase, self._scope_cache)
        compute = {
            CALLERS: self._compute_callers,
            ENTRYPOINTS: self._compute_entrypoints,
            FILES: _compute_files,
            LINKS: _compute_links,
        }[kind]
        rows, unread = compute(view, argument)
        view.read_keys.update(recording.CONTENT_PREFIX + file.path for file in unread)
        return (rows, unread), view

    def _compute_callers(self, view: RecordingCodebase, selector: str) -> Rows:
        path, name = self._codebase.parse_selector(selector)
        if (file := self._codebase.get_file(path)) and name in file.symbols:
            view.parse_key_prefix = recording.STRUCTURE_PREFIX
        if (symbol := view.as_codebase().get_symbol(selector)) is None:
            return [], []
        graph = _open_graph(view)
        graph.cache.link_edges = []
        edges = [
            EdgeEnd(edge.source, edge.path, edge.line, edge.basis, edge.kind)
            for edge in graph.find_callers(symbol)
        ]
        view.read_keys.update(starmap(recording.make_site_key, graph.searched_sites))
        return edges, self._find_unread_files(view, graph.searched_names)

    def _compute_entrypoints(self, view: RecordingCodebase, scope: str) -> Rows:
        from orven_core.code.runtime.entrypoints import list_entrypoints  # noqa: PLC0415

        graph = _open_graph(view)
        view.read_keys.add(recording.UNREAD_FILES)
        unread = [*list_broken_frameworks(self._codebase), *self._unread_words]
        return list_entrypoints(graph.target_resolver, scope), unread

    def _find_unread_files(self, view: RecordingCodebase, names: Iterable[str]) -> list[UnreadFile]:
        """Return the unread files that have one of `names`, or whose text is unavailable."""
        # A name such as `valid?` or `$el` is not one word.
        word_sets = list(filter(None, map(split_words, names)))
        view.read_keys.update(recording.NAME_PREFIX + word for item in word_sets for word in item)
        return [
            file
            for file, words in self._unread_words.items()
            if words is None or any(map(words.issuperset, word_sets))
        ]


def _compute_files(view: RecordingCodebase, glob: str) -> Rows:
    view.read_keys.add(recording.FILE_LIST)
    group = glob if is_group(glob) else f"{glob}/"
    paths = (path for path in view.list_paths() if path == glob or covers_path(group, path))
    files = filter(None, map(view.get_file, sorted(paths)))
    return [file.path for file in files if not file.is_credential_file], []


def _compute_links(view: RecordingCodebase, _: str) -> Rows:
    graph, rows = _open_graph(view), []
    for path in sorted(view.list_paths_with_facts()):
        for source, target, line, is_certain in graph.target_resolver.iter_links(path):
            edge = EdgeEnd(source.selector, path, line, RESOLVED if is_certain else BY_NAME, "link")
            targets = {target.selector} | ({target.path} - {path})
            rows += [(selector, edge) for selector in sorted(targets)]
    return rows, []


def _open_graph(view: RecordingCodebase) -> "Graph":
    """Return a graph without memoized results, so that `view` sees all that a query depends on."""
    from orven_core.code.graph.graph import Graph  # noqa: PLC0415
    from orven_core.code.queries.lookups import RecordingResolver  # noqa: PLC0415

    graph = Graph(view.as_codebase())
    if view.parse_key_prefix == recording.STRUCTURE_PREFIX:
        graph.resolver = RecordingResolver(graph.scope_loader, view.read_keys)
    return graph
