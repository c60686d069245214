"""Builds `TestResult.aliases` for the naming conventions that several report formats share."""

import re
from functools import lru_cache

NameParts = tuple[str, ...]
Aliases = list[NameParts]

_QUALIFIER_SEPARATOR_PATTERN = re.compile(r"::|[./\\$+]")
_PATH_SEPARATOR_PATTERN = re.compile(r"[/\\]")
_FUNCTION_NAME_PATTERN = re.compile(
    r"""(?P<qualifier>(?:\w+(?:\.|::|\+))*) (?P<function>\w+)
        (?P<case> [\[(].*[\])] | /\S* | \ with\ data\ set\ .* )?""",
    re.VERBOSE | re.DOTALL,
)


@lru_cache(maxsize=256)
def split_qualifier(qualifier: str) -> NameParts:
    """Return the parts of a package, module or class name."""
    return tuple(filter(None, _QUALIFIER_SEPARATOR_PATTERN.split(qualifier)))


@lru_cache(maxsize=256)
def split_path(path: str) -> NameParts:
    return tuple(filter(None, _PATH_SEPARATOR_PATTERN.split(path)))


def parse_failed_hook(title: str) -> tuple[str, ...] | None:
    """Return the titles of the groups if the full `title` is that of a Mocha setup hook."""
    match = re.match(r'(.*?) ?"before (?:all|each)" hook', title)
    return (match[1],) if match else None


def make_aliases(parents: NameParts, name: str) -> Aliases:
    """Return the aliases of the test `name` in the scope `parents`.

    A parametrized case or a subtest also gets the name of each test that contains it.
    """
    match = None if name.isidentifier() else _FUNCTION_NAME_PATTERN.fullmatch(name)
    if not match:
        return [(*parents, *name.split(" > "))]
    qualifier, function, case = match.groups("")
    parents += split_qualifier(qualifier)
    # Subtests nest as `TestA/b/c`, and a Java case is `method(int)[1]`.
    boundaries = re.finditer("/" if case.startswith("/") else r"^|(?<=\))(?=\[\d+\]$)", case)
    suffixes = [case, *(case[: boundary.start()] for boundary in boundaries if case)]
    return [(*parents, function + suffix) for suffix in suffixes]


def make_title_aliases(file: str, full_title: str, title: str) -> Aliases:
    """Return the aliases of the test `title`, whose `full_title` starts with its groups."""
    titles = filter(None, (full_title.removesuffix(title).strip(), title))
    return [(*split_path(file), *titles), (*split_path(file), full_title)]


def make_pytest_aliases(node_id: str) -> Aliases:
    """Return the aliases of a pytest `node_id`, whose parameters may contain any character."""
    path, _, name = node_id.partition("::")
    qualified_name, bracket, parameters = name.partition("[")
    if not qualified_name:
        return [split_path(node_id)]
    # xdist appends a test's group as `@name`.
    *classes, function = qualified_name.partition("@")[0].split("::")
    parents = (*split_qualifier(path.removesuffix(".py")), *classes)
    if not bracket:
        return [(*parents, function)]
    return [(*parents, f"{function}[{parameters.rpartition(']')[0]}]"), (*parents, function)]


def make_dotnet_aliases(class_name: str, title: str, method: str) -> Aliases:
    """Return the aliases of the case `title` of `method`. Either may end in arguments."""
    names = dict.fromkeys((title, _strip_arguments(title), _strip_arguments(method).split(".")[-1]))
    return [(*split_qualifier(class_name), name) for name in names if name]


def _strip_arguments(name: str) -> str:
    return name.partition("(")[0].rstrip() if name.endswith(")") else name
