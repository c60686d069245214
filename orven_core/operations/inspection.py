"""What the plugins make of one file, for the author of a language or a framework."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orven_core.api.errors import NotFoundError, OrvenError
from orven_core.api.languages import Definition
from orven_core.api.links import Binding, Fact, Import, Reference
from orven_core.code.index.file_parser import ParseJob
from orven_core.code.symbol_lookup import resolve_selector
from orven_core.project.project import Project
from orven_core.treesitter import Syntax, TreeSitterFramework, TreeSitterLanguage
from orven_core.treesitter.syntax import Match, Node, match_with_timeout


class TreeNode(NamedTuple):
    depth: int
    field: str | None
    type: str
    is_named: bool
    line: int
    text: str | None
    """Only a leaf has one."""


class Capture(NamedTuple):
    query: str
    """The name of a language's query file, or of a framework."""
    match: int
    """The same for all captures of one match of `query`."""
    name: str
    type: str
    line: int
    text: str


class Inspection(NamedTuple):
    path: str
    language: str
    frameworks: list[str]
    """Those that apply to the file."""
    errors: list[str]
    tree: list[TreeNode]
    captures: list[Capture]
    definitions: list[Definition]
    references: list[Reference]
    imports: list[Import]
    bindings: list[Binding]
    facts: list[Fact]
    tokens: list[tuple[str, list[str]]]
    """The name and the fingerprint tokens of each definition."""


def inspect_file(project: Project, selector: str) -> Inspection:
    """Parse the file that `selector` names, bypassing all caches."""
    codebase, plugins = project.open_codebase(), project.plugins
    file, source = codebase.read_source(resolve_selector(codebase, selector).path)
    if not file.content_id:
        message = f"{file.path} is skipped: {file.skip_reason}"
        raise OrvenError("skipped", message, "Inspect another file.")
    if not file.language:
        causes = filter(
            None, [f"no language reads {file.path}", plugins.describe_broken("language")]
        )
        raise NotFoundError("; ".join(causes), "Run `orven plugins`.")
    parser, job = project.services.parse_cache.index.parser, ParseJob(file.path, file.language)
    framework_names = parser.select_frameworks(job, source)
    parse, trees, errors = parser.run_plugins(job, source, framework_names)
    language = plugins.load_descriptor("language", file.language)
    assert language, "it has parsed the file"
    nodes: list[TreeNode] = []
    captures: list[Capture] = []
    with plugins.guard_descriptor("language", file.language):
        tokens = language.tokens(file.path, source, parse.definitions)
    for tree_language, syntax in trees[:1]:
        nodes += _iter_nodes(syntax)
        matches = _match_queries(project, tree_language, syntax, framework_names)
        captures += _iter_captures(syntax, matches)
    if broken := plugins.describe_broken("framework"):
        errors = [*errors, broken]
    links, names = parse.links, [part.name for part in parse.definitions]
    return Inspection(
        file.path,
        file.language,
        framework_names,
        ["it has syntax errors"] * parse.broken + errors,
        nodes,
        captures,
        [*parse.definitions, *parse.minor_definitions],
        sorted(links.references, key=lambda reference: reference.at),
        list(links.imports),
        list(links.bindings),
        list(links.facts),
        list(zip(names, tokens, strict=True)),
    )


def _iter_nodes(syntax: Syntax) -> Iterator[TreeNode]:
    stack: list[tuple[int, str | None, Node]] = [(0, None, syntax.root)]
    while stack:
        depth, field, node = stack.pop()
        text = None if node.child_count else syntax.text(node)
        node_type = f"MISSING {node.type}" if node.is_missing else node.type
        yield TreeNode(depth, field, node_type, node.is_named, node.start_point[0] + 1, text)
        children = reversed(list(enumerate(node.children)))
        stack += ((depth + 1, node.field_name_for_child(index), child) for index, child in children)


def _match_queries(
    project: Project, language: TreeSitterLanguage, syntax: Syntax, framework_names: Sequence[str]
) -> Iterator[tuple[str, list[Match]]]:
    """Yield the name and the matches of each query of `language` and of the frameworks."""
    yield from syntax.matches.items()
    queries = list(language.compile_queries().items())
    for name in framework_names:
        framework = project.plugins.load_descriptor("framework", name)
        if isinstance(framework, TreeSitterFramework):
            with project.plugins.guard_descriptor("framework", name):
                queries.append((name, framework.load_query(language)))
    for name, query in queries:
        yield name, [match for _, match in match_with_timeout(query, syntax.root)]


def _iter_captures(syntax: Syntax, queries: Iterator[tuple[str, list[Match]]]) -> Iterator[Capture]:
    for query, matches in queries:
        for index, match in enumerate(matches):
            for name, nodes in match.items():
                for node in nodes:
                    line = node.start_point[0] + 1
                    yield Capture(query, index, name, node.type, line, syntax.text(node))
