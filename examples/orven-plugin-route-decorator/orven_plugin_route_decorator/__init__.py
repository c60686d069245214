"""The condition `route-decorator:/PATH=NAME`: every route under a URL path has a decorator."""

import re
from collections.abc import Mapping

from orven_core import Checker, ClaimView, Finding, hookimpl, require_api

require_api(1)

ARGUMENT_PATTERN = re.compile(r"(/\S*?)/?=@?([\w.]+)")
PARENTHESES_PATTERN = re.compile(r"\([^()]*\)")
COMMENT_OR_STRING_PATTERN = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1|(?:#|//).*""")
DECORATORS_PATTERN = re.compile(r"(?:\s*@[\w.]+)*")


class RouteDecoratorChecker(Checker):
    name = "route-decorator"
    pure = True
    uses_fingerprints = False

    def baseline(self, claim: ClaimView, argument: str) -> Mapping[str, str]:
        _parse_argument(argument)
        return {}

    def check(self, claim: ClaimView, argument: str) -> Finding:
        prefix, decorator = _parse_argument(argument)
        entrypoints = claim.find_entrypoints()
        routes = [
            entrypoint
            for entrypoint in entrypoints
            if entrypoint.kind == "route" and claim.get_file_role(entrypoint.path) != "test"
            if f"{entrypoint.name.partition(' ')[2]}/".startswith(prefix)
        ]
        for route in routes:
            names = _list_decorators(claim.read_symbol(route.selector) or "")
            if not any(f".{name}".endswith(f".{decorator}") for name in names):
                location = f"{route.path}:{route.line}"
                return Finding("fails", f"{route.name} ({location}) lacks @{decorator}")
        for file in entrypoints.incomplete:
            if claim.get_file_role(file.path) != "test":
                return Finding("unknown", f"{file.path} may have further routes: {file.reason}")
        return Finding("holds") if routes else Finding("unknown", f"no route is under {prefix}")


def _parse_argument(argument: str) -> tuple[str, str]:
    """Return the URL prefix, which ends in a slash, and the decorator's name."""
    if not (match := ARGUMENT_PATTERN.fullmatch(argument)):
        raise ValueError(f"the argument must have the form /PATH=NAME, got {argument!r}")
    return f"{match[1].rstrip('/')}/", match[2]


def _list_decorators(definition: str) -> list[str]:
    """Return the names of the decorators at the start of `definition`."""
    text, replacement_count = COMMENT_OR_STRING_PATTERN.subn("", definition)[0], 1
    while replacement_count:
        text, replacement_count = PARENTHESES_PATTERN.subn("", text)
    match = DECORATORS_PATTERN.match(text)
    return match[0].replace("@", " ").split() if match else []


@hookimpl
def orven_checkers() -> list[Checker]:
    return [RouteDecoratorChecker()]
